#pragma once

#include "core/analysis/drawing/activity.h"
#include "core/analysis/drawing/stall_marks.h"

namespace stallview {

/// A trace with all that drawing it at one threshold needs. Immutable.
struct AnalysedTrace {
    TracePtr trace;
    std::shared_ptr<const StallSet> stalls;
    StallMarks marks;
    RowSum stalledLanes;  ///< how many lanes are stalled, in state 0
    RowSum stalledInWork; ///< those of them that the activity counts as busy meanwhile
    ActivityOptions activityOptions;
    std::shared_ptr<const Activity> activity;
    /// For each label, a hash of its name that is the same in every trace.
    std::vector<std::uint8_t> nameHashes;
    unsigned sliceStates = 0;         ///< bit s is set if any slice has state s
    std::vector<LaneId> plotCounters; ///< the PlotCounter lanes that have points
    std::vector<double> hottest;      ///< for each group, the greatest value in its Heat lanes
};

using AnalysedPtr = std::shared_ptr<const AnalysedTrace>;

/// Takes from `earlier`, if given, what has not changed. For a later snapshot of a growing trace,
/// the cost is that of the time which the new records touch.
[[nodiscard]] AnalysedPtr analyse(const TracePtr& trace, Nanos threshold, bool offloaded = true,
                                  const Job& job = {}, const AnalysedPtr& earlier = {});

} // namespace stallview
