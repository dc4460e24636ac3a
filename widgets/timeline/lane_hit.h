#pragma once

#include "widgets/timeline/lane_viewport.h"

namespace stallview {

/// What is under a point of the lanes.
struct LaneHit {
    std::optional<Track> track;
    std::optional<SliceRef> slice; ///< in a result lane, a slice of the result's own trace
    std::size_t merged = 0;        ///< how many slices share the pixel; `slice` is the longest
    std::optional<Stall> stall;
    Nanos time = 0;

    /// What a click selects.
    [[nodiscard]] Selection selection() const;
};

/// `x` is in device pixels from the plot's left, and `y` from the viewport's top. A click that is
/// within `reach` pixels of something thin counts.
[[nodiscard]] LaneHit hitTest(const ViewState& state, const LaneViewport& viewport,
                              const PixelGrid& grid, double x, int y, double reach);

} // namespace stallview
