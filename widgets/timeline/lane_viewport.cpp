#include "widgets/timeline/lane_viewport.h"

namespace stallview {

namespace {

/// The selected slice and the one that it is blamed on, which are never folded away.
std::vector<SliceRef> slicesInFocus(const ViewState& state) {
    std::vector<SliceRef> kept;
    if (const auto* ref = std::get_if<SliceRef>(&state.selection()))
        kept.push_back(*ref);
    if (!state.relations().blamed.empty())
        kept.push_back(state.relations().blamed.front());
    return kept;
}

std::vector<Track> withFolds(const ViewState& state, std::vector<Track> tracks) {
    const std::vector<SliceRef> kept = slicesInFocus(state);
    for (Track& track : tracks) {
        if (state.arrangement().foldFrames)
            track.firstRow = rowsToFold(state.trace(), track, state.range(), kept);
    }
    return tracks;
}

} // namespace

TrackLayout scrollingLayout(const ViewState& state, const Arrangement& arrangement,
                            TrackMetrics normal, int height) {
    const AnalysedTrace& data = *state.data();
    TrackMetrics roomy = normal;
    roomy.row = normal.row * 3 / 2;
    std::vector<Track> tracks = withFolds(state, scrollingTracks(data, arrangement));
    if (arrangement.fitAll)
        return TrackLayout::squeezed(data, std::move(tracks), roomy, height)
            .stretched(data, height);
    TrackLayout layout = TrackLayout::fitted(data, tracks, roomy, normal.row * 3 / 4, height);
    // Streams are read side by side, so seeing them all is worth more than the names on slices.
    const auto streams = std::count_if(tracks.begin(), tracks.end(), [&](const Track& track) {
        return track.kind == Track::Kind::Lane && !track.expanded &&
               data.trace->lanes[track.id].kind == LaneKind::Concurrent;
    });
    const int thinnest = 6 * normal.hairline;
    if (layout.height() > height && 2 * streams > std::ssize(tracks) &&
        streams * thinnest < height) {
        if (TrackLayout thin = TrackLayout::fitted(data, tracks, roomy, thinnest, height);
            thin.height() <= height)
            return thin;
    }
    return layout;
}

bool LaneViewport::needsRefolding(const ViewState& state) const {
    if (m_data != state.data() || !state.arrangement().foldFrames)
        return false;
    const std::vector<SliceRef> kept = slicesInFocus(state);
    return std::any_of(m_placed.begin(), m_placed.end(), [&](const PlacedTrack& placed) {
        const Track& track = placed.track;
        if (!track.expanded || (state.isInGesture() && track.firstRow == 0))
            return false;
        const std::uint32_t wanted = rowsToFold(state.trace(), track, state.range(), kept);
        return state.isInGesture() ? wanted < track.firstRow : wanted != track.firstRow;
    });
}

void LaneViewport::layOut(const ViewState& state, TrackMetrics normal, int height) {
    m_data = state.data();
    m_height = height;
    const AnalysedTrace& data = *m_data;
    std::vector<Track> pinned = pinnedTracks(*data.trace, state.arrangement());
    for (std::uint32_t number = 0; number < state.results().size(); ++number) {
        const auto rows = static_cast<std::uint32_t>(
            std::min<std::size_t>(8, state.results()[number]->trace->lanes.front().rows.size()));
        pinned.push_back({Track::Kind::Result, true, number, rows});
    }
    m_pinned =
        TrackLayout::squeezed(data, withFolds(state, std::move(pinned)), normal, height * 3 / 5);
    m_scrolling = scrollingLayout(state, state.arrangement(), normal, pageHeight());
    m_headers.assign(data.trace->groups.size(), nullptr);
    for (const Track& track : m_scrolling.tracks()) {
        if (track.kind == Track::Kind::Group)
            m_headers[track.id] = &track;
    }
    setScroll(m_scroll);
}

PlacedTrack LaneViewport::scrolled(Track track) const noexcept {
    track.top += pinnedHeight() - m_scroll;
    return {track, m_scrolling.metrics(), {pinnedHeight(), pageHeight()}};
}

void LaneViewport::setScroll(int scroll) {
    m_scroll = std::clamp(scroll, 0, maxScroll());
    m_placed.clear();
    const std::span<const Track> visible = m_scrolling.between(m_scroll, m_scroll + pageHeight());
    for (const Track& track : visible)
        m_placed.push_back(scrolled(track));
    if (!visible.empty() && visible[0].top <= m_scroll && m_scroll > 0) {
        const Track& first = visible[0];
        if (const Track* header = m_headers[first.kind == Track::Kind::Group
                                                ? first.id
                                                : m_data->trace->lanes[first.id].group]) {
            // It sticks to the top until the next header pushes it out.
            Track stuck = *header;
            const auto next =
                std::find_if(visible.begin() + 1, visible.end(),
                             [](const Track& track) { return track.kind == Track::Kind::Group; });
            stuck.top =
                next != visible.end() ? std::min(m_scroll, next->top - stuck.height) : m_scroll;
            m_placed.push_back(scrolled(stuck));
        }
    }
    for (const Track& track : m_pinned.tracks())
        m_placed.push_back({track, m_pinned.metrics(), {0, m_pinned.height()}, true});
}

const PlacedTrack* LaneViewport::trackAt(int y) const noexcept {
    const auto found =
        std::find_if(m_placed.rbegin(), m_placed.rend(), [y](const PlacedTrack& placed) {
            return placed.visible.holds(y) && y >= placed.track.top && y < placed.track.bottom();
        });
    return found != m_placed.rend() ? &*found : nullptr;
}

std::optional<PlacedTrack> LaneViewport::placeOf(LaneId lane) const {
    if (!m_data || lane >= m_data->trace->lanes.size())
        return {};
    if (const Track* track = m_pinned.trackOf(lane))
        return PlacedTrack{*track, m_pinned.metrics(), {0, m_pinned.height()}, true};
    if (const Track* track = m_scrolling.trackOf(lane))
        return scrolled(*track);
    const Track* header = m_headers[m_data->trace->lanes[lane].group];
    return header != nullptr && !header->expanded ? std::optional(scrolled(*header)) : std::nullopt;
}

int LaneViewport::scrollToShow(LaneParts::Part part) const noexcept {
    const int header = m_scrolling.metrics().header;
    const int top = part.top - pinnedHeight() + m_scroll;
    if (top >= m_scroll + header && top + part.height <= m_scroll + pageHeight())
        return m_scroll;
    // What is far away goes to the middle, where it has neighbours on both sides.
    const bool near =
        top + part.height > m_scroll - header && top < m_scroll + pageHeight() + header;
    const int latest = top - header;
    const int wanted = near ? top + part.height + header / 2 - pageHeight()
                            : top + (part.height - pageHeight()) / 2;
    return std::min(latest, near && top < m_scroll + header ? latest : wanted);
}

std::vector<LaneId> LaneViewport::lanesBetween(int top, int bottom) const {
    std::vector<LaneId> lanes;
    for (const PlacedTrack& placed : m_placed) {
        const Track& track = placed.track;
        if (std::min(track.bottom(), placed.visible.bottom()) <= top ||
            std::max(track.top, placed.visible.top) > bottom)
            continue;
        if (track.kind == Track::Kind::Lane) {
            lanes.push_back(track.id);
        } else if (track.kind == Track::Kind::Group && !track.expanded) {
            const std::vector<LaneId>& members = m_data->trace->groups[track.id].lanes;
            lanes.insert(lanes.end(), members.begin(), members.end());
        }
    }
    std::sort(lanes.begin(), lanes.end());
    lanes.erase(std::unique(lanes.begin(), lanes.end()), lanes.end());
    return lanes;
}

} // namespace stallview
