#include "widgets/state/selection.h"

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

Selection selectionOf(TimeRange range, std::vector<LaneId> lanes) {
    return range.length() > 0 ? Selection(Area{range, std::move(lanes)})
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

std::optional<std::uint32_t> indexOf(const StallSet& set, const Stall& stall) {
    auto found =
        std::partition_point(set.stalls.begin(), set.stalls.end(),
                             [&](const Stall& other) { return other.start < stall.start; });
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

Selection carriedOver(const Selection& selection, const Trace& from, const Trace& to,
                      const StallSet& stalls) {
    if (const auto* stall = std::get_if<Stall>(&selection)) {
        const std::optional<std::uint32_t> index = indexOf(stalls, *stall);
        return index ? Selection(stalls.stalls[*index]) : Selection();
    }
    if (const auto* area = std::get_if<Area>(&selection)) {
        Area kept = *area;
        std::erase_if(kept.lanes, [&](LaneId lane) { return lane >= to.lanes.size(); });
        return kept;
    }
    const auto* ref = std::get_if<SliceRef>(&selection);
    if (ref == nullptr || &from == &to)
        return selection;
    if (ref->lane >= to.lanes.size())
        return {};
    const Slice slice = rowOrInstants(from, *ref).at(ref->index);
    if (ref->row == kInstantRow) {
        const Row& instants = to.lanes[ref->lane].instants;
        const IndexRange same = instants.touching(slice.range());
        return same.size() > 0 ? Selection(SliceRef{ref->lane, kInstantRow,
                                                    static_cast<std::uint32_t>(same.first)})
                               : Selection();
    }
    // Ids move up when an earlier file of the same timeline grows.
    const auto idBase = [ref](const Trace& trace) {
        return trace.sources[trace.lanes[ref->lane].source].sliceIdBase;
    };
    const SliceId id = slice.id - idBase(from) + idBase(to);
    std::optional<SliceRef> found = sliceStartingAt(to, ref->lane, slice.start, id);
    if (!found)
        found = to.findSlice(id);
    return found && found->lane == ref->lane ? Selection(*found) : Selection();
}

} // namespace stallview
