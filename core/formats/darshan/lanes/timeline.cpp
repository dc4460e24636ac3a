#include "core/formats/darshan/lanes/timeline.h"

#include "core/base/units.h"
#include "core/formats/darshan/lanes/slice_ids.h"
#include "core/formats/darshan/records/io_figures.h"
#include "core/formats/darshan/records/transfers.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostHeatLanes = 1024;

std::vector<State> timelineStates() {
    return {{"POSIX read", Hue::Orange, StateRole::Work},
            {"POSIX write", Hue::Blue, StateRole::Work},
            {"MPI-IO read", Hue::Yellow, StateRole::Work},
            {"MPI-IO write", Hue::SkyBlue, StateRole::Work},
            {"read span", Hue::Orange, StateRole::Work},
            {"write span", Hue::Blue, StateRole::Work},
            {"open span", Hue::Green, StateRole::Span},
            {"close span", Hue::Pink, StateRole::Span},
            {"in use", Hue::Grey, StateRole::Span}};
}

/// Adds a point wherever `valueOf(bin)` changes, and a zero at the end.
template <class ValueOf>
void addBinnedSeries(TraceBuilder& builder, LaneId lane, TimeBins bins, ValueOf valueOf) {
    double previous = -1;
    for (std::size_t bin = 0; bin <= bins.count; ++bin) {
        const double value = bin < bins.count ? valueOf(bin) : 0;
        if (value != previous)
            builder.addCounterPoint(lane, {static_cast<Nanos>(bin) * bins.width, value});
        previous = value;
    }
}

void addBandwidthLanes(const Log& log, TraceBuilder& builder, const Job& job) {
    const std::vector<TransferSource> sources = distinctTransferSources(log);
    const TimeBins bins =
        binsFor(sources, std::clamp<std::size_t>(log.segmentCount() / 50, 250, 2000), job);
    if (bins.count == 0)
        return;
    const TransferGrid grid = gridOf(sources, bins, log.job.ranks, 1, job);
    const bool estimated = sources.front().kind == TransferSource::Kind::Spans;
    const double scale = kSecond / static_cast<double>(bins.width) / kMebibyte;
    const GroupId group = builder.addGroup({"Bandwidth", INT64_MAX});
    for (const Direction direction : kDirections) {
        const std::vector<double>& bytes = grid.bytes[indexOf(direction)];
        if (*std::max_element(bytes.begin(), bytes.end()) == 0)
            continue;
        const LaneId lane = builder.addLane(
            {.group = group,
             .name = fmt::format("{} {}", nameOf(direction),
                                 estimated ? "bandwidth (mean over spans)" : "bandwidth"),
             .kind = LaneKind::PlotCounter,
             .unit = "MiB/s"});
        addBinnedSeries(builder, lane, bins, [&](std::size_t bin) { return bytes[bin] * scale; });
    }
}

void addHeatLanes(const Log& log, TraceBuilder& builder, const Job& job) {
    const auto sources = transferSources(log, TransferSource::Kind::HeatMap);
    const TimeBins bins = binsFor(sources, 1, job);
    for (std::size_t layer = 0; layer < sources.size() && bins.count > 0; ++layer) {
        const TransferGrid grid =
            gridOf({&sources[layer], 1}, bins, log.job.ranks, kMostHeatLanes, job);
        // The main layer leads the timeline; the others follow the spans.
        const GroupId group =
            builder.addGroup({sources[layer].layer + " heat map",
                              layer == 0 ? -1 : static_cast<std::int64_t>(kModuleCount + layer)});
        const std::string unit = "bytes in " + formatDuration(bins.width);
        for (std::size_t row = 0; row < grid.rows; ++row) {
            const std::int64_t first = static_cast<std::int64_t>(row) * grid.ranksPerRow;
            const std::int64_t last = std::min(first + grid.ranksPerRow, log.job.ranks) - 1;
            const LaneId lane = builder.addLane(
                {.group = group,
                 .name = first == last ? rankTitle(first) : fmt::format("ranks {}-{}", first, last),
                 .pid = std::to_string(first),
                 .kind = LaneKind::Heat,
                 .sortIndex = first,
                 .unit = unit});
            addBinnedSeries(builder, lane, bins, [&](std::size_t bin) {
                const std::size_t cell = row * bins.count + bin;
                return grid.bytes[0][cell] + grid.bytes[1][cell];
            });
        }
    }
}

std::vector<std::pair<std::string, Value>> metaOf(const Log& log) {
    std::vector<std::pair<std::string, Value>> meta{
        {"log_version", log.job.logVersion},
        {"jobid", log.job.id},
        {"nprocs", log.job.ranks},
        {"names", static_cast<std::int64_t>(log.names.size())},
        {"uid", log.job.uid},
        {"exe", log.job.command},
        {"start_time", log.job.start / kSecond},
        {"run_time_ns", log.health.unfinished ? log.health.window.length() : log.job.runTime}};
    for (const auto& entry : log.job.metadata)
        if (std::none_of(meta.begin(), meta.end(),
                         [&](const auto& known) { return known.first == entry.first; }))
            meta.emplace_back(entry.first, entry.second);
    return meta;
}

} // namespace

std::string rankTitle(std::int64_t rank) {
    return rank == kAllRanks ? "all ranks" : fmt::format("rank {}", rank);
}

Trace buildTimeline(const std::shared_ptr<const Log>& log, const Diagnostics& diagnostics,
                    const std::string& path, const Job& job) {
    TraceBuilder builder("darshan", timelineStates());
    builder.diagnostics() = diagnostics;
    Source& source = builder.source();
    source.path = path;
    source.meta = metaOf(*log);
    source.wallClock = log->job.start > 0;
    source.data = log;
    source.arguments = argumentsOf(log);
    builder.setTimeBase(log->job.start);
    builder.setOrigin(0);

    const bool traced = log->segmentCount() > 0;
    if (const std::size_t ids = traced ? log->segmentCount() : spanIdsBefore(*log, kModuleCount))
        builder.newSliceIds(ids);
    if (traced) {
        builder.rule().description = "a rank blocked in one read or write";
        builder.setStackTitle("Ranks in I/O");
        addSegmentLanes(*log, builder, job);
    } else {
        builder.rule().description = "all the time that a rank spent in I/O on one file";
        builder.setStackTitle("Lanes in a span");
        addHeatLanes(*log, builder, job);
        addSpanLanes(*log, builder, job);
    }
    addBandwidthLanes(*log, builder, job);
    return std::move(builder).build(job);
}

} // namespace stallview::darshan
