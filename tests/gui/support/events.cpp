#include "tests/gui/support/events.h"

#include <QApplication>
#include <QMimeData>
#include <QTest>
#include <QUrl>
#include <QWheelEvent>
#include <QWidget>

namespace stallview::test {
namespace {

void sendMove(QWidget* widget, QPoint position, Qt::MouseButtons held,
              Qt::KeyboardModifiers modifiers) {
    QMouseEvent move(QEvent::MouseMove, position, widget->mapToGlobal(position), Qt::NoButton, held,
                     modifiers);
    QApplication::sendEvent(widget, &move);
}

} // namespace

void turnWheel(QWidget* widget, QPoint position, QPoint angleDelta,
               Qt::KeyboardModifiers modifiers) {
    QWheelEvent event(position, widget->mapToGlobal(position), {}, angleDelta, Qt::NoButton,
                      modifiers, Qt::NoScrollPhase, false);
    QApplication::sendEvent(widget, &event);
}

void dragMouse(QWidget* widget, Qt::MouseButton button, QPoint from, QPoint to,
               Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(widget, button, modifiers, from);
    sendMove(widget, (from + to) / 2, button, modifiers);
    sendMove(widget, to, button, modifiers);
    QTest::mouseRelease(widget, button, modifiers, to);
}

void hoverMouse(QWidget* widget, QPoint position) {
    sendMove(widget, position, Qt::NoButton, Qt::NoModifier);
}

void dropFiles(QWidget* widget, const QStringList& paths) {
    QList<QUrl> urls;
    for (const QString& path : paths)
        urls.append(QUrl::fromLocalFile(path));
    QMimeData data;
    data.setUrls(urls);
    const QPoint centre = widget->rect().center();
    QDragEnterEvent enter(centre, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(widget, &enter);
    QDropEvent drop(centre, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(widget, &drop);
}

} // namespace stallview::test
