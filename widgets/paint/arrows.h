#pragma once

#include <QColor>
#include <QRectF>

class QPainter;

// The arrows between related slices, on screen and in figures. `ground` is the colour of the halo
// that keeps them clear of what they cross.
namespace stallview {

/// A curve that leaves and arrives in the direction of time.
void paintArrow(QPainter& painter, QPointF from, QPointF to, const QColor& colour,
                const QColor& ground);

/// From a slice to the stall that it is blamed for: straight up or down where the two overlap
/// within `plot`, and otherwise a curve.
void paintTie(QPainter& painter, QRectF blamed, QRectF stall, QRectF plot, const QColor& colour,
              const QColor& ground);

} // namespace stallview
