#include "widgets/timeline/stack_plot.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/paint/raster_canvas.h"
#include "widgets/paint/series_painter.h"
#include "widgets/state/navigation.h"

#include <QPainter>

namespace stallview {

StackPlot::StackPlot(ViewState& state, QWidget* parent) : TimeWidget(state, parent) {
    setMinimumHeight(48);
    setAccessibleName(tr("Stack plot"));
    for (const auto signal : {&ViewState::dataChanged, &ViewState::rangeChanged})
        connect(&state, signal, this, &StackPlot::dropSample);
}

void StackPlot::dropSample() {
    m_refining.cancel();
    m_sample.reset();
    invalidate();
}

QRect StackPlot::layersRect() const {
    const int margin = fontMetrics().height() / 2;
    return plotRect().adjusted(0, margin + 1, 0, -margin);
}

void StackPlot::updateSample() {
    if (m_sample && m_sample->work.grid().width() == grid().width())
        return;
    m_sample = StackSample::quickly(*state().data(), grid());
    if (m_sample->exact)
        return;
    m_refining.start([data = state().data(), columns = grid()](
                         const Job& job) { return StackSample::of(*data, columns, job); },
                     [this](StackSample sample) {
                         m_sample = std::move(sample);
                         invalidate();
                     });
}

void StackPlot::renderPlot(QImage& image) {
    updateSample();
    const Scene view = scene();
    const QRect layers = layersRect();
    m_axis = stackScale(view, *m_sample,
                        std::clamp(layers.height() / (fontMetrics().height() + 6), 1, 6));
    RasterCanvas canvas(image, scale(), glyphs());
    canvas.strip(0, image.height(), gridLine());
    const LaneParts::Part where{qRound(layers.top() * scale()), qRound(layers.height() * scale())};
    for (int i = 0; i * m_axis.step <= m_axis.lastTick * 1.001; ++i) {
        const int y = where.bottom() - qRound(i * m_axis.step / m_axis.top * where.height);
        canvas.fill(QRect(0, y, image.width(), 1),
                    (i == 0 ? view.theme.border : view.theme.grid).rgb());
    }
    paintStack(canvas, view, *m_sample, m_axis, where);
}

void StackPlot::paintOver(QPainter& painter) {
    const Theme& theme = CurrentTheme::get();
    const QRect layers = layersRect();
    const int line = fontMetrics().height();
    painter.setPen(theme.mutedText);
    for (int i = 0; i * m_axis.step <= m_axis.lastTick * 1.001; ++i) {
        const int y = layers.bottom() + 1 - qRound(i * m_axis.step / m_axis.top * layers.height());
        painter.drawText(QRect(0, y - line / 2, layers.left() - 7, line),
                         Qt::AlignRight | Qt::AlignVCenter, QString::number(i * m_axis.step));
    }
    if (m_axis.seriesTop > 0)
        painter.drawText(QRect(0, layers.top() - line / 2, layers.left() - 7, line),
                         Qt::AlignRight | Qt::AlignVCenter,
                         displayName(seriesValueText(m_axis.seriesTop, m_axis.seriesUnit)));
    if (state().data()->activity->stack.empty() && m_axis.seriesTop == 0)
        painter.drawText(layers, Qt::AlignCenter,
                         tr("Nothing to stack: the trace does not say when its lanes were busy."));
    painter.setPen(theme.text);
    painter.drawText(QRect(10, 0, layers.left() - 50, height()),
                     Qt::AlignLeft | Qt::AlignVCenter | Qt::TextWordWrap,
                     displayName(state().trace().stackTitle));

    const Selection& selection = state().selection();
    const std::optional<TimeRange> selected = rangeOf(state().trace(), selection);
    if (selected && !std::holds_alternative<Moment>(selection))
        paintBand(painter, *selected, plotRect(), theme.accent);
    paintTimeOverlays(painter, plotRect());
}

QString StackPlot::toolTipAt(QPointF position) {
    if (position.x() < labelWidth())
        return {};
    updateSample();
    const Trace& trace = state().trace();
    const auto column = static_cast<std::size_t>(std::clamp(
        static_cast<int>((position.x() - labelWidth()) * scale()), 0, grid().width() - 1));
    const Nanos time = timeAt(position.x());
    QString text = tr("At %1").arg(toQt(formatExactDuration(time - trace.start())));
    const auto addLayer = [&text](const QString& name, float value) {
        if (value >= 0.005F)
            text += QString("\n%1: %2").arg(name, QString::number(std::round(value * 100.0) / 100));
    };
    addLayer(tr("stalled"), m_sample->stalled.shares(0)[column]);
    for (auto layer = static_cast<StateId>(trace.states.size()); layer-- > 0;)
        addLayer(displayName(trace.states[layer].name), m_sample->work.shares(layer)[column]);
    for (const LaneId id : state().data()->plotCounters) {
        const Lane& lane = trace.lanes[id];
        if (const std::size_t after = lane.counter.firstAfter(time))
            text +=
                "\n" + displayName(lane.name + ": " +
                                   seriesValueText(lane.counter.at(after - 1).value, lane.unit));
    }
    return plainToolTip(text);
}

void StackPlot::clicked(QPointF position) {
    state().setHighlight({});
    state().select(position.x() >= labelWidth() ? Selection(Moment{timeAt(position.x())})
                                                : Selection());
}

void StackPlot::doubleClicked(QPointF position) {
    if (position.x() >= labelWidth())
        zoomAround(state(), timeAt(position.x()), 0.25);
}

QString StackPlot::hintAt(QPointF position) const {
    return tr("Click: what ran and what waited    ") + TimeWidget::hintAt(position);
}

} // namespace stallview
