#pragma once

#include "core/base/time.h"
#include "core/formats/darshan/records/module_specs.h"
#include "core/model/diagnostics.h"

#include <map>

namespace stallview::darshan {

class Log;
struct IoCounters;
struct Record;

/// The three timers of a record. The first two have the values of indexOf(Direction).
enum Timer : std::uint8_t { ReadTimer, WriteTimer, MetadataTimer };
inline constexpr std::array kTimers{ReadTimer, WriteTimer, MetadataTimer};
inline constexpr std::array<std::string_view, 3> kTimerNames{"read", "write", "metadata"};
using ByTimer = std::array<double, 3>;

[[nodiscard]] constexpr double sumOf(const ByTimer& values) noexcept {
    return values[0] + values[1] + values[2];
}

/// What can be believed of a log's times. The counters themselves stay as they were recorded.
struct LogHealth {
    TimeRange window;        ///< when the job ran, on the clock of the log's timestamps
    bool unfinished = false; ///< the job died before Darshan recorded its end
    std::uint64_t timersSetAside = 0;
    std::string exampleSetAside; ///< the file of the first such timer
    /// The factor that fits a rank's timers in a module into the job, for ranks whose timers add
    /// up to more than the job's length. Threads that wait at the same time cause that.
    std::map<std::pair<ModuleId, std::int64_t>, double> overlapScales;
};

/// Sets `log.health`, and warns of each time that cannot be true.
void checkHealth(Log& log, Diagnostics& diagnostics);

/// Returns a record's timers in seconds, with impossible ones set aside or scaled to fit the job.
/// Those of a shared record are sums over all ranks.
[[nodiscard]] ByTimer usableSeconds(const Log& log, const IoCounters& io, const Record& record);
/// Returns how long the record's slowest rank was blocked, within the same limits.
[[nodiscard]] double slowestSeconds(const Log& log, const IoCounters& io, const Record& record);

} // namespace stallview::darshan
