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
    std::string text = elided(progress.phase, 60);
    if (progress.bytesDone > 0)
        text += ": " + formatBytes(progress.bytesDone) +
                (progress.bytesTotal > 0 ? " of " + formatBytes(progress.bytesTotal) : "");
    showShare(std::move(text), progress.bytesDone, progress.bytesTotal);
}

void LoadBar::showFiles(std::size_t done, std::size_t total) {
    showShare("Read " + formatCount(static_cast<std::int64_t>(done)) + " of " +
                  formatCount(total, "file"),
              done, total);
}

void LoadBar::showShare(std::string text, std::uint64_t done, std::uint64_t total) {
    constexpr int kSteps = 1000;
    const double share =
        total > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(total)) : 0;
    if (share > 0.01 && share < 1) {
        const auto seconds = static_cast<Nanos>(static_cast<double>(m_elapsed.elapsed()) / 1000 *
                                                (1 - share) / share) +
                             1;
        text += ", about " + formatDuration(seconds * kSecond) + " left";
    }
    m_text->setText(displayName(text));
    m_bar->setMaximum(total > 0 ? kSteps : 0);
    m_bar->setValue(static_cast<int>(share * kSteps));
}

void LoadBar::end() {
    m_patience.stop();
    hide();
}

} // namespace stallview
