#include "app/window/banner.h"

#include "widgets/common/icons.h"
#include "widgets/common/theme.h"
#include "widgets/paint/canvas.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace stallview {

Banner::Banner(QWidget* parent)
    : QWidget(parent), m_text(new QLabel(this)), m_choices(new QHBoxLayout) {
    m_text->setTextFormat(Qt::PlainText);
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setMinimumWidth(100);
    auto* dismiss = new QToolButton(this);
    dismiss->setIcon(themedIcon(Icon::Close));
    dismiss->setToolTip(tr("Dismiss"));
    dismiss->setAccessibleName(tr("Dismiss"));
    dismiss->setAutoRaise(true);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 6, 5);
    layout->addWidget(m_text, 1);
    layout->addLayout(m_choices);
    layout->addWidget(dismiss);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Banner::announce(Tone tone, const QString& text, const std::vector<Choice>& choices) {
    m_tone = tone;
    m_text->setText(text);
    for (QPushButton* old : findChildren<QPushButton*>()) {
        old->hide();
        old->deleteLater();
    }
    for (const Choice& choice : choices) {
        auto* button = new QPushButton(choice.text, this);
        connect(button, &QPushButton::clicked, this, choice.action);
        m_choices->addWidget(button);
    }
    show();
    update();
}

QString Banner::text() const {
    return isHidden() ? QString() : m_text->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = CurrentTheme::get();
    const QColor colour = m_tone == Tone::Notice    ? theme.accent
                          : m_tone == Tone::Warning ? QColor(0xE69F00)
                                                    : QColor(0xD1383D);
    QPainter painter(this);
    painter.fillRect(rect(), QColor(mixed(theme.background.rgb(), colour.rgb(), 0.14)));
    painter.fillRect(0, 0, 4, height(), colour);
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
}

} // namespace stallview
