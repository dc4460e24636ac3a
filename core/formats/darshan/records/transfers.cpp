#include "core/formats/darshan/records/transfers.h"

#include "core/base/sorting.h"
#include "core/formats/darshan/records/io_figures.h"
#include "core/io/number_text.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

using SourceKind = TransferSource::Kind;

struct Transfer {
    std::int64_t rank = 0;
    Direction direction = Direction::Read;
    TimeRange time;
    double bytes = 0;
};

struct HeatBin {
    Direction direction = Direction::Read;
    std::int64_t index = -1; ///< negative for a counter that is not a bin
};

std::vector<HeatBin> heatBinsByCounter(const Module& module) {
    std::vector<HeatBin> bins(module.counterNames.size());
    for (CounterId id = 1; id < bins.size(); ++id) {
        const std::string_view name = module.counterNames[id];
        bins[id] = {name.starts_with("HEATMAP_READ") ? Direction::Read : Direction::Write,
                    numberFrom(name.substr(name.rfind('_') + 1)).value_or(-1)};
    }
    return bins;
}

template <class Visit>
void forEachHeatBin(const TransferSource& source, const Job& job, Visit&& visit) {
    const Module& module = *source.module;
    const CounterId widthCounter = module.counter("F_BIN_WIDTH_SECONDS");
    const std::vector<HeatBin> bins = heatBinsByCounter(module);
    for (const Record& record : module.records()) {
        const Nanos width = toNanos(module.amount(record, widthCounter)).value_or(0);
        if (record.id != source.heatMapId || width <= 0)
            continue;
        job.checkpoint();
        const std::vector<CounterId>& shape = module.countersOf(record);
        for (std::size_t i = 0; i < shape.size(); ++i) {
            const HeatBin bin = bins[shape[i]];
            if (bin.index >= 0 && bin.index < kLongestJob / width)
                visit(Transfer{record.rank,
                               bin.direction,
                               {bin.index * width, (bin.index + 1) * width},
                               module.numberAt(record, i).value_or(0)});
        }
    }
}

template <class Visit>
void forEachTransfer(const TransferSource& source, const Job& job, Visit&& visit) {
    const Module& module = *source.module;
    if (source.kind == SourceKind::HeatMap)
        return forEachHeatBin(source, job, visit);
    for (const DxtRecord& record : module.traced) {
        for (std::size_t i = record.firstWrite; i < record.end; ++i) {
            if (i % 4096 == 0)
                job.checkpoint();
            const Segment segment = module.segments.at(i);
            visit(Transfer{record.rank, record.directionOf(i), segment.range(),
                           static_cast<double>(segment.length)});
        }
    }
    const IoCounters io(module);
    Checkpoints checkpoints(job);
    for (const Direction direction : kDirections) {
        const CallSpan span(module, direction == Direction::Read ? "READ" : "WRITE");
        for (const Record& record : module.records()) {
            checkpoints.step();
            if (const auto time = span.of(record))
                visit(Transfer{record.rank, direction, *time,
                               module.amount(record, io.bytes[indexOf(direction)])});
        }
    }
}

/// Adds the bytes to the bins in proportion to overlap.
void spreadOver(std::span<double> row, Nanos width, const Transfer& transfer) {
    const auto binOf = [&](Nanos time) {
        return std::clamp<Nanos>(time / width, 0, std::ssize(row) - 1);
    };
    const Nanos first = binOf(transfer.time.begin);
    if (transfer.time.end <= (first + 1) * width || transfer.time.length() == 0) {
        row[first] += transfer.bytes;
        return;
    }
    const double perNanosecond = transfer.bytes / static_cast<double>(transfer.time.length());
    for (Nanos bin = first, last = binOf(transfer.time.end - 1); bin <= last; ++bin)
        row[bin] += perNanosecond *
                    static_cast<double>(transfer.time.overlap({bin * width, (bin + 1) * width}));
}

} // namespace

std::vector<TransferSource> transferSources(const Log& log, SourceKind kind) {
    std::vector<TransferSource> sources;
    if (kind == SourceKind::Dxt) {
        for (const ModuleId id : {ModuleId::DxtPosix, ModuleId::DxtMpiIo})
            if (log.module(id).segments.size() > 0)
                sources.push_back({kind, std::string(layerOf(id)), &log.module(id)});
    } else if (kind == SourceKind::Spans) {
        for (const ModuleId id : kRatedModules)
            if (!log.module(id).records().empty())
                sources.push_back({kind, std::string(specOf(id).name), &log.module(id)});
    } else {
        const Module& module = log.module(ModuleId::Heatmap);
        constexpr std::size_t kMostLayers = 16;
        for (const Record& record : module.records()) {
            if (sources.size() == kMostLayers ||
                std::any_of(sources.begin(), sources.end(),
                            [&](const TransferSource& one) { return one.heatMapId == record.id; }))
                continue;
            std::string layer = log.title(record);
            layer.erase(0, layer.find(':') + 1);
            sources.push_back({kind, layer == "MPIIO" ? "MPI-IO" : layer, &module, record.id});
        }
        std::stable_partition(sources.begin(), sources.end(),
                              [](const TransferSource& one) { return one.layer == "POSIX"; });
    }
    return sources;
}

