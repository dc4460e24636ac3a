#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/charts/colour_map.h"
#include "widgets/common/qt_text.h"

#include <QImage>
#include <QPainter>
#include <algorithm>

namespace stallview {
namespace {

constexpr int kColourBarGap = 14;
constexpr int kColourBarWidth = 12;

/// Cuts each line to the area by itself, as Qt's SVG has no clipping.
void paintAbsence(QPainter& painter, const QRectF& area, const ChartLook& look) {
    constexpr double kSpacing = 7;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hairline(look, look.theme.border));
    for (int i = 1; i * kSpacing < area.width() + area.height(); ++i) {
        const double reach = i * kSpacing;
        const double across = std::min(reach, area.width());
        const double down = std::min(reach, area.height());
        painter.drawLine(area.topLeft() + QPointF(across, reach - across),
                         area.topLeft() + QPointF(reach - down, down));
    }
    painter.restore();
}

class Heat final : public Chart {
public:
    explicit Heat(const HeatMap& content) : m_content(content), m_colours(content.colourMap) {
        for (std::size_t y = 0; y < content.height; ++y) {
            for (std::size_t x = 0; x < content.width; ++x) {
                m_values.include(valueAt(content, x, y));
                m_hasAbsent |= std::isnan(valueAt(content, x, y));
            }
        }
        m_values = m_values.drawable();
    }

    void draw(QPaintDevice& device, QSize size, const ChartLook& look,
              const QRectF& window) override {
        const QFontMetrics metrics(look.font);
        const QSize all = grid();
        m_shown.setSize({std::max(1, qRound(window.width() * all.width())),
                         std::max(1, qRound(window.height() * all.height()))});
        m_shown.moveTo(
            std::min(qRound(window.left() * all.width()), all.width() - m_shown.width()),
            std::min(qRound(window.top() * all.height()), all.height() - m_shown.height()));

        PlotCanvas canvas(size, look);
        QRect frame = QRect(QPoint(), size).adjusted(40, 8, -90, -40);
        PlotAxis scale;
        int right = 0;
        for (int pass = 0; pass < 2; ++pass) { // the ticks suit the area, which depends on them
            scale =
                numberAxis(m_content.value, m_values, frame.height() / (metrics.height() * 3.0));
            int keyWidth = widestTick(scale, metrics) + metrics.height() + 6;
            if (m_hasAbsent)
                keyWidth = std::max(keyWidth, metrics.horizontalAdvance(QObject::tr("No data")));
            right = kColourBarGap + kColourBarWidth + 7 + keyWidth;
            const PlotAxis x =
                axisAcross(frame.width() / (metrics.height() * (!isGrid()               ? 7
                                                                : m_shown.right() < 100 ? 2.4
                                                                                        : 4)));
            const PlotAxis y = numberAxis(
                {m_content.yAxis.title, ColumnKind::Id},
                {m_shown.top() - 0.5, m_shown.bottom() + 0.5},
                frame.height() / (metrics.height() * (m_shown.bottom() < 100 ? 2.4 : 4)));
            frame = fitted(canvas.layOut(x, y, {0, metrics.height() / 2 + 2, right, 0}), metrics);
        }
        canvas.placeAt(frame);
        setFrame(frame, {1.0 * m_shown.left(), m_shown.right() + 1.0},
                 {1.0 * m_shown.top(), m_shown.bottom() + 1.0});
        canvas.paint(device, [&](QPainter& painter) {
            if (frame.width() < 2 || frame.height() < 2)
                return;
            if (m_hasAbsent)
                paintAbsence(painter, area(), look);
            if (frame.width() >= 9 * m_shown.width() && frame.height() >= 9 * m_shown.height())
                paintCells(painter, look);
            else
                painter.drawImage(area(), cellImage(look));
            paintColourBar(painter, scale, look);
        });
    }

    [[nodiscard]] QSize grid() const override {
        return {static_cast<int>(m_content.width), static_cast<int>(m_content.height)};
    }
    [[nodiscard]] Qt::Orientations zoomable() const override {
        return Qt::Horizontal | Qt::Vertical;
    }

    [[nodiscard]] int heightFor(int width, const QFontMetrics& metrics) const override {
        const int line = metrics.height();
        if (!isGrid())
            return std::clamp(grid().height() * line * 2 + 3 * line, 11 * line,
                              std::max(11 * line, width / 2));
        const double cell = std::min(line * 5.0, (width - 9.0 * line) / grid().width());
        return std::clamp(qRound(cell * grid().height()) + 3 * line, 11 * line,
                          std::max(11 * line, width));
    }

    [[nodiscard]] int widthFor(int height, const QFontMetrics& metrics) const override {
        const int line = metrics.height();
        const double shape = isGrid() ? std::min(3.0, 1.0 * grid().width() / grid().height()) : 3;
        return std::max(18 * line, qRound((height - 3 * line) * shape) + 10 * line);
    }

