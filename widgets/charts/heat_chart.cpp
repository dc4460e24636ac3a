#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/charts/colour_map.h"
#include "widgets/charts/unit_ticker.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

constexpr int kColourBarWidth = 12;
/// Cells of this many pixels a side get a line between them.
constexpr int kRuledCell = 9;

class HeatPlot final : public Chart {
public:
    HeatPlot(const HeatMap& content, const ChartLook& chartLook)
        : Chart(chartLook), m_content(content), m_map(new QCPColorMap(xAxis, yAxis)),
          m_scale(new QCPColorScale(this)), m_margins(new QCPMarginGroup(this)) {
        const Axis across{content.xAxis.title, isGrid() ? ColumnKind::Id : content.xAxis.kind};
        const QSize all = grid();
        showNumbers(xAxis, across, {xOf(0), xOf(all.width())},
                    !isGrid()            ? 6
                    : all.width() <= 100 ? 2
                                         : 4);
        showNumbers(yAxis, {content.yAxis.title, ColumnKind::Id}, {-0.5, all.height() - 0.5}, 2);
        allowZoom(xAxis, xOf(3) - xOf(0));
        allowZoom(yAxis, 3);
        axisRect()->setMinimumMargins({2, lines(0.6), 8, 2});
        axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, m_margins);
        addColourBar();
        if (content.edgeTotals)
            addEdgeTotals();
        addDrawing("grid", [this](QPainter& painter) { paintAbsence(painter); });
        addDrawing("main", [this](QPainter& painter) { paintCellValues(painter); });
    }

    [[nodiscard]] QSize grid() const override {
        return {static_cast<int>(m_content.width), static_cast<int>(m_content.height)};
    }

    [[nodiscard]] Item item(QPoint place) const override {
        const auto titled = [](const Axis& axis, const char* fallback) {
            return axis.title.empty() ? QString(fallback) : displayName(axis.title);
        };
        const auto edge = [this](int x) { return toQt(chartText(xOf(x), m_content.xAxis.kind)); };
        const QString across = isGrid() ? QString::number(place.x())
                                        : tr("%1 to %2").arg(edge(place.x()), edge(place.x() + 1));
        const double value = cell(place.x(), place.y());
        Item result{cellArea(place.x(), place.y()), titled(m_content.xAxis, "x") + ' ' + across +
                                                        ", " + titled(m_content.yAxis, "y") + ' ' +
                                                        QString::number(place.y()) + '\n'};
        result.text += std::isnan(value) ? tr("No data")
                                         : titled(m_content.value, "Value") + ": " + textOf(value);
        if (m_content.link && !std::isnan(value)) {
            result.link = m_content.link(static_cast<std::size_t>(place.x()),
                                         static_cast<std::size_t>(place.y()));
        }
        return result;
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        return cellAt(xAxis->pixelToCoord(pixel.x()), yAxis->pixelToCoord(pixel.y()));
    }

    [[nodiscard]] int heightFor(int width) const override {
        const double row = isGrid()
                               ? std::min(lines(5) * 1.0, 1.0 * (width - lines(9)) / grid().width())
                               : lines(2);
        return qRound(std::clamp<double>(row * grid().height() + lines(3), lines(11),
                                         std::max(lines(11), isGrid() ? width : width / 2))) +
               lines(m_content.edgeTotals ? 3 : 0);
    }

    [[nodiscard]] QSize leastSize() const override {
        return {lines(isGrid() ? 26 : 36),
                lines(std::clamp(3.6 + 1.5 * grid().height(), 10., 17.))};
    }

