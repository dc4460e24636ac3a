#include "widgets/timeline/time_widget.h"

#include <QPainter>
#include <QtMath>
#include <utility>

namespace stallview {

TimeWidget::TimeWidget(ViewState& state, QWidget* parent) : QWidget(parent), m_state(state) {
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    // A right-click opens the menu only on release, if it did not become a pan.
    setContextMenuPolicy(Qt::PreventContextMenu);
    for (const auto signal : {&ViewState::dataChanged, &ViewState::displayChanged})
        connect(&state, signal, this, &TimeWidget::invalidate);
    for (const auto signal : {&ViewState::hoverChanged, &ViewState::selectionChanged,
                              &ViewState::markersChanged, &ViewState::rangeChanged})
        connect(&state, signal, this, qOverload<>(&QWidget::update));
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &TimeWidget::invalidate);
}

void TimeWidget::setLabelWidth(int width) {
    m_labelWidth = width;
    invalidate();
}

QRect TimeWidget::plotRect() const {
    return {m_labelWidth, 0, std::max(1, width() - m_labelWidth - kRightMargin), height()};
}

PixelGrid TimeWidget::grid() const {
    return {shownRange(), qRound(plotRect().width() * scale())};
}

double TimeWidget::xOf(Nanos time) const {
    return m_labelWidth + std::clamp(grid().x(time) / scale(), -1e5, 1e5);
}

Nanos TimeWidget::timeAt(double x) const {
    return grid().timeAt((x - m_labelWidth) * scale());
}

Scene TimeWidget::scene() const {
    Emphasis emphasis{m_state.hits().get(), m_state.hits() && m_state.display().onlyMatches,
                      m_state.highlightMarks().get()};
    // Around a single stall, what the other slices are is the point.
    if (emphasis.stalls != nullptr && m_state.highlight() && isNothing(m_state.selection()))
        emphasis.name = m_state.trace().strings.find(*m_state.highlight());
    return {*m_state.data(), CurrentTheme::get(), grid(), m_state.display().colourMode, true,
            emphasis,        m_state.results()};
}

TimeTicks TimeWidget::ticks() const {
    const Trace& trace = m_state.trace();
    return timeTicks(
        shownRange(), plotRect().width() / 100.0,
        {trace.start(), m_state.display().wallClock && trace.sources.front().wallClock});
}

GlyphCache& TimeWidget::glyphs() {
    if (!m_glyphs || m_glyphScale != scale())
        m_glyphs.emplace(font(), m_glyphScale = scale());
    return *m_glyphs;
}

void TimeWidget::invalidate() {
    m_pictureIsOld = true;
    update();
}

void TimeWidget::replacePicture(QImage picture) {
    m_picture = std::move(picture);
    update();
}

std::vector<QRgb> TimeWidget::gridLine() const {
    const Theme& theme = CurrentTheme::get();
    const PixelGrid columns = grid();
    std::vector<QRgb> line(columns.width(), theme.background.rgb());
    for (const TimeTicks::Tick& tick : ticks().ticks)
        line[std::clamp(static_cast<int>(columns.x(tick.time)), 0, columns.width() - 1)] =
            theme.grid.rgb();
    return line;
}

void TimeWidget::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Theme& theme = CurrentTheme::get();
    if (!m_state.data()) {
        painter.fillRect(rect(), theme.background);
        return;
    }
    const QRect plot = plotRect();
    const QSize size(grid().width(), std::max(1, qCeil(height() * scale())));
    if (m_picture.size() != size) {
        m_picture = QImage(size, QImage::Format_RGB32);
        m_pictureIsOld = true;
    }
    if (std::exchange(m_pictureIsOld, false)) {
        m_picture.setDevicePixelRatio(scale());
        renderPlot(m_picture);
    }
    painter.fillRect(QRect(0, 0, plot.left() + 1, height()), theme.background);
    painter.fillRect(QRect(plot.right(), 0, kRightMargin + 1, height()), theme.background);
    // On a whole device pixel, or a fractional scale would resample the picture.
    painter.drawImage(QPointF(std::round(plot.left() * scale()) / scale(), 0), m_picture);
    paintOver(painter);
}

void TimeWidget::paintBand(QPainter& painter, TimeRange range, QRect plot, QColor colour) const {
    if (!range.touches(shownRange()))
        return;
    const double left = std::round(xOf(range.begin));
    const double right = std::max(left + 1, std::round(xOf(range.end)));
    for (const double x : {left, right - 1}) {
        if (x >= plot.left() && x <= plot.right())
            painter.fillRect(QRectF(x, plot.top(), 1, plot.height()), colour);
    }
    colour.setAlpha(22);
    painter.fillRect(QRectF(left, plot.top(), right - left, plot.height()) & QRectF(plot), colour);
}

void TimeWidget::paintTimeOverlays(QPainter& painter, QRect plot) const {
    const Theme& theme = CurrentTheme::get();
    for (const Marker& marker : m_state.markers())
        paintBand(painter, marker.range, plot, theme.colour(Hue::Violet));
    if (const auto* moment = std::get_if<Moment>(&m_state.selection()))
        paintBand(painter, {moment->time, moment->time}, plot, theme.accent);
    if (m_dragging && m_gesture == Gesture::ZoomRange) {
        const Nanos pointer = timeAt(m_lastPosition.x());
        paintBand(painter, {std::min(m_anchor, pointer), std::max(m_anchor, pointer)}, plot,
                  theme.mutedText);
    }
    if (const std::optional<Nanos> hover = m_state.hoverTime();
        hover && shownRange().contains(*hover)) {
        QColor line = theme.text;
        line.setAlpha(110);
        painter.fillRect(QRectF(std::floor(xOf(*hover)), plot.top(), 1, plot.height()), line);
    }
}

} // namespace stallview
