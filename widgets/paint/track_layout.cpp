#include "widgets/paint/track_layout.h"

#include <utility>

namespace stallview {
namespace {

constexpr std::uint32_t kNotShown = UINT32_MAX;

} // namespace

const Row* bandRow(const AnalysedTrace& data, LaneId lane) {
    const std::vector<Row>& bands = data.activity->lanes[lane].bands;
    const std::vector<Row>& rows = bands.empty() ? data.trace->lanes[lane].rows : bands;
    return rows.empty() ? nullptr : rows.data();
}

LaneParts partsOf(const AnalysedTrace& data, const Track& track, TrackMetrics metrics) {
    const int row = metrics.row;
    const int margin = metrics.packed() ? 0 : std::max(metrics.hairline, row / 8);
    LaneParts parts{.rowPitch = row,
                    .rowHeight = row > 3 * metrics.hairline ? row - metrics.hairline : row};
    int y = margin;
    const auto place = [&y](LaneParts::Part& part, int height, int gap = 0) {
        part = {y, height};
        y += height > 0 ? height + gap : 0;
    };
    int rail = 0;
    int instants = 0;
    int upperBands = 0;
    int band = parts.rowHeight;
    std::size_t rows = 0;
    if (track.kind == Track::Kind::Result) {
        band = 0;
        rows = std::max(1U, track.resultRows);
    } else if (const Lane& lane = data.trace->lanes[track.id]; lane.isSeries()) {
        band = lane.kind == LaneKind::Heat || metrics.packed() ? band : 2 * row;
    } else {
        rows = track.expanded ? lane.rows.size() : 0;
        if (rows > 0 && lane.kind != LaneKind::Concurrent)
            band = 0;
        if (!metrics.packed()) {
            const bool concurrent = lane.kind == LaneKind::Concurrent;
            // Streams keep one height whether or not they ever wait.
            rail =
                lane.waits.empty() && !concurrent ? 0 : std::max(2 * metrics.hairline, row * 2 / 7);
            upperBands = concurrent && data.activity->mostBands > 1 ? row * 3 / 5 : 0;
            if (!lane.instants.empty())
                instants = lane.rows.empty() ? std::exchange(band, 0) : row / 2;
        }
    }
    place(parts.rail, rail, metrics.hairline);
    place(parts.instants, instants, metrics.hairline);
    place(parts.upperBands, upperBands);
    place(parts.band, band, row - parts.rowHeight + (rows > 0 ? margin : 0));
    // Scroll positions are ints, and a million rows would be of no use anyway.
    place(parts.rows, static_cast<int>(std::min<std::size_t>(rows, 100'000)) * row);
    parts.height = y + margin;
    return parts;
}

TrackLayout::TrackLayout(const AnalysedTrace& data, std::vector<Track> tracks, TrackMetrics metrics)
    : m_tracks(std::move(tracks)), m_trackOfLane(data.trace->lanes.size(), kNotShown),
      m_metrics(metrics) {
    int y = 0;
    for (std::uint32_t number = 0; number < m_tracks.size(); ++number) {
        Track& track = m_tracks[number];
        if (y > INT32_MAX / 2) {
            m_tracks.resize(number);
            break;
        }
        track.top = y;
        track.height = track.kind == Track::Kind::Group ? metrics.header
                                                        : partsOf(data, track, metrics).height;
        y += track.height;
        if (track.kind == Track::Kind::Lane)
            m_trackOfLane[track.id] = number;
    }
}

TrackLayout TrackLayout::fitted(const AnalysedTrace& data, const std::vector<Track>& tracks,
                                TrackMetrics most, int least, int height) {
    TrackMetrics metrics = most;
    metrics.row = least;
    TrackLayout best(data, tracks, metrics);
    for (int low = least, high = best.height() <= height ? most.row : least; low < high;) {
        metrics.row = (low + high + 1) / 2;
        TrackLayout tried(data, tracks, metrics);
        if (tried.height() <= height) {
            low = metrics.row;
            best = std::move(tried);
        } else {
            high = metrics.row - 1;
        }
    }
    return best;
}

TrackLayout TrackLayout::squeezed(const AnalysedTrace& data, std::vector<Track> tracks,
                                  TrackMetrics most, int height) {
    TrackLayout layout = fitted(data, tracks, most, std::min(most.row, 3 * most.hairline), height);
    if (layout.height() <= height)
        return layout;
    for (Track& track : tracks)
        track.expanded = track.expanded && track.kind == Track::Kind::Group;
    layout = fitted(data, tracks, most, std::min(most.row, 2 * most.hairline), height);
    if (layout.height() <= height)
        return layout;
    std::erase_if(tracks, [](const Track& track) { return track.kind != Track::Kind::Lane; });
    const auto lines = static_cast<std::size_t>(std::max(1, height / most.hairline));
    if (tracks.size() > lines) {
        std::vector<Track> kept;
        const auto at = [&](std::size_t line) {
            return tracks.begin() + static_cast<std::ptrdiff_t>(line * tracks.size() / lines);
        };
        for (std::size_t line = 0; line < lines; ++line) {
            kept.push_back(
                *std::max_element(at(line), at(line + 1), [&](const Track& a, const Track& b) {
                    return data.marks.lanes[a.id].time < data.marks.lanes[b.id].time;
                }));
        }
        tracks = std::move(kept);
    }
    return fitted(data, tracks, most, most.hairline, height);
}

std::span<const Track> TrackLayout::between(int top, int bottom) const noexcept {
    const auto first =
        std::partition_point(m_tracks.begin(), m_tracks.end(),
                             [top](const Track& track) { return track.bottom() <= top; });
    return {first, std::partition_point(first, m_tracks.end(), [bottom](const Track& track) {
                return track.top < bottom;
            })};
}

const Track* TrackLayout::trackOf(LaneId lane) const noexcept {
    return lane < m_trackOfLane.size() && m_trackOfLane[lane] != kNotShown
               ? &m_tracks[m_trackOfLane[lane]]
               : nullptr;
}

} // namespace stallview
