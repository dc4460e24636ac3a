#pragma once

#include "core/model/building/lane_layout.h"

namespace stallview {

/// What a TraceBuilder keeps for one lane: the records that are not yet on its rows, and what is
/// needed to finish it. Aligned so that threads that fill neighbouring lanes share no cache line.
class alignas(64) PendingLane {
public:
    /// Gives the Unfinished counterpart of a label.
    using FlagLabel = std::function<LabelId(LabelId)>;

    void addSlice(const Slice& slice) {
        count(slice, m_totals);
        m_slices.add(slice);
    }
    void addSlices(std::span<const Slice> slices);
    void addUnfinished(const Slice& slice, bool keepsLength);
    void setOpen(std::vector<Slice> slices);
    void addInstant(const Slice& instant, bool isCounted);
    void addCounterPoint(CounterPoint point);
    void addWait(const Wait& wait) { m_waits.add(WaitList::toStored(wait)); }

    void withdrawSlice(const Slice& slice);
    void withdrawWaits(Nanos from) { m_waitsValidBefore = std::min(m_waitsValidBefore, from); }

    /// The part of laying out that adds labels, and so is for one thread at a time.
    void queueUnfinished(const FlagLabel& flagLabel);
    /// About how many records layOut() has to place; 0 if it has nothing to do.
    [[nodiscard]] std::size_t backlog() const noexcept;
    /// Returns the earliest time at which the lane's slices changed, or kEndless.
    Nanos layOut(Lane& lane, const Trace& trace, const Job& job);
    /// Gives the lane's endless slices their ends.
    void cutUnfinished(Lane& lane, Nanos traceEnd) const;

    [[nodiscard]] Totals totals() const noexcept;

private:
    static void count(const Slice& slice, Totals& totals) noexcept {
        ++totals.slices;
        totals.duration = saturatingAdd(totals.duration, slice.duration);
        totals.include(slice.range());
    }
    void findEndAgain(const Lane& lane);

    SliceInbox m_slices;
    SliceInbox m_instants;
    SliceInbox m_waits;
    std::vector<CounterPoint> m_points;
    Withdrawn m_withdrawn;
    Nanos m_waitsValidBefore = kEndless;

    std::vector<Slice> m_unqueued;                     // unfinished, and not yet in m_slices
    std::vector<Slice> m_open;                         // by id
    std::vector<std::pair<SliceId, Nanos>> m_keptEnds; // of unfinished slices that keep theirs
    Totals m_totals;                                   // m_open is not counted
    Nanos m_latestMark = -kTimeLimit;                  // of all but the finished slices
};

} // namespace stallview
