#include "widgets/charts/plot_canvas.h"

#include "core/report/section_table.h"

#include <qcustomplot.h>
#include <utility>

namespace stallview {
namespace {

void applyAxis(QCPAxis& target, const PlotAxis& axis, const ChartLook& look) {
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const auto& [position, label] : axis.ticks)
        ticker->addTick(position, label);
    target.setTicker(ticker);
    target.setNumberFormat("g"); // or a name such as "1e5" would be typeset as a power
    target.setRange(axis.range.lower, axis.range.upper);
    target.setSubTicks(false);
    target.setTickLength(0, axis.tickMarks ? 3 : 0);
    target.setTickLabelRotation(axis.labelAngle);
    target.setTickLabelPadding(axis.tickMarks ? 3 : 6);
    target.setTickLabelFont(look.font);
    target.setTickLabelColor(axis.tickMarks ? look.theme.mutedText : look.theme.text);
    target.setLabel(axis.title);
    target.setLabelFont(look.font);
    target.setLabelColor(look.theme.text);
    target.setLabelPadding(4);
    target.setPadding(2);

    const QPen line = hairline(look, look.print ? look.theme.mutedText : look.theme.border);
    target.setBasePen(line);
    target.setTickPen(line);
    target.grid()->setVisible(axis.grid);
    target.grid()->setPen(hairline(look, look.theme.grid));
    target.grid()->setZeroLinePen(line);
}

} // namespace

double barShare(const BarChart& chart) noexcept {
    return chart.horizontal || chart.categories.size() < 12 ? 0.72 : 0.86;
}

QPen hairline(const ChartLook& look, const QColor& colour) {
    return {colour, look.print ? 0.6 : std::floor(std::max(1.0, look.pixelScale)) / look.pixelScale,
            Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin};
}

PlotCanvas::PlotCanvas(QSize size, ChartLook look)
    : m_look(std::move(look)), m_plot(std::make_unique<QCustomPlot>()) {
    m_plot->setBackground(QBrush(Qt::NoBrush));
    m_plot->setPlottingHints({});
    m_plot->setViewport({QPoint(), size});
    if (m_look.print)
        m_plot->setAntialiasedElements(QCP::aeAll);
}

PlotCanvas::~PlotCanvas() = default;

QRect PlotCanvas::layOut(const PlotAxis& x, const PlotAxis& y, QMargins margins) {
    applyAxis(*m_plot->xAxis, x, m_look);
    applyAxis(*m_plot->yAxis, y, m_look);
    m_plot->axisRect()->setMinimumMargins(margins);
    return updateLayout();
}

void PlotCanvas::placeAt(const QRect& area) {
    const QRect all = m_plot->viewport();
    m_plot->axisRect()->setAutoMargins(QCP::msNone);
    m_plot->axisRect()->setMargins(
        {area.left(), area.top(), all.right() - area.right(), all.bottom() - area.bottom()});
    updateLayout();
}

QRect PlotCanvas::updateLayout() {
    for (const auto phase :
         {QCPLayoutElement::upPreparation, QCPLayoutElement::upMargins, QCPLayoutElement::upLayout})
        m_plot->plotLayout()->update(phase);
    return m_plot->axisRect()->rect();
}

void PlotCanvas::addBars(const BarChart& chart) {
    QCPAxis* keyAxis = chart.horizontal ? m_plot->yAxis : m_plot->xAxis;
    QCPAxis* valueAxis = chart.horizontal ? m_plot->xAxis : m_plot->yAxis;
    const double abreast = chart.stacked ? 1 : static_cast<double>(chart.series.size());
    const double width = barShare(chart) / abreast;
    double offset = (width - barShare(chart)) / 2;
    QCPBars* below = nullptr;
    for (const Series& series : chart.series) {
        QVector<double> keys;
        QVector<double> values;
        for (std::size_t i = 0; i < chart.categories.size(); ++i) {
            if (const double value = valueAt(series, i); !std::isnan(value) && value != 0) {
                keys.push_back((static_cast<double>(i) + offset) * (chart.horizontal ? -1 : 1));
                values.push_back(value);
            }
        }
        auto* bars = new QCPBars(keyAxis, valueAxis);
        bars->setData(keys, values);
        bars->setWidth(width);
        bars->setStackingGap(0);
        bars->setAntialiased(false);
        bars->setAntialiasedFill(false);
        // The outline keeps a tiny bar visible, and tells pale colours from the paper.
        const QColor colour = m_look.theme.colour(series.hue);
        bars->setBrush(colour);
        bars->setPen(hairline(m_look, m_look.theme.dark ? colour : colour.darker(118)));
        if (chart.stacked)
            bars->moveAbove(std::exchange(below, bars));
        else
            offset += width;
    }
}

void PlotCanvas::addLines(const LineChart& chart) {
    static constexpr Qt::PenStyle kDashes[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine,
                                               Qt::DashDotLine};
    for (std::size_t index = 0; index < chart.series.size(); ++index) {
        const Series& series = chart.series[index];
        QVector<double> keys;
        QVector<double> values;
        for (std::size_t i = 0; i < chart.x.size(); ++i) {
            if (std::isfinite(chart.x[i])) {
                keys.push_back(chart.x[i]);
                values.push_back(valueAt(series, i));
            }
        }
        QColor colour = m_look.theme.colour(series.hue);
        QCPGraph* graph = m_plot->addGraph();
        graph->setData(keys, values);
        // Dashes tell lines apart in greyscale.
        graph->setPen(QPen(colour, keys.size() > 1000 ? 1 : 1.6,
                           m_look.print ? kDashes[index % std::size(kDashes)] : Qt::SolidLine,
                           Qt::FlatCap, Qt::RoundJoin));
        if (keys.size() <= 30)
            graph->setScatterStyle({QCPScatterStyle::ssDisc, colour, 4});
        if (chart.series.size() == 1) {
            colour.setAlpha(40);
            graph->setBrush(colour);
        }
    }
}

void PlotCanvas::paint(QPaintDevice& device, const std::function<void(QPainter&)>& over) {
    QCPPainter painter;
    painter.begin(&device);
    // Unrounded coordinates: a logical pixel may be several on the device.
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNonCosmetic, m_look.print);
    m_plot->toPainter(&painter, m_plot->viewport().width(), m_plot->viewport().height());
    painter.setFont(m_look.font);
    painter.setRenderHint(QPainter::Antialiasing, m_look.print);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    over(painter);
}

} // namespace stallview
