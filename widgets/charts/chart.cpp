#include "widgets/charts/chart.h"

#include "core/report/section_table.h"
#include "widgets/charts/unit_ticker.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

/// A stretch factor that leaves a layout element at its least size.
constexpr double kNoStretch = 1e-4;
constexpr int kLegendGap = 12;

class ChartDrawing final : public QCPLayerable {
public:
    ChartDrawing(QCustomPlot* plot, const QString& layerName,
                 std::function<void(QCPPainter&)> paint)
        : QCPLayerable(plot, layerName), m_paint(std::move(paint)) {}

private:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override {
        applyAntialiasingHint(painter, false, QCP::aeOther);
    }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

    std::function<void(QCPPainter&)> m_paint;
};

struct ChartMaker {
    const ChartLook* look;

    std::unique_ptr<Chart> operator()(const TextContent auto&) const { return nullptr; }
    std::unique_ptr<Chart> operator()(const ChartContent auto& content) const {
        return makeChart(content, *look);
    }
};

} // namespace

std::unique_ptr<Chart> Chart::make(const Section& section, const ChartLook& look) {
    return std::visit(ChartMaker{&look}, section.content);
}

Chart::Chart(ChartLook look) : m_look(std::move(look)), m_metrics(m_look.font) {
    setAttribute(Qt::WA_NoMousePropagation, false);
    setFocusPolicy(Qt::NoFocus);
    setMinimumSize(1, 1); // QCustomPlot cannot paint an empty buffer.
    setFont(m_look.font);
    setBackground(m_look.print ? QBrush(Qt::NoBrush) : QBrush(m_look.theme.background));
    setPlottingHints({});
    setAntialiasedElements(m_look.print ? QCP::aeAll : QCP::aeNone);
    setAutoAddPlottableToLegend(false);
    axisRect()->setMinimumSize(1, 1);
    axisRect()->setMinimumMargins({2, lines(0.5), lines(1.2), 2});
    axisRect()->setRangeZoomFactor(1 / 1.3);
    styleAxis(xAxis);
    styleAxis(yAxis);
    addDrawing("overlay", [this](QPainter& painter) { paintMark(painter); });
}

QPoint Chart::neighbour(QPoint place, QPoint direction) const {
    return {std::clamp(place.x() + direction.x(), 0, grid().width() - 1),
            std::clamp(place.y() + direction.y(), 0, grid().height() - 1)};
}

void Chart::zoom(double factor, QPointF around) {
    for (QCPAxis* axis : m_zoomable.keys())
        axis->scaleRange(1 / factor, axis->pixelToCoord(axis == xAxis ? around.x() : around.y()));
    replot();
}

void Chart::zoomTo(QPoint place) {
    const QRectF area = item(place).area;
    xAxis->setRange(xAxis->pixelToCoord(area.left()), xAxis->pixelToCoord(area.right()));
    replot();
}

void Chart::showAll() {
    for (QCPAxis* axis : m_zoomable.keys())
        axis->setRange(m_zoomable[axis]);
    replot();
}

void Chart::zoomLike(const Chart& other) {
    for (QCPAxis* axis : m_zoomable.keys()) {
        QCPAxis* model = axis == xAxis ? other.xAxis : other.yAxis;
        const QCPRange whole = other.m_zoomable.value(model, model->range());
        axis->setRange((model->range() - whole.lower) / whole.size() * axis->range().size() +
                       axis->range().lower);
    }
}

void Chart::reveal(QPointF pixel) {
    if (QRectF(frame()).contains(pixel))
        return;
    for (QCPAxis* axis : m_zoomable.keys()) {
        axis->moveRange(axis->pixelToCoord(axis == xAxis ? pixel.x() : pixel.y()) -
                        axis->range().center());
    }
    replot();
}

void Chart::mark(std::optional<QPoint> place) {
    m_marked = place;
    layer("overlay")->replot();
}

void Chart::paintMark(QPainter& painter) const {
    const QRectF area = m_marked ? item(*m_marked).area & frame().adjusted(0, -1, 0, 0) : QRectF();
    if (area.isEmpty())
        return;
    if (area.width() >= frame().width() - 2 || area.height() >= frame().height() - 2) {
        QColor tint = m_look.theme.text;
        tint.setAlpha(area.width() < 3 ? 140 : 30);
        return painter.fillRect(area, tint);
    }
    // There are two rings so that one shows on any colour.
    painter.setPen(Qt::black);
    painter.drawRect(area.adjusted(-1, -1, 1, 1));
    painter.setPen(Qt::white);
    painter.drawRect(area);
}

void Chart::updateLayout() {
    for (int pass = 0; pass < 3; ++pass) {
        QCustomPlot::updateLayout();
        for (const auto& [axis, spacing] : m_tickSpacings) {
            const QCPAxisRect* area = axis->axisRect();
            const int length = axis == xAxis ? area->width() : area->height();
            axis->ticker()->setTickCount(std::clamp(length / lines(spacing), 2, 40));
            const QString title = axis->ticker().staticCast<UnitTicker>()->titleFor(axis->range());
            axis->setLabel(m_metrics.elidedText(title, Qt::ElideMiddle, length + lines(1)));
        }
        fitLegend();
        fit();
    }
    QCustomPlot::updateLayout();
}

