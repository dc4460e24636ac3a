#include "core/import/producers/producer.h"

namespace stallview {

/// Nsight Systems. Its reader gives slices PyTorch's categories, whose rules then apply.
Producer nsightProducer() {
    return {
        "Nsight Systems",
        "nsys_version",
        {
            {"overhead",
             R"(.* profiling .*|CUPTI.*|dl(open\(.*|close)|(Chunk|TLS) [Aa]llocation|In-process plugins .*)",
             state::Running, SliceRole::ProfilerOverhead},
            // An idle thread is in one of these, which says nothing of what it waits for.
            {"os_runtime",
             R"(pthread_(cond_\w*wait|(timed)?join\w*)|p?(poll|select)\d?|epoll_p?wait\d?|futex|sem_\w*wait)"
             R"(|wait(pid|id|\d)?|accept4?|sig(timed)?wait\w*|sigsuspend|pause)",
             state::Waiting, SliceRole::FrameworkCode},
            {"os_runtime", "(u|nano|clock_nano|thrd_)?sleep", state::Waiting, SliceRole::Sleep},
            {"os_runtime", "", state::Running, SliceRole::LibraryCode},
            {"library", "", state::Running, SliceRole::Operator},
            {"user_annotation", "Xla(Compile|Autotuner).*", state::Running, SliceRole::Compilation},
        },
        {},
        false,
        false,
        true,
    };
}

} // namespace stallview
