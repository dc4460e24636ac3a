#pragma once

#include "core/analysis/drawing/analysed_trace.h"

namespace stallview {

/// One horizontal piece of the timeline. Lengths are device pixels.
struct Track {
    enum class Kind : std::uint8_t { Group, Lane, Result };

    Kind kind = Kind::Lane;
    bool expanded = false; ///< a group shows its lanes; a lane shows every row
    std::uint32_t id = 0;  ///< of the group or lane, or the number of the result lane
    /// The most rows that an expanded lane shows. A result lane has exactly this many.
    std::uint32_t mostRows = UINT32_MAX;
    std::uint32_t firstRow = 0; ///< the rows above this one are folded away
    bool essential = false;     ///< the last to be collapsed or left out for lack of room
    int stretch = 0;            ///< added to the lane's band, to fill the height
    int top = 0;
    int height = 0;

    [[nodiscard]] int bottom() const noexcept { return top + height; }
    [[nodiscard]] std::size_t shownRows(const Lane& lane) const noexcept {
        return expanded ? std::min<std::size_t>(lane.rows.size() - firstRow, mostRows) : 0;
    }
};

struct TrackMetrics {
    int row = 18; ///< the other lengths of a lane follow from this
    int header = 24;
    int hairline = 1;
    bool compact = false; ///< margins, rails and upper bands give way to the rows

    /// Too thin for anything but one band, on which stalls are painted too.
    [[nodiscard]] bool packed() const noexcept { return row < 6 * hairline; }
};

/// The parts of a lane, from its top. A part that the lane lacks has no height.
struct LaneParts {
    struct Part {
        int top = 0;
        int height = 0;
        [[nodiscard]] int bottom() const noexcept { return top + height; }
        [[nodiscard]] bool holds(int y) const noexcept { return y >= top && y < bottom(); }
    };

    Part rail; ///< where its stalls are marked
    Part instants;
    Part upperBands;
    Part band; ///< what the lane is doing, or its series
    Part rows;
    int rowPitch = 1;
    int rowHeight = 1;
    int height = 0;
    std::size_t firstRow = 0; ///< the number in its lane of the row at the top of `rows`

    [[nodiscard]] std::size_t rowCount() const noexcept { return rows.height / rowPitch; }
    [[nodiscard]] Part row(std::size_t number) const noexcept {
        return {rows.top + static_cast<int>(number - firstRow) * rowPitch, rowHeight};
    }
    /// The number of the row at `y`, or of the nearest end of `rows`.
    [[nodiscard]] std::size_t rowAt(int y) const noexcept {
        return firstRow + std::clamp(y - rows.top, 0, rows.height) / rowPitch;
    }
    /// Where a slice of that row is drawn. Empty if the row is folded away.
    [[nodiscard]] std::optional<Part> partOfRow(std::size_t number) const noexcept {
        if (rows.height == 0)
            return band;
        return number >= firstRow && number < firstRow + rowCount() ? std::optional(row(number))
                                                                    : std::nullopt;
    }
    /// All that is under the rail.
    [[nodiscard]] Part body() const noexcept {
        return {rail.bottom(), rows.bottom() - rail.bottom()};
    }
};

[[nodiscard]] LaneParts partsOf(const AnalysedTrace& data, const Track& track,
                                TrackMetrics metrics);

/// The row that a lane's band shows, if it has any slices.
[[nodiscard]] const Row* bandRow(const AnalysedTrace& data, LaneId lane);

/// Whether the lane only accompanies the work, so that it starts as one thin band.
[[nodiscard]] inline bool isMinorLane(const Lane& lane) noexcept {
    return lane.role == LaneRole::Background || lane.role == LaneRole::Summary ||
           lane.role == LaneRole::Overhead;
}
/// How many rows of a track to fold away in `view`: those above the innermost frame that spans it,
/// as long as nothing on them starts or ends in it, its fringes aside. No slice of `kept` is
/// folded.
[[nodiscard]] std::uint32_t rowsToFold(const Trace& trace, const Track& track, TimeRange view,
                                       std::span<const SliceRef> kept);

/// Tracks stacked from the top. Finding those in view is a binary search.
class TrackLayout {
public:
    TrackLayout() = default;
    TrackLayout(const AnalysedTrace& data, std::vector<Track> tracks, TrackMetrics metrics);

    /// With the highest rows, from `least` to `most.row`, that keep it within `height`. It is
    /// compact
    /// where that makes it fit, or saves the names on its slices.
    [[nodiscard]] static TrackLayout fitted(const AnalysedTrace& data,
                                            const std::vector<Track>& tracks, TrackMetrics most,
                                            int least, int height);
    /// Within `height` whatever it takes: the deepest lanes collapse, then rows get thin, and at
    /// last each line shows only the most stalled of the lanes that share it.
    [[nodiscard]] static TrackLayout squeezed(const AnalysedTrace& data, std::vector<Track> tracks,
                                              TrackMetrics most, int height);

    /// With the bands of its lanes grown so that it is exactly `height` high, if it was lower.
    [[nodiscard]] TrackLayout stretched(const AnalysedTrace& data, int height) const;

    [[nodiscard]] TrackMetrics metrics() const noexcept { return m_metrics; }
    [[nodiscard]] int height() const noexcept {
        return m_tracks.empty() ? 0 : m_tracks.back().bottom();
    }
    [[nodiscard]] std::span<const Track> tracks() const noexcept { return m_tracks; }
    /// Those that have pixels in [top, bottom).
    [[nodiscard]] std::span<const Track> between(int top, int bottom) const noexcept;
    /// Null if the lane is not shown.
    [[nodiscard]] const Track* trackOf(LaneId lane) const noexcept;

private:
    std::vector<Track> m_tracks;
    std::vector<std::uint32_t> m_trackOfLane;
    TrackMetrics m_metrics;
};

} // namespace stallview
