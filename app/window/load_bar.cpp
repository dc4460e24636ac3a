#include "app/window/load_bar.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "widgets/common/qt_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace stallview {

LoadBar::LoadBar(QWidget* parent)
    : QWidget(parent), m_text(new QLabel(this)), m_bar(new QProgressBar(this)) {
    m_text->setTextFormat(Qt::PlainText);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(8);
    auto* cancel = new QPushButton(tr("Cancel (Esc)"), this);
    cancel->setObjectName("cancelLoad");
    connect(cancel, &QPushButton::clicked, this, &LoadBar::cancelled);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 6, 4);
    layout->addWidget(m_text, 1);
    layout->addWidget(m_bar, 1);
    layout->addWidget(cancel);
    m_patience.setSingleShot(true);
    m_patience.setInterval(200);
    connect(&m_patience, &QTimer::timeout, this, &QWidget::show);
    hide();
}

void LoadBar::begin() {
    m_elapsed.start();
    m_patience.start();
    showProgress({"Opening"});
}

void LoadBar::showProgress(const LoadProgress& progress) {
    constexpr int kSteps = 1000;
    std::string text = elided(progress.phase, 60);
    const double done = progress.bytesTotal > 0
                            ? std::min(1.0, static_cast<double>(progress.bytesDone) /
                                                static_cast<double>(progress.bytesTotal))
                            : 0;
    if (progress.bytesDone > 0)
        text += ": " + formatBytes(progress.bytesDone) +
                (progress.bytesTotal > 0 ? " of " + formatBytes(progress.bytesTotal) : "");
    if (done > 0.01 && done < 1) {
        const auto seconds = static_cast<Nanos>(static_cast<double>(m_elapsed.elapsed()) / 1000 *
                                                (1 - done) / done) +
                             1;
        text += ", about " + formatDuration(seconds * kSecond) + " left";
    }
    m_text->setText(displayName(text));
    m_bar->setMaximum(progress.bytesTotal > 0 ? kSteps : 0);
    m_bar->setValue(static_cast<int>(done * kSteps));
}

void LoadBar::end() {
    m_patience.stop();
    hide();
}

} // namespace stallview
