#pragma once

#include "core/model/panel.h"
#include "widgets/common/theme.h"

#include <qcustomplot.h>

namespace stallview {

/// Where a chart is going.
struct ChartLook {
    Theme theme;
    QFont font;
    double pixelScale = 1; ///< device pixels to a logical one
    bool print = false;    ///< hairlines get a real width, and lines get dashes
};

/// A section's chart, for a screen or a page. Its items are its categories, points or cells, and
/// they form a grid with y upward. It is a widget, so it lives on the GUI thread.
class Chart : public QCustomPlot {
public:
    struct Item {
        QRectF area;  ///< in pixels, as last laid out
        QString text; ///< lines of plain text with its values
        Link link;
    };

    /// Returns null if `section` is no chart or has nothing to draw. It must outlive the chart.
    [[nodiscard]] static std::unique_ptr<Chart> make(const Section& section, const ChartLook& look);

    [[nodiscard]] virtual QSize grid() const = 0;
    [[nodiscard]] virtual Item item(QPoint place) const = 0;
    /// Returns the item at `pixel`, which is inside frame().
    [[nodiscard]] virtual std::optional<QPoint> itemAt(QPointF pixel) const = 0;
    /// Returns the item that an arrow key leads to.
    [[nodiscard]] virtual QPoint neighbour(QPoint place, QPoint direction) const;

    /// Returns a height that looks right at `width`.
    [[nodiscard]] virtual int heightFor(int width) const { return std::max(width / 3, lines(13)); }
    /// Returns the narrowest width that looks right, and the lowest height that keeps all labels.
    [[nodiscard]] virtual QSize leastSize() const { return {lines(24), lines(8)}; }

    /// Returns the area inside the axes.
    [[nodiscard]] QRect frame() const { return xAxis->axisRect()->rect(); }
    [[nodiscard]] bool isZoomable() const { return !m_zoomable.empty(); }
    /// If so, a click fills the width with an item, and a double click follows its link.
    [[nodiscard]] virtual bool zoomsOnClick() const { return false; }
    void zoomTo(QPoint place);
    void zoom(double factor, QPointF around);
    void showAll();
    /// Shows the same share of the axes as `other` does.
    void zoomLike(const Chart& other);
    /// Moves `pixel` to the middle of the frame, unless it is inside already.
    void reveal(QPointF pixel);
    void mark(std::optional<QPoint> place);
    void updateLayout() final;

protected:
    explicit Chart(ChartLook look);

    /// Adapts labels and shapes to frame(). It runs in each of several passes of a layout, since
    /// labels take room from the frame and the frame decides the labels.
    virtual void fit() {}

    [[nodiscard]] const ChartLook& look() const noexcept { return m_look; }
    [[nodiscard]] const QFontMetrics& metrics() const noexcept { return m_metrics; }
    [[nodiscard]] int lines(double count) const { return qRound(count * m_metrics.height()); }
    /// Returns a pen of one device pixel on a screen, and one that survives printing on a page.
    [[nodiscard]] QPen hairline(const QColor& colour) const;
    /// Converts a box of the main axes to pixels.
    [[nodiscard]] QRectF areaOf(const QCPRange& x, const QCPRange& y) const;
    void paintHatching(QPainter& painter, const QRectF& area, const QColor& colour) const;

    void styleAxis(QCPAxis* target) const;
    /// Gives `target` the numbers of `axis`, with about `spacing` lines of text between ticks.
    void showNumbers(QCPAxis* target, const Axis& axis, const QCPRange& range, double spacing);
    /// Lets the user zoom into the present range of `target`, down to a length of `least`.
    void allowZoom(QCPAxis* target, double least);
    /// Lists the plottables above the chart. A lone one needs no legend.
    void showLegend();
    [[nodiscard]] int legendHeight(int width) const;
    /// Adds what no plottable draws to one of QCustomPlot's layers.
    void addDrawing(const QString& layerName, std::function<void(QCPPainter&)> paint);

    void wheelEvent(QWheelEvent* event) override;

private:
    void fitLegend();
    void paintMark(QPainter& painter) const;

    ChartLook m_look;
    QFontMetrics m_metrics;
    std::vector<std::pair<QCPAxis*, double>> m_tickSpacings;
    QMap<QCPAxis*, QCPRange> m_zoomable; // with the whole range of each
    std::optional<QPoint> m_marked;
};

// Each is in the file of its kind, and returns null if there is nothing to draw.
[[nodiscard]] std::unique_ptr<Chart> makeChart(const BarChart& content, const ChartLook& look);
[[nodiscard]] std::unique_ptr<Chart> makeChart(const LineChart& content, const ChartLook& look);
[[nodiscard]] std::unique_ptr<Chart> makeChart(const HeatMap& content, const ChartLook& look);
[[nodiscard]] std::unique_ptr<Chart> makeChart(const ScatterChart& content, const ChartLook& look);
[[nodiscard]] std::unique_ptr<Chart> makeChart(const ShareBar& content, const ChartLook& look);
[[nodiscard]] std::unique_ptr<Chart> makeChart(const FlameGraph& content, const ChartLook& look);

/// Returns `heading`, then a line for each series with its value at `index`.
[[nodiscard]] QString describeSeries(const QString& heading, const std::vector<Series>& series,
                                     std::size_t index, const Axis& axis);

} // namespace stallview
