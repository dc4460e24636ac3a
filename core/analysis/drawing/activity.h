#pragma once

#include "core/analysis/drawing/row_sum.h"
#include "core/analysis/stall_set.h"

namespace stallview {

/// What one lane is doing over time, as rows of segments without ids.
struct LaneActivity {
    /// Band 0 is the lane's state. A concurrent lane has a further band for each other thing that
    /// it runs at the same time. Empty for a lane that is never busy.
    std::vector<Row> bands;
    Nanos busy = 0; ///< the time in band 0
    /// Where band 0 is the lane's first row itself, the number of rows that it stands for; else 0.
    std::size_t rowsInFirstBand = 0;
};

/// What every lane is doing, and the sums of that. Derived from a trace, off the GUI thread.
struct Activity {
    std::vector<LaneActivity> lanes;
    std::vector<RowSum> groups; ///< of each group's band 0
    RowSum stack;               ///< of every band, outline lanes aside
    std::size_t mostBands = 1;
};

struct ActivityOptions {
    /// Sorted. Work of these names counts as the trace's StalledWork state.
    std::vector<StringId> stalledNames;
    bool offloaded = true; ///< whether Offloaded states count
};

/// The names stay empty for a trace with no StalledWork state, so that its options, and with them
/// its activity, do not change with the threshold.
[[nodiscard]] ActivityOptions activityOptions(const Trace& trace, const StallSet& stalls);

[[nodiscard]] Activity deriveActivity(const Trace& trace, const ActivityOptions& options = {},
                                      const Job& job = {});
/// The same, from the activity of an earlier snapshot with the same options.
[[nodiscard]] Activity updateActivity(const Trace& trace, const ActivityOptions& options,
                                      const Activity& earlier, const TraceChanges& changes,
                                      const Job& job = {});

/// The time that `row` spends in each state within `range`, exactly. O(slices in the range).
[[nodiscard]] std::array<Nanos, kMaxStates> timeInStates(const Row& row, TimeRange range);

} // namespace stallview
