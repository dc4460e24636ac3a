#include "widgets/timeline/overview_strip.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/paint/raster_canvas.h"
#include "widgets/paint/stack_painter.h"
#include "widgets/paint/stall_painter.h"

#include <QMouseEvent>
#include <QPainter>

namespace stallview {

OverviewStrip::OverviewStrip(ViewState& state, QWidget* parent) : TimeWidget(state, parent) {
    setFixedHeight(fontMetrics().height() * 2 + 6);
    setAccessibleName(tr("Overview of the whole run"));
    for (const auto signal :
         {&ViewState::highlightChanged, &ViewState::searchChanged, &ViewState::boundsChanged})
        connect(&state, signal, this, &OverviewStrip::invalidate);
}

void OverviewStrip::renderPlot(QImage& image) {
    const Scene view = scene();
    image.fill(view.theme.background);
    RasterCanvas canvas(image, scale(), glyphs());
    const LaneParts::Part rail{canvas.pixels(3), canvas.pixels(5)};
    const int top = rail.bottom() + canvas.pixels(1);
    const LaneParts::Part plot{top, image.height() - top - canvas.pixels(1)};
    const Coverage work = StackSample::quickly(view.data, view.grid).work;
    const SliceColours colours(view.data, view.theme, ColourMode::ByState,
                               view.emphasis.hits != nullptr ? 0.75 : 0.25);
    paintLayers(canvas, work, colours, plot, std::max(1e-6, highestColumn(work)));
    StallPainter(canvas, view)
        .paintRail([](const StallMarks& marks) -> const Row& { return marks.anywhere; }, rail);
    if (view.emphasis.hits == nullptr)
        return;
    const std::vector<std::uint8_t>& cells = view.emphasis.hits->overview();
    const PixelGrid cellGrid(view.data.trace->extent(), static_cast<int>(cells.size()));
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const int x =
            std::min(static_cast<int>(view.grid.x(cellGrid.timeAt(static_cast<double>(cell)))),
                     image.width() - 1);
        if (cells[cell] != 0)
            canvas.fill(QRect(x, plot.top + plot.height / 3, canvas.pixels(1.5), plot.height),
                        view.theme.accent.rgb());
    }
}

void OverviewStrip::paintOver(QPainter& painter) {
    const Theme& theme = CurrentTheme::get();
    const QRect plot = plotRect();
    const QRect labels(10, 3, plot.left() - 20, height() - 6);
    painter.setPen(theme.text);
    painter.drawText(labels, Qt::AlignLeft | Qt::AlignTop,
                     state().trace().partial ? tr("Read so far") : tr("Whole run"));
    painter.drawText(
        labels, Qt::AlignRight | Qt::AlignTop,
        toQt(formatDuration(state().trace().totals.extent ? shownRange().length() : 0)));
    painter.setPen(theme.mutedText);
    painter.drawText(labels, Qt::AlignLeft | Qt::AlignBottom, tr("In view"));
    painter.drawText(labels, Qt::AlignRight | Qt::AlignBottom,
                     toQt(formatDuration(state().range().length())));
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
    paintTimeOverlays(painter, plot);
    if (state().range() == shownRange())
        return;

    const int left = std::clamp(qRound(xOf(state().range().begin)), plot.left(),
                                std::max(plot.left(), plot.right() - 3));
    const int right =
        std::min(std::max(left + 4, qRound(xOf(state().range().end))), plot.right() + 1);
    QColor veil = theme.background;
    veil.setAlpha(125);
    painter.fillRect(QRect(plot.left(), 0, left - plot.left(), height() - 1), veil);
    painter.fillRect(QRect(right, 0, plot.right() + 1 - right, height() - 1), veil);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.accent, 2));
    painter.drawRoundedRect(QRectF(left, 1, right - left, height() - 3), 2, 2);
}

OverviewStrip::Grip OverviewStrip::gripAt(double x) const {
    const double left = xOf(state().range().begin);
    const double right = xOf(state().range().end);
    if (state().range() == shownRange() || x < left - 5 || x > right + 5)
        return Grip::Outside;
    return right - left > 16 && (x < left + 4 || x > right - 4) ? Grip::Edge : Grip::Window;
}

void OverviewStrip::doubleClicked(QPointF /*position*/) {
    state().setRange(shownRange());
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
    m_pressX = event->position().x();
    if (!state().data() || event->button() != Qt::LeftButton || m_pressX < labelWidth())
        return;
    m_grip = gripAt(m_pressX);
    m_moved = false;
    const TimeRange view = state().range();
    const bool onLeftEdge = timeAt(m_pressX) < view.begin + view.length() / 2;
    m_held = m_grip == Grip::Outside              ? timeAt(m_pressX)
             : m_grip == Grip::Edge && onLeftEdge ? view.end
                                                  : view.begin;
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
    if (!state().data())
        return;
    const double x = event->position().x();
    if (!m_grip) {
        const Grip grip = gripAt(x);
        setCursor(grip == Grip::Edge     ? Qt::SizeHorCursor
                  : grip == Grip::Window ? Qt::OpenHandCursor
                                         : Qt::ArrowCursor);
        emit hintChanged(
            tr("Drag: choose the range in view    Click: go there    Double-click: whole run"));
        return;
    }
    m_moved = m_moved || std::abs(x - m_pressX) >= 3;
    const Nanos pointer = std::clamp(timeAt(x), shownRange().begin, shownRange().end);
    const Nanos begin = m_held + (pointer - timeAt(m_pressX));
    if (m_moved)
        state().setRange(m_grip == Grip::Window
                             ? TimeRange{begin, begin + state().range().length()}
                             : TimeRange{std::min(m_held, pointer), std::max(m_held, pointer)},
                         ViewState::Move::Gesture);
}

void OverviewStrip::mouseReleaseEvent(QMouseEvent* event) {
    if (m_grip && !m_moved) {
        const Nanos begin = timeAt(event->position().x()) - state().range().length() / 2;
        state().setRange({begin, begin + state().range().length()});
    }
    m_grip.reset();
}

} // namespace stallview
