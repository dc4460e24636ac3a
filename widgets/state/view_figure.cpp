#include "widgets/state/view_figure.h"

#include "widgets/figure/figure_frame.h"

namespace stallview {

std::vector<FigureLane> figureLanes(const AnalysedTrace& data, const Arrangement& arrangement) {
    std::vector<Track> tracks = pinnedTracks(*data.trace, arrangement);
    // A figure has no summary strips, so a closed group shows its lanes, each on one band.
    Arrangement opened = arrangement;
    opened.groupExpanded.clear();
    opened.allGroupsExpanded = true;
    for (Track track : scrollingTracks(data, opened)) {
        if (track.kind != Track::Kind::Lane)
            continue;
        track.expanded = track.expanded && arrangement.isGroupExpanded(
                                               *data.trace, data.trace->lanes[track.id].group);
        tracks.push_back(track);
    }
    std::vector<FigureLane> lanes;
    lanes.reserve(tracks.size());
    for (const Track& track : tracks)
        lanes.push_back({track.id, track.expanded});
    return lanes;
}

FigureOptions figureOfView(const ViewState& state) {
    const DisplayOptions& display = state.display();
    std::vector<FigureLane> lanes = figureLanes(*state.data(), state.arrangement());
    if (state.arrangement().filter.empty())
        dropCrowdingSummaries(state.trace(), lanes);
    return {.range = state.range(),
            .threshold = state.data()->stalls->threshold,
            .lanes = std::move(lanes),
            .showLanes = display.showLanes,
            .showStack = display.showStack,
            .showOffloaded = display.showOffloaded,
            .palette = CurrentTheme::get().palette,
            .colourMode = display.colourMode,
            .markers = state.markers()};
}

} // namespace stallview
