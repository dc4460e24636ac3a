#include "widgets/state/selection.h"

#include "core/analysis/lane_identity.h"

namespace stallview {
namespace {

std::optional<SliceRef> sliceStartingAt(const Trace& trace, LaneId lane, Nanos start, SliceId id) {
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    for (std::uint32_t number = 0; number < rows.size(); ++number) {
        const Row& row = rows[number];
        for (std::size_t index = row.firstStartingFrom(start);
             index < row.size() && row.start(index) == start; ++index) {
            if (row.id(index) == id)
                return SliceRef{lane, number, static_cast<std::uint32_t>(index)};
        }
    }
    return {};
}

} // namespace

Selection selectionOf(TimeRange range, std::vector<LaneId> lanes, bool isExample) {
    return range.length() > 0 ? Selection(Area{range, std::move(lanes), isExample})
                              : Selection(Moment{range.begin});
}

std::optional<TimeRange> rangeOf(const Trace& trace, const Selection& selection) {
    if (const auto* ref = std::get_if<SliceRef>(&selection))
        return rowOrInstants(trace, *ref).at(ref->index).range();
    if (const auto* stall = std::get_if<Stall>(&selection))
        return stall->range();
    if (const auto* area = std::get_if<Area>(&selection))
        return area->range;
    if (const auto* moment = std::get_if<Moment>(&selection))
        return TimeRange{moment->time, moment->time};
    return {};
}

std::optional<LaneId> laneOf(const Selection& selection) {
    if (const auto* ref = std::get_if<SliceRef>(&selection))
        return ref->lane;
    if (const auto* stall = std::get_if<Stall>(&selection))
        return stall->lane;
    return {};
}

std::optional<SliceRef> sliceOf(const Trace& trace, const Selection& selection) {
    if (const auto* ref = std::get_if<SliceRef>(&selection))
        return *ref;
    const auto* stall = std::get_if<Stall>(&selection);
    if (stall == nullptr || stall->slice == 0)
        return {};
    // Nearly always it is the wait itself, or starts as the wait ends.
    for (const Nanos start : {stall->start, stall->end()}) {
        if (const std::optional<SliceRef> found =
                sliceStartingAt(trace, stall->lane, start, stall->slice))
            return found;
    }
    return trace.findSlice(stall->slice);
}

std::optional<SliceRef> lastingSliceOf(const Trace& trace, const Selection& selection) {
    const std::optional<SliceRef> ref = sliceOf(trace, selection);
    return ref && ref->row != kInstantRow ? ref : std::nullopt;
}

std::optional<std::uint32_t> indexOf(const StallSet& set, const Stall& stall) {
    auto found = set.stalls.begin() + set.firstFrom(stall.start);
    std::optional<std::uint32_t> alike;
    for (; found != set.stalls.end() && found->start == stall.start; ++found) {
        const auto index = static_cast<std::uint32_t>(found - set.stalls.begin());
        if (*found == stall)
            return index;
        if (found->lane == stall.lane && found->duration == stall.duration)
            alike = index;
    }
    return alike;
}

std::optional<Stall> stallAt(const StallSet& set, LaneId lane, TimeRange range) {
    const std::optional<std::uint32_t> index = indexOf(set, {{range.begin, range.length()}, lane});
    return index ? std::optional(set.stalls[*index]) : std::nullopt;
}

SnapshotMap::SnapshotMap(const Trace& from, const Trace& to, const StallSet& stalls)
    : m_from(from), m_to(to), m_stalls(stalls), m_lanes(matchLanes(from, to)) {}

std::optional<LaneId> SnapshotMap::lane(LaneId old) const {
    return old < m_lanes.size() ? m_lanes[old] : std::nullopt;
}

std::optional<SliceRef> SnapshotMap::slice(SliceRef old) const {
    if (&m_from == &m_to)
        return old;
    const std::optional<LaneId> now = lane(old.lane);
    if (!now)
        return {};
    const Slice was = rowOrInstants(m_from, old).at(old.index);
    if (old.row == kInstantRow) {
        const IndexRange same = m_to.lanes[*now].instants.touching(was.range());
        if (same.size() == 0)
            return {};
        return SliceRef{*now, kInstantRow, static_cast<std::uint32_t>(same.first)};
    }
    // Ids move up when an earlier file of the same timeline grows.
    const SliceId id = was.id - m_from.sources[m_from.lanes[old.lane].source].sliceIdBase +
                       m_to.sources[m_to.lanes[*now].source].sliceIdBase;
    std::optional<SliceRef> found = sliceStartingAt(m_to, *now, was.start, id);
    if (!found)
        found = m_to.findSlice(id, *now);
    // In a file that was written again, the id may be another slice's.
    return found && m_to.name(m_to.slice(*found).label) == m_from.name(was.label) ? found
                                                                                  : std::nullopt;
}

Link SnapshotMap::link(Link old) const {
    if (old.lane)
        old.lane = lane(*old.lane);
    const std::optional<SliceRef> was = m_from.findSlice(old.slice);
    const std::optional<SliceRef> now = was ? slice(*was) : std::nullopt;
    old.slice = now ? m_to.slice(*now).id : 0;
    return old;
}

Selection SnapshotMap::selection(const Selection& old) const {
    if (const auto* ref = std::get_if<SliceRef>(&old)) {
        const std::optional<SliceRef> found = slice(*ref);
        return found ? Selection(*found) : Selection();
    }
    if (const auto* stall = std::get_if<Stall>(&old)) {
        const std::optional<LaneId> now = lane(stall->lane);
        const std::optional<std::uint32_t> index =
            now ? indexOf(m_stalls, {*stall, *now, stall->waitIndex}) : std::nullopt;
        return index ? Selection(m_stalls.stalls[*index]) : Selection();
    }
    const auto* area = std::get_if<Area>(&old);
    if (area == nullptr)
        return old;
    Area kept{area->range, {}, area->isExample};
    for (const LaneId id : area->lanes) {
        if (const std::optional<LaneId> now = lane(id))
            kept.lanes.push_back(*now);
    }
    std::sort(kept.lanes.begin(), kept.lanes.end());
    return kept;
}

} // namespace stallview
