#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview {

/// The diagnosis of every run in one snapshot of a trace. Immutable.
struct Answers {
    TracePtr trace;
    std::vector<Diagnosis> runs; ///< worst first; never empty
    std::vector<Nanos> spans;    ///< for each source, the span of its run's budget
    /// The time that could have been stalled: all budgets together, counting each stream where a
    /// run has more streams than resources.
    double stallableTime = 0;

    /// Reads the whole trace, so call it on a worker.
    [[nodiscard]] static std::shared_ptr<const Answers> of(const TracePtr& trace, const Job& job);
};

} // namespace stallview
