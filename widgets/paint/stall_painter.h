#pragma once

#include "widgets/paint/row_painter.h"

namespace stallview {

/// Paints where stalls are. Where they crowd, the ink follows the share of time that they take. A
/// lone one keeps a whole pixel, however far out the view is.
class StallPainter {
public:
    using Part = LaneParts::Part;

    StallPainter(Canvas& canvas, const Scene& scene);

    /// Hatching behind a lane's slices, which shows wherever the lane is idle.
    void paintBehind(LaneId lane, Part body);
    /// The name of each stall, where it fits between the slices of `occupied`, which may be null.
    void paintNames(LaneId lane, Part where, const Row* occupied);
    /// `pick` chooses the row from the marks of all stalls, and from those of the emphasised ones.
    void paintRail(const std::function<const Row&(const StallMarks&)>& pick, Part rail);

    /// For a lane too thin to have a rail: stalls cover their share of the band's height.
    void paintOverBand(LaneId lane, Part band);

private:
    /// Sets m_ink to how much of each column the stalls of `row` get. False if none is in view.
    bool measureInk(const Row& row);
    /// Puts `row` in m_coverage, unless it is there: a lane's stalls are drawn in three places.
    void cover(const Row& row);
    /// Calls `paint(marks, colours)` for the dimmed stalls, if any are, and then for the rest.
    template <class Paint>
    void inLayers(Paint paint);
    [[nodiscard]] QRect rectOf(TimeRange range, Part where) const;

    Canvas& m_canvas;
    const Scene& m_scene;
    Coverage m_coverage;
    const Row* m_covered = nullptr;
    std::vector<QRgb> m_pixels;
    std::vector<float> m_ink;
};

} // namespace stallview
