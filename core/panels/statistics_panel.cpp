#include "core/panels/statistics_panel.h"

#include "core/analysis/range_statistics.h"
#include "core/base/units.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

#include <fmt/format.h>
#include <numeric>

namespace stallview {
namespace {

constexpr const char* kShortestSetting = "shortest_ns";
constexpr const char* kShorterThanSetting = "shorter_than_ns";

Table statisticsByName(const TracePtr& trace, const std::vector<NameStatistics>& names) {
    Table table{{{"name", "Name"},
                 countColumn("count", "Count"),
                 durationColumn("total_ns", "Total"),
                 durationColumn("self_ns", "Self"),
                 durationColumn("mean_ns", "Mean"),
                 durationColumn("median_ns", "Median"),
                 durationColumn("p99_ns", "p99"),
                 durationColumn("max_ns", "Longest")}};
    std::vector<StringId> ids;
    ids.reserve(names.size());
    for (const NameStatistics& entry : names) {
        const auto count = static_cast<std::int64_t>(entry.count);
        table.rows.push_back({std::string(trace->strings[entry.name]), count, entry.total,
                              entry.self, entry.total / count, entry.median, entry.p99,
                              entry.longest});
        ids.push_back(entry.name);
    }
    table.link = [trace, nameIds = std::move(ids)](std::size_t row) {
        return Link{.name = std::string(trace->strings[nameIds[row]])};
    };
    return table;
}

BarChart durationHistogram(const std::vector<DurationBin>& bins) {
    BarChart chart{.series = {{"Slices", Hue::Blue}},
                   .categoryTitle = "Duration, from",
                   .value = {"Slices", ColumnKind::Integer}};
    for (const DurationBin& bin : bins) {
        chart.categories.push_back(formatDuration(bin.durations.begin));
        chart.series[0].values.push_back(static_cast<double>(bin.count));
    }
    chart.link = [bins](std::size_t bar) {
        return Link{.settings = {{kShortestSetting, std::to_string(bins[bar].durations.begin)},
                                 {kShorterThanSetting, std::to_string(bins[bar].durations.end)}}};
    };
    return chart;
}

double coveredShare(const Row& row, TimeRange range) {
    const auto times = timeInStates(row, range);
    return std::accumulate(times.begin(), times.end(), 0.0) /
           static_cast<double>(std::max<Nanos>(1, range.length()));
}

Table busyShares(const AnalysedTrace& data, const PanelScope& scope, const Job& job) {
    const Trace& trace = *data.trace;
    Table table{{{"lane", "Lane"}, shareColumn("busy", "Busy"), shareColumn("stalled", "Stalled")}};
    std::vector<Link> links;
    for (const Group& group : trace.groups) {
        for (const LaneId lane : group.lanes) {
            job.checkpoint();
            if (trace.lanes[lane].rows.empty() || !isInScope(scope, lane))
                continue;
            const std::vector<Row>& bands = data.activity->lanes[lane].bands;
            table.rows.push_back(
                {trace.groups.size() > 1 ? trace.lanePath(lane) : trace.lanes[lane].name,
                 bands.empty() ? 0.0 : coveredShare(bands[0], scope.range),
                 coveredShare(data.marks.lanes[lane].covered, scope.range)});
            links.push_back({.lane = lane});
        }
    }
    table.link = linksTo(std::move(links));
    return table;
}

void fillStatistics(PanelBuilder& panel, const TracePtr& trace, PanelScope scope,
                    const AnalysedPtr& analysed) {
    const Job& job = panel.job();
    const bool isWhole = scope.range == TimeRange::all();
    const RangeStatistics statistics =
        rangeStatistics(*trace, isWhole ? trace->extent() : scope.range, scope.lanes, job);
    if (statistics.names.empty()) {
        panel.addParagraph("empty", isWhole ? "The trace has no finished slices."
                                            : "No finished slice is in the range.");
        return;
    }
    scope.range = scope.range.clipped(trace->extent());
    panel.add("names",
              isWhole ? "By name, over the whole run"
                      : fmt::format("By name, in the measured {}, clipped to it",
                                    formatDuration(scope.range.length())),
              statisticsByName(trace, statistics.names));
    panel.add("durations", "Durations", durationHistogram(statistics.histogram));
    const AnalysedPtr data = analysed ? analysed : analyse(trace, scope.threshold, true, job);
    panel.add("lanes", "Lanes", busyShares(*data, scope, job));
}

} // namespace

Panel statisticsPanel(TracePtr trace, PanelScope scope, AnalysedPtr analysed) {
    // A selection may outlive the lanes of the snapshot in which it was made.
    std::erase_if(scope.lanes, [&](LaneId lane) { return lane >= trace->lanes.size(); });
    return makePanel("statistics", "Statistics",
                     [whole = std::move(trace), part = std::move(scope),
                      data = std::move(analysed)](PanelBuilder& panel) {
                         fillStatistics(panel, whole, part, data);
                     });
}

std::optional<TimeRange> linkedDurations(const Link& link) {
    const auto begin = link.settings.find(kShortestSetting);
    const auto end = link.settings.find(kShorterThanSetting);
    if (begin == link.settings.end() || end == link.settings.end())
        return {};
    return TimeRange{std::stoll(begin->second), std::stoll(end->second)};
}

} // namespace stallview
