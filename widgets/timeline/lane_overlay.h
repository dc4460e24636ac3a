#pragma once

#include "widgets/timeline/lane_viewport.h"
#include "widgets/timeline/time_widget.h"

namespace stallview {

/// Draws the selection and what relates to it over the lanes.
class LaneOverlay {
public:
    LaneOverlay(const TimeWidget& widget, const ViewState& state, const LaneViewport& viewport);

    /// In the widget's coordinates; empty if the lane is not shown.
    [[nodiscard]] std::optional<QRectF> rectOf(SliceRef ref) const;
    [[nodiscard]] std::optional<QRectF> rectOf(const Stall& stall) const;

    void paint(QPainter& painter) const;

private:
    [[nodiscard]] QRectF placedRect(const PlacedTrack& placed, LaneParts::Part part,
                                    TimeRange range) const;
    /// Keeps to the part of the widget that the lane may paint in.
    void outline(QPainter& painter, LaneId lane, std::optional<QRectF> rect, const QColor& colour,
                 double width) const;
    void paintArea(QPainter& painter, const Area& area) const;
    void paintCriticalPath(QPainter& painter) const;

    const TimeWidget& m_widget;
    const ViewState& m_state;
    const LaneViewport& m_viewport;
    double m_scale;
};

} // namespace stallview
