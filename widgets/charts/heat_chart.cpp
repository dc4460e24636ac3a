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
                                         std::max(lines(11), isGrid() ? width : width / 2)));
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
            if (std::isfinite(value))
                values.expand(value);
            else
                m_hasAbsent = true;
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
        showNumbers(m_scale->axis(), m_content.value, values, 2.8);
        m_map->setInterpolate(false);
        m_map->setColorScale(m_scale);
    }

    void fit() override {
        if (isGrid())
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
