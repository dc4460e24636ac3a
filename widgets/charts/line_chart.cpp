#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <QPainter>

namespace stallview {
namespace {

class Lines final : public Chart {
public:
    explicit Lines(const LineChart& content) : m_content(content) {
        m_yValues.include(0);
        for (std::size_t i = 0; i < content.x.size(); ++i) {
            if (std::isfinite(content.x[i]))
                m_xValues.include(content.x[i]);
            for (const Series& series : content.series)
                m_yValues.include(valueAt(series, i));
        }
        if (m_xValues.length() == 0)
            m_xValues = {m_xValues.lower - 1, m_xValues.upper + 1};
        m_xValues = m_xValues.drawable();
        m_yValues = m_yValues.drawable();
    }

    void draw(QPaintDevice& device, QSize size, const ChartLook& look,
              const QRectF& window) override {
        const QFontMetrics metrics(look.font);
        const ChartLegend legend(m_content.series, size.width(), look);
        const double padding = m_content.x.size() <= 30 ? 0.02 : 0; // for the end points' marks
        const PlotAxis x =
            numberAxis(m_content.xAxis,
                       {m_xValues.lower + (window.left() - padding) * m_xValues.length(),
                        m_xValues.lower + (window.right() + padding) * m_xValues.length()},
                       size.width() / (metrics.height() * 7.0));
        PlotAxis y = numberAxis(m_content.yAxis, {m_yValues.lower * 1.06, m_yValues.upper * 1.06},
                                size.height() / (metrics.height() * 3.6));
        y.grid = true;

        PlotCanvas canvas(size, look);
        const QRect frame =
            canvas.layOut(x, y, {0, legend.height() + 8, metrics.averageCharWidth() * 3, 0});
        setFrame(frame, x.range, y.range);
        canvas.addLines(m_content);
        canvas.paint(device, [&](QPainter& painter) { legend.paint(painter, frame.left()); });
    }

    [[nodiscard]] QSize grid() const override { return {static_cast<int>(m_content.x.size()), 1}; }
    [[nodiscard]] Qt::Orientations zoomable() const override { return Qt::Horizontal; }

    [[nodiscard]] QString describe(QPoint item) const override {
        const auto index = static_cast<std::size_t>(item.x());
        const std::string heading =
            m_content.xAxis.title + ' ' + chartText(m_content.x[index], m_content.xAxis.kind);
        return describeSeries(displayName(heading).trimmed(), m_content.series, index,
                              m_content.yAxis);
    }

    [[nodiscard]] QPoint itemAt(QPointF position) const override {
        const double wanted = toValues(position).x();
        std::size_t nearest = 0;
        double least = HUGE_VAL;
        for (std::size_t i = 0; i < m_content.x.size(); ++i) {
            if (const double distance = std::abs(m_content.x[i] - wanted); distance < least) {
                least = distance;
                nearest = i;
            }
        }
        return {static_cast<int>(nearest), 0};
    }

    [[nodiscard]] QRectF areaOf(QPoint item) const override {
        const double value = m_content.x[static_cast<std::size_t>(item.x())];
        const double x = std::isfinite(value) ? toPixel(value, 0).x() : area().left();
        return {x - 0.5, area().top(), 1, area().height()};
    }

private:
    const LineChart& m_content;
    PlotRange m_xValues;
    PlotRange m_yValues;
};

} // namespace

std::unique_ptr<Chart> makeLineChart(const LineChart& content) {
    return std::make_unique<Lines>(content);
}

} // namespace stallview