    [[nodiscard]] QString describe(QPoint item) const override {
        const auto titled = [](const Axis& axis, const char* fallback) {
            return axis.title.empty() ? QString(fallback) : displayName(axis.title);
        };
        QString across = QString::number(item.x());
        if (!isGrid()) {
            across =
                QObject::tr("%1 to %2")
                    .arg(toQt(chartText(item.x() * m_content.columnWidth, m_content.xAxis.kind)),
                         toQt(chartText((item.x() + 1) * m_content.columnWidth,
                                        m_content.xAxis.kind)));
        }
        const double value = cell(item.x(), item.y());
        return titled(m_content.xAxis, "x") + ' ' + across + ", " + titled(m_content.yAxis, "y") +
               ' ' + QString::number(item.y()) + '\n' +
               (std::isnan(value) ? QObject::tr("No data")
                                  : titled(m_content.value, "Value") + ": " + textOf(value));
    }

    [[nodiscard]] Link linkOf(QPoint item) const override {
        if (!m_content.link || std::isnan(cell(item.x(), item.y())))
            return {};
        return m_content.link(static_cast<std::size_t>(item.x()),
                              static_cast<std::size_t>(item.y()));
    }

    [[nodiscard]] QPoint itemAt(QPointF position) const override {
        const QPointF at = toValues(position);
        return {std::clamp(static_cast<int>(at.x()), m_shown.left(), m_shown.right()),
                std::clamp(static_cast<int>(at.y()), m_shown.top(), m_shown.bottom())};
    }

    [[nodiscard]] QRectF areaOf(QPoint item) const override {
        return {toPixel(item.x(), item.y() + 1), toPixel(item.x() + 1, item.y())};
    }

private:
    [[nodiscard]] bool isGrid() const { return m_content.columnWidth <= 0; }
    [[nodiscard]] double cell(int x, int y) const {
        return valueAt(m_content, static_cast<std::size_t>(x), static_cast<std::size_t>(y));
    }
    [[nodiscard]] QRgb colourOf(double value) const {
        return m_colours.at((value - m_values.lower) / m_values.length());
    }
    [[nodiscard]] QString textOf(double value) const {
        return toQt(chartText(value, m_content.value.kind));
    }
    [[nodiscard]] static int widestTick(const PlotAxis& axis, const QFontMetrics& metrics) {
        int widest = 0;
        for (const auto& tick : axis.ticks)
            widest = std::max(widest, metrics.horizontalAdvance(tick.second));
        return widest;
    }

    [[nodiscard]] PlotAxis axisAcross(double tickCount) const {
        if (isGrid()) {
            return numberAxis({m_content.xAxis.title, ColumnKind::Id},
                              {m_shown.left() - 0.5, m_shown.right() + 0.5}, tickCount);
        }
        return numberAxis(
            m_content.xAxis,
            {m_shown.left() * m_content.columnWidth, (m_shown.right() + 1) * m_content.columnWidth},
            tickCount);
    }

    /// The middle of `room` where a grid's cells are square, unless that makes it a sliver.
    /// They widen if that is all it takes to show their values.
    [[nodiscard]] QRect fitted(const QRect& room, const QFontMetrics& metrics) const {
        if (!isGrid() || room.isEmpty())
            return room;
        QSize size = m_shown.size()
                         .scaled(room.size(), Qt::KeepAspectRatio)
                         .expandedTo(room.size().boundedTo({60, 60}));
        if (size.height() >= metrics.height() * m_shown.height() && m_shown.width() <= 64) {
            int widest = 0;
            for (int y = m_shown.top(); y <= m_shown.bottom(); ++y) {
                for (int x = m_shown.left(); x <= m_shown.right(); ++x)
                    widest = std::max(widest, metrics.horizontalAdvance(textOf(cell(x, y))));
            }
            if (const int width = (widest + 6) * m_shown.width();
                width <= std::min(room.width(), 3 * size.width()))
                size.setWidth(std::max(width, size.width()));
        }
        return {room.topLeft() + QPoint((room.width() - size.width()) / 2, 0), size};
    }

