#pragma once

#include "core/base/job.h"
#include "core/import/argument_facts.h"

#include <unordered_map>
#include <vector>

namespace stallview {

/// One rank's part in a collective: a kernel, or a blocking call on the host.
struct CollectiveCall {
    std::size_t rank = 0; ///< a position in the caller's list of ranks
    TimeRange range;
    SliceId slice = 0;
    LaneId lane = 0;
    StringId name = 0;
    CollectiveFacts facts;
    /// How long it then waited for the last member to join. Collectives fills it in.
    Nanos waited = 0;
};

/// The calls of one collective, on as many of its ranks as the trace has.
struct Collective {
    std::vector<CollectiveCall> calls; ///< the last to join comes first
    /// Matched by process group and sequence number, with every member present.
    bool isProven = false;

    [[nodiscard]] const CollectiveCall& last() const noexcept { return calls.front(); }
    /// The time from the first member's joining to the last's.
    [[nodiscard]] Nanos skew() const noexcept { return calls.back().waited; }
};

/// Matches the ranks' calls to each other, and so finds who kept whom waiting.
///
/// Calls match by process group and sequence number where they have those. Otherwise calls of one
/// name and group match if they overlap and end together. Collectives end at about the same moment
/// on every rank, which gives the offsets between the ranks' clocks. O(n log n) in the calls.
class Collectives {
public:
    Collectives() = default;
    Collectives(std::vector<CollectiveCall> calls, const Job& job);

    /// In order of start. A call that matches no other is a collective by itself.
    [[nodiscard]] const std::vector<Collective>& all() const noexcept { return m_all; }

    struct Membership {
        const Collective* collective = nullptr;
        const CollectiveCall* call = nullptr;
    };
    /// Both are null for a slice that is none of the calls.
    [[nodiscard]] Membership of(SliceId slice) const;

private:
    std::vector<Collective> m_all;
    std::unordered_map<SliceId, std::pair<std::uint32_t, std::uint32_t>> m_places;
};

} // namespace stallview
