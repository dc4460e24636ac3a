#include "widgets/timeline/timeline_view.h"

#include "widgets/state/navigation.h"
#include "widgets/timeline/axis_bar.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/lane_labels.h"
#include "widgets/timeline/legend_bar.h"
#include "widgets/timeline/overview_strip.h"
#include "widgets/timeline/stack_plot.h"

#include <QApplication>
#include <QKeyEvent>
#include <QSplitter>
#include <QVBoxLayout>
#include <cmath>

namespace stallview {
namespace {

/// W, A, S or D by where the key is, so that they keep their places on any keyboard layout. The
/// codes are Linux's. Remote and other servers have their own, so the letters count too.
int movementKey(const QKeyEvent& event) {
    switch (event.nativeScanCode()) {
    case 25:
        return Qt::Key_W;
    case 38:
        return Qt::Key_A;
    case 39:
        return Qt::Key_S;
    case 40:
        return Qt::Key_D;
    default:
        break;
    }
    const int key = event.key();
    return key == Qt::Key_W || key == Qt::Key_A || key == Qt::Key_S || key == Qt::Key_D ? key : 0;
}

} // namespace

TimelineView::TimelineView(ViewState& state, QWidget* parent)
    : QWidget(parent), m_state(state), m_overview(new OverviewStrip(state, this)),
      m_axis(new AxisBar(state, this)), m_splitter(new QSplitter(Qt::Vertical, this)),
      m_lanes(new LaneArea(state, m_splitter)), m_stack(new StackPlot(state, m_splitter)),
      m_legend(new LegendBar(state, this)) {
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setHandleWidth(1);
    m_splitter->setStretchFactor(0, 4);
    m_splitter->setStretchFactor(1, 1);
    m_splitter->setSizes({7900, 2100});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_overview);
    layout->addWidget(m_axis);
    layout->addWidget(m_splitter, 1);
    layout->addWidget(m_legend);
    setFocusProxy(m_lanes);
    for (TimeWidget* part : findChildren<TimeWidget*>()) {
        connect(part, &TimeWidget::hintChanged, this, &TimelineView::hintChanged);
        if (part != m_lanes) {
            part->setFocusPolicy(Qt::ClickFocus);
            part->setFocusProxy(m_lanes);
        }
    }

    const auto followState = [this] {
        const DisplayOptions& display = m_state.display();
        m_lanes->setVisible(display.showLanes || !display.showStack);
        m_stack->setVisible(display.showStack);
        if (m_state.data() && !m_labelWidthIsFixed)
            applyLabelWidth(LaneLabels::widthFor(m_state.trace(), fontMetrics()));
    };
    connect(&state, &ViewState::dataChanged, this, followState);
    connect(&state, &ViewState::displayChanged, this, followState);
    followState();

    m_glideTimer.setInterval(16);
    m_glideTimer.setTimerType(Qt::PreciseTimer);
    connect(&m_glideTimer, &QTimer::timeout, this,
            [this] { glide(std::min(0.1, static_cast<double>(m_sinceGlide.restart()) / 1000)); });
    // The release of a held key would go to whatever has the focus next.
    connect(qApp, &QApplication::focusChanged, this, [this] { m_heldKeys.clear(); });
}

void TimelineView::setLabelWidth(int width) {
    m_labelWidthIsFixed = true;
    applyLabelWidth(width);
}

void TimelineView::applyLabelWidth(int width) {
    for (TimeWidget* part : findChildren<TimeWidget*>())
        part->setLabelWidth(width);
    m_legend->setIndent(width);
}

void TimelineView::glide(double seconds) {
    constexpr double kZoomInASecond = 30;
    constexpr double kScreensInASecond = 1;
    const auto axis = [this](int plus, int minus) {
        return (m_heldKeys.contains(plus) ? 1 : 0) - (m_heldKeys.contains(minus) ? 1 : 0);
    };
    if (const int outward = axis(Qt::Key_S, Qt::Key_W))
        zoomBy(m_state, std::pow(kZoomInASecond, outward * seconds));
    if (const int later = axis(Qt::Key_D, Qt::Key_A)) {
        const TimeRange before = m_state.range();
        panBy(m_state, later * kScreensInASecond * seconds);
        // The pointer has not moved, so it is now over another time.
        if (const std::optional<Nanos> hover = m_state.hoverTime())
            m_state.setHoverTime(*hover + (m_state.range().begin - before.begin));
    }
    if (m_heldKeys.isEmpty())
        m_glideTimer.stop();
}

bool TimelineView::handleKey(const QKeyEvent& event) {
    const int key = movementKey(event);
    if (!m_state.data() || key == 0)
        return false;
    if (event.type() == QEvent::KeyRelease) {
        if (!event.isAutoRepeat())
            m_heldKeys.removeAll(key);
        return true;
    }
    if ((event.modifiers() & (Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier)) != 0)
        return false;
    if (!m_heldKeys.contains(key)) {
        m_heldKeys.append(key);
        glide(0.05);
        m_sinceGlide.start();
        m_glideTimer.start();
    }
    return true;
}

bool TimelineView::event(QEvent* event) {
    // On another layout, such as Dvorak, these keys type what is also a menu's shortcut.
    if (event->type() == QEvent::ShortcutOverride) {
        const auto& key = *static_cast<QKeyEvent*>(event);
        if (key.modifiers() == Qt::NoModifier && movementKey(key) != 0) {
            event->accept();
            return true;
        }
    }
    return QWidget::event(event);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (m_state.data() && (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right))
        panBy(m_state, event->key() == Qt::Key_Left ? -0.1 : 0.1);
    else
        event->setAccepted(handleKey(*event));
}

void TimelineView::keyReleaseEvent(QKeyEvent* event) {
    event->setAccepted(handleKey(*event));
}

} // namespace stallview
