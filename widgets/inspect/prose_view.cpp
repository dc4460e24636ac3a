#include "widgets/inspect/prose_view.h"

#include "widgets/common/qt_text.h"

#include <QKeyEvent>
#include <QtMath>
#include <utility>

namespace stallview {

QString escapedText(std::string_view text) {
    return displayName(text).toHtmlEscaped();
}

ProseView::ProseView(QWidget* parent) : QTextBrowser(parent) {
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
    document()->setDocumentMargin(0);
}

int ProseView::heightOf(const QString& html) const {
    QTextDocument trial;
    trial.setDocumentMargin(0);
    trial.setDefaultFont(font());
    trial.setDefaultTextOption(document()->defaultTextOption());
    trial.setHtml(html);
    trial.setTextWidth(width());
    return html.isEmpty() ? 0 : qCeil(trial.size().height()) + 1;
}

void ProseView::setProse(const QString& html) {
    if (std::exchange(m_html, html) == html)
        return;
    setHtml(html);
    updateGeometry();
}

void ProseView::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        updateGeometry();
}

void ProseView::keyPressEvent(QKeyEvent* event) {
    // Alt with an arrow is the timeline's history, and not a browser's.
    if (event->modifiers().testFlag(Qt::AltModifier))
        event->ignore();
    else
        QTextBrowser::keyPressEvent(event);
}

} // namespace stallview
