#pragma once

#include "widgets/state/view_state.h"

namespace stallview {

/// A track where it is on screen now.
struct PlacedTrack {
    Track track; ///< its top is from the top of the viewport
    TrackMetrics metrics;
    LaneParts::Part visible; ///< the part of the viewport that it may paint in
    bool pinned = false;
};

/// The tracks that scroll, with rows as high as suits `height`.
[[nodiscard]] TrackLayout scrollingLayout(const ViewState& state, const Arrangement& arrangement,
                                          TrackMetrics normal, int height);

/// Which tracks are where: the pinned ones, then those that scroll, under a header that sticks.
/// Lengths are device pixels.
class LaneViewport {
public:
    /// Rows are a little lower than `normal` when the lanes do not fit, and higher when they are
    /// few.
    void layOut(const ViewState& state, TrackMetrics normal, int height);
    /// Whether a lane in view has to fold other rows than it does. During a gesture it only
    /// unfolds, since lanes that shrank at every step would move away from under the pointer.
    [[nodiscard]] bool needsRefolding(const ViewState& state) const;

    [[nodiscard]] int pinnedHeight() const noexcept {
        return m_pinned.tracks().empty() ? 0 : m_pinned.height() + 2 * m_pinned.metrics().hairline;
    }
    [[nodiscard]] int pageHeight() const noexcept { return m_height - pinnedHeight(); }
    [[nodiscard]] int maxScroll() const noexcept {
        return std::max(0, m_scrolling.height() - pageHeight());
    }
    [[nodiscard]] int scroll() const noexcept { return m_scroll; }
    void setScroll(int scroll);
    [[nodiscard]] bool isEmpty() const noexcept {
        return m_pinned.tracks().empty() && m_scrolling.tracks().empty();
    }
    [[nodiscard]] const TrackLayout& scrolling() const noexcept { return m_scrolling; }

    /// In painting order, so that a later one covers an earlier one.
    [[nodiscard]] const std::vector<PlacedTrack>& placed() const noexcept { return m_placed; }
    [[nodiscard]] const PlacedTrack* trackAt(int y) const noexcept;
    /// Also for a lane that is scrolled out of view. A lane in a closed group gives its header.
    [[nodiscard]] std::optional<PlacedTrack> placeOf(LaneId lane) const;
    /// The scroll position nearest to the present one that shows `part` of the viewport.
    [[nodiscard]] int scrollToShow(LaneParts::Part part) const noexcept;
    /// The lanes with pixels from one height to another, those of closed groups included.
    [[nodiscard]] std::vector<LaneId> lanesBetween(int top, int bottom) const;

private:
    [[nodiscard]] PlacedTrack scrolled(Track track) const noexcept;

    AnalysedPtr m_data;
    TrackLayout m_pinned;
    TrackLayout m_scrolling;
    std::vector<const Track*> m_headers; // by group; null if it is not shown
    std::vector<PlacedTrack> m_placed;
    int m_height = 0;
    int m_scroll = 0;
};

} // namespace stallview
