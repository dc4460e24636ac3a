#pragma once

#include "core/analysis/analysed_trace.h"

namespace stallview {

/// One horizontal piece of the timeline. Lengths are device pixels.
struct Track {
    enum class Kind : std::uint8_t { Group, Lane, Result };

    Kind kind = Kind::Lane;
    bool expanded = false; ///< a group shows its lanes; a lane shows every row
    std::uint32_t id = 0;  ///< of the group or lane, or the number of the result lane
    std::uint32_t resultRows = 0;
    int top = 0;
    int height = 0;

    [[nodiscard]] int bottom() const noexcept { return top + height; }
};

struct TrackMetrics {
    int row = 18; ///< the other lengths of a lane follow from this
    int header = 24;
    int hairline = 1;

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

    [[nodiscard]] Part row(std::size_t number) const noexcept {
        return {rows.top + static_cast<int>(number) * rowPitch, rowHeight};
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

/// Tracks stacked from the top. Finding those in view is a binary search.
class TrackLayout {
public:
    TrackLayout() = default;
    TrackLayout(const AnalysedTrace& data, std::vector<Track> tracks, TrackMetrics metrics);

    /// With the highest rows, from `least` to `most.row`, that keep it within `height`.
    [[nodiscard]] static TrackLayout fitted(const AnalysedTrace& data,
                                            const std::vector<Track>& tracks, TrackMetrics most,
                                            int least, int height);
    /// Within `height` whatever it takes: the deepest lanes collapse, then rows get thin, and at
    /// last each line shows only the most stalled of the lanes that share it.
    [[nodiscard]] static TrackLayout squeezed(const AnalysedTrace& data, std::vector<Track> tracks,
                                              TrackMetrics most, int height);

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
