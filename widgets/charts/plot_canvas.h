#pragma once

#include "widgets/charts/plot_axis.h"
#include "widgets/common/theme.h"

#include <QMargins>
#include <QRect>
#include <memory>

class QCustomPlot;
class QPainter;
class QPaintDevice;

namespace stallview {

/// Where a chart is going.
struct ChartLook {
    Theme theme;
    QFont font;
    double pixelScale = 1; ///< device pixels to a logical one
    bool print = false;    ///< hairlines get a real width, and fills an outline
};

/// An off-screen QCustomPlot for one drawing of a chart. It is a widget, so GUI thread only. It
/// also keeps that library's slow header in one file.
class PlotCanvas {
public:
    PlotCanvas(QSize size, ChartLook look);
    PlotCanvas(const PlotCanvas&) = delete;
    PlotCanvas& operator=(const PlotCanvas&) = delete;
    ~PlotCanvas();

    /// Returns the area inside the axes, which leaves at least `margins` free.
    QRect layOut(const PlotAxis& x, const PlotAxis& y, QMargins margins);
    /// Moves the axes to a smaller area.
    void placeAt(const QRect& area);

    /// Category i stands at i on the x axis, or at -i on the y axis of a horizontal chart.
    void addBars(const BarChart& chart);
    void addLines(const LineChart& chart);

    /// Paints the plot, then calls `over`. The background stays as it is.
    void paint(QPaintDevice& device, const std::function<void(QPainter&)>& over);

private:
    QRect updateLayout();

    ChartLook m_look;
    std::unique_ptr<QCustomPlot> m_plot;
};

/// The share of a category's slot that its bars fill.
[[nodiscard]] double barShare(const BarChart& chart) noexcept;
/// One device pixel on a screen, and a line that survives printing on a page.
[[nodiscard]] QPen hairline(const ChartLook& look, const QColor& colour);

} // namespace stallview
