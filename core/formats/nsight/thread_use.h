#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace stallview::nsight {

/// What a thread's rows say about whether the job waits when it does.
class ThreadUse {
public:
    /// Of CUDA, MPI or a library.
    void addCall() noexcept { m_hasCalls = true; }
    void addRange(std::int64_t start, std::int64_t end) noexcept {
        m_hasRanges = true;
        include(start, end);
    }
    void addSystemCall(std::int64_t start, std::int64_t end, bool isSleep) noexcept {
        include(start, end);
        if (isSleep && end > start) {
            m_asleep += static_cast<double>(end) - static_cast<double>(start);
            ++m_sleeps;
        }
    }

    /// With only calls of the operating system, its gaps are work that nothing recorded. A helper
    /// that wakes only briefly, again and again, sleeps by design.
    [[nodiscard]] bool isBackground(bool isMainThread) const noexcept {
        constexpr std::uint64_t kFewestSleeps = 5;
        constexpr double kMostlyAsleep = 0.9;
        const double life = static_cast<double>(m_last) - static_cast<double>(m_first);
        return !m_hasCalls && (!m_hasRanges || (!isMainThread && m_sleeps >= kFewestSleeps &&
                                                m_asleep > kMostlyAsleep * life));
    }

private:
    void include(std::int64_t start, std::int64_t end) noexcept {
        m_first = std::min(m_first, start);
        m_last = std::max({m_last, start, end});
    }

    std::int64_t m_first = std::numeric_limits<std::int64_t>::max();
    std::int64_t m_last = std::numeric_limits<std::int64_t>::min();
    double m_asleep = 0;
    std::uint64_t m_sleeps = 0;
    bool m_hasCalls = false;
    bool m_hasRanges = false;
};

} // namespace stallview::nsight