    void paintCells(QPainter& painter, const ChartLook& look) const {
        const QFontMetrics metrics(look.font);
        const QSizeF room = areaOf({}).size();
        std::vector<std::pair<QPoint, QString>> labels;
        bool labelsFit = room.height() >= metrics.height();
        painter.setPen(hairline(look, look.theme.background));
        for (int y = m_shown.top(); y <= m_shown.bottom(); ++y) {
            for (int x = m_shown.left(); x <= m_shown.right(); ++x) {
                if (std::isnan(cell(x, y)))
                    continue;
                painter.setBrush(QColor(colourOf(cell(x, y))));
                painter.drawRect(areaOf({x, y}));
                if (labelsFit) {
                    labels.emplace_back(QPoint(x, y), textOf(cell(x, y)));
                    labelsFit = metrics.horizontalAdvance(labels.back().second) + 3 <= room.width();
                }
            }
        }
        // All or none: with only the short ones, the largest values would be those left out.
        if (!labelsFit)
            return;
        for (const auto& [item, text] : labels) {
            painter.setPen(Theme::textOn(colourOf(cell(item.x(), item.y()))));
            painter.drawText(areaOf(item), Qt::AlignCenter | Qt::TextDontClip, text);
        }
    }

    /// Cells that share a pixel show their greatest value, so that no hot spot is lost.
    [[nodiscard]] QImage cellImage(const ChartLook& look) const {
        const QSize pixels = (area().size() * look.pixelScale).toSize().expandedTo({1, 1});
        const QSize size = pixels.boundedTo(m_shown.size());
        const auto firstOf = [](int index, int cells, int count) {
            return static_cast<int>(std::int64_t{index} * cells / count);
        };
        QImage image(size, QImage::Format_ARGB32_Premultiplied);
        for (int row = 0; row < size.height(); ++row) {
            auto* line = reinterpret_cast<QRgb*>(image.scanLine(size.height() - 1 - row));
            const int bottom = firstOf(row, m_shown.height(), size.height());
            const int top = firstOf(row + 1, m_shown.height(), size.height());
            for (int column = 0; column < size.width(); ++column) {
                const int left = firstOf(column, m_shown.width(), size.width());
                const int right = firstOf(column + 1, m_shown.width(), size.width());
                PlotRange values;
                for (int y = bottom; y < top; ++y) {
                    for (int x = left; x < right; ++x)
                        values.include(cell(m_shown.left() + x, m_shown.top() + y));
                }
                line[column] = values.empty() ? 0 : colourOf(values.upper);
            }
        }
        if (!look.print)
            return image;
        // Viewers blur an image that they enlarge, so a page gets it large, in whole multiples.
        const QSize large = pixels.boundedTo({1200, 1200}).expandedTo(size);
        return image.scaled(large.width() / size.width() * size.width(),
                            large.height() / size.height() * size.height());
    }

    void paintColourBar(QPainter& painter, const PlotAxis& scale, const ChartLook& look) const {
        const QFontMetrics metrics(look.font);
        const QRectF bar(area().right() + kColourBarGap, area().top(), kColourBarWidth,
                         area().height());
        const auto write = [&painter](QPointF left, const QString& text) {
            painter.drawText(QRectF(left, QSizeF(0.01, 0.01)), Qt::AlignVCenter | Qt::TextDontClip,
                             text);
        };
        QImage ramp(8, ColourMap::kSteps, QImage::Format_RGB32);
        for (int y = 0; y < ramp.height(); ++y) {
            std::fill_n(reinterpret_cast<QRgb*>(ramp.scanLine(y)), ramp.width(),
                        m_colours.at(1 - y / (ramp.height() - 1.0)));
        }
        painter.drawImage(bar, ramp);
        painter.setPen(hairline(look, look.theme.mutedText));
        for (const auto& [value, label] : scale.ticks) {
            const double y =
                bar.bottom() - (value - m_values.lower) / m_values.length() * bar.height();
            painter.drawLine(QPointF(bar.right(), y), QPointF(bar.right() + 3, y));
            write({bar.right() + 6, y}, label);
        }
        if (m_hasAbsent) {
            const QRectF swatch(bar.left(), bar.bottom() + metrics.height() * 0.8, bar.width(),
                                bar.width());
            write({swatch.right() + 6, swatch.center().y()}, QObject::tr("No data"));
            paintAbsence(painter, swatch, look);
            painter.setPen(hairline(look, look.theme.border));
            painter.setBrush(Qt::NoBrush);
            painter.drawRect(swatch);
        }
        painter.setPen(look.theme.text);
        painter.translate(bar.right() + 10 + widestTick(scale, metrics), bar.center().y());
        painter.rotate(-90);
        painter.drawText(
            QRectF(0, 0, 0.01, 0.01), Qt::AlignHCenter | Qt::TextDontClip,
            metrics.elidedText(scale.title, Qt::ElideMiddle, qRound(bar.height()) + 8));
    }

    const HeatMap& m_content;
    ColourMap m_colours;
    PlotRange m_values;
    bool m_hasAbsent = false;
    QRect m_shown; // in cells, so its top is the lowest row
};

} // namespace

std::unique_ptr<Chart> makeHeatChart(const HeatMap& content) {
    return std::make_unique<Heat>(content);
}

} // namespace stallview
