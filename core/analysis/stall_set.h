#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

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

    [[nodiscard]] Nanos longest(const StallGroup& group) const noexcept {
        return stalls[group.members.front()].duration;
    }
};

/// The stalls that touch `range`, whole and not clipped to it.
[[nodiscard]] StallSet findStalls(const Trace& trace, Nanos threshold,
                                  TimeRange range = TimeRange::all(), const Job& job = {});

/// "A stall is a ready module waiting to start, for over 100 ms."
[[nodiscard]] std::string describeRule(const StallRule& rule, Nanos threshold);

} // namespace stallview