private:
    [[nodiscard]] bool isGrid() const { return m_content.columnWidth <= 0; }
    /// Returns the left edge of a column on the x axis.
    [[nodiscard]] double xOf(double column) const {
        return isGrid() ? column - 0.5 : column * m_content.columnWidth;
    }
    [[nodiscard]] double cell(int x, int y) const {
        return valueAt(m_content, static_cast<std::size_t>(x), static_cast<std::size_t>(y));
    }
    [[nodiscard]] QPoint cellAt(double x, double y) const {
        return neighbour({qFloor((x - xOf(0)) / (xOf(1) - xOf(0))), qRound(y)}, {});
    }
    [[nodiscard]] QRectF cellArea(int x, int y) const {
        return areaOf({xOf(x), xOf(x + 1)}, {y - 0.5, y + 0.5});
    }
    /// Returns the cells in sight. The top of the rectangle is the lowest row.
    [[nodiscard]] QRect shownCells() const {
        return {cellAt(xAxis->range().lower, yAxis->range().lower),
                cellAt(xAxis->range().upper, yAxis->range().upper)};
    }
    [[nodiscard]] QString textOf(double value) const {
        return toQt(chartText(value, m_content.value.kind));
    }

    void addColourBar() {
        QCPRange values(qQNaN(), qQNaN());
        m_hasAbsent = m_content.cells.size() < m_content.width * m_content.height;
        for (const double value : m_content.cells) {
            if (!std::isfinite(value))
                m_hasAbsent = true;
            else if (value > 0 || !m_content.logarithmic)
                values.expand(value);
        }
        plotLayout()->addElement(0, 1, m_scale);
        m_scale->setMarginGroup(QCP::msTop | QCP::msBottom, m_margins);
        m_scale->setBarWidth(kColourBarWidth);
        m_scale->setMinimumMargins({0, 0, 2, 0});
        m_scale->setRangeDrag(false);
        m_scale->setRangeZoom(false);
        for (QCPAxis* side : m_scale->axis()->axisRect()->axes()) {
            styleAxis(side);
            side->setBasePen(Qt::NoPen);
            side->setPadding(0);
        }
        m_scale->setGradient(colourMap(m_content.colourMap));
        if (m_content.logarithmic && values.lower > 0)
            useLogarithmicScale(values);
        else
            showNumbers(m_scale->axis(), m_content.value, values, 3.4);
        m_map->setInterpolate(false);
        m_map->setColorScale(m_scale);
    }

    /// Zero has no logarithm, so it gets the lowest level of the scale, in a neutral colour.
    void useLogarithmicScale(QCPRange values) {
        QCPColorGradient gradient = m_scale->gradient();
        const double level = 1.0 / gradient.levelCount();
        gradient.setColorStopAt(level, gradient.colorStops().first());
        gradient.setColorStopAt(0, look().theme.border);
        values.lower = std::min(values.lower, values.upper / 10);
        values.lower /= std::pow(values.upper / values.lower, 2 * level);
        m_scale->setGradient(gradient);
        m_scale->setDataScaleType(QCPAxis::stLogarithmic);
        m_scale->setDataRange(values);
        m_scale->setLabel(displayName(m_content.value.title));
        m_scale->axis()->setTicker(QSharedPointer<PowerTicker>::create(m_content.value.kind));
    }

    /// Puts the sum of each column above the map, and the sum of each row to its right.
    void addEdgeTotals() {
        std::vector<double> columns(m_content.width);
        std::vector<double> rows(m_content.height);
        for (std::size_t y = 0; y < rows.size(); ++y) {
            for (std::size_t x = 0; x < columns.size(); ++x) {
                columns[x] += std::fmax(0.0, valueAt(m_content, x, y));
                rows[y] += std::fmax(0.0, valueAt(m_content, x, y));
            }
        }
        auto* sides = new QCPMarginGroup(this);
        xAxis->axisRect()->setMarginGroup(QCP::msLeft | QCP::msRight, sides);
        xAxis->axisRect()->setMinimumMargins({2, 2, 2, 2});
        plotLayout()->insertColumn(1);
        plotLayout()->insertRow(0);
        plotLayout()->setRowSpacing(0);
        addTotals(columns, xAxis)->setMarginGroup(QCP::msLeft | QCP::msRight, sides);
        addTotals(rows, yAxis)->setMarginGroup(QCP::msTop | QCP::msBottom, m_margins);
        plotLayout()->setRowStretchFactor(0, 0.2);
        plotLayout()->setColumnStretchFactor(1, 0.13);
    }

    /// Returns a strip of bars that follows the range of `along`.
    QCPAxisRect* addTotals(const std::vector<double>& totals, QCPAxis* along) {
        const bool isAbove = along == xAxis;
        auto* strip = new QCPAxisRect(this, false);
        plotLayout()->addElement(isAbove ? 0 : 1, isAbove ? 0 : 1, strip);
        strip->setMinimumSize(1, 1);
        strip->setMinimumMargins({0, lines(isAbove ? 0.9 : 0), lines(isAbove ? 0 : 1.6), 1});
        QCPAxis* keys = strip->addAxis(along->axisType());
        QCPAxis* sums = strip->addAxis(isAbove ? QCPAxis::atLeft : QCPAxis::atBottom);
        keys->setVisible(false);
        keys->setRange(along->range());
        connect(along, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), keys,
                [keys, along] { keys->setRange(along->range()); });

        const double largest = *std::max_element(totals.begin(), totals.end());
        auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->addTick(largest, textOf(largest));
        styleAxis(sums);
        sums->setTicker(ticker);
        sums->setRange(drawableRange({0, largest}));
        QCPGraph* steps = addGraph(keys, sums);
        for (std::size_t i = 0; i <= totals.size(); ++i) {
            const auto edge = static_cast<double>(i);
            steps->addData(isAbove ? xOf(edge) : edge - 0.5,
                           totals[std::min(i, totals.size() - 1)]);
        }
        steps->setLineStyle(QCPGraph::lsStepLeft);
        steps->setPen(hairline(look().theme.mutedText));
        steps->setBrush(look().theme.grid);
        return strip;
    }

    void fit() override {
        if (isGrid() && !m_content.edgeTotals)
            fitSquareCells();
        const QSizeF pixels = (cellArea(0, 0).size() * look().pixelScale).expandedTo({1e-6, 1e-6});
        poolCells(QSize(qCeil(1 / pixels.width()), qCeil(1 / pixels.height())).boundedTo(grid()));
    }

    /// Makes a grid's cells square, or wider if that is all it takes to show their values.
    void fitSquareCells() {
        const QSize room = frame().size().grownBy(plotLayout()->margins());
        const QSizeF cells(xAxis->range().size(), yAxis->range().size());
        QSize wanted =
            cells.scaled(room, Qt::KeepAspectRatio).toSize().expandedTo(room.boundedTo({60, 60}));
        if (wanted.height() >= lines(cells.height()) && cells.width() <= 64) {
            const int needed = qCeil((widestValue() + 6) * cells.width());
            if (needed <= std::min(room.width(), 3 * wanted.width()))
                wanted.rwidth() = std::max(needed, wanted.width());
        }
        const QSize spare = (room - wanted).expandedTo({0, 0});
        plotLayout()->setMargins({spare.width() / 2, 0, spare.width() / 2, spare.height()});
    }

    /// Gives the map the greatest value of each block of cells. Left to itself, it would show
    /// any one of the cells that share a pixel, and so lose hot spots.
    void poolCells(QSize block) {
        if (std::exchange(m_block, block) == block)
            return;
        const int columns = (grid().width() - 1) / block.width() + 1;
        const int rows = (grid().height() - 1) / block.height() + 1;
        // The ranges run between the centres of the outer cells, but a lone cell fills its range.
        const auto centres = [](int count, int size) {
            const double inset = count > 1 ? size / 2.0 : 0;
            return QCPRange(inset, count * size - inset);
        };
        const QCPRange x = centres(columns, block.width());
        auto* pooled = new QCPColorMapData(columns, rows, {xOf(x.lower), xOf(x.upper)},
                                           centres(rows, block.height()) - 0.5);
        for (int i = 0; i < columns * rows; ++i) {
            const QRect cells =
                QRect({i % columns * block.width(), i / columns * block.height()}, block) &
                QRect({}, grid());
            double greatest = qQNaN();
            for (int y = cells.top(); y <= cells.bottom(); ++y) {
                for (int column = cells.left(); column <= cells.right(); ++column)
                    greatest = std::fmax(greatest, cell(column, y));
            }
            if (m_map->dataScaleType() == QCPAxis::stLogarithmic && greatest <= 0)
                greatest = m_map->dataRange().lower;
            pooled->setCell(i % columns, i / columns, greatest);
        }
        m_map->setData(pooled);
    }

    [[nodiscard]] int widestValue() const {
        const QRect shown = shownCells();
        int widest = 0;
        for (int y = shown.top(); y <= shown.bottom(); ++y) {
            for (int x = shown.left(); x <= shown.right(); ++x)
                widest = std::max(widest, metrics().horizontalAdvance(textOf(cell(x, y))));
        }
        return widest;
    }

    void paintAbsence(QPainter& painter) const {
        if (!m_hasAbsent)
            return;
        const QRectF swatch(m_scale->rect().left(), frame().bottom() + lines(0.9), kColourBarWidth,
                            kColourBarWidth);
        paintHatching(painter, frame().translated(0, -1), look().theme.border);
        paintHatching(painter, swatch, look().theme.border);
        painter.setPen(hairline(look().theme.border));
        painter.drawRect(swatch);
        painter.setPen(look().theme.mutedText);
        painter.setFont(look().font);
        painter.drawText(swatch.translated(kColourBarWidth + 4, 0),
                         Qt::AlignVCenter | Qt::TextDontClip, tr("No data"));
    }

    void paintCellValues(QPainter& painter) const {
        const QSizeF room = cellArea(0, 0).size();
        if (std::min(room.width(), room.height()) < kRuledCell)
            return;
        // With only the short values written, the largest would be those left out.
        const bool valuesFit = room.height() >= lines(1) && widestValue() + 3 <= room.width();
        const QRect shown = shownCells();
        const bool isLogarithmic = m_map->dataScaleType() == QCPAxis::stLogarithmic;
        QCPColorGradient gradient = m_map->gradient();
        painter.setClipRect(frame().translated(0, -1));
        painter.setFont(look().font);
        for (int y = shown.top(); y <= shown.bottom(); ++y) {
            for (int x = shown.left(); x <= shown.right(); ++x) {
                const double value = cell(x, y);
                if (std::isnan(value))
                    continue;
                painter.setPen(hairline(look().theme.background));
                painter.drawRect(cellArea(x, y));
                if (!valuesFit)
                    continue;
                painter.setPen(Theme::textOn(gradient.color(
                    std::max(value, m_map->dataRange().lower), m_map->dataRange(), isLogarithmic)));
                painter.drawText(cellArea(x, y), Qt::AlignCenter | Qt::TextDontClip, textOf(value));
            }
        }
    }

    const HeatMap& m_content;
    QCPColorMap* m_map;
    QCPColorScale* m_scale;
    QCPMarginGroup* m_margins;
    QSize m_block; // the cells in one cell of m_map
    bool m_hasAbsent = false;
};

} // namespace

std::unique_ptr<Chart> makeChart(const HeatMap& content, const ChartLook& look) {
    const bool hasValues = std::any_of(content.cells.begin(), content.cells.end(),
                                       [](double value) { return std::isfinite(value); });
    return hasValues && content.width * content.height > 0
               ? std::make_unique<HeatPlot>(content, look)
               : nullptr;
}

} // namespace stallview
