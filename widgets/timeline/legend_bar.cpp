#include "widgets/timeline/legend_bar.h"

#include <QPainter>
#include <QtMath>

namespace stallview {

LegendBar::LegendBar(const ViewState& state, QWidget* parent) : QWidget(parent), m_state(state) {
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&state, &ViewState::dataChanged, this, &LegendBar::rebuild);
    connect(&state, &ViewState::displayChanged, this, &LegendBar::rebuild);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &LegendBar::rebuild);
    rebuild();
}

void LegendBar::setIndent(int indent) {
    m_indent = indent;
    rebuild();
}

void LegendBar::alsoCover(const ViewState& other) {
    m_other = &other;
    connect(&other, &ViewState::dataChanged, this, &LegendBar::rebuild);
    rebuild();
}

void LegendBar::rebuild() {
    if (const AnalysedPtr& shown = m_state.data()) {
        const AnalysedTrace& other =
            m_other != nullptr && m_other->data() ? *m_other->data() : *shown;
        // Coloured by name, only the stack plot still shows states.
        const unsigned inLanes = m_state.display().colourMode == ColourMode::ByState
                                     ? shown->sliceStates | other.sliceStates
                                     : 0;
        const unsigned inStack =
            shown->activity->stack.usedStates() | other.activity->stack.usedStates();
        m_legend.emplace(*shown, CurrentTheme::get(), inLanes | inStack, true,
                         m_state.display().showStack);
        if (inLanes != 0)
            m_legend->addKernelKinds(*shown->trace);
        if (inLanes != 0 && &other != shown.get())
            m_legend->addKernelKinds(*other.trace);
        setAccessibleName(tr("Legend: ") + texts().join(", "));
    }
    const QFontMetricsF metrics(font());
    setFixedHeight(qCeil(std::clamp(m_legend ? m_legend->height(metrics, roomFrom(left())) : 0,
                                    metrics.height(), 4 * metrics.height())) +
                   8);
    update();
}

int LegendBar::left() const {
    constexpr int kMargin = 10;
    const QFontMetricsF metrics(font());
    return m_legend->height(metrics, roomFrom(kMargin)) <
                   m_legend->height(metrics, roomFrom(m_indent))
               ? kMargin
               : m_indent;
}

void LegendBar::resizeEvent(QResizeEvent* /*event*/) {
    rebuild();
}

void LegendBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), CurrentTheme::get().background);
    if (m_legend)
        m_legend->paint(painter, QPointF(left(), 2), roomFrom(left()));
}

} // namespace stallview
