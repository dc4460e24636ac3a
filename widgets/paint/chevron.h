#pragma once

#include <QPainter>

namespace stallview {

/// The arrow of something that opens: pointing down when it is open.
inline void paintChevron(QPainter& painter, QPointF centre, bool open, const QColor& colour) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(centre);
    painter.rotate(open ? 90 : 0);
    painter.setPen(QPen(colour, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({{-1.7, -3.4}, {1.7, 0}, {-1.7, 3.4}}));
    painter.restore();
}

} // namespace stallview
