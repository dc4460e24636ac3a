#pragma once

#include "widgets/common/background_task.h"

#include <QElapsedTimer>
#include <QTimer>

namespace stallview {

/// Limits work that reads a whole trace while that trace grows. Starting it again at each update
/// would keep a core busy, and on a large trace never finish. So the work in hand runs to its end,
/// and the next starts after a rest a few times as long.
class RefreshThrottle : public QObject {
public:
    /// `refresh` starts `task`, which must outlive this.
    RefreshThrottle(BackgroundTask& task, std::function<void()> refresh);

    void request();

private:
    void refreshIfDue();

    BackgroundTask& m_task;
    std::function<void()> m_refresh;
    QElapsedTimer m_running;
    QTimer m_rest;
    bool m_isWanted = false;
};

} // namespace stallview
