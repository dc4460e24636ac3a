#pragma once

#include "widgets/charts/plot_canvas.h"

#include <QFontMetrics>

namespace stallview {

/// Draws one chart on a screen or a page, and knows afterwards where its items are. Items are the
/// categories, points or cells; they form a grid with y upward. GUI thread only.
class Chart {
public:
    /// Null if `section` is no chart or has nothing to draw. The section must outlive the chart.
    [[nodiscard]] static std::unique_ptr<Chart> make(const Section& section);

    virtual ~Chart() = default;

    /// `window` is the part to show, as shares of the grid.
    virtual void draw(QPaintDevice& device, QSize size, const ChartLook& look,
                      const QRectF& window) = 0;

    [[nodiscard]] virtual QSize grid() const = 0;
    /// The directions in which draw() heeds its window.
    [[nodiscard]] virtual Qt::Orientations zoomable() const { return {}; }
    /// A height that looks right at `width`.
    [[nodiscard]] virtual int heightFor(int width, const QFontMetrics& metrics) const;
    /// The narrowest that looks right at `height`.
    [[nodiscard]] virtual int widthFor(int height, const QFontMetrics& metrics) const;
    /// Below this, labels are left out.
    [[nodiscard]] virtual int leastHeight(const QFontMetrics& metrics) const;
    /// Lines of plain text.
    [[nodiscard]] virtual QString describe(QPoint item) const = 0;
    [[nodiscard]] virtual Link linkOf(QPoint /*item*/) const { return {}; }

    // As last drawn.
    [[nodiscard]] QRectF area() const noexcept { return m_area; }
    /// `position` is inside area().
    [[nodiscard]] virtual QPoint itemAt(QPointF position) const = 0;
    [[nodiscard]] virtual QRectF areaOf(QPoint item) const = 0;

protected:
    /// Records where the axes went, for the two conversions.
    void setFrame(const QRect& area, PlotRange x, PlotRange y);
    [[nodiscard]] QPointF toPixel(double x, double y) const;
    [[nodiscard]] QPointF toValues(QPointF pixel) const;

private:
    QRectF m_area;
    PlotRange m_x{0, 1};
    PlotRange m_y{0, 1};
};

// Each is in the file of its kind. The content must not be empty.
[[nodiscard]] std::unique_ptr<Chart> makeBarChart(const BarChart& content);
[[nodiscard]] std::unique_ptr<Chart> makeLineChart(const LineChart& content);
[[nodiscard]] std::unique_ptr<Chart> makeHeatChart(const HeatMap& content);

/// The names of several series, in lines above a chart. A lone series needs none.
class ChartLegend {
public:
    ChartLegend(const std::vector<Series>& series, int width, const ChartLook& look);

    [[nodiscard]] int height() const noexcept { return m_height; }
    /// `left` is where it would like to start.
    void paint(QPainter& painter, int left) const;

private:
    struct Entry {
        QPoint position;
        QString name;
        QColor colour;
    };

    std::vector<Entry> m_entries;
    QColor m_textColour;
    int m_lineHeight = 0;
    int m_height = 0;
    int m_spare = 0;
};

/// The width of a chart with much text, in heights of a line.
inline constexpr int kWideChartLines = 40;
/// How many lines the legend of such a chart takes.
[[nodiscard]] int legendLines(const std::vector<Series>& series, const QFontMetrics& metrics);

/// `heading`, then a line for each series with its value at `index`.
[[nodiscard]] QString describeSeries(const QString& heading, const std::vector<Series>& series,
                                     std::size_t index, const Axis& axis);

} // namespace stallview
