#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <cmath>

namespace stallview::darshan {

IoCounters::IoCounters(const Module& of)
    : module(&of), bytes{of.counter("BYTES_READ"), of.counter("BYTES_WRITTEN")},
      time{of.counter("F_READ_TIME"), of.counter("F_WRITE_TIME")},
      metaTime(of.counter("F_META_TIME")), slowestRank(of.counter("SLOWEST_RANK")),
      slowestTime(of.counter("F_SLOWEST_RANK_TIME")) {
    if (of.id == ModuleId::Dfs)
        calls = {of.counters("READS READXS"), of.counters("WRITES WRITEXS")};
    else if (of.id == ModuleId::Daos)
        calls = {of.counters("OBJ_FETCHES ARRAY_READS KV_GETS"),
                 of.counters("OBJ_UPDATES ARRAY_WRITES KV_PUTS")};
    else
        calls = {of.counters("{,INDEP_,COLL_,SPLIT_,NB_}READS"),
                 of.counters("{,INDEP_,COLL_,SPLIT_,NB_}WRITES")};
}

namespace {

/// Counts the given counters of bytes and of time.
IoRate rateOfCounters(const IoCounters& io, std::span<const CounterId> bytes,
                      std::span<const CounterId> times) {
    const Module& module = *io.module;
    IoRate rate;
    std::map<std::int64_t, double> secondsOfRank;
    for (const Record& record : module.records()) {
        rate.bytes += module.amount(record, bytes);
        const double seconds = module.amount(record, times);
        if (record.rank != kAllRanks)
            secondsOfRank[record.rank] += seconds;
        else if (const double all = io.ioTime(record); all != 0)
            rate.sharedSeconds += module.amount(record, io.slowestTime) * (seconds / all);
    }
    for (const auto& [rank, seconds] : secondsOfRank) {
        if (seconds > rate.slowestRankSeconds) {
            rate.slowestRank = rank;
            rate.slowestRankSeconds = seconds;
        }
    }
    return rate;
}

} // namespace

IoRate estimateRate(const Module& module) {
    const IoCounters io(module);
    return rateOfCounters(io, io.bytes, std::array{io.time[0], io.time[1], io.metaTime});
}

IoRate estimateRate(const Module& module, Direction direction) {
    const IoCounters io(module);
    return rateOfCounters(io, {&io.bytes[indexOf(direction)], 1},
                          {&io.time[indexOf(direction)], 1});
}

std::vector<FileTotals> totalsByFile(const Module& module, std::int64_t jobRanks) {
    const IoCounters io(module);
    std::vector<FileTotals> files;
    std::unordered_map<std::uint64_t, std::size_t> positions;
    for (const Record& record : module.records()) {
        const auto [entry, isNew] = positions.try_emplace(record.id, files.size());
        if (isNew)
            files.push_back({&record});
        FileTotals& file = files[entry->second];
        file.ranks += record.rank == kAllRanks ? jobRanks : 1;
        file.seconds += io.ioTime(record);
        for (const Direction direction : kDirections) {
            const std::size_t i = indexOf(direction);
            file.bytes[i] += module.amount(record, io.bytes[i]);
            file.calls[i] += module.amount(record, io.calls[i]);
        }
    }
    return files;
}

std::optional<double> recordedTotal(const Module& module, std::span<const CounterId> counters) {
    std::optional<double> total;
    for (const Record& record : module.records())
        for (const CounterId counter : counters)
            if (const auto number = module.number(record, counter))
                total = total.value_or(0) + *number;
    return total;
}

std::int64_t clampedInteger(double value) noexcept {
    constexpr double kLargest = 9e18;
    return std::isnan(value) ? 0 : std::llround(std::clamp(value, -kLargest, kLargest));
}

} // namespace stallview::darshan
