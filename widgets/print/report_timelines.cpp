#include "widgets/print/report_timelines.h"

#include "core/analysis/analysed_trace.h"
#include "widgets/figure/timeline_figure.h"

#include <algorithm>

namespace stallview {
namespace {

/// Returns the example with as much again on each side.
std::optional<TimeRange> rangeAround(const Trace& trace, const Link& link) {
    const auto slice = link.slice != 0 ? trace.findSlice(link.slice) : std::nullopt;
    const auto example = slice ? trace.slice(*slice).range() : link.range;
    if (!example || example->length() <= 0)
        return {};
    return TimeRange{
        std::max(trace.extent().begin, saturatingAdd(example->begin, -example->length())),
        std::min(trace.extent().end, saturatingAdd(example->end, example->length()))};
}

} // namespace

std::vector<ReportTimeline> reportTimelines(const Report& report, const TracePtr& trace,
                                            double width, double dpi, const Job& job) {
    const Section* section = verdictFindings(report);
    if (!section || trace->totals.slices == 0)
        return {};
    const AnalysedPtr data = analyse(trace, report.threshold, true, job);
    std::vector<ReportTimeline> timelines;
    const auto add = [&](std::string title, const FigureOptions& options) {
        Page page = figurePage(*trace, options, width);
        page.dpi = dpi;
        page.size.setHeight(std::min(page.size.height(), width * 0.45));
        timelines.push_back(
            {std::move(title), {page.size, timelineFigure(data, options, page, job)}});
    };
    add("The whole run", {.threshold = report.threshold});
    const std::vector<Finding>& findings = std::get<Findings>(section->content).entries;
    if (findings.empty() || !findings.front().link)
        return timelines;
    if (const auto range = rangeAround(*trace, *findings.front().link))
        add("An example: " + findings.front().title,
            {.range = *range, .threshold = report.threshold});
    return timelines;
}

} // namespace stallview
