#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview {

/// The diagnosis of every run in one snapshot of a trace. Immutable.
struct Answers {
    TracePtr trace;
    std::vector<Diagnosis> runs; ///< worst first; never empty
    struct RunOfSource {
        std::size_t number = 0; ///< equal for the sources of one run
        Nanos span = 0;         ///< of its budget
    };
    std::vector<RunOfSource> sources;

    /// Reads the whole trace, so call it on a worker.
    [[nodiscard]] static std::shared_ptr<const Answers> of(const TracePtr& trace, const Job& job);
};

/// The run of a lane of `trace`, which may be a later snapshot than the one that `answers` are of.
/// Its span is at least 1. Without answers, the whole trace counts as one run.
[[nodiscard]] Answers::RunOfSource runOfLane(const Answers* answers, const Trace& trace,
                                             LaneId lane) noexcept;

} // namespace stallview
