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
    void end();

signals:
    void cancelled();

private:
    QLabel* m_text;
    QProgressBar* m_bar;
    QTimer m_patience;
    QElapsedTimer m_elapsed;
};

} // namespace stallview
