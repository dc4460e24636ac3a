#pragma once

#include "core/diagnosis/threads/thread_run.h"

namespace stallview {

/// A change to a run whose gain is wanted.
struct WhatIf {
    /// The time that is taken out of each lane. The ranges may be unsorted and overlap.
    std::map<LaneId, std::vector<TimeRange>> removed;
    /// Whether that also shortens waits for other lanes. Otherwise those end when their wake-up
    /// does.
    bool removesWaits = false;
};

/// Plays the run again with the change, and returns its length over its new length.
///
/// Each worker does the same work in the same order. A wait ends when its wake-up comes, a
/// collective when its last member has come, and a join when every thread that had ended by then
/// has. So the gain stops at the next limit. O(pauses × log pauses).
[[nodiscard]] double replayedSpeedup(const ThreadRun& run, WhatIf change, const Job& job);

} // namespace stallview
