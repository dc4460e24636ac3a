#pragma once

#include <algorithm>
#include <chrono>

namespace stallview {

using LoadClock = std::chrono::steady_clock;

/// How long a load runs before it shows a partial trace.
inline constexpr std::chrono::milliseconds kFirstSnapshotDelay(100);

/// When the next partial trace is due, given when the load and the last snapshot began. The gaps
/// grow with the time spent, so that snapshots take a small share of any load.
[[nodiscard]] inline LoadClock::time_point nextSnapshotTime(LoadClock::time_point loadStart,
                                                            LoadClock::time_point snapshotStart) {
    const LoadClock::time_point now = LoadClock::now();
    return now + std::max(2 * (now - loadStart), 10 * (now - snapshotStart));
}

} // namespace stallview
