#include "app/window/welcome_page.h"

#include "core/formats/registry.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QApplication>
#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace stallview {
namespace {

class DropArea final : public QWidget {
public:
    using QWidget::QWidget;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const Theme& theme = CurrentTheme::get();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(theme.border, 1.5, Qt::DashLine));
        painter.setBrush(theme.raised);
        painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 10, 10);
    }
};

QLabel* welcomeLabel(const QString& text, double size = 1, bool muted = false) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    QFont font = label->font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * size);
    font.setWeight(size > 1 && !muted ? QFont::DemiBold : QFont::Normal);
    label->setFont(font);
    label->setForegroundRole(muted ? QPalette::PlaceholderText : QPalette::WindowText);
    return label;
}

} // namespace

WelcomePage::WelcomePage(QWidget* parent) : QWidget(parent), m_recent(new QWidget) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* column = new QWidget;
    column->setMaximumWidth(fontMetrics().height() * 54);
    auto* content = new QVBoxLayout(column);
    content->setSpacing(10);
    content->addStretch(2);
    content->addWidget(makeDropArea());
    content->addSpacing(10);
    content->addLayout(makeDemos());
    content->addSpacing(6);
    content->addWidget(m_recent);
    content->addStretch(3);
    auto* recent = new QGridLayout(m_recent);
    recent->setContentsMargins({});
    recent->setVerticalSpacing(0);
    recent->addWidget(welcomeLabel(tr("Recent"), 1.1), 0, 0, 1, 2);
    recent->setRowMinimumHeight(1, 6);
    auto* outer = new QHBoxLayout(this);
    outer->addStretch(1);
    outer->addWidget(column, 100);
    outer->addStretch(1);
}

QWidget* WelcomePage::makeDropArea() {
    auto* area = new DropArea;
    auto* layout = new QVBoxLayout(area);
    layout->setContentsMargins(24, 22, 24, 22);
    layout->setSpacing(8);
    auto* logo = new QLabel;
    logo->setPixmap(QApplication::windowIcon().pixmap(QSize(56, 56), devicePixelRatioF()));
    QStringList titles;
    for (const Format* format : allFormats())
        titles.prepend(toQt(format->title()));
    for (QLabel* label :
         {logo, welcomeLabel(tr("Drop a trace here"), 1.7),
          welcomeLabel(tr("%1\nFiles or folders, compressed or not").arg(titles.join(", ")), 1,
                       true)}) {
        label->setAlignment(Qt::AlignCenter);
        layout->addWidget(label);
    }
    auto* open = new QPushButton(tr("Open…"));
    connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);
    layout->addSpacing(4);
    layout->addWidget(open, 0, Qt::AlignCenter);
    setFocusProxy(open);
    return area;
}

QLayout* WelcomePage::makeDemos() {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    grid->setColumnStretch(1, 1);
    grid->addWidget(welcomeLabel(tr("Or try an example"), 1.1), 0, 0);
    grid->addWidget(welcomeLabel(tr("To record your own"), 1.1), 0, 1);
    int row = 1;
    for (auto format = allFormats().rbegin(); format != allFormats().rend(); ++format) {
        const std::optional<Demo> demo = (*format)->demo();
        if (!demo)
            continue;
        const QString id = toQt((*format)->id());
        auto* button = new QPushButton("  " + toQt(demo->title) + "  ");
        button->setObjectName("demo-" + id);
        connect(button, &QPushButton::clicked, this, [this, id] { emit demoChosen(id); });
        QLabel* advice = welcomeLabel(toQt(demo->howToRecord), 1, true);
        advice->setTextInteractionFlags(Qt::TextSelectableByMouse);
        grid->addWidget(button, row, 0);
        grid->addWidget(advice, row++, 1);
    }
    return grid;
}

void WelcomePage::setRecentFiles(const QStringList& paths) {
    for (QToolButton* old : m_recent->findChildren<QToolButton*>()) {
        old->hide();
        old->deleteLater();
    }
    auto* grid = static_cast<QGridLayout*>(m_recent->layout());
    for (int i = 0; i < std::min<qsizetype>(6, paths.size()); ++i) {
        auto* button = new QToolButton;
        const QString name = displayName(QFileInfo(paths[i]).fileName().toStdString());
        button->setText(fontMetrics()
                            .elidedText(name, Qt::ElideMiddle, fontMetrics().height() * 22)
                            .replace('&', "&&"));
        button->setToolTip(plainToolTip(paths[i]));
        button->setAutoRaise(true);
        connect(button, &QToolButton::clicked, this,
                [this, path = paths[i]] { emit fileChosen(path); });
        grid->addWidget(button, 2 + i % 3, i / 3, Qt::AlignLeft);
    }
    m_recent->setVisible(!paths.isEmpty());
}

} // namespace stallview
