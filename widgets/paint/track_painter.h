#pragma once

#include "widgets/paint/stall_painter.h"

namespace stallview {

/// Paints the plot side of tracks. One serves a whole frame.
class TrackPainter {
public:
    TrackPainter(Canvas& canvas, const Scene& scene, TrackMetrics metrics);

    /// With its top at `top`. Only rows that reach into `visible` are painted.
    void paint(const Track& track, int top, LaneParts::Part visible);

    [[nodiscard]] std::vector<DrawnSlice> takeDrawn() { return m_rows.takeDrawn(); }

private:
    using Part = LaneParts::Part;

    void paintGroup(const Track& track, Part where);
    void paintLane(LaneId id, const LaneParts& parts, Part visible);
    void paintBands(LaneId id, const LaneParts& parts);
    void paintSeriesLane(const Lane& lane, Part where);
    void paintResult(const AnalysedTrace& result, const LaneParts& parts, Part visible);

    Canvas& m_canvas;
    const Scene& m_scene;
    TrackMetrics m_metrics;
    RowPainter m_rows;
    StallPainter m_stalls;
    Coverage m_sum;
};

} // namespace stallview
