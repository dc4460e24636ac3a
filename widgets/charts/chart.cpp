#include "widgets/charts/chart.h"

#include "core/report/section_table.h"
#include "widgets/common/qt_text.h"

#include <QPainter>
#include <algorithm>

namespace stallview {
namespace {

constexpr int kSwatch = 9;

bool hasNumber(const std::vector<double>& values) {
    return std::any_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); });
}

} // namespace

std::unique_ptr<Chart> Chart::make(const Section& section) {
    if (const auto* bars = std::get_if<BarChart>(&section.content))
        return bars->categories.empty() || bars->series.empty() ? nullptr : makeBarChart(*bars);
    if (const auto* lines = std::get_if<LineChart>(&section.content))
        return !hasNumber(lines->x) || lines->series.empty() ? nullptr : makeLineChart(*lines);
    if (const auto* map = std::get_if<HeatMap>(&section.content))
        return map->width * map->height > 0 && hasNumber(map->cells) ? makeHeatChart(*map)
                                                                     : nullptr;
    return nullptr;
}

int Chart::heightFor(int width, const QFontMetrics& metrics) const {
    return std::max(width * 2 / 5, metrics.height() * 13);
}

int Chart::widthFor(int /*height*/, const QFontMetrics& metrics) const {
    return metrics.height() * 26;
}

int Chart::leastHeight(const QFontMetrics& metrics) const {
    return metrics.height() * 7;
}

void Chart::setFrame(const QRect& area, PlotRange x, PlotRange y) {
    // QCustomPlot measures y up from the area's last row of pixels.
    m_area = QRectF(area).translated(0, -1);
    m_x = x;
    m_y = y;
}

QPointF Chart::toPixel(double x, double y) const {
    return {m_area.left() + (x - m_x.lower) / m_x.length() * m_area.width(),
            m_area.bottom() - (y - m_y.lower) / m_y.length() * m_area.height()};
}

QPointF Chart::toValues(QPointF pixel) const {
    return {m_x.lower + (pixel.x() - m_area.left()) / m_area.width() * m_x.length(),
            m_y.lower + (m_area.bottom() - pixel.y()) / m_area.height() * m_y.length()};
}

ChartLegend::ChartLegend(const std::vector<Series>& series, int width, const ChartLook& look)
    : m_textColour(look.theme.text), m_spare(width) {
    if (series.size() < 2)
        return;
    const QFontMetrics metrics(look.font);
    m_lineHeight = metrics.height();
    QPoint position(2, 0);
    for (const Series& one : series) {
        const QString name = metrics.elidedText(displayName(one.name), Qt::ElideMiddle, width / 2);
        const int length = kSwatch + 5 + metrics.horizontalAdvance(name);
        if (position.x() + length > width)
            position = {2, position.y() + m_lineHeight};
        m_entries.push_back({position, name, look.theme.colour(one.hue)});
        m_spare = std::min(m_spare, width - position.x() - length);
        position.rx() += length + 14;
    }
    m_height = position.y() + m_lineHeight;
}

void ChartLegend::paint(QPainter& painter, int left) const {
    painter.setPen(m_textColour);
    for (const Entry& entry : m_entries) {
        const QPoint corner = entry.position + QPoint(std::min(left - 2, m_spare), 0);
        painter.fillRect(corner.x(), corner.y() + (m_lineHeight - kSwatch) / 2, kSwatch, kSwatch,
                         entry.colour);
        painter.drawText(QRect(corner + QPoint(kSwatch + 5, 0), QSize(1, m_lineHeight)),
                         Qt::AlignVCenter | Qt::TextDontClip, entry.name);
    }
}

int legendLines(const std::vector<Series>& series, const QFontMetrics& metrics) {
    if (series.size() < 2)
        return 0;
    int length = 0;
    for (const Series& one : series)
        length += metrics.horizontalAdvance(displayName(one.name)) + kSwatch + 19;
    return 1 + length / (metrics.height() * kWideChartLines * 3 / 4);
}

QString describeSeries(const QString& heading, const std::vector<Series>& series, std::size_t index,
                       const Axis& axis) {
    QString text = heading;
    for (const Series& one : series) {
        const std::string& name = one.name.empty() ? axis.title : one.name;
        if (const double value = valueAt(one, index); !std::isnan(value)) {
            text += '\n' + (name.empty() ? QString() : displayName(name) + ": ") +
                    toQt(chartText(value, axis.kind));
        }
    }
    return text;
}

} // namespace stallview
