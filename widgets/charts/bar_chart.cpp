#include "core/base/text.h"
#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/charts/unit_ticker.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallview {
namespace {

constexpr int kMostValueLabels = 400;
/// One or two bars would be huge, so they get empty slots beside them.
constexpr int kLeastSlots = 3;

class BarPlot final : public Chart {
public:
    BarPlot(const BarChart& content, const ChartLook& chartLook)
        : Chart(chartLook), m_content(content), m_keys(content.horizontal ? yAxis : xAxis),
          m_values(content.horizontal ? xAxis : yAxis) {
        addBars();
        for (int i = count() - 1; i >= 0; i -= 1 + count() / 200)
            m_widestName = std::max(m_widestName, metrics().horizontalAdvance(nameOf(i)));
        m_keys->setTicker(m_names);
        m_keys->setRange((count() - 1) / 2.0, std::max(count(), kLeastSlots), Qt::AlignCenter);
        m_keys->setRangeReversed(content.horizontal);
        m_keys->setTickLength(0, 0);
        m_keys->setTickLabelPadding(6);
        m_keys->setTickLabelColor(look().theme.text);
        m_keys->setLabel(content.horizontal ? QString() : displayName(content.categoryTitle));
        showNumbers(m_values, content.value, m_extent, content.horizontal ? 6 : 2.8);
        m_values->grid()->setVisible(true);
        showLegend();
    }

    [[nodiscard]] QSize grid() const override {
        return m_content.horizontal ? QSize(1, count()) : QSize(count(), 1);
    }

    [[nodiscard]] Item item(QPoint place) const override {
        const int category = m_content.horizontal ? count() - 1 - place.y() : place.x();
        const auto index = static_cast<std::size_t>(category);
        const QCPRange slot(category - 0.5, category + 0.5);
        return {m_content.horizontal ? areaOf(xAxis->range(), slot) : areaOf(slot, yAxis->range()),
                describeSeries(nameOf(category), m_content.series, index, m_content.value),
                m_content.link ? m_content.link(index) : Link{}};
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        const double key = m_keys->pixelToCoord(m_content.horizontal ? pixel.y() : pixel.x());
        const int category = std::clamp(qRound(key), 0, count() - 1);
        return m_content.horizontal ? QPoint(0, count() - 1 - category) : QPoint(category, 0);
    }

    [[nodiscard]] int heightFor(int width) const override {
        return m_content.horizontal ? rowsHeight(lines(1.4 * abreast()), width)
                                    : Chart::heightFor(width);
    }

    [[nodiscard]] QSize leastSize() const override {
        const bool crowded = legendHeight(lines(24)) > lines(1) ||
                             (m_content.horizontal && m_widestName > lines(12));
        const int width = lines(crowded ? 40 : 24);
        return {width, m_content.horizontal ? rowsHeight(lines(1), width) : lines(10)};
    }

private:
    [[nodiscard]] int count() const { return static_cast<int>(m_content.categories.size()); }
    [[nodiscard]] int abreast() const {
        return m_content.stacked ? 1 : static_cast<int>(m_content.series.size());
    }
    /// Returns the share of a category's slot that one bar fills.
    [[nodiscard]] double barWidth() const {
        return (m_content.horizontal || count() < 12 ? 0.72 : 0.86) / abreast();
    }
    [[nodiscard]] QString nameOf(int category) const {
        return displayName(
            elided(validUtf8(m_content.categories[static_cast<std::size_t>(category)]), 300));
    }
    [[nodiscard]] int rowsHeight(int rowHeight, int width) const {
        return std::clamp(count(), kLeastSlots, 100) * rowHeight + legendHeight(width) + lines(3.4);
    }

    void addBars() {
        std::vector<QCPRange> stacks(m_content.categories.size());
        double offset = (1 - abreast()) * barWidth() / 2;
        QCPBars* below = nullptr;
        for (const Series& series : m_content.series) {
            auto* bars = new QCPBars(m_keys, m_values);
            for (std::size_t i = 0; i < stacks.size(); ++i) {
                const double value = valueAt(series, i);
                if (std::isnan(value) || value == 0)
                    continue;
                bars->addData(static_cast<double>(i) + offset, value);
                if (m_content.stacked)
                    (value < 0 ? stacks[i].lower : stacks[i].upper) += value;
                else
                    addEnd(static_cast<double>(i) + offset, value);
            }
            // The outline keeps a tiny bar visible, and tells pale colours from the paper.
            const QColor colour = look().theme.colour(series.hue);
            bars->setPen(hairline(look().theme.dark ? colour : colour.darker(118)));
            bars->setBrush(colour);
            bars->setName(displayName(series.name));
            bars->setWidth(barWidth());
            bars->setStackingGap(0);
            bars->setAntialiased(false);
            if (m_content.stacked)
                bars->moveAbove(std::exchange(below, bars));
            else
                offset += barWidth();
        }
        for (std::size_t i = 0; i < stacks.size(); ++i) {
            addEnd(static_cast<double>(i), stacks[i].lower);
            addEnd(static_cast<double>(i), stacks[i].upper);
        }
    }

