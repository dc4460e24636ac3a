#include "widgets/paint/track_layout.h"

#include <utility>

namespace stallview {
namespace {

constexpr std::uint32_t kNotShown = UINT32_MAX;

/// The least height of a row that has room for text.
int legibleRow(TrackMetrics metrics) {
    return std::min(metrics.row, metrics.header * 3 / 4);
}

TrackLayout withHighestRows(const AnalysedTrace& data, const std::vector<Track>& tracks,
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

} // namespace

std::uint32_t rowsToFold(const Trace& trace, const Track& track, TimeRange view,
                         std::span<const SliceRef> kept) {
    constexpr std::uint32_t kFewestWorthFolding = 2;
    constexpr Nanos kFringesInAView = 32;
    if (track.kind != Track::Kind::Lane || !track.expanded)
        return 0;
    const Lane& lane = trace.lanes[track.id];
    if (lane.kind == LaneKind::Concurrent || lane.rows.size() <= kFewestWorthFolding ||
        lane.rows[0].empty())
        return 0;
    view = view.clipped({lane.rows[0].start(0), lane.rows[0].end(lane.rows[0].size() - 1)});
    const Nanos fringe = view.length() / kFringesInAView;
    const TimeRange middle{view.begin + fringe, view.end - fringe};
    auto limit = static_cast<std::uint32_t>(lane.rows.size());
    for (const SliceRef ref : kept)
        limit = ref.lane == track.id ? std::min(limit, ref.row) : limit;
    std::uint32_t innermost = 0;
    for (std::uint32_t number = 0; number < limit; ++number) {
        const Row& row = lane.rows[number];
        const std::size_t first = row.firstEndingAfter(middle.begin);
        if (first == row.size() || row.start(first) >= middle.end)
            continue;
        if (row.start(first) > middle.begin || row.end(first) < middle.end)
            break;
        innermost = number;
    }
    return innermost >= kFewestWorthFolding ? innermost : 0;
}

const Row* bandRow(const AnalysedTrace& data, LaneId lane) {
    const std::vector<Row>& bands = data.activity->lanes[lane].bands;
    const std::vector<Row>& rows = bands.empty() ? data.trace->lanes[lane].rows : bands;
    return rows.empty() ? nullptr : rows.data();
}

LaneParts partsOf(const AnalysedTrace& data, const Track& track, TrackMetrics metrics) {
    const bool thin = track.kind == Track::Kind::Lane && !track.expanded &&
                      isMinorLane(data.trace->lanes[track.id]);
    const int row = thin ? std::min(metrics.row, metrics.header / 2) : metrics.row;
    const int margin =
        metrics.packed() ? 0 : std::max(metrics.hairline, metrics.compact ? 0 : row / 8);
    LaneParts parts{.rowPitch = row,
                    .rowHeight = row > 3 * metrics.hairline ? row - metrics.hairline : row,
                    .firstRow = track.firstRow};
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
        rows = std::max(1U, track.mostRows);
    } else if (const Lane& lane = data.trace->lanes[track.id]; lane.isSeries()) {
        band = lane.kind == LaneKind::Heat || metrics.packed() || thin ? band : 2 * row;
    } else {
        rows = track.shownRows(lane);
        if (rows > 0 && lane.kind != LaneKind::Concurrent)
            band = 0;
        if (!metrics.packed()) {
            const bool concurrent = lane.kind == LaneKind::Concurrent;
            // Streams keep one height whether or not they ever wait.
            if (!lane.waits.empty() || concurrent)
                rail = std::max(2 * metrics.hairline, metrics.compact ? row / 6 : row * 2 / 7);
            if (concurrent && data.activity->mostBands > 1)
                upperBands = metrics.compact ? row / 4 : row * 3 / 5;
            if (!lane.instants.empty())
                instants = lane.rows.empty() ? std::exchange(band, 0) : row / 2;
        }
    }
    place(parts.rail, rail, metrics.hairline);
    place(parts.instants, instants + (band == 0 && rows == 0 ? track.stretch : 0),
          metrics.hairline);
    place(parts.upperBands, upperBands);
    place(parts.band, band > 0 ? band + track.stretch : 0,
          row - parts.rowHeight + (rows > 0 ? margin : 0));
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
    TrackLayout roomy = withHighestRows(data, tracks, most, least, height);
    const bool fits = roomy.height() <= height;
    if ((fits && roomy.metrics().row >= legibleRow(most)) || std::ssize(tracks) * least > height)
        return roomy;
    most.compact = true;
    TrackLayout compact = withHighestRows(data, tracks, most, least, height);
    if (compact.height() > height || (fits && compact.metrics().row <= roomy.metrics().row))
        return roomy;
    return compact;
}

TrackLayout TrackLayout::stretched(const AnalysedTrace& data, int height) const {
    const auto isBand = [](const Track& track) {
        return track.kind == Track::Kind::Lane && !track.expanded;
    };
    std::vector<Track> tracks = m_tracks;
    auto bandsLeft = static_cast<int>(std::ranges::count_if(tracks, isBand));
    int spare = std::max(0, height - this->height());
    for (Track& track : tracks) {
        if (isBand(track)) {
            track.stretch = spare / bandsLeft--;
            spare -= track.stretch;
        }
    }
    return {data, std::move(tracks), m_metrics};
}

TrackLayout TrackLayout::squeezed(const AnalysedTrace& data, std::vector<Track> tracks,
                                  TrackMetrics most, int height) {
    const bool needsNames = std::ranges::any_of(tracks, &Track::essential);
    const int lowest = needsNames
                           ? legibleRow(most)
                           : std::min(most.row, std::max(6 * most.hairline, most.header / 2));
    for (const std::size_t deepest :
         {SIZE_MAX, std::size_t{16}, std::size_t{8}, std::size_t{4}, std::size_t{0}}) {
        for (Track& track : tracks) {
            if (track.kind == Track::Kind::Lane && (!track.essential || deepest == 0) &&
                track.shownRows(data.trace->lanes[track.id]) > deepest)
                track.expanded = false;
        }
        if (TrackLayout layout =
                fitted(data, tracks, most,
                       deepest > 0 ? lowest : std::min(most.row, 2 * most.hairline), height);
            layout.height() <= height)
            return layout;
    }
    const auto isHeader = [](const Track& track) { return track.kind != Track::Kind::Lane; };
    if (std::ranges::count_if(tracks, isHeader) * most.header > height / 4)
        std::erase_if(tracks, isHeader);
    const auto headers = static_cast<std::size_t>(std::ranges::count_if(tracks, isHeader));
    // Each header may split one line's lanes in two.
    const auto lines = static_cast<std::size_t>(std::max(
        1, (height - static_cast<int>(headers) * (most.header + most.hairline)) / most.hairline));
    const std::size_t lanes = tracks.size() - headers;
    const auto claimOf = [&data](const Track& track) {
        return std::pair(track.essential, data.marks.lanes[track.id].time);
    };
    std::vector<Track> kept;
    std::size_t passed = 0;
    std::size_t lastLine = SIZE_MAX;
    for (const Track& track : tracks) {
        const std::size_t line =
            isHeader(track) ? SIZE_MAX : passed++ * std::min(lines, lanes) / lanes;
        if (isHeader(track) || line != lastLine)
            kept.push_back(track);
        else if (claimOf(track) > claimOf(kept.back()))
            kept.back() = track;
        lastLine = line;
    }
    return fitted(data, kept, most, most.hairline, height);
}

std::span<const Track> TrackLayout::between(int top, int bottom) const noexcept {
    const auto first = std::ranges::partition_point(
        m_tracks, [top](const Track& track) { return track.bottom() <= top; });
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
