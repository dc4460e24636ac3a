#include "widgets/common/refresh_throttle.h"

#include <utility>

namespace stallview {
namespace {

constexpr qint64 kRestRatio = 4;
constexpr qint64 kLongestRestMs = 20'000;

} // namespace

RefreshThrottle::RefreshThrottle(BackgroundTask& task, std::function<void()> refresh)
    : m_task(task), m_refresh(std::move(refresh)) {
    m_rest.setSingleShot(true);
    m_rest.callOnTimeout(this, &RefreshThrottle::refreshIfDue);
    connect(&task, &BackgroundTask::runningChanged, this, [this](bool running) {
        if (!running) {
            m_rest.start(
                static_cast<int>(std::min(kRestRatio * m_running.elapsed(), kLongestRestMs)));
            return;
        }
        m_running.start();
        m_isWanted = false;
    });
}

void RefreshThrottle::request() {
    m_isWanted = true;
    refreshIfDue();
}

void RefreshThrottle::refreshIfDue() {
    if (!m_task.isRunning() && !m_rest.isActive() && std::exchange(m_isWanted, false))
        m_refresh();
}

} // namespace stallview
