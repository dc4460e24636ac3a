#pragma once

#include "core/load/loader.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace stallview {

/// A load's phase, progress and time left, with Cancel. A quick load never shows it.
class LoadBar : public QWidget {
    Q_OBJECT
public:
    explicit LoadBar(QWidget* parent);

    void begin();
    void showProgress(const LoadProgress& progress);
    void showFiles(std::size_t done, std::size_t total);
    void end();

signals:
    void cancelled();

private:
    /// `text` with the time that is left, for `done` of `total`. A total of 0 is unknown.
    void showShare(std::string text, std::uint64_t done, std::uint64_t total);
    QLabel* m_text;
    QProgressBar* m_bar;
    QTimer m_patience;
    QElapsedTimer m_elapsed;
};

} // namespace stallview
