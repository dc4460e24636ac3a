#include "widgets/state/saved_view.h"

namespace stallview {
namespace {

std::vector<SavedView::LaneKey> keysOfLanes(const Trace& trace) {
    std::vector<SavedView::LaneKey> keys;
    std::map<SavedView::LaneKey, int> seen;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        SavedView::LaneKey key{trace.lanePath(lane), trace.lanes[lane].tid};
        key.repeat = seen[key]++;
        keys.push_back(std::move(key));
    }
    return keys;
}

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
            keys = keysOfLanes(trace);
        if (listed.try_emplace(lane, static_cast<LaneId>(listed.size())).second)
            view.lanes.push_back(keys[lane]);
        return listed[lane];
    });
    return view;
}

Arrangement SavedView::arrangementFor(const Trace& trace) const {
    std::map<LaneKey, LaneId> ids;
    for (LaneKey& key : lanes.empty() ? std::vector<LaneKey>{} : keysOfLanes(trace))
        ids.emplace(std::move(key), static_cast<LaneId>(ids.size()));
    return renumbered(arrangement, [&](LaneId index) -> std::optional<LaneId> {
        const auto found = index < lanes.size() ? ids.find(lanes[index]) : ids.end();
        return found != ids.end() ? std::optional(found->second) : std::nullopt;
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
