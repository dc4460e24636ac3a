#include "widgets/paint/arrows.h"

#include <QPainter>
#include <QPainterPath>

namespace stallview {

void paintArrow(QPainter& painter, QPointF from, QPointF to, const QColor& colour,
                const QColor& ground) {
    const double bend = std::clamp(std::abs(to.x() - from.x()) / 2, 24.0, 120.0);
    QPainterPath curve(from);
    curve.cubicTo(from + QPointF(bend, 0), to - QPointF(bend, 0), to - QPointF(5, 0));
    painter.strokePath(curve, QPen(ground, 3.5));
    painter.strokePath(curve, QPen(colour, 1.5));
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(QPolygonF({to, to + QPointF(-8, -4), to + QPointF(-8, 4)}));
    painter.drawEllipse(from, 2.5, 2.5);
}

void paintTie(QPainter& painter, QRectF blamed, QRectF stall, QRectF plot, const QColor& colour,
              const QColor& ground) {
    const double left = std::max({blamed.left(), stall.left(), plot.left()});
    const double right = std::min({blamed.right(), stall.right(), plot.right()});
    if (right < left) {
        paintArrow(painter, {blamed.right(), blamed.center().y()},
                   {stall.left(), stall.center().y()}, colour, ground);
        return;
    }
    if (blamed.intersects(stall))
        return;
    const bool downward = blamed.top() < stall.top();
    const double x = left + (right - left) * 0.8;
    const QPointF from(x, downward ? blamed.bottom() : blamed.top());
    const QPointF to(x, downward ? stall.top() : stall.bottom());
    const double back = downward ? -8 : 8;
    for (const QPen& pen : {QPen(ground, 3.5, Qt::SolidLine, Qt::FlatCap), QPen(colour, 1.5)}) {
        painter.setPen(pen);
        painter.drawLine(from, to + QPointF(0, back / 2));
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(QPolygonF({to, to + QPointF(-4, back), to + QPointF(4, back)}));
    painter.drawEllipse(from, 2.5, 2.5);
}

} // namespace stallview
