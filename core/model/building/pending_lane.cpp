#include "core/model/building/pending_lane.h"

#include <utility>

namespace stallview {

void PendingLane::addSlices(std::span<const Slice> slices) {
    Totals totals = m_totals; // stays in registers
    for (const Slice& slice : slices)
        count(slice, totals);
    m_totals = totals;
    m_slices.add(slices);
}

void PendingLane::addUnfinished(const Slice& slice, bool keepsLength) {
    const TimeRange known{slice.start, std::max(slice.start, slice.end())};
    ++m_totals.unfinished;
    m_totals.include(known);
    m_latestMark = std::max(m_latestMark, known.end);
    m_unqueued.push_back(slice);
    if (keepsLength)
        m_keptEnds.emplace_back(slice.id, known.end);
}

void PendingLane::setOpen(std::vector<Slice> slices) {
    const auto byId = [](const Slice& a, const Slice& b) { return a.id < b.id; };
    std::sort(slices.begin(), slices.end(), byId);
    std::vector<Slice> closed;
    std::set_difference(m_open.begin(), m_open.end(), slices.begin(), slices.end(),
                        std::back_inserter(closed), byId);
    for (const Slice& slice : closed)
        m_withdrawn.add(slice);
    std::set_difference(slices.begin(), slices.end(), m_open.begin(), m_open.end(),
                        std::back_inserter(m_unqueued), byId);
    m_open = std::move(slices);
}

void PendingLane::addInstant(const Slice& instant, bool isCounted) {
    if (isCounted) {
        ++m_totals.instants;
        m_totals.include(instant.range());
        m_latestMark = std::max(m_latestMark, instant.start);
    }
    m_instants.add(instant);
}

void PendingLane::addCounterPoint(CounterPoint point) {
    ++m_totals.counterPoints;
    m_totals.include({point.time, point.time});
    m_latestMark = std::max(m_latestMark, point.time);
    m_points.push_back(point);
}

void PendingLane::withdrawSlice(const Slice& slice) {
    --m_totals.slices;
    m_totals.duration -= slice.duration;
    m_withdrawn.add(slice);
}

void PendingLane::queueUnfinished(const FlagLabel& flagLabel) {
    for (Slice slice : std::exchange(m_unqueued, {})) {
        slice.label = flagLabel(slice.label);
        slice.duration = kEndless - slice.start;
        m_slices.add(slice);
    }
}

std::size_t PendingLane::backlog() const noexcept {
    return m_slices.size() + m_instants.size() + m_waits.size() + m_points.size() +
           m_withdrawn.ids.size() + (m_waitsValidBefore < kEndless ? 1 : 0);
}

Nanos PendingLane::layOut(Lane& lane, const Trace& trace, const Job& job) {
    const bool mayShrink = !m_withdrawn.ids.empty();
    const Nanos changed =
        layOutSlices(lane.rows, m_slices, std::exchange(m_withdrawn, {}), lane.kind, trace, job);
    if (mayShrink)
        findEndAgain(lane);
    mergeIntoRow(lane.instants, kEndless, m_instants, RowBuilder::Overlap::Never, trace, job);
    Row waits = std::exchange(lane.waits, {}).stored();
    mergeIntoRow(waits, std::exchange(m_waitsValidBefore, kEndless), m_waits,
                 RowBuilder::Overlap::Allowed, trace, job);
    lane.waits = WaitList(std::move(waits));
    lane.counter.add(std::exchange(m_points, {}));
    std::sort(m_keptEnds.begin(), m_keptEnds.end());
    return changed;
}

/// The start needs no such care: a withdrawn slice always comes back, finished or open.
void PendingLane::findEndAgain(const Lane& lane) {
    if (!m_totals.extent)
        return;
    Nanos end = std::max(m_totals.extent->begin, m_latestMark);
    for (const Row& row : lane.rows) {
        if (const std::size_t finished = row.firstEndingAfter(kTimeLimit); finished > 0)
            end = std::max(end, row.end(finished - 1));
    }
    m_totals.extent->end = end;
}

void PendingLane::cutUnfinished(Lane& lane, Nanos traceEnd) const {
    for (Row& row : lane.rows) {
        // Nothing fits on a row after an endless slice.
        const std::size_t last = row.size() - 1;
        if (row.empty() || row.end(last) != kEndless)
            continue;
        Slice slice = row.at(last);
        const auto kept =
            std::lower_bound(m_keptEnds.begin(), m_keptEnds.end(), std::pair(slice.id, INT64_MIN));
        const bool keepsEnd = kept != m_keptEnds.end() && kept->first == slice.id;
        slice.duration = (keepsEnd ? kept->second : traceEnd) - slice.start;
        RowBuilder builder(row, last);
        builder.append(slice, row.state(last), row.nesting(last));
        row = builder.finish();
    }
}

Totals PendingLane::totals() const noexcept {
    Totals all = m_totals;
    all.unfinished += m_open.size();
    for (const Slice& slice : m_open)
        all.include({slice.start, slice.start});
    return all;
}

} // namespace stallview
