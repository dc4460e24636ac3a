#pragma once

#include "core/diagnosis/explanation.h"
#include "core/diagnosis/threads/host_collectives.h"
#include "core/diagnosis/threads/wake_ups.h"

namespace stallview {

/// Why one worker waited. The explainer, the budget and the findings all read this.
struct WaitReason {
    std::string_view kind; ///< one of cause_kinds.h
    std::string_view name; ///< the blamed code or rank or, failing that, the wait's own name
    Nanos until = 0;       ///< `kind` and `name` hold from the wait's start to here
    Evidence evidence = Evidence::None;
    std::optional<SliceRef> own; ///< the slice that is the wait, or that encloses it
    std::optional<WakeUp> wakeUp;
    /// The work that it waited for. Where the waking thread was itself waiting, this is further on.
    std::optional<SliceRef> blamed;
    Collectives::Membership collective;
};

/// The kind of what remains of a straggler's wait once the last rank has arrived.
[[nodiscard]] std::string_view kindAfterLastArrival(const WaitReason& reason);

/// Finds the reasons for the waits of one run without devices. Any thread may call it.
class WaitAttribution {
public:
    /// The trace must outlive it. O(slices) if the trace has locks, queues, collectives or flows.
    WaitAttribution(const Trace& trace, const Job& job);

    /// Takes O(lanes × log slices), where only the lanes that are compared count.
    [[nodiscard]] WaitReason reasonFor(LaneId lane, const Wait& wait) const;
    /// For the time before a lane's first slice.
    [[nodiscard]] WaitReason reasonForLateStart(LaneId lane, TimeRange range) const;
    /// For time in which a lane has nothing left to do while `other` has.
    [[nodiscard]] WaitReason reasonForEarlyEnd(TimeRange range, LaneId other) const;
    /// Only the kind, which costs no search of other lanes.
    [[nodiscard]] std::string_view kindOf(LaneId lane, const Wait& wait) const;

    /// Splits a wait into its parts.
    [[nodiscard]] std::vector<Cause> causesOf(const Wait& wait, const WaitReason& reason) const;

    [[nodiscard]] const HostCollectives& collectives() const noexcept { return m_collectives; }
    [[nodiscard]] const WakeUps& wakeUps() const noexcept { return m_wakeUps; }

private:
    [[nodiscard]] std::optional<SliceRef> ownSlice(LaneId lane, const Wait& wait) const;
    [[nodiscard]] SliceRole roleOf(const Wait& wait, std::optional<SliceRef> own) const;
    [[nodiscard]] std::optional<SliceRef> rootCodeAt(LaneId lane, Nanos time) const;
    void blame(WaitReason& reason, TimeRange range) const;
    void blameLastRank(WaitReason& reason, const Wait& wait) const;
    void blameLastToNegotiate(WaitReason& reason, LaneId lane, const Wait& wait) const;

    const Trace& m_trace;
    HostCollectives m_collectives;
    WakeUps m_wakeUps;
    std::map<StringId, std::string> m_negotiatingRanks;
};

} // namespace stallview
