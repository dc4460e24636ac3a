#pragma once

#include "core/analysis/drawing/trace_changes.h"
#include "core/base/job.h"

namespace stallview {

/// A wait past the threshold.
struct Stall : Wait {
    LaneId lane = 0;
    std::uint32_t waitIndex = 0; ///< in the lane's waits
    friend bool operator==(const Stall&, const Stall&) = default;
};

/// The stalls of one name: a row of the stall table.
struct StallGroup {
    StringId name = 0;
    Nanos total = 0;
    std::vector<std::uint32_t> members; ///< indices into StallSet::stalls, longest first
};

/// The stalls of a trace at one threshold.
struct StallSet {
    Nanos threshold = 0;
    std::vector<Stall> stalls;      ///< in order of start, then of lane
    std::vector<StallGroup> groups; ///< largest total first; ties by whose first stall ended first
    Nanos total = 0;                ///< the sum of durations: stalls that overlap all count

    /// The index of the first stall that starts at `time` or later.
    [[nodiscard]] std::uint32_t firstFrom(Nanos time) const noexcept;
    [[nodiscard]] Nanos longest(const StallGroup& group) const noexcept {
        return stalls[group.members.front()].duration;
    }
};

/// The stalls that touch `range`, whole and not clipped to it.
[[nodiscard]] StallSet findStalls(const Trace& trace, Nanos threshold,
                                  TimeRange range = TimeRange::all(), const Job& job = {});

/// All the stalls at the threshold of `earlier`, which holds all of an earlier snapshot's. Only the
/// waits that have changed are read.
[[nodiscard]] StallSet updateStalls(const Trace& trace, const StallSet& earlier,
                                    const TraceChanges& changes, const Job& job = {});

/// "A stall is a ready module waiting to start, for over 100 ms."
[[nodiscard]] std::string describeRule(const StallRule& rule, Nanos threshold);

} // namespace stallview