    /// Writes the value where a bar or a stack ends.
    void addEnd(double key, double value) {
        m_extent.expand(value);
        if (value == 0 || itemCount() > kMostValueLabels)
            return;
        auto* label = new QCPItemText(this);
        label->setText(toQt(chartText(value, m_content.value.kind)));
        label->setColor(look().theme.mutedText);
        label->setFont(look().font);
        label->position->setCoords(m_content.horizontal ? QPointF(value, key)
                                                        : QPointF(key, value));
        label->setPadding({4, 0, 4, 1});
        label->setPositionAlignment(
            m_content.horizontal ? Qt::AlignVCenter | (value > 0 ? Qt::AlignLeft : Qt::AlignRight)
                                 : Qt::AlignHCenter | (value > 0 ? Qt::AlignBottom : Qt::AlignTop));
        m_widestValue = std::max(m_widestValue, metrics().horizontalAdvance(label->text()));
    }

    void fit() override {
        const bool horizontal = m_content.horizontal;
        const double length = std::max(1, horizontal ? frame().width() : frame().height());
        const double slot =
            std::max(1, horizontal ? frame().height() : frame().width()) / m_keys->range().size();
        const double pitch = abreast() == 1 ? slot : slot * barWidth();
        const bool showValues = itemCount() <= kMostValueLabels &&
                                (horizontal ? pitch >= lines(0.8) && m_widestValue < length / 3
                                            : pitch >= m_widestValue + 4);
        for (QCPAbstractItem* label : mItems)
            label->setVisible(showValues);

        const int room = !showValues ? 4 : horizontal ? m_widestValue + 8 : lines(1) + 2;
        const QCPRange range = drawableRange(m_extent);
        const double share = std::min(room / length, 0.34);
        const int sides = range.lower < 0 && range.upper > 0 ? 2 : 1;
        const double extra = range.size() * share / (1 - sides * share);
        m_values->setRange(range.lower < 0 ? range.lower - extra : 0,
                           range.upper > 0 ? range.upper + extra : 0);
        fitNames(slot);
    }

    /// Names that would touch are slanted, and if that is not enough some are left out.
    void fitNames(double slot) {
        const bool areNumbers = count() > 12 && m_widestName < metrics().averageCharWidth() * 9;
        const bool slanted =
            !m_content.horizontal && m_widestName + 8 > slot && slot >= lines(1.4) && !areNumbers;
        const double width = std::min(m_widestName + 2.0, viewport().width() * 0.42);
        const double needed = m_content.horizontal || slanted ? lines(0.8) : width + 6;
        const auto stride = static_cast<int>(std::ceil(needed / slot));
        m_keys->setTickLabelRotation(slanted ? -35 : 0);
        m_keys->setTickLengthOut(stride > 1 ? 3 : 0);
        m_names->clear();
        for (int i = 0; i < count(); i += stride) {
            const double centre = frame().left() + (i + 0.5) * slot;
            const double room =
                slanted ? std::min(viewport().height() * 0.42, (centre - 8) / 0.82) : width;
            if (m_content.horizontal || stride == 1 || centre + width / 2 <= viewport().width())
                m_names->addTick(i, metrics().elidedText(nameOf(i), Qt::ElideMiddle, qRound(room)));
        }
    }

    const BarChart& m_content;
    QCPAxis* m_keys;
    QCPAxis* m_values;
    QSharedPointer<QCPAxisTickerText> m_names = QSharedPointer<QCPAxisTickerText>::create();
    QCPRange m_extent;
    int m_widestName = 0; // of a sample, if there are many
    int m_widestValue = 0;
};

} // namespace

std::unique_ptr<Chart> makeChart(const BarChart& content, const ChartLook& look) {
    return content.categories.empty() || content.series.empty()
               ? nullptr
               : std::make_unique<BarPlot>(content, look);
}

} // namespace stallview
