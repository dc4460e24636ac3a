#pragma once

#include <QPoint>
#include <QStringList>

class QWidget;

// Input that QTest has no function for.
namespace stallview::test {

void turnWheel(QWidget* widget, QPoint position, QPoint angleDelta,
               Qt::KeyboardModifiers modifiers = Qt::NoModifier);
void dragMouse(QWidget* widget, Qt::MouseButton button, QPoint from, QPoint to,
               Qt::KeyboardModifiers modifiers = Qt::NoModifier);
void hoverMouse(QWidget* widget, QPoint position);
void dropFiles(QWidget* widget, const QStringList& paths);

} // namespace stallview::test
