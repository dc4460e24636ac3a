#include "core/import/producers/producer.h"

namespace stallview {

/// DFTracer, which records a process's calls of the C library beside the ranges that it marks.
Producer dfTracerProducer() {
    using enum SliceRole;
    constexpr std::string_view kCalls = "POSIX|STDIO";
    return {
        "DFTracer",
        "dftracer|POSIX",
        {
            {kCalls, R"((p|f)?readv?(64)?)", state::Waiting, FileRead},
            {kCalls, R"((p|f)?writev?(64)?|f(data)?sync|fflush)", state::Waiting, FileWrite},
            {kCalls, "fork|exec.*", state::Running},
            {kCalls, "", state::Waiting, FileMetadata},
        },
    };
}

} // namespace stallview
