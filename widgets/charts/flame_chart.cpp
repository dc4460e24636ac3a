#include "core/base/text.h"
#include "core/base/units.h"
#include "core/import/producers/short_name.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <QRegularExpression>
#include <algorithm>
#include <iterator>

namespace stallview {
namespace {

/// A page cannot be zoomed, so it has no rows for frames under this share of the whole.
constexpr double kLeastPrintedShare = 0.004;

/// A narrow frame shows only the start of its label, so a Python function goes before its file.
QString frameLabel(std::string_view name) {
    static const QRegularExpression pythonFrame(R"(^(?:.*/)?([^/]+\.py): (.+)$)");
    return displayName(shortName(name)).replace(pythonFrame, R"(\2 (\1))");
}

/// Roots are at the top, under one frame for the whole. That is item 0, and the frames follow it.
class FlamePlot final : public Chart {
public:
    FlamePlot(const FlameGraph& content, const ChartLook& chartLook)
        : Chart(chartLook), m_content(content), m_boxes(1) {
        std::vector<double> nextStart{0}; // by depth
        m_boxes.reserve(content.frames.size() + 1);
        for (const FlameGraph::Frame& own : content.frames) {
            nextStart.resize(own.depth + 1);
            const double start = nextStart.back();
            nextStart.back() += static_cast<double>(own.total);
            m_boxes.push_back({{start, nextStart.back()}, static_cast<int>(own.depth) + 1});
            nextStart.push_back(start);
        }
        m_boxes[0].span = {0, nextStart[0]};
        for (const Box& box : m_boxes) {
            if (!look().print || box.span.size() >= nextStart[0] * kLeastPrintedShare)
                m_rows = std::max(m_rows, box.row + 1);
        }
        xAxis->setRange(m_boxes[0].span);
        xAxis->setVisible(false);
        yAxis->setVisible(false);
        yAxis->setRangeReversed(true);
        axisRect()->setMinimumMargins({2, 2, 2, 2});
        allowZoom(xAxis, 0.5);
        addDrawing("main", [this](QPainter& painter) { paintFrames(painter); });
    }

    [[nodiscard]] QSize grid() const override { return {static_cast<int>(m_boxes.size()), 1}; }
    [[nodiscard]] int heightFor(int) const override { return m_rows * rowHeight() + 4; }
    [[nodiscard]] QSize leastSize() const override { return {lines(60), heightFor(0)}; }
    [[nodiscard]] bool zoomsOnClick() const override { return true; }

    [[nodiscard]] Item item(QPoint place) const override {
        const auto index = static_cast<std::size_t>(place.x());
        const double weight = m_boxes[index].span.size();
        return {areaOfBox(m_boxes[index]),
                tr("%1\n%2: %3, %4 of all")
                    .arg(displayName(elided(validUtf8(nameOf(index)), 300)),
                         displayName(m_content.weightTitle), toQt(formatDuration(totalOf(index))),
                         toQt(formatShare(weight / m_boxes[0].span.size()))),
                index > 0 && m_content.link ? m_content.link(index - 1) : Link{}};
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        return boxAt(xAxis->pixelToCoord(pixel.x()), qFloor(yAxis->pixelToCoord(pixel.y())));
    }

    [[nodiscard]] QPoint neighbour(QPoint place, QPoint direction) const override {
        const Box& box = m_boxes[static_cast<std::size_t>(place.x())];
        if (direction.y() != 0)
            return boxAt(box.span.lower, box.row + (direction.y() > 0 ? -1 : 1)).value_or(place);
        const int step = direction.x() < 0 ? -1 : 1;
        for (int i = place.x() + step; i >= 0 && i < grid().width(); i += step) {
            if (m_boxes[static_cast<std::size_t>(i)].row == box.row)
                return {i, 0};
        }
        return place;
    }

private:
    struct Box {
        QCPRange span;
        int row = 0;
    };

    [[nodiscard]] int rowHeight() const { return lines(1) + 3; }
    [[nodiscard]] QRectF areaOfBox(const Box& box) const {
        return areaOf(box.span, {1.0 * box.row, box.row + 1.0});
    }
    [[nodiscard]] std::string_view nameOf(std::size_t index) const {
        return index == 0 ? std::string_view("All") : m_content.frames[index - 1].name;
    }
    [[nodiscard]] Nanos totalOf(std::size_t index) const {
        return static_cast<Nanos>(std::min(m_boxes[index].span.size(), 1.0 * kTimeLimit));
    }
    [[nodiscard]] std::optional<QPoint> boxAt(double x, int row) const {
        const auto found = std::find_if(m_boxes.begin(), m_boxes.end(), [&](const Box& box) {
            return box.row == row && box.span.lower <= x && x < box.span.upper;
        });
        if (found == m_boxes.end())
            return {};
        return QPoint(static_cast<int>(found - m_boxes.begin()), 0);
    }

    /// A name has the same soft colour wherever it appears.
    [[nodiscard]] QColor colourOf(std::size_t index) const {
        static constexpr Hue kHues[] = {Hue::Orange, Hue::SkyBlue, Hue::Green,
                                        Hue::Pink,   Hue::Yellow,  Hue::Teal};
        if (index == 0 || m_content.frames[index - 1].dimmed)
            return look().theme.grid;
        const QColor hue =
            look().theme.colour(kHues[qHash(QByteArrayView(nameOf(index))) % std::size(kHues)]);
        return QColor::fromHslF(hue.hslHueF(), look().theme.dark ? 0.4F : 0.62F,
                                look().theme.dark ? 0.3F : 0.76F);
    }

    void fit() override {
        yAxis->setRange(0, std::max<double>(m_rows, 1.0 * frame().height() / rowHeight()));
    }

    void paintFrames(QPainter& painter) const {
        const double leastWeight = xAxis->range().size() / std::max(1, frame().width());
        painter.setFont(look().font);
        for (std::size_t i = 0; i < m_boxes.size(); ++i) {
            if (m_boxes[i].span.size() < leastWeight || m_boxes[i].row >= m_rows)
                continue;
            const QRectF area = areaOfBox(m_boxes[i]) & frame();
            if (area.isEmpty())
                continue;
            const QColor fill = colourOf(i);
            painter.fillRect(area.adjusted(0, 0, area.width() > 3 ? -1 : 0, -1), fill);
            if (area.width() < lines(2) || area.height() < lines(0.8))
                continue;
            const QRectF room = area.adjusted(4, 0, -4, -1);
            const QString name = frameLabel(nameOf(i));
            const QString both = name + "  " + toQt(formatDuration(totalOf(i)));
            painter.setPen(Theme::textOn(fill));
            painter.drawText(
                room, Qt::AlignVCenter | Qt::TextDontClip,
                metrics().horizontalAdvance(both) <= room.width()
                    ? both
                    : metrics().elidedText(name, Qt::ElideRight, qFloor(room.width())));
        }
    }

    const FlameGraph& m_content;
    std::vector<Box> m_boxes;
    int m_rows = 1;
};

} // namespace

std::unique_ptr<Chart> makeChart(const FlameGraph& content, const ChartLook& look) {
    return content.frames.empty() ? nullptr : std::make_unique<FlamePlot>(content, look);
}

} // namespace stallview