QPen Chart::hairline(const QColor& colour) const {
    const double scale = m_look.pixelScale;
    return {colour, m_look.print ? 0.6 : std::floor(std::max(1.0, scale)) / scale, Qt::SolidLine,
            Qt::FlatCap, Qt::MiterJoin};
}

QRectF Chart::areaOf(const QCPRange& x, const QCPRange& y) const {
    return QRectF(QPointF(xAxis->coordToPixel(x.lower), yAxis->coordToPixel(y.lower)),
                  QPointF(xAxis->coordToPixel(x.upper), yAxis->coordToPixel(y.upper)))
        .normalized();
}

void Chart::paintHatching(QPainter& painter, const QRectF& area, const QColor& colour) const {
    constexpr double kSpacing = 7;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hairline(colour));
    // Each line is cut to the area here, because Qt's SVG has no clipping.
    for (int i = 1; i * kSpacing < area.width() + area.height(); ++i) {
        const double reach = i * kSpacing;
        const double across = std::min(reach, area.width());
        const double down = std::min(reach, area.height());
        painter.drawLine(area.topLeft() + QPointF(across, reach - across),
                         area.topLeft() + QPointF(reach - down, down));
    }
    painter.restore();
}

void Chart::styleAxis(QCPAxis* target) const {
    const QPen line = hairline(m_look.print ? m_look.theme.mutedText : m_look.theme.border);
    target->setNumberFormat("g"); // Otherwise a name such as "1e5" is typeset as a power.
    target->setSubTicks(false);
    target->setTickLength(0, 3);
    target->setTickLabelPadding(3);
    target->setTickLabelFont(m_look.font);
    target->setTickLabelColor(m_look.theme.mutedText);
    target->setLabelFont(m_look.font);
    target->setLabelColor(m_look.theme.text);
    target->setLabelPadding(4);
    target->setPadding(2);
    target->setBasePen(line);
    target->setTickPen(line);
    target->grid()->setVisible(false);
    target->grid()->setPen(hairline(m_look.theme.grid));
    target->grid()->setZeroLinePen(line);
}

void Chart::showNumbers(QCPAxis* target, const Axis& axis, const QCPRange& range, double spacing) {
    target->setTicker(QSharedPointer<UnitTicker>::create(axis));
    target->setRange(drawableRange(range));
    m_tickSpacings.emplace_back(target, spacing);
}

void Chart::allowZoom(QCPAxis* target, double least) {
    m_zoomable[target] = target->range();
    xAxis->axisRect()->setRangeZoomAxes(m_zoomable.keys());
    xAxis->axisRect()->setRangeDragAxes(m_zoomable.keys());
    setInteractions(QCP::iRangeZoom | QCP::iRangeDrag);
    connect(target, qOverload<const QCPRange&, const QCPRange&>(&QCPAxis::rangeChanged), this,
            [target, least, whole = target->range()](QCPRange range, QCPRange before) {
                const bool tooClose = range.size() < least && range.size() < before.size() * 0.999;
                target->setRange(tooClose ? before : range.bounded(whole.lower, whole.upper));
            });
}

void Chart::showLegend() {
    if (plottableCount() < 2)
        return;
    auto* row = new QCPLayoutGrid;
    plotLayout()->insertRow(0);
    plotLayout()->addElement(0, 0, row);
    plotLayout()->setRowStretchFactor(0, kNoStretch);
    plotLayout()->setRowSpacing(0);
    row->addElement(0, 0, legend);
    row->addElement(0, 1, new QCPLayoutElement(this));
    row->setColumnStretchFactor(0, kNoStretch);
    legend->setVisible(true);
    legend->setFont(m_look.font);
    legend->setTextColor(m_look.theme.text);
    legend->setBrush(Qt::NoBrush);
    legend->setBorderPen(Qt::NoPen);
    legend->setMargins({2, 1, 0, 0});
    legend->setIconSize(lines(0.95), lines(0.95));
    legend->setIconTextPadding(3);
    legend->setColumnSpacing(kLegendGap);
    legend->setRowSpacing(0);
    legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    for (int i = 0; i < plottableCount(); ++i) {
        plottable(i)->setName(
            m_metrics.elidedText(plottable(i)->name(), Qt::ElideMiddle, lines(18)));
        plottable(i)->addToLegend();
    }
}

void Chart::fitLegend() {
    for (int columns = legend->itemCount(); columns > 0; --columns) {
        legend->setWrap(columns);
        legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
        if (legend->minimumOuterSizeHint().width() + kLegendGap <= viewport().width())
            break;
    }
}

int Chart::legendHeight(int width) const {
    width = std::max(width, lines(12));
    int length = 0;
    for (const QCPLayoutElement* entry : legend->elements(false))
        length += entry ? entry->minimumOuterSizeHint().width() + kLegendGap : 0;
    // Entries line up in columns, which wastes about a quarter of a row.
    return length <= width ? lines(length > 0 ? 1 : 0) : lines(1) * (1 + length * 5 / 4 / width);
}

void Chart::addDrawing(const QString& layerName, std::function<void(QCPPainter&)> paint) {
    new ChartDrawing(this, layerName, std::move(paint));
}

void Chart::wheelEvent(QWheelEvent* event) {
    if (isZoomable() && (event->modifiers() & Qt::ControlModifier))
        QCustomPlot::wheelEvent(event);
    else
        event->ignore();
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
