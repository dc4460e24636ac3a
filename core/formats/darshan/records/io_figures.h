#pragma once

#include "core/formats/darshan/records/log.h"

// Figures derived from one module's counters. Modules are layers, and one write shows up in
// several of them, so figures of different modules must not be added.
namespace stallview::darshan {

inline constexpr double kMebibyte = 1 << 20;

/// The counters that most modules share. Times are in seconds.
struct IoCounters {
    explicit IoCounters(const Module& of);

    const Module* module;
    std::array<CounterId, 2> bytes; ///< these are indexed by direction
    std::array<CounterId, 2> time;
    std::array<std::vector<CounterId>, 2> calls;
    CounterId metaTime;
    CounterId slowestRank;
    CounterId slowestTime;

    [[nodiscard]] double bytesMoved(const Record& record) const noexcept {
        return module->amount(record, bytes);
    }
    /// For a shared record, the sum over all ranks.
    [[nodiscard]] double ioTime(const Record& record) const noexcept {
        return module->amount(record, time) + module->amount(record, metaTime);
    }
};

/// The I/O rate as `darshan-parser --perf` estimates it.
struct IoRate {
    double bytes = 0;
    std::int64_t slowestRank = 0; ///< in the records of single ranks
    double slowestRankSeconds = 0;
    double sharedSeconds = 0; ///< of the slowest rank in each shared record

    [[nodiscard]] double seconds() const noexcept { return slowestRankSeconds + sharedSeconds; }
    [[nodiscard]] double mebibytesPerSecond() const noexcept {
        return seconds() > 0 ? bytes / kMebibyte / seconds() : 0;
    }
};
/// The modules for which darshan-parser gives a rate.
inline constexpr std::array kRatedModules{ModuleId::Posix, ModuleId::MpiIo, ModuleId::Stdio,
                                          ModuleId::Dfs, ModuleId::Daos};
[[nodiscard]] IoRate estimateRate(const Module& module);
/// The same estimate from the bytes and the timer of one direction, without metadata time.
[[nodiscard]] IoRate estimateRate(const Module& module, Direction direction);

/// The records of one file or dataset, added up.
struct FileTotals {
    const Record* first = nullptr;
    std::int64_t ranks = 0;
    std::array<double, 2> bytes{};
    std::array<double, 2> calls{};
    double seconds = 0;
};
/// In order of each file's first record.
[[nodiscard]] std::vector<FileTotals> totalsByFile(const Module& module, std::int64_t jobRanks);

/// Over all records, leaving out what was not recorded. Empty if nothing was.
[[nodiscard]] std::optional<double> recordedTotal(const Module& module,
                                                  std::span<const CounterId> counters);
[[nodiscard]] inline double totalOf(const Module& module, std::span<const CounterId> counters) {
    return recordedTotal(module, counters).value_or(0);
}

/// True for the names that Darshan gives stdin, stdout and stderr.
[[nodiscard]] constexpr bool isStandardStream(std::string_view name) noexcept {
    return name.starts_with("<STD");
}

/// Returns how many ranks' calls a record holds.
[[nodiscard]] inline double ranksIn(const Log& log, const RecordKey& record) noexcept {
    return record.rank == kAllRanks ? static_cast<double>(log.job.ranks) : 1;
}

[[nodiscard]] constexpr double secondsOf(Nanos duration) noexcept {
    return static_cast<double>(duration) / kSecond;
}
/// Sums of corrupt counters can be past the range of any integer.
[[nodiscard]] std::int64_t clampedInteger(double value) noexcept;
[[nodiscard]] inline Nanos clampedNanos(double seconds) noexcept {
    return clampedInteger(seconds * kSecond);
}

} // namespace stallview::darshan
