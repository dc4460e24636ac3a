#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/charts/unit_ticker.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace stallview {
namespace {

/// Up to this many marks are drawn bolder.
constexpr std::size_t kFewMarks = 2000;

bool isFiniteMark(const ChartMark& mark) {
    return std::isfinite(mark.x0 + mark.y0 + mark.x1 + mark.y1);
}

/// Its items are the marks, one series after another. QCustomPlot has no plottable for segments
/// that are not joined, so it draws them itself.
class ScatterPlot final : public Chart {
public:
    ScatterPlot(const ScatterChart& content, const ChartLook& chartLook)
        : Chart(chartLook), m_content(content) {
        QCPRange x(qQNaN(), qQNaN());
        QCPRange y = x;
        for (std::size_t series = 0; series < content.series.size(); ++series) {
            const MarkSeries& own = content.series[series];
            for (std::size_t i = 0; i < own.marks.size(); ++i) {
                if (!isFiniteMark(own.marks[i]))
                    continue;
                m_marks.emplace_back(series, i);
                x.expand(QCPRange(own.marks[i].x0, own.marks[i].x1));
                y.expand(QCPRange(own.marks[i].y0, own.marks[i].y1));
            }
            QCPGraph* key = addGraph();
            key->setName(displayName(own.name));
            key->setLineStyle(QCPGraph::lsNone);
            key->setScatterStyle({QCPScatterStyle::ssDisc, look().theme.colour(own.hue), 7});
        }
        showNumbers(xAxis, content.xAxis, padded(x, content.xAxis), 6);
        showNumbers(yAxis, content.yAxis, padded(y, content.yAxis), 2.8);
        yAxis->grid()->setVisible(true);
        allowZoom(xAxis, xAxis->range().size() * 1e-9);
        allowZoom(yAxis, yAxis->range().size() * 1e-9);
        showLegend();
        addDrawing("main", [this](QPainter& painter) { paintMarks(painter); });
    }

    [[nodiscard]] QSize grid() const override { return {static_cast<int>(m_marks.size()), 1}; }
    [[nodiscard]] int heightFor(int width) const override {
        return std::max(width * 2 / 5, lines(14));
    }
    [[nodiscard]] QSize leastSize() const override { return {lines(26), lines(14)}; }

    [[nodiscard]] Item item(QPoint place) const override {
        const auto [series, index] = m_marks[static_cast<std::size_t>(place.x())];
        const ChartMark& own = m_content.series[series].marks[index];
        const auto span = [](const Axis& axis, double from, double to) {
            const QString first = toQt(chartText(from, axis.kind));
            const QString last = toQt(chartText(to, axis.kind));
            return '\n' + displayName(axis.title) + ": " +
                   (first == last ? first : tr("%1 to %2").arg(first, last));
        };
        return {areaOf({own.x0, own.x1}, {own.y0, own.y1}).adjusted(-3, -3, 3, 3),
                displayName(m_content.series[series].name) + span(m_content.xAxis, own.x0, own.x1) +
                    span(m_content.yAxis, own.y0, own.y1),
                m_content.link ? m_content.link(series, index) : Link{}};
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        std::optional<QPoint> nearest;
        double least = selectionTolerance() * selectionTolerance();
        for (std::size_t i = 0; i < m_marks.size(); ++i) {
            if (const double distance = QCPVector2D(pixel).distanceSquaredToLine(lineOf(i));
                distance <= least) {
                least = distance;
                nearest = QPoint(static_cast<int>(i), 0);
            }
        }
        return nearest;
    }

private:
    [[nodiscard]] static QCPRange padded(const QCPRange& values, const Axis& axis) {
        const QCPRange range = axis.kind == ColumnKind::Id ? values : drawableRange(values);
        const double padding = std::max(range.size() / 50, axis.kind == ColumnKind::Id ? 0.5 : 0);
        return {range.lower - padding, range.upper + padding};
    }

    [[nodiscard]] QLineF lineOf(std::size_t index) const {
        const ChartMark& own = m_content.series[m_marks[index].first].marks[m_marks[index].second];
        return {xAxis->coordToPixel(own.x0), yAxis->coordToPixel(own.y0),
                xAxis->coordToPixel(own.x1), yAxis->coordToPixel(own.y1)};
    }

    /// Marks that fall on the same pixels are drawn once, which keeps a vector figure small.
    void paintMarks(QPainter& painter) const {
        const double thickness = m_marks.size() <= kFewMarks ? 3 : 1.6;
        std::vector<std::set<std::array<double, 4>>> drawn(m_content.series.size());
        for (std::size_t i = 0; i < m_marks.size(); ++i) {
            const QLineF line = lineOf(i);
            if (QRectF(line.p1(), line.p2())
                    .normalized()
                    .adjusted(-1, -1, 1, 1)
                    .intersects(frame())) {
                drawn[m_marks[i].first].insert({std::round(line.x1()), std::round(line.y1()),
                                                std::round(line.x2()), std::round(line.y2())});
            }
        }
        painter.setClipRect(frame());
        painter.setRenderHint(QPainter::Antialiasing, look().print || m_marks.size() <= kFewMarks);
        for (std::size_t series = 0; series < drawn.size(); ++series) {
            painter.setPen({look().theme.colour(m_content.series[series].hue), thickness,
                            Qt::SolidLine, Qt::RoundCap});
            for (const auto& [x0, y0, x1, y1] : drawn[series])
                painter.drawLine(QLineF(x0 - 0.1, y0, x1 + 0.1, y1));
        }
    }

    const ScatterChart& m_content;
    std::vector<std::pair<std::size_t, std::size_t>> m_marks; // series and index of the finite ones
};

} // namespace

std::unique_ptr<Chart> makeChart(const ScatterChart& content, const ChartLook& look) {
    const bool hasMarks = std::ranges::any_of(content.series, [](const auto& one) {
        return std::ranges::any_of(one.marks, isFiniteMark);
    });
    return hasMarks ? std::make_unique<ScatterPlot>(content, look) : nullptr;
}

} // namespace stallview
