#pragma once

#include "widgets/timeline/time_widget.h"

namespace stallview {

/// The whole run at a glance, with its stalls, the search hits and the part that is in view.
class OverviewStrip : public TimeWidget {
    Q_OBJECT
public:
    OverviewStrip(ViewState& state, QWidget* parent);

protected:
    [[nodiscard]] TimeRange shownRange() const override { return state().bounds(); }
    void renderPlot(QImage& image) override;
    void paintOver(QPainter& painter) override;
    void doubleClicked(QPointF position) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    enum class Grip : std::uint8_t { Edge, Window, Outside };

    [[nodiscard]] Grip gripAt(double x) const;

    std::optional<Grip> m_grip;
    double m_pressX = 0;
    Nanos m_held = 0; // the edge that stays, or the window's start at the press
    bool m_moved = false;
};

} // namespace stallview
