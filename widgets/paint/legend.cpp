#include "widgets/paint/legend.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/paint/stack_painter.h"
#include "widgets/paint/vector_canvas.h"

#include <QPainter>

namespace stallview {

Legend::Legend(const AnalysedTrace& data, const Theme& theme, unsigned states, bool stalls,
               bool plotCounters)
    : m_theme(theme) {
    const Trace& trace = *data.trace;
    for (std::size_t state = 0; state < trace.states.size(); ++state) {
        if ((states >> state & 1U) == 0)
            continue;
        const Entry entry{displayName(trace.states[state].name),
                          theme.colour(trace.states[state].hue)};
        const auto alike = std::ranges::find(m_entries, entry.colour, &Entry::colour);
        if (alike != m_entries.end())
            alike->text += ", " + entry.text;
        else
            m_entries.push_back(entry);
    }
    if (stalls) {
        const std::string limit =
            (trace.rule.inclusive ? "≥ " : "> ") + formatExactDuration(data.stalls->threshold);
        m_entries.push_back({toQt("stall: a wait " + limit), {}, Key::Hatched});
    }
    for (std::size_t i = 0; plotCounters && i < std::min<std::size_t>(4, data.plotCounters.size());
         ++i)
        m_entries.push_back({displayName(trace.lanes[data.plotCounters[i]].name),
                             plotCounterColour(theme, i), Key::Line});
}

void Legend::addKernelKinds(const Trace& trace) {
    std::array<bool, kKernelShades.size()> present{};
    QColor parent;
    for (const Label& label : trace.labels) {
        if (const std::size_t shade = kernelShadeOf(label);
            shade < present.size() && !std::exchange(present[shade], true))
            parent = m_theme.colour(trace.states[label.state].hue);
    }
    auto place = std::ranges::find(m_entries, parent, &Entry::colour);
    for (std::size_t shade = 0; shade < present.size() && place != m_entries.end(); ++shade) {
        if (present[shade] && !texts().contains(kKernelShades[shade].name))
            place = m_entries.insert(place + 1,
                                     {kKernelShades[shade].name, kKernelShades[shade].colour});
    }
}

QStringList Legend::texts() const {
    QStringList all;
    for (const Entry& entry : m_entries)
        all.append(entry.text);
    return all;
}

std::vector<QRectF> Legend::places(const QFontMetricsF& metrics, double width) const {
    const double em = metrics.height();
    std::vector<QRectF> rects;
    QPointF next;
    for (const Entry& entry : m_entries) {
        const double own = std::min(width, 1.35 * em + metrics.horizontalAdvance(entry.text) + 1);
        if (next.x() > 0 && next.x() + own > width)
            next = {0, next.y() + 1.2 * em};
        rects.emplace_back(next, QSizeF(own, em));
        next.rx() += own + em;
    }
    return rects;
}

double Legend::height(const QFontMetricsF& metrics, double width) const {
    return m_entries.empty() ? 0 : places(metrics, width).back().bottom();
}

void Legend::paintKey(QPainter& painter, const Entry& entry, QRectF rect) const {
    if (entry.key == Key::Line) {
        painter.fillRect(QRectF(rect.left(), rect.center().y() - 0.75, rect.width(), 1.5),
                         entry.colour);
    } else if (entry.key == Key::Solid) {
        painter.fillRect(rect, entry.colour);
    } else {
        const StallColours colours = StallColours::make(m_theme, 0, entry.hatching);
        VectorCanvas canvas(painter, rect.topLeft(), qRound(rect.width() * 4), 4, painter.font());
        const QRect box(0, 0, canvas.width(), qRound(rect.height() * 4));
        canvas.fill(box, colours.tint);
        canvas.hatch(box, colours.lines);
        canvas.fill(QRect(0, 0, box.width(), box.height() / 4), colours.solid);
    }
}

void Legend::paint(QPainter& painter, QPointF topLeft, double width) const {
    const QFontMetricsF metrics(painter.font());
    const double em = metrics.height();
    const std::vector<QRectF> rects = places(metrics, width);
    for (std::size_t i = 0; i < rects.size(); ++i) {
        const QRectF rect = rects[i].translated(topLeft);
        paintKey(painter, m_entries[i],
                 QRectF(qRound(rect.left()), qRound(rect.top() + 0.16 * em), qRound(em),
                        qRound(0.7 * em)));
        painter.setPen(m_theme.text);
        painter.drawText(
            QPointF(rect.left() + 1.35 * em, rect.top() + metrics.ascent()),
            metrics.elidedText(m_entries[i].text, Qt::ElideRight, rect.width() - 1.35 * em));
    }
}

} // namespace stallview
