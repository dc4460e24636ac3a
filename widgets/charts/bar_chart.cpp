#include "core/base/text.h"
#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <QPainter>
#include <algorithm>

namespace stallview {
namespace {

class Bars final : public Chart {
public:
    explicit Bars(const BarChart& content) : m_content(content) {
        m_values.include(0);
        const double abreast = content.stacked ? 1 : static_cast<double>(content.series.size());
        for (std::size_t i = 0; i < content.categories.size(); ++i) {
            PlotRange stack{0, 0};
            double offset = (1 / abreast - 1) * barShare(content) / 2;
            for (const Series& series : content.series) {
                const double value = valueAt(series, i);
                if (!std::isnan(value) && !content.stacked)
                    addEnd(static_cast<double>(i) + offset, value);
                else if (!std::isnan(value))
                    (value < 0 ? stack.lower : stack.upper) += value;
                offset += barShare(content) / abreast;
            }
            if (content.stacked) {
                addEnd(static_cast<double>(i), stack.upper);
                addEnd(static_cast<double>(i), stack.lower);
            }
        }
    }

    void draw(QPaintDevice& device, QSize size, const ChartLook& look, const QRectF&) override {
        const QFontMetrics metrics(look.font);
        const ChartLegend legend(m_content.series, size.width(), look);
        const QMargins margins(0, legend.height() + 8, metrics.averageCharWidth() * 3, 0);
        const bool horizontal = m_content.horizontal;
        const int labelWidth = widestValue(metrics);

        // Labels take room from the bars, and the room decides the labels: a second pass settles
        // it.
        PlotCanvas canvas(size, look);
        QRect frame = QRect(QPoint(), size).adjusted(50, margins.top(), -margins.right(), -30);
        bool showValues = false;
        for (int pass = 0; pass < 2; ++pass) {
            const double length = std::max(1, horizontal ? frame.width() : frame.height());
            const double slot = (horizontal ? frame.height() : frame.width()) / slotCount();
            const double pitch =
                barsAbreast() == 1 ? slot : slot * barShare(m_content) / barsAbreast();
            showValues = pitch >= (horizontal ? metrics.height() - 3 : labelWidth + 4) &&
                         (!horizontal || labelWidth < length / 3);
            const double room = !showValues  ? 4
                                : horizontal ? labelWidth + 6
                                             : metrics.height() + 2;
            PlotAxis values = numberAxis(m_content.value, withHeadroom(room / length),
                                         length / (metrics.height() * (horizontal ? 6 : 3)));
            values.grid = true;
            const PlotAxis names = categoryAxis(slot, frame.left(), size, metrics);
            const PlotAxis& x = horizontal ? values : names;
            const PlotAxis& y = horizontal ? names : values;
            frame = canvas.layOut(x, y, margins);
            setFrame(frame, x.range, y.range);
        }
        canvas.addBars(m_content);
        canvas.paint(device, [&](QPainter& painter) {
            legend.paint(painter, frame.left());
            painter.setPen(look.theme.mutedText);
            if (showValues)
                paintValues(painter);
        });
    }

    [[nodiscard]] QSize grid() const override {
        return m_content.horizontal ? QSize(1, count()) : QSize(count(), 1);
    }

    [[nodiscard]] int heightFor(int width, const QFontMetrics& metrics) const override {
        if (!m_content.horizontal)
            return Chart::heightFor(width, metrics);
        return rowsHeight(metrics,
                          std::max(metrics.height() + 5, metrics.height() * barsAbreast() * 7 / 5));
    }

    [[nodiscard]] int widthFor(int height, const QFontMetrics& metrics) const override {
        const bool crowded = legendLines(m_content.series, metrics) > 1 ||
                             (m_content.horizontal && widestName(metrics) > metrics.height() * 12);
        return crowded ? kWideChartLines * metrics.height() : Chart::widthFor(height, metrics);
    }

    [[nodiscard]] int leastHeight(const QFontMetrics& metrics) const override {
        return m_content.horizontal ? rowsHeight(metrics, metrics.height() - 1) - 8
                                    : Chart::leastHeight(metrics);
    }

    [[nodiscard]] QString describe(QPoint item) const override {
        const std::size_t index = categoryOf(item);
        return describeSeries(nameOf(index), m_content.series, index, m_content.value);
    }

    [[nodiscard]] Link linkOf(QPoint item) const override {
        return m_content.link ? m_content.link(categoryOf(item)) : Link{};
    }

    [[nodiscard]] QPoint itemAt(QPointF position) const override {
        const QPointF at = toValues(position);
        if (m_content.horizontal)
            return {0, std::clamp(count() - 1 + qRound(at.y()), 0, count() - 1)};
        return {std::clamp(qRound(at.x()), 0, count() - 1), 0};
    }

    [[nodiscard]] QRectF areaOf(QPoint item) const override {
        const auto key = static_cast<double>(categoryOf(item));
        if (m_content.horizontal) {
            return {QPointF(area().left(), toPixel(0, 0.5 - key).y()),
                    QPointF(area().right(), toPixel(0, -0.5 - key).y())};
        }
        return {QPointF(toPixel(key - 0.5, 0).x(), area().top()),
                QPointF(toPixel(key + 0.5, 0).x(), area().bottom())};
    }

private:
    /// Where a bar or a stack ends, which is where its value is written.
    struct End {
        double key = 0;
        double value = 0;
    };
    static constexpr std::size_t kMostValueLabels = 400;

