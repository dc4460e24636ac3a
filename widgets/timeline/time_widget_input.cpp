// TimeWidget's mouse, wheel and trackpad.
#include "widgets/state/navigation.h"
#include "widgets/timeline/time_widget.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>
#include <cmath>
#include <utility>

namespace stallview {
namespace {

constexpr double kPixelsInANotch = 60;
constexpr double kZoomOfANotch = 1.3;

} // namespace

QString TimeWidget::hintAt(QPointF /*position*/) const {
    return tr("Drag: measure    Wheel: zoom    Right-drag: pan    Middle-drag: zoom to range");
}

std::optional<Nanos> TimeWidget::oppositeEdge(double x) const {
    const auto* area = std::get_if<Area>(&m_state.selection());
    if (area != nullptr && std::abs(xOf(area->range.end) - x) <= 4)
        return area->range.begin;
    if (area != nullptr && std::abs(xOf(area->range.begin) - x) <= 4)
        return area->range.end;
    return {};
}

bool TimeWidget::event(QEvent* event) {
    if (event->type() == QEvent::FontChange) {
        m_glyphs.reset();
        invalidate();
    }
    if (m_state.data() && event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), m_dragging ? QString() : toolTipAt(help->pos()), this,
                           QRect(help->pos() - QPoint(2, 2), QSize(5, 5)));
        return true;
    }
    if (m_state.data() && event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoomAround(m_state, timeAt(gesture->position().x()), std::exp(-gesture->value()));
            return true;
        }
    }
    return QWidget::event(event);
}

void TimeWidget::mousePressEvent(QMouseEvent* event) {
    if (!m_state.data() || m_button != Qt::NoButton)
        return;
    if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton) {
        event->button() == Qt::BackButton ? m_state.goBack() : m_state.goForward();
        return;
    }
    m_button = event->button();
    m_pressPosition = m_lastPosition = event->position();
    m_pressRange = m_state.range();
    m_anchor = event->modifiers().testFlag(Qt::AltModifier) ? timeAt(m_pressPosition.x())
                                                            : snappedTime(m_pressPosition);
    const std::optional<Nanos> edge = oppositeEdge(m_pressPosition.x());
    if (m_pressPosition.x() < m_labelWidth) {
        m_gesture = Gesture::None;
    } else if (m_button == Qt::RightButton || event->modifiers().testFlag(Qt::ShiftModifier)) {
        m_gesture = Gesture::Pan;
    } else if (m_button == Qt::MiddleButton || event->modifiers().testFlag(Qt::ControlModifier)) {
        m_gesture = Gesture::ZoomRange;
    } else {
        m_gesture = edge ? Gesture::MoveEdge : Gesture::Measure;
        m_anchor = edge.value_or(m_anchor);
    }
}

void TimeWidget::hoverAt(QPointF position) {
    const bool inPlot = position.x() >= m_labelWidth && position.x() < plotRect().right() + 1;
    m_state.setHoverTime(inPlot ? std::optional(timeAt(position.x())) : std::nullopt);
}

void TimeWidget::continueDrag(const QMouseEvent& event) {
    const QPointF position = event.position();
    if (m_gesture == Gesture::Pan) {
        const PixelGrid pressed(m_pressRange, plotRect().width());
        const Nanos begin = pressed.timeAt(m_pressPosition.x() - position.x());
        m_state.setRange({begin, begin + m_pressRange.length()}, ViewState::Move::Gesture);
        scrollBy(qRound(m_lastPosition.y()) - qRound(position.y()));
        setCursor(Qt::ClosedHandCursor);
    } else if (m_gesture == Gesture::Measure || m_gesture == Gesture::MoveEdge) {
        const TimeRange view = m_state.range();
        const Nanos pointer =
            std::clamp(event.modifiers().testFlag(Qt::AltModifier) ? timeAt(position.x())
                                                                   : snappedTime(position),
                       view.begin, view.end);
        const auto* current = std::get_if<Area>(&m_state.selection());
        std::vector<LaneId> lanes = m_gesture == Gesture::MoveEdge && current != nullptr
                                        ? current->lanes
                                        : lanesBetween(m_pressPosition.y(), position.y());
        m_state.setHighlight({});
        m_state.select(
            Area{{std::min(m_anchor, pointer), std::max(m_anchor, pointer)}, std::move(lanes)});
    }
    m_lastPosition = position;
    update();
}

void TimeWidget::mouseMoveEvent(QMouseEvent* event) {
    if (!m_state.data())
        return;
    if (m_button != Qt::NoButton && event->buttons().testFlag(m_button)) {
        m_dragging = m_dragging || (event->position() - m_pressPosition).manhattanLength() >= 4;
        if (m_dragging)
            continueDrag(*event);
    } else {
        // The release may have gone to a menu or a dialog.
        m_button = Qt::NoButton;
        m_dragging = false;
        setCursor(oppositeEdge(event->position().x()) ? Qt::SizeHorCursor : Qt::ArrowCursor);
        emit hintChanged(hintAt(event->position()));
    }
    hoverAt(event->position());
}

void TimeWidget::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != m_button)
        return;
    const Qt::MouseButton button = std::exchange(m_button, Qt::NoButton);
    unsetCursor();
    update();
    if (std::exchange(m_dragging, false)) {
        const Nanos pointer = timeAt(event->position().x());
        if (m_gesture == Gesture::ZoomRange)
            m_state.setRange({std::min(m_anchor, pointer), std::max(m_anchor, pointer)});
    } else if (button == Qt::RightButton) {
        showMenu(event->position());
    } else if (button == Qt::MiddleButton) {
        doubleClicked(event->position());
    } else {
        clicked(event->position());
    }
}

void TimeWidget::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!m_state.data() || event->button() != Qt::LeftButton) {
        mousePressEvent(event);
        return;
    }
    m_button = Qt::NoButton;
    doubleClicked(event->position());
}

void TimeWidget::wheelEvent(QWheelEvent* event) {
    if (!m_state.data())
        return;
    QPointF delta = QPointF(event->angleDelta()) * kPixelsInANotch / 120;
    // X11 reports a pixel delta for wheels too, in units that depend on the driver.
    if (!event->pixelDelta().isNull() && (event->phase() != Qt::NoScrollPhase || delta.isNull()))
        delta = event->pixelDelta();
    // A swipe keeps to the axis that it began on.
    if (event->phase() == Qt::NoScrollPhase || event->phase() == Qt::ScrollBegin)
        m_swipeAxis.reset();
    if (delta.isNull())
        return;
    if (!m_swipeAxis)
        m_swipeAxis = std::abs(delta.x()) > std::abs(delta.y()) ? Qt::Horizontal : Qt::Vertical;
    const double amount = m_swipeAxis == Qt::Horizontal ? delta.x() : delta.y();
    const double x = std::max<double>(event->position().x(), m_labelWidth);
    const bool control = event->modifiers().testFlag(Qt::ControlModifier);
    const bool zooms =
        control != (m_state.display().wheelZooms && event->position().x() >= m_labelWidth);
    if (!control &&
        (m_swipeAxis == Qt::Horizontal || event->modifiers().testFlag(Qt::ShiftModifier)))
        panBy(m_state, -amount / plotRect().width());
    else if (zooms || !scrollBy(qRound(-amount)))
        zoomAround(m_state, std::clamp(timeAt(x), m_state.range().begin, m_state.range().end),
                   std::pow(kZoomOfANotch, -amount / kPixelsInANotch));
    hoverAt(event->position());
}

void TimeWidget::leaveEvent(QEvent* /*event*/) {
    m_state.setHoverTime({});
    emit hintChanged({});
}

} // namespace stallview
