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
            {"os_runtime", "", state::Running, SliceRole::LibraryCode},
            {"library", "", state::Running, SliceRole::Operator},
        },
    };
}

} // namespace stallview
