#include "widgets/print/report_timelines.h"

#include "core/analysis/drawing/analysed_trace.h"
#include "widgets/paint/track_layout.h"
#include "widgets/state/view_figure.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

/// From the first slice of `lanes` to the last. Empty if they have none.
TimeRange rangeOfSlices(const Trace& trace, const std::vector<FigureLane>& lanes) {
    std::optional<TimeRange> all;
    for (const FigureLane lane : lanes) {
        for (const Row& row : trace.lanes[lane.lane].rows) {
            if (row.empty())
                continue;
            const TimeRange own{row.start(0), row.end(row.size() - 1)};
            all = all ? all->united(own) : own;
        }
    }
    return all.value_or(TimeRange{});
}

} // namespace

std::vector<ReportTimeline> reportTimelines(const Report& report, const ReportCharts& charts,
                                            const TracePtr& trace, double width, double dpi,
                                            const Job& job) {
    const Section* section = verdictFindings(report);
    if (!section || trace->totals.slices == 0)
        return {};
    const AnalysedPtr data = analyse(trace, report.threshold, true, job);
    std::vector<ReportTimeline> timelines;
    const auto add = [&](std::string title, const FigureOptions& options) {
        Page page = figurePage(*trace, options, width);
        page.dpi = dpi;
        page.size.setHeight(std::min(page.size.height(), width * (options.focus ? 0.62 : 0.45)));
        timelines.push_back(
            {std::move(title), {page.size, timelineFigure(data, options, page, job)}});
    };
    FigureOptions whole{.threshold = report.threshold, .lanes = figureLanes(*data, {})};
    std::vector<FigureLane>& lanes = *whole.lanes;
    const auto isMinor = [&](FigureLane lane) { return isMinorLane(trace->lanes[lane.lane]); };
    const bool hasSummary = std::ranges::any_of(
        lanes, [&](FigureLane lane) { return trace->lanes[lane.lane].role == LaneRole::Summary; });
    if (!std::ranges::all_of(lanes, isMinor))
        std::erase_if(lanes, isMinor);
    // A profiler's own span, which is not drawn, can be much longer than the work inside it.
    if (hasSummary)
        whole.range = rangeOfSlices(*trace, lanes);
    for (FigureLane& lane : lanes)
        lane.expanded = false;
    add("The whole run", whole);
    for (const Finding& finding : std::get<Findings>(section->content).entries) {
        const std::string title = "An example: " + finding.title;
        if (const std::optional<Section>& chart = report.exampleChart) {
            timelines.push_back({fmt::format("{}. {}", title, chart->title), charts.at(&*chart)});
            break;
        }
        FigureOptions example{.threshold = report.threshold};
        if (showFindingInFigure(example, *data, finding, true, job)) {
            if (example.focus)
                example.focus->subject.clear(); // the heading has it
            add(title, example);
            break;
        }
    }
    return timelines;
}

} // namespace stallview