std::vector<TransferSource> distinctTransferSources(const Log& log) {
    for (const SourceKind kind : {SourceKind::Dxt, SourceKind::HeatMap, SourceKind::Spans}) {
        std::vector<TransferSource> sources = transferSources(log, kind);
        const auto has = [&](std::string_view layer) {
            return std::any_of(sources.begin(), sources.end(),
                               [&](const TransferSource& one) { return one.layer == layer; });
        };
        const bool hasDaos = has("DAOS");
        const bool hasBelowMpi = hasDaos || has("POSIX") || has("DFS");
        std::erase_if(sources, [&](const TransferSource& one) {
            return (one.layer == "MPI-IO" && hasBelowMpi) || (one.layer == "DFS" && hasDaos);
        });
        if (!sources.empty())
            return sources;
    }
    return {};
}

TimeBins binsFor(std::span<const TransferSource> sources, std::size_t wanted, const Job& job) {
    constexpr Nanos kMostHeatBins = 2000;
    Nanos end = 0;
    std::optional<Nanos> finest;
    for (const TransferSource& source : sources) {
        if (source.kind == SourceKind::Dxt) {
            end = std::max(end, source.module->segments.extent().end);
            continue;
        }
        forEachTransfer(source, job, [&](const Transfer& transfer) {
            end = std::max(end, transfer.time.end);
            if (source.kind == SourceKind::HeatMap)
                finest = std::min(finest.value_or(kLongestJob), transfer.time.length());
        });
    }
    if (end == 0)
        return {};
    const auto dividedUp = [](Nanos a, Nanos b) { return (a + b - 1) / b; };
    const Nanos width = finest ? std::max(*finest, dividedUp(end, kMostHeatBins))
                               : dividedUp(end, static_cast<Nanos>(wanted));
    return {width, static_cast<std::size_t>(dividedUp(end, width))};
}

TransferGrid gridOf(std::span<const TransferSource> sources, TimeBins bins, std::int64_t ranks,
                    std::size_t mostRows, const Job& job) {
    TransferGrid grid{bins};
    grid.ranksPerRow = (ranks - 1) / static_cast<std::int64_t>(mostRows) + 1;
    grid.rows = static_cast<std::size_t>((ranks - 1) / grid.ranksPerRow + 1);
    if (bins.count == 0)
        return grid;
    for (std::vector<double>& bytes : grid.bytes)
        bytes.resize(grid.rows * bins.count);
    for (const TransferSource& source : sources) {
        forEachTransfer(source, job, [&](const Transfer& transfer) {
            const bool hasRow = grid.rows == 1 || (transfer.rank >= 0 && transfer.rank < ranks);
            if (!hasRow || transfer.bytes <= 0)
                return;
            const std::size_t row = grid.rows == 1 ? 0 : transfer.rank / grid.ranksPerRow;
            spreadOver(std::span(grid.bytes[indexOf(transfer.direction)])
                           .subspan(row * bins.count, bins.count),
                       bins.width, transfer);
        });
    }
    return grid;
}

CallSpan::CallSpan(const Module& module, std::string_view calls)
    : m_module(&module), m_start(module.counter("F_" + std::string(calls) + "_START_TIMESTAMP")),
      m_end(module.counter("F_" + std::string(calls) + "_END_TIMESTAMP")) {}

std::optional<Nanos> CallSpan::time(const Record& record, CounterId which) const noexcept {
    const auto seconds = m_module->number(record, which);
    return seconds && *seconds >= 0 ? toNanos(*seconds) : std::nullopt;
}

std::optional<TimeRange> CallSpan::of(const Record& record) const noexcept {
    const auto start = time(record, m_start);
    const auto end = time(record, m_end);
    if (!start || !end || *end == 0 || *end < *start)
        return {};
    return TimeRange{*start, *end};
}

std::optional<TimeRange> CallSpan::knownPartOf(const Record& record) const noexcept {
    if (const auto whole = of(record))
        return whole;
    for (const CounterId which : {m_end, m_start})
        if (const auto moment = time(record, which); moment && *moment > 0)
            return TimeRange{*moment, *moment};
    return {};
}

} // namespace stallview::darshan
