#include "widgets/paint/vector_canvas.h"

#include "widgets/common/qt_text.h"

#include <QPainter>
#include <QPainterPath>
#include <QtMath>
#include <map>

namespace stallview {
namespace {

/// Neighbours overlap by this much, or a viewer's antialiasing would show the page between them.
constexpr double kSeam = 0.45;

QFont scaledFont(QFont font, double scale) {
    font.setPixelSize(std::max(1, qRound(font.pixelSize() * scale)));
    return font;
}

/// The part of a convex polygon on the side of a vertical line where `side * (x - edge)` >= 0.
QPolygonF cutAt(const QPolygonF& polygon, double edge, double side) {
    QPolygonF kept;
    for (qsizetype i = 0; i < polygon.size(); ++i) {
        const QPointF a = polygon[i];
        const QPointF b = polygon[(i + 1) % polygon.size()];
        const bool inside = side * (a.x() - edge) >= 0;
        if (inside)
            kept << a;
        if (inside != (side * (b.x() - edge) >= 0))
            kept << a + (b - a) * ((edge - a.x()) / (b.x() - a.x()));
    }
    return kept;
}

} // namespace

VectorCanvas::VectorCanvas(QPainter& painter, QPointF origin, int width, double scale,
                           const QFont& font)
    : Canvas(width, scale), m_painter(painter), m_metrics(scaledFont(font, scale)) {
    painter.save();
    painter.translate(origin);
    painter.scale(1 / scale, 1 / scale);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(scaledFont(font, scale));
}

VectorCanvas::~VectorCanvas() {
    m_painter.restore();
}

void VectorCanvas::fillPath(QPainterPath& path, QRgb colour) {
    path.setFillRule(Qt::WindingFill);
    if (!path.isEmpty())
        m_painter.fillPath(path, QColor(colour));
}

void VectorCanvas::fill(QRect rect, QRgb colour) {
    if (!rect.isEmpty())
        m_painter.fillRect(rect, QColor(colour));
}

void VectorCanvas::strip(int top, int height, std::span<const QRgb> colours) {
    std::map<QRgb, QPainterPath> paths;
    for (int x = 0, end = 0; x < width(); x = end) {
        while (end < width() && colours[end] == colours[x])
            ++end;
        if (colours[x] != 0)
            paths[colours[x]].addRect(
                x, top, end - x + (end < width() && colours[end] != 0 ? kSeam : 0), height);
    }
    for (auto& [colour, path] : paths)
        fillPath(path, colour);
}

void VectorCanvas::addHatch(QPainterPath& path, QRectF rect) const {
    // Each line is where x + y is a multiple of the period, so that neighbours line up.
    const double period = hatchPeriod();
    const double thickness = hatchThickness() * 0.8;
    for (int line = qFloor((rect.left() + rect.top()) / period);
         line * period < rect.right() + rect.bottom(); ++line) {
        const double upper = line * period - rect.top();
        const double lower = line * period - rect.bottom();
        const QPolygonF stripe({{upper, rect.top()},
                                {upper + thickness, rect.top()},
                                {lower + thickness, rect.bottom()},
                                {lower, rect.bottom()}});
        const QPolygonF inside = cutAt(cutAt(stripe, rect.left(), 1), rect.right(), -1);
        if (inside.size() > 2) {
            path.addPolygon(inside);
            path.closeSubpath();
        }
    }
}

void VectorCanvas::hatch(QRect rect, QRgb colour) {
    QPainterPath path;
    if (!rect.isEmpty())
        addHatch(path, rect);
    m_painter.setRenderHint(QPainter::Antialiasing, true);
    fillPath(path, colour);
    m_painter.setRenderHint(QPainter::Antialiasing, false);
}

void VectorCanvas::area(int baseline, std::span<const float> from, std::span<const float> to,
                        QRgb colour, QRgb lines) {
    const auto levels = [&](int x) { return std::pair(qRound(from[x]), qRound(to[x])); };
    QPainterPath body;
    QPainterPath hatching;
    // One polygon for each stretch that is not empty: along its top, and back along its bottom.
    QPolygonF upper;
    QPolygonF lower;
    const auto step = [](QPolygonF& edge, int left, int right, double y) {
        if (!edge.isEmpty() && edge.last().y() == y)
            edge.last().setX(right);
        else
            edge << QPointF(left, y) << QPointF(right, y);
    };
    for (int x = 0, end = 0; x < width(); x = end) {
        const auto [low, high] = levels(x);
        while (end < width() && levels(end) == levels(x))
            ++end;
        if (high > low) {
            step(upper, x, end, baseline - high);
            step(lower, x, end, baseline - low + (low > 0 ? kSeam : 0));
            if (lines != 0)
                addHatch(hatching, QRectF(x, baseline - high, end - x, high - low));
        }
        if ((high <= low || end == width()) && !upper.isEmpty()) {
            std::reverse(lower.begin(), lower.end());
            body.addPolygon(upper + lower);
            body.closeSubpath();
            upper.clear();
            lower.clear();
        }
    }
    fillPath(body, colour);
    fillPath(hatching, lines);
}

void VectorCanvas::text(QRect rect, std::string_view text, QRgb colour) {
    if (rect.height() < leastTextHeight() || rect.width() < m_metrics.height())
        return;
    const QString whole = displayName(text);
    const QString shown = m_metrics.elidedText(whole, Qt::ElideRight, rect.width());
    // On paper there is no tooltip, so the first few letters of a name are only clutter.
    if (shown != whole && shown.size() < 9)
        return;
    m_painter.setPen(QColor(colour));
    m_painter.drawText(QPointF(rect.left(), rect.top() + (rect.height() - m_metrics.height()) / 2 +
                                                m_metrics.ascent()),
                       shown);
}

int VectorCanvas::leastTextHeight() const {
    return qCeil(m_metrics.height() * 0.85);
}

int VectorCanvas::textWidth(std::string_view text, int /*limit*/) {
    return qCeil(m_metrics.horizontalAdvance(displayName(text)));
}

} // namespace stallview
