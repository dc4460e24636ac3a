#include "core/panels/threads/thread_panels.h"

#include "core/analysis/drawing/activity.h"
#include "core/analysis/self_time.h"
#include "core/base/sorting.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

#include <numeric>

namespace stallview {
namespace {

std::vector<LaneId> threadsInScope(const Trace& trace, const PanelScope& scope) {
    std::vector<LaneId> threads;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        if (trace.lanes[id].kind == LaneKind::Nested && !trace.lanes[id].rows.empty() &&
            isInScope(scope, id))
            threads.push_back(id);
    }
    return threads;
}

struct NameSum {
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos self = 0;
    Nanos longest = 0;
};

std::vector<NameSum> sumByName(const Trace& trace, const PanelScope& scope, const Job& job) {
    std::vector<NameSum> sums(trace.strings.size());
    for (const LaneId lane : threadsInScope(trace, scope)) {
        walkNested(trace.lanes[lane], scope.range, job, [&](const WalkedSlice& slice) {
            const Nanos time = scope.range.overlap(slice.range());
            if (trace.isUnfinished(slice.label) || (time == 0 && slice.duration > 0))
                return;
            NameSum& sum = sums[trace.labels[slice.label].name];
            sum = {sum.count + 1, saturatingAdd(sum.total, time),
                   saturatingAdd(sum.self, slice.self), std::max(sum.longest, time)};
        });
    }
    return sums;
}

void fillTimeByName(PanelBuilder& panel, const Trace& trace, const PanelScope& scope) {
    constexpr std::size_t kMostBars = 12;
    const std::vector<NameSum> sums = sumByName(trace, scope, panel.job());
    std::vector<StringId> names;
    Nanos allSelf = 0;
    for (StringId name = 0; name < sums.size(); ++name) {
        allSelf = saturatingAdd(allSelf, sums[name].self);
        if (sums[name].count > 0)
            names.push_back(name);
    }
    if (names.empty())
        return panel.addParagraph("about", "No thread has a finished slice.");
    sortRecords(names, panel.job(),
                [&](StringId a, StringId b) { return sums[a].self > sums[b].self; });

    Table table{{{"name", "Name"},
                 countColumn("count", "Count"),
                 durationColumn("self_ns", "Self"),
                 shareColumn("self_share", "Share"),
                 durationColumn("total_ns", "Total"),
                 durationColumn("mean_ns", "Mean"),
                 durationColumn("max_ns", "Longest")}};
    BarChart chart{.series = {{"Self time", Hue::SkyBlue}},
                   .value = {"Self time", ColumnKind::Duration},
                   .horizontal = true};
    table.rows.reserve(names.size());
    for (const StringId id : names) {
        const NameSum& sum = sums[id];
        const std::string name(trace.strings[id]);
        table.rows.push_back({name, sum.count, sum.self, shareValue(sum.self, allSelf), sum.total,
                              sum.total / sum.count, sum.longest});
        if (chart.categories.size() < kMostBars) {
            chart.categories.push_back(name);
            chart.series[0].values.push_back(static_cast<double>(sum.self));
        }
    }
    table.link = chart.link = [strings = trace.strings, names](std::size_t row) {
        return Link{.name = std::string(strings[names[row]])};
    };
    panel.add("names_chart", "Largest self times", std::move(chart));
    panel.add("names", {}, std::move(table));
}

/// Calls `visit` with each stretch of `range` in which the lane is busy.
template <class Visit>
void forEachBusyStretch(const LaneActivity& lane, TimeRange range, const Job& job,
                        const Visit& visit) {
    if (lane.bands.empty())
        return;
    Checkpoints checkpoints(job);
    lane.bands[0].forEach(lane.bands[0].touching(range), [&](const Slice& segment, std::size_t) {
        checkpoints.step();
        visit(segment.range().clipped(range));
    });
}

void fillTimeByThread(PanelBuilder& panel, const Trace& trace, const PanelScope& scope) {
    const TimeRange span = trace.extent().clipped(scope.range);
    const Activity activity = deriveActivity(trace, {}, panel.job());
    std::vector<LaneId> lanes = threadsInScope(trace, scope);
    std::vector<Nanos> busy(trace.lanes.size());
    for (const LaneId id : lanes)
        forEachBusyStretch(activity.lanes[id], span, panel.job(),
                           [&](TimeRange stretch) { busy[id] += stretch.length(); });
    sortRecords(lanes, panel.job(), [&busy](LaneId a, LaneId b) { return busy[a] > busy[b]; });
    Table table{{{"process", "Process"},
                 {"thread", "Thread"},
                 countColumn("slices", "Slices"),
                 durationColumn("busy_ns", "Busy"),
                 shareColumn("busy_share", "Share of the run"),
                 durationColumn("stalled_ns", "Stalled")}};
    table.rows.reserve(lanes.size());
    for (const LaneId id : lanes) {
        panel.job().checkpoint();
        const Lane& lane = trace.lanes[id];
        Nanos stalled = 0;
        lane.waits.forEach(span, trace.rule.shortestStall(scope.threshold),
                           [&](const Wait& wait, std::size_t) {
                               stalled = saturatingAdd(stalled, span.overlap(wait.range()));
                           });
        std::size_t slices = 0;
        for (const Row& row : lane.rows)
            slices += row.touching(span).size();
        table.rows.push_back({trace.groups[lane.group].name, lane.name, countValue(slices),
                              busy[id], shareValue(busy[id], span.length()), stalled});
    }
    table.link = [lanes](std::size_t row) { return Link{.lane = lanes[row]}; };
    panel.add("threads", {}, std::move(table));
}

void fillParallelism(PanelBuilder& panel, const Trace& trace, const PanelScope& scope) {
    constexpr Nanos kBins = 200;
    const TimeRange span = trace.extent().clipped(scope.range);
    if (span.length() == 0)
        return panel.addParagraph("about", "The trace has no length.");
    const Nanos width = (span.length() - 1) / kBins + 1;
    std::vector<double> busy(static_cast<std::size_t>((span.length() - 1) / width + 1));
    const auto bin = [&](std::size_t index) {
        const Nanos begin = span.begin + static_cast<Nanos>(index) * width;
        return TimeRange{begin, std::min(begin + width, span.end)};
    };
    const Activity activity = deriveActivity(trace, {}, panel.job());
    std::int64_t threads = 0;
    for (const LaneId lane : threadsInScope(trace, scope)) {
        bool works = false;
        forEachBusyStretch(activity.lanes[lane], span, panel.job(), [&](TimeRange stretch) {
            works = true;
            for (auto i = static_cast<std::size_t>((stretch.begin - span.begin) / width);
                 i < busy.size() && bin(i).begin < stretch.end; ++i)
                busy[i] += static_cast<double>(stretch.overlap(bin(i)));
        });
        threads += works ? 1 : 0;
    }
    LineChart chart{.series = {{"Busy threads", Hue::Blue}},
                    .xAxis = {"Time", ColumnKind::Time},
                    .yAxis = {"Busy threads", ColumnKind::Real}};
    for (std::size_t i = 0; i < busy.size(); ++i) {
        const Nanos middle = bin(i).begin + bin(i).length() / 2;
        chart.x.push_back(static_cast<double>(middle - trace.start()));
        chart.series[0].values.push_back(busy[i] / static_cast<double>(bin(i).length()));
    }
    Facts facts;
    addFact(facts, countColumn("threads", "Threads with work"), threads);
    addFact(facts, {"average", "Busy on average", ColumnKind::Real},
            std::accumulate(busy.begin(), busy.end(), 0.0) / static_cast<double>(span.length()));
    panel.add("summary", {}, std::move(facts));
    panel.add("over_time", {}, std::move(chart));
}

} // namespace

std::vector<Panel> threadPanels(const TracePtr& trace, const PanelScope& scope) {
    return {
        makePanel("names", "Time by name",
                  [=](PanelBuilder& panel) { fillTimeByName(panel, *trace, scope); }),
        makePanel("threads", "Time by thread",
                  [=](PanelBuilder& panel) { fillTimeByThread(panel, *trace, scope); }),
        makePanel("parallelism", "Parallelism",
                  [=](PanelBuilder& panel) { fillParallelism(panel, *trace, scope); }),
    };
}

} // namespace stallview