    void addEnd(double key, double value) {
        m_values.include(value);
        if (value != 0)
            m_ends.push_back({key, value});
    }

    [[nodiscard]] int count() const { return static_cast<int>(m_content.categories.size()); }
    /// With empty slots beside one or two bars, which would otherwise be huge.
    [[nodiscard]] double slotCount() const { return std::max(count(), 3); }
    [[nodiscard]] int barsAbreast() const {
        return m_content.stacked ? 1 : static_cast<int>(m_content.series.size());
    }
    [[nodiscard]] std::size_t categoryOf(QPoint item) const {
        return static_cast<std::size_t>(m_content.horizontal ? count() - 1 - item.y() : item.x());
    }
    [[nodiscard]] QString nameOf(std::size_t category) const {
        return displayName(elided(validUtf8(m_content.categories[category]), 300));
    }
    [[nodiscard]] QString textOf(const End& end) const {
        return toQt(chartText(end.value, m_content.value.kind));
    }

    [[nodiscard]] int rowsHeight(const QFontMetrics& metrics, int rowHeight) const {
        const int lines = 2 + legendLines(m_content.series, metrics);
        return std::clamp(count(), 3, 100) * rowHeight + lines * metrics.height() + 22;
    }

    /// Of a sample, if there are many.
    [[nodiscard]] int widestName(const QFontMetrics& metrics) const {
        int widest = 0;
        for (int i = count() - 1; i >= 0; i -= 1 + count() / 200)
            widest =
                std::max(widest, metrics.horizontalAdvance(nameOf(static_cast<std::size_t>(i))));
        return widest;
    }

    [[nodiscard]] int widestValue(const QFontMetrics& metrics) const {
        if (m_ends.size() > kMostValueLabels)
            return 1 << 20;
        int widest = 0;
        for (const End& end : m_ends)
            widest = std::max(widest, metrics.horizontalAdvance(textOf(end)));
        return widest;
    }

    /// Leaves `share` of the axis free past the ends of the bars.
    [[nodiscard]] PlotRange withHeadroom(double share) const {
        const PlotRange range = m_values.drawable();
        const int sides = (range.lower < 0 ? 1 : 0) + (range.upper > 0 ? 1 : 0);
        share = std::min(share, 0.34);
        const double extra = range.length() * share / (1 - sides * share);
        return {range.lower < 0 ? range.lower - extra : 0,
                range.upper > 0 ? range.upper + extra : 0};
    }

    [[nodiscard]] PlotAxis categoryAxis(double slot, int left, QSize size,
                                        const QFontMetrics& metrics) const {
        PlotAxis axis{.tickMarks = false};
        slot = std::max(slot, 1e-3);
        const double padding = (slotCount() - count()) / 2;
        const auto label = [&](int stride, double sign, const auto& widthAt) {
            for (int i = 0; i < count(); i += stride) {
                axis.ticks.emplace_back(sign * i,
                                        metrics.elidedText(nameOf(static_cast<std::size_t>(i)),
                                                           Qt::ElideMiddle, qRound(widthAt(i))));
            }
        };
        if (m_content.horizontal) {
            axis.range = {0.5 - count() - padding, 0.5 + padding};
            label(static_cast<int>(std::ceil((metrics.height() - 3) / slot)), -1.0,
                  [&](int) { return size.width() * 0.42; });
            return axis;
        }

        axis.title = displayName(m_content.categoryTitle);
        axis.range = {-0.5 - padding, count() - 0.5 + padding};
        int widest = widestName(metrics);
        const bool areNumbers = count() > 12 && widest < metrics.averageCharWidth() * 9;
        if (widest + 8 > slot && slot >= metrics.height() * 1.4 && !areNumbers) {
            axis.labelAngle = -35;
            label(1, 1, [&](int i) {
                return std::min(size.height() * 0.42, (left + (i + 0.5) * slot - 8) / 0.82);
            });
            return axis;
        }
        widest = std::min(widest + 2, size.width() / 3);
        const int stride = static_cast<int>(std::ceil((widest + 6) / slot));
        axis.tickMarks = stride > 1;
        label(stride, 1, [widest](int) { return 1.0 * widest; });
        // The last label must not run off the edge.
        if (stride > 1 && (count() - axis.ticks.back().first - 0.5) * slot + 16 < widest / 2.0)
            axis.ticks.pop_back();
        return axis;
    }

    void paintValues(QPainter& painter) const {
        for (const End& end : m_ends) {
            const double side = end.value < 0 ? -1 : 1;
            const QPointF tip = m_content.horizontal
                                    ? toPixel(end.value, -end.key) + QPointF(4 * side, 0)
                                    : toPixel(end.key, end.value) - QPointF(0, side);
            const Qt::Alignment alignment =
                m_content.horizontal
                    ? Qt::AlignVCenter | (side > 0 ? Qt::AlignLeft : Qt::AlignRight)
                    : Qt::AlignHCenter | (side > 0 ? Qt::AlignBottom : Qt::AlignTop);
            painter.drawText(QRectF(tip, QSizeF(0.01, 0.01)),
                             static_cast<int>(alignment) | Qt::TextDontClip, textOf(end));
        }
    }

    const BarChart& m_content;
    PlotRange m_values;
    std::vector<End> m_ends;
};

} // namespace

std::unique_ptr<Chart> makeBarChart(const BarChart& content) {
    return std::make_unique<Bars>(content);
}

} // namespace stallview
