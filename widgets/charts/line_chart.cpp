#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

/// Up to this many points each get a dot.
constexpr std::size_t kFewPoints = 30;

class LinePlot final : public Chart {
public:
    LinePlot(const LineChart& content, const ChartLook& chartLook)
        : Chart(chartLook), m_content(content) {
        for (std::size_t i = 0; i < content.x.size(); ++i) {
            if (std::isfinite(content.x[i]))
                m_points.push_back(i);
        }
        std::stable_sort(m_points.begin(), m_points.end(),
                         [&](std::size_t a, std::size_t b) { return content.x[a] < content.x[b]; });
        QCPRange values;
        for (const Series& series : content.series)
            addLine(series, values);

        const QCPRange keys(content.x[m_points.front()], content.x[m_points.back()]);
        const double padding = keys.size() == 0                ? 1
                               : m_points.size() <= kFewPoints ? keys.size() / 50
                                                               : 0;
        showNumbers(xAxis, content.xAxis, {keys.lower - padding, keys.upper + padding}, 6);
        showNumbers(yAxis, content.yAxis, values * 1.06, 2.8);
        yAxis->grid()->setVisible(true);
        allowZoom(xAxis, keys.size() * 3 / static_cast<double>(m_points.size()));
        showLegend();
    }

    [[nodiscard]] QSize grid() const override { return {static_cast<int>(m_points.size()), 1}; }

    [[nodiscard]] Item item(QPoint place) const override {
        const std::size_t index = m_points[static_cast<std::size_t>(place.x())];
        const double x = m_content.x[index];
        const std::string heading =
            m_content.xAxis.title + ' ' + chartText(x, m_content.xAxis.kind);
        return {areaOf({x, x}, yAxis->range()).adjusted(-0.5, 0, 0.5, 0),
                describeSeries(displayName(heading).trimmed(), m_content.series, index,
                               m_content.yAxis)};
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        const double x = xAxis->pixelToCoord(pixel.x());
        const QCPGraph* line = graph(0);
        const int before = line->findBegin(x);
        const int after = std::min(before + 1, line->dataCount() - 1);
        return QPoint(x - line->dataMainKey(before) < line->dataMainKey(after) - x ? before : after,
                      0);
    }

private:
    void addLine(const Series& series, QCPRange& values) {
        // Dashes tell lines apart in greyscale.
        static constexpr Qt::PenStyle kDashes[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine,
                                                   Qt::DashDotLine};
        const Qt::PenStyle dashes = kDashes[look().print ? graphCount() % 4 : 0];
        QColor colour = look().theme.colour(series.hue);
        QCPGraph* line = addGraph();
        for (const std::size_t i : m_points) {
            line->addData(m_content.x[i], valueAt(series, i));
            values.expand(valueAt(series, i));
        }
        line->setName(displayName(series.name));
        line->setPen(
            {colour, m_points.size() > 1000 ? 1 : 1.6, dashes, Qt::FlatCap, Qt::RoundJoin});
        if (m_points.size() <= kFewPoints)
            line->setScatterStyle({QCPScatterStyle::ssDisc, colour, 4});
        colour.setAlpha(40);
        if (m_content.series.size() == 1)
            line->setBrush(colour);
    }

    const LineChart& m_content;
    std::vector<std::size_t> m_points; // the indices that have an x, in its order
};

} // namespace

std::unique_ptr<Chart> makeChart(const LineChart& content, const ChartLook& look) {
    const bool hasPoints =
        std::any_of(content.x.begin(), content.x.end(), [](double x) { return std::isfinite(x); });
    return hasPoints && !content.series.empty() ? std::make_unique<LinePlot>(content, look)
                                                : nullptr;
}

} // namespace stallview
