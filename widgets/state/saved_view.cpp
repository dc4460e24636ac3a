#include "widgets/state/saved_view.h"

namespace stallview {
namespace {

TimeRange shiftedRange(TimeRange range, Nanos by) {
    const auto moved = [by](Nanos time) {
        return std::clamp(saturatingAdd(time, by), -kTimeLimit, kTimeLimit);
    };
    return {moved(range.begin), moved(range.end)};
}

/// With the trace's own lane ids.
SavedSelection describeForSaving(const ViewState& state) {
    const Trace& trace = state.trace();
    const Selection& selection = state.selection();
    SavedSelection saved{static_cast<SavedSelection::Kind>(selection.index())};
    if (const std::optional<TimeRange> range = rangeOf(trace, selection))
        saved.range = shiftedRange(*range, -trace.start());
    if (const std::optional<LaneId> lane = laneOf(selection))
        saved.lanes = {*lane};
    if (const auto* area = std::get_if<Area>(&selection)) {
        saved.lanes = area->lanes;
        saved.isExample = area->isExample;
    } else if (const auto* ref = std::get_if<SliceRef>(&selection)) {
        saved.name = trace.name(rowOrInstants(trace, *ref).label(ref->index));
    } else if (const auto* stall = std::get_if<Stall>(&selection)) {
        saved.name = trace.name(stall->label);
    } else if (saved.kind == SavedSelection::Kind::None) {
        saved.name = state.highlight().value_or("");
    }
    return saved;
}

Selection sliceCalled(const Trace& trace, LaneId lane, TimeRange range, std::string_view name) {
    const auto rows = static_cast<std::uint32_t>(trace.lanes[lane].rows.size());
    for (std::uint32_t number = 0; number <= rows; ++number) {
        SliceRef ref{lane, number < rows ? number : kInstantRow};
        const Row& row = rowOrInstants(trace, ref);
        for (ref.index = static_cast<std::uint32_t>(row.firstStartingFrom(range.begin));
             ref.index < row.size() && row.start(ref.index) == range.begin; ++ref.index) {
            if (row.end(ref.index) == range.end && trace.name(row.label(ref.index)) == name)
                return ref;
        }
    }
    return {};
}

Selection stallCalled(const AnalysedTrace& data, LaneId lane, Nanos start, std::string_view name) {
    const std::vector<Stall>& stalls = data.stalls->stalls;
    for (std::size_t i = data.stalls->firstFrom(start);
         i < stalls.size() && stalls[i].start == start; ++i) {
        if (stalls[i].lane == lane && data.trace->name(stalls[i].label) == name)
            return stalls[i];
    }
    return {};
}

} // namespace

SavedView SavedView::capture(const ViewState& state, const LoadRequest& request, Palette palette) {
    const Trace& trace = state.trace();
    SavedView view{{request.paths, request.options, request.clockOffsets},
                   {},
                   state.threshold(),
                   state.markers(),
                   state.display(),
                   palette};
    if (state.range() != state.wholeRange())
        view.range = shiftedRange(state.range(), -trace.start());
    for (Marker& marker : view.markers)
        marker.range = shiftedRange(marker.range, -trace.start());
    std::vector<LaneKey> keys;
    std::map<LaneId, LaneId> listed;
    const auto listedAs = [&](LaneId lane) -> std::optional<LaneId> {
        if (lane >= trace.lanes.size())
            return {};
        if (keys.empty())
            keys = laneKeys(trace);
        if (listed.try_emplace(lane, static_cast<LaneId>(listed.size())).second)
            view.lanes.push_back(keys[lane]);
        return listed[lane];
    };
    view.arrangement = renumbered(state.arrangement(), listedAs);
    view.selection = describeForSaving(state);
    for (LaneId& lane : view.selection.lanes)
        lane = listedAs(lane).value_or(0);
    return view;
}

Selection SavedView::selectionFor(const AnalysedTrace& data) const {
    const Trace& trace = *data.trace;
    const std::vector<std::optional<LaneId>> ids = findLanes(trace, lanes);
    std::vector<LaneId> found;
    for (const LaneId index : selection.lanes) {
        if (index < ids.size() && ids[index])
            found.push_back(*ids[index]);
    }
    std::ranges::sort(found);
    const TimeRange time = shiftedRange(selection.range, trace.start());
    using Kind = SavedSelection::Kind;
    if (selection.kind == Kind::Range || selection.kind == Kind::Moment)
        return selectionOf(time, std::move(found), selection.isExample);
    if (selection.kind == Kind::None || found.empty())
        return {};
    return selection.kind == Kind::Slice
               ? sliceCalled(trace, found.front(), time, selection.name)
               : stallCalled(data, found.front(), time.begin, selection.name);
}

Arrangement SavedView::arrangementFor(const Trace& trace) const {
    Arrangement found = renumbered(arrangement, [ids = findLanes(trace, lanes)](LaneId index) {
        return index < ids.size() ? ids[index] : std::nullopt;
    });
    std::map<std::string, bool> renamed = arrangement.groupExpanded;
    for (const Group& group : trace.groups)
        renamed.erase(group.name);
    for (LaneId lane = 0; !renamed.empty() && lane < trace.lanes.size(); ++lane) {
        if (const auto old = renamed.find(recordedGroupOf(trace, lane)); old != renamed.end())
            found.groupExpanded.try_emplace(trace.groups[trace.lanes[lane].group].name,
                                            old->second);
    }
    return found;
}

std::vector<Marker> SavedView::markersFor(const Trace& trace) const {
    std::vector<Marker> placed = markers;
    for (Marker& marker : placed)
        marker.range = shiftedRange(marker.range, trace.start());
    return placed;
}

std::optional<TimeRange> SavedView::rangeFor(const Trace& trace) const {
    return range ? std::optional(shiftedRange(*range, trace.start())) : std::nullopt;
}

std::optional<std::string> SavedView::highlight() const {
    const bool isName = selection.kind == SavedSelection::Kind::None && !selection.name.empty();
    return isName ? std::optional(selection.name) : std::nullopt;
}

void SavedView::applyTo(ViewState& state) const {
    DisplayOptions shown = display;
    shown.wheelZooms = state.display().wheelZooms;
    state.setDisplay(shown);
    state.setArrangement(arrangementFor(state.trace()));
    state.setMarkers(markersFor(state.trace()));
    state.setRange(rangeFor(state.trace()).value_or(state.wholeRange()), ViewState::Move::Silent);
    state.select(selectionFor(*state.data()));
    if (highlight())
        state.setHighlight(highlight());
}

} // namespace stallview
