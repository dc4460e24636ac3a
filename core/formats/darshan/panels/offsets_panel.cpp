#include "core/base/units.h"
#include "core/formats/darshan/findings/file_collector.h"
#include "core/formats/darshan/panels/filters.h"
#include "core/formats/darshan/panels/panels.h"

#include <algorithm>
#include <fmt/format.h>
#include <random>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostOffsetMarks = 20'000;

struct DrawnCall {
    Segment segment;
    std::int64_t rank = 0;
    SliceId slice = 0;
    Direction direction = Direction::Read;
};

struct CallSample {
    std::vector<DrawnCall> calls;
    std::uint64_t all = 0;
};

/// Samples at random, because every nth call would follow the rhythm of the job.
CallSample sampleCalls(const LayerUse& layer, const RankFilter& ranks, TimeRange range,
                       const Job& job) {
    CallSample sample;
    std::mt19937_64 random;
    for (const RankTrace& trace : layer.traces) {
        for (const Direction direction : kDirections) {
            trace.forEach(direction, range, job, [&](const Segment& segment, std::size_t index) {
                if (segment.offset < 0 || !ranks.accepts(trace.rank))
                    return;
                const DrawnCall call{segment, trace.rank, trace.sliceOf(index), direction};
                if (++sample.all <= kMostOffsetMarks)
                    sample.calls.push_back(call);
                else if (const std::size_t place = random() % sample.all; place < kMostOffsetMarks)
                    sample.calls[place] = call;
            });
        }
    }
    return sample;
}

template <class MarkOf>
ScatterChart chartOfCalls(const CallSample& sample, Axis x, MarkOf markOf) {
    ScatterChart chart{.series = {{"Read", Hue::Orange}, {"Write", Hue::Blue}},
                       .xAxis = std::move(x),
                       .yAxis = {"Offset", ColumnKind::Bytes}};
    std::array<std::vector<SliceId>, 2> slices;
    for (const DrawnCall& call : sample.calls) {
        const auto offset = static_cast<double>(call.segment.offset);
        chart.series[indexOf(call.direction)].marks.push_back(
            markOf(call, offset, offset + static_cast<double>(call.segment.length)));
        slices[indexOf(call.direction)].push_back(call.slice);
    }
    chart.link = [slices](std::size_t series, std::size_t mark) {
        return Link{.slice = slices.at(series).at(mark)};
    };
    return chart;
}

/// Returns the traced file with the most time among those that the name matches, or null.
const FileUse* slowestTracedFile(const std::deque<FileUse>& files, const std::string& typed) {
    const bool isExact =
        std::ranges::any_of(files, [&](const FileUse& file) { return file.name == typed; });
    const NameFilter names(typed, isExact);
    const FileUse* slowest = nullptr;
    for (const FileUse& file : files)
        if (file.system.traces.size() + file.mpi.traces.size() > 0 && names.accepts(file.name) &&
            (!slowest || weighted(file.chiefLayer().seconds, kDataTimers) >
                             weighted(slowest->chiefLayer().seconds, kDataTimers)))
            slowest = &file;
    return slowest;
}

} // namespace

void fillOffsetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range) {
    const std::vector<LogRef> logs = chooseRun(panel, *trace);
    if (std::ranges::none_of(logs, [](const LogRef& log) { return log.log->segmentCount() > 0; }))
        return panel.addParagraph("offsets_note", adviceOnDxt(*logs.front().log));
    const std::deque<FileUse> files = collectFiles(logs, range, panel.job());
    const FileUse* file = slowestTracedFile(files, panel.text("name", "File", "the slowest"));
    if (!file)
        return panel.addParagraph("offsets_note", "No traced file matches the name.");
    std::vector<std::string> layers;
    if (!file->system.traces.empty())
        layers.emplace_back("POSIX");
    if (!file->mpi.traces.empty())
        layers.emplace_back("MPI-IO");
    const std::string layer = panel.choice("layer", "Layer", std::move(layers));
    const RankFilter ranks(panel.text("rank", "Rank", "0, 4-7"));
    const CallSample sample =
        sampleCalls(layer == "POSIX" ? file->system : file->mpi, ranks, range, panel.job());
    if (sample.all == 0)
        return panel.addParagraph("offsets_note", "No call in this range has a recorded offset.");

    panel.addParagraph(
        "offsets_note",
        fmt::format("{}{} on {}.",
                    sample.all > sample.calls.size()
                        ? formatCount(std::ssize(sample.calls)) + " chosen at random of "
                        : "",
                    formatCount(sample.all, layer + " call"), file->name));
    panel.add("offset_by_time", "Offset against time",
              chartOfCalls(sample, {"Time", ColumnKind::Time},
                           [start = trace->start()](const DrawnCall& call, double from, double to) {
                               const TimeRange time = call.segment.range();
                               return ChartMark{static_cast<double>(time.begin - start), from,
                                                static_cast<double>(time.end - start), to};
                           }));
    panel.add("offset_by_rank", "Offset against rank",
              chartOfCalls(sample, {"Rank", ColumnKind::Id},
                           [](const DrawnCall& call, double from, double to) {
                               // A rank often reads what it wrote, so the two stand side by side.
                               const double x = static_cast<double>(call.rank) +
                                                (call.direction == Direction::Read ? -0.1 : 0.1);
                               return ChartMark{x, from, x, to};
                           }));
}

} // namespace stallview::darshan
