#pragma once

#include "widgets/paint/glyph_cache.h"
#include "widgets/paint/row_painter.h"
#include "widgets/timeline/lane_viewport.h"

namespace stallview {

/// What the plot beside the lanes' labels is made of. It refers to no widget, so a worker can paint
/// it. Lengths are device pixels.
struct LanePicture {
    std::vector<PlacedTrack> tracks;
    std::vector<QRgb> gridLine; ///< one line of the background, with the time grid
    int pinnedHeight = 0;
    int coveredHeight = 0; ///< by the pinned lanes and a header that sticks
    double scale = 1;

    /// If there are more lanes than one frame has time for, returns the picture with each run of
    /// neighbours replaced by its most stalled lane.
    [[nodiscard]] std::optional<LanePicture> draft(const AnalysedTrace& data) const;
    /// Fills `image`, and returns the slices that were drawn as themselves and are not covered.
    /// It gives up once the job is stopped.
    std::vector<DrawnSlice> paint(QImage& image, const Scene& scene, GlyphCache& glyphs,
                                  const Job& job = {}) const;
};

} // namespace stallview
