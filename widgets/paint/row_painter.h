#pragma once

#include "widgets/paint/canvas.h"
#include "widgets/paint/scene.h"
#include "widgets/paint/track_layout.h"

namespace stallview {

/// A slice that was wide enough to be drawn as itself.
struct DrawnSlice {
    QRect rect;
    StringId name = 0;
};

/// Paints rows of slices, at a cost of their pixels. One serves a whole frame.
class RowPainter {
public:
    using Part = LaneParts::Part;

    RowPainter(Canvas& canvas, const Scene& scene);

    /// `hits` are the row's own, or null. An activity band has none, and goes by names. `hatched`
    /// is asked whether a wide slice is itself a stall, and may be empty.
    void paintSlices(const Row& row, Part where, const SearchHits::OfRow* hits, bool isBand,
                     const std::function<bool(const Slice&)>& hatched = {});
    /// Whether columns of narrow slices are shaded by their kind of kernel, which costs time.
    void setTellsKernelsApart(bool apart) noexcept { m_tellsKernelsApart = apart; }
    /// Marks the hits on any row of a lane along the bottom of its band.
    void markHits(LaneId lane, const SearchHits& hits, Part band);
    void paintInstants(const Row& row, Part where, const SearchHits::OfRow* hits);

    /// The columns that a range takes: at least one, and none outside the plot.
    [[nodiscard]] std::pair<int, int> columnsOf(TimeRange range) const noexcept;
    [[nodiscard]] const SliceColours& colours() const noexcept {
        return m_dimming ? m_dimmed : m_full;
    }
    [[nodiscard]] std::vector<DrawnSlice> takeDrawn() { return std::move(m_drawn); }

private:
    struct Wide {
        Slice slice;
        QRect rect;
        SliceColours::Swatch swatch;
    };

    void colourMergedColumns();
    void colourHits(const Row& row, const SearchHits::OfRow& hits);
    void decorate(const Wide& wide, bool hatched);

    Canvas& m_canvas;
    const Scene& m_scene;
    bool m_dimming;
    SliceColours m_full;
    SliceColours m_dimmed;
    Coverage m_coverage;
    std::vector<QRgb> m_pixels;
    std::vector<QRgb> m_edges;
    std::vector<Wide> m_wide;
    bool m_tellsKernelsApart = false;
    std::vector<DrawnSlice> m_drawn;
};

} // namespace stallview
