#include "widgets/state/saved_view.h"

namespace stallview {
namespace {

TimeRange shiftedRange(TimeRange range, Nanos by) {
    const auto moved = [by](Nanos time) {
        return std::clamp(saturatingAdd(time, by), -kTimeLimit, kTimeLimit);
    };
    return {moved(range.begin), moved(range.end)};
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
    view.arrangement = renumbered(state.arrangement(), [&](LaneId lane) -> std::optional<LaneId> {
        if (lane >= trace.lanes.size())
            return {};
        if (keys.empty())
            keys = laneKeys(trace);
        if (listed.try_emplace(lane, static_cast<LaneId>(listed.size())).second)
            view.lanes.push_back(keys[lane]);
        return listed[lane];
    });
    return view;
}

Arrangement SavedView::arrangementFor(const Trace& trace) const {
    return renumbered(arrangement, [ids = findLanes(trace, lanes)](LaneId index) {
        return index < ids.size() ? ids[index] : std::nullopt;
    });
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

void SavedView::applyTo(ViewState& state) const {
    DisplayOptions shown = display;
    shown.wheelZooms = state.display().wheelZooms;
    state.setDisplay(shown);
    state.setArrangement(arrangementFor(state.trace()));
    state.setMarkers(markersFor(state.trace()));
    state.setRange(rangeFor(state.trace()).value_or(state.wholeRange()), ViewState::Move::Silent);
}

} // namespace stallview
