#include "core/panels/threads/thread_panels.h"

#include "core/analysis/activity.h"
#include "core/base/sorting.h"
#include "core/base/units.h"
#include "core/panels/cells.h"

#include <fmt/format.h>
#include <numeric>
#include <unordered_map>

namespace stallview {
namespace {

constexpr std::size_t kMostRows = 1000;
constexpr std::size_t kMostBars = 12;
constexpr Nanos kParallelismBins = 200;

bool isThread(const Lane& lane) {
    return lane.kind == LaneKind::Nested && !lane.rows.empty();
}

/// Says so if the table had to be cut short.
void addTable(PanelContent& content, std::string key, Table table, std::size_t all) {
    const std::size_t shown = table.rows.size();
    content.sections.push_back({std::move(key), {}, std::move(table)});
    if (shown < all)
        content.sections.push_back(
            {"about",
             {},
             Paragraph{fmt::format("These are the largest {} of {}.",
                                   formatCount(static_cast<std::int64_t>(shown)),
                                   formatCount(static_cast<std::int64_t>(all)))}});
}

struct NameSum {
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos self = 0;
    Nanos longest = 0;
};

void addLane(const Trace& trace, const Lane& lane, std::vector<NameSum>& sums,
             Checkpoints& checkpoints) {
    for (const Row& row : lane.rows) {
        // Parents come in order too, so each row of them is walked once.
        std::unordered_map<std::uint32_t, std::size_t> parents;
        row.forEach([&](const Slice& slice, std::size_t index) {
            checkpoints.step();
            if (trace.isUnfinished(slice.label))
                return;
            NameSum& sum = sums[trace.labels[slice.label].name];
            sum = {sum.count + 1, saturatingAdd(sum.total, slice.duration),
                   saturatingAdd(sum.self, slice.duration), std::max(sum.longest, slice.duration)};
            const Nesting nesting = row.nesting(index);
            if (nesting.depth == 0 || slice.duration == 0)
                return;
            const Row& above = lane.rows[nesting.parentRow];
            std::size_t& parent = parents[nesting.parentRow];
            while (parent + 1 < above.size() && above.end(parent) < slice.end())
                ++parent;
            if (const LabelId label = above.label(parent); !trace.isUnfinished(label)) {
                Nanos& self = sums[trace.labels[label].name].self;
                self = saturatingAdd(self, -slice.duration);
            }
        });
    }
}

PanelContent timeByName(const Trace& trace, const Job& job) {
    std::vector<NameSum> sums(trace.strings.size());
    Checkpoints checkpoints(job);
    for (const Lane& lane : trace.lanes) {
        if (isThread(lane))
            addLane(trace, lane, sums, checkpoints);
    }
    std::vector<StringId> names;
    Nanos allSelf = 0;
    for (StringId name = 0; name < sums.size(); ++name) {
        // Children that overlap each other can add up to more than their parent.
        sums[name].self = std::max<Nanos>(sums[name].self, 0);
        allSelf = saturatingAdd(allSelf, sums[name].self);
        if (sums[name].count > 0)
            names.push_back(name);
    }
    if (names.empty())
        return {{}, {{"about", {}, Paragraph{"No thread has a finished slice."}}}};
    sortRecords(names, job, [&](StringId a, StringId b) { return sums[a].self > sums[b].self; });

    Table table{{{"name", "Name", ColumnKind::Text},
                 {"count", "Count", ColumnKind::Integer},
                 {"self_ns", "Self", ColumnKind::Duration},
                 {"self_share", "Share", ColumnKind::Share},
                 {"total_ns", "Total", ColumnKind::Duration},
                 {"mean_ns", "Mean", ColumnKind::Duration},
                 {"max_ns", "Longest", ColumnKind::Duration}}};
    BarChart chart{.series = {{"Self time", Hue::SkyBlue}},
                   .value = {"Self time", ColumnKind::Duration},
                   .horizontal = true};
    std::vector<Link> links;
    for (std::size_t i = 0; i < std::min(names.size(), kMostRows); ++i) {
        const NameSum& sum = sums[names[i]];
        const std::string name(trace.strings[names[i]]);
        table.rows.push_back({name, sum.count, sum.self, shareValue(sum.self, allSelf), sum.total,
                              sum.total / sum.count, sum.longest});
        links.push_back({.name = name});
        if (i < kMostBars) {
            chart.categories.push_back(name);
            chart.series[0].values.push_back(static_cast<double>(sum.self));
        }
    }
    table.link = chart.link = linksTo(std::move(links));
    PanelContent content{{}, {{"names_chart", "Largest self times", std::move(chart)}}};
    addTable(content, "names", std::move(table), names.size());
    return content;
}

PanelContent timeByThread(const Trace& trace, Nanos threshold, const Job& job) {
    const Activity activity = deriveActivity(trace, {}, job);
    std::vector<LaneId> lanes;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (isThread(trace.lanes[lane]))
            lanes.push_back(lane);
    }
    sortRecords(lanes, job, [&](LaneId a, LaneId b) {
        return activity.lanes[a].busy > activity.lanes[b].busy;
    });
    Table table{{{"process", "Process", ColumnKind::Text},
                 {"thread", "Thread", ColumnKind::Text},
                 {"slices", "Slices", ColumnKind::Integer},
                 {"busy_ns", "Busy", ColumnKind::Duration},
                 {"busy_share", "Share of the run", ColumnKind::Share},
                 {"stalled_ns", "Stalled", ColumnKind::Duration}}};
    std::vector<Link> links;
    for (std::size_t i = 0; i < std::min(lanes.size(), kMostRows); ++i) {
        job.checkpoint();
        const Lane& lane = trace.lanes[lanes[i]];
        const Nanos busy = activity.lanes[lanes[i]].busy;
        Nanos stalled = 0;
        lane.waits.forEach(TimeRange::all(), trace.rule.shortestStall(threshold),
                           [&](const Wait& wait, std::size_t) {
                               stalled = saturatingAdd(stalled, wait.duration);
                           });
        table.rows.push_back({trace.groups[lane.group].name, lane.name,
                              static_cast<std::int64_t>(lane.sliceCount()), busy,
                              shareValue(busy, trace.extent().length()), stalled});
        links.push_back({.lane = lanes[i]});
    }
    table.link = linksTo(std::move(links));
    PanelContent content;
    addTable(content, "threads", std::move(table), lanes.size());
    return content;
}

PanelContent parallelism(const Trace& trace, const Job& job) {
    const TimeRange run = trace.extent();
    if (run.length() == 0)
        return {{}, {{"about", {}, Paragraph{"The trace has no length."}}}};
    const Nanos width = (run.length() - 1) / kParallelismBins + 1;
    std::vector<double> busy(static_cast<std::size_t>((run.length() - 1) / width + 1));
    const auto bin = [&](std::size_t index) {
        const Nanos begin = run.begin + static_cast<Nanos>(index) * width;
        return TimeRange{begin, std::min(begin + width, run.end)};
    };
    const Activity activity = deriveActivity(trace, {}, job);
    std::int64_t threads = 0;
    Checkpoints checkpoints(job);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (!isThread(trace.lanes[lane]) || activity.lanes[lane].bands.empty())
            continue;
        ++threads;
        activity.lanes[lane].bands[0].forEach([&](const Slice& segment, std::size_t) {
            checkpoints.step();
            for (auto i = static_cast<std::size_t>((segment.start - run.begin) / width);
                 i < busy.size() && bin(i).begin < segment.end(); ++i)
                busy[i] += static_cast<double>(segment.range().overlap(bin(i)));
        });
    }
    const double average =
        std::accumulate(busy.begin(), busy.end(), 0.0) / static_cast<double>(run.length());
    LineChart chart{.series = {{"Busy threads", Hue::Blue}},
                    .xAxis = {"Time", ColumnKind::Time},
                    .yAxis = {"Busy threads", ColumnKind::Real}};
    for (std::size_t i = 0; i < busy.size(); ++i) {
        const Nanos middle = bin(i).begin + bin(i).length() / 2;
        chart.x.push_back(static_cast<double>(middle - trace.start()));
        chart.series[0].values.push_back(busy[i] / static_cast<double>(bin(i).length()));
    }
    Facts facts{{{{"threads", "Threads with work", ColumnKind::Integer}, threads},
                 {{"average", "Busy on average", ColumnKind::Real}, average}}};
    return {{}, {{"summary", {}, std::move(facts)}, {"over_time", {}, std::move(chart)}}};
}

} // namespace

std::vector<Panel> threadPanels(const TracePtr& trace, Nanos threshold) {
    return {
        {"names", "Time by name",
         [trace](const auto&, const Job& job) { return timeByName(*trace, job); }},
        {"threads", "Time by thread",
         [=](const auto&, const Job& job) { return timeByThread(*trace, threshold, job); }},
        {"parallelism", "Parallelism",
         [trace](const auto&, const Job& job) { return parallelism(*trace, job); }},
    };
}

} // namespace stallview
