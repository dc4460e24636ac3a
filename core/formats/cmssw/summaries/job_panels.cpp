#include "core/formats/cmssw/summaries/job_panels.h"

#include "core/base/error.h"
#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/summaries/job_events.h"
#include "core/formats/cmssw/summaries/module_times.h"
#include "core/formats/cmssw/vocabulary.h"

#include <fmt/format.h>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kChartedModules = 15;
constexpr std::size_t kListedEvents = 20;
constexpr std::size_t kListedMatches = 1000;

Nanos lostAt(const std::vector<Boundary>& boundaries, bool ofRuns) {
    Nanos lost = 0;
    for (const Boundary& boundary : boundaries)
        lost = saturatingAdd(lost, boundary.newRun == ofRuns ? boundary.lost : 0);
    return lost;
}

double threadTime(const Trace& trace, const Job& job) {
    const auto chosen = labelsWhere(trace, [&](LabelId id) { return holdsThread(trace, id); });
    double time = 0;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        forEachChosen(trace, lane, chosen, job, [&](const Row& row, SliceRef ref, LabelId) {
            time += static_cast<double>(row.duration(ref.index));
        });
    }
    return time;
}

/// Each event counts evenly over the time that it took, so that a short job still gives a curve.
LineChart throughputChart(const Trace& trace, const std::vector<JobEvent>& events,
                          TimeRange whole) {
    const auto bins = static_cast<Nanos>(std::clamp<std::size_t>(events.size() / 2, 10, 100));
    const Nanos width = whole.length() / bins + 1;
    Series rate{"Events per second", Hue::Green, std::vector<double>(bins)};
    for (const JobEvent& event : events) {
        const Nanos last = (event.range.end - whole.begin) / width;
        for (Nanos bin = (event.range.begin - whole.begin) / width; bin <= last; ++bin) {
            const Nanos begin = whole.begin + bin * width;
            const auto inside = static_cast<double>(event.range.overlap({begin, begin + width}));
            const double share = event.range.length() == 0 ? 1 : inside / event.range.length();
            rate.values[bin] += share * kSecond / width;
        }
    }
    LineChart chart{{}, {std::move(rate)}, {"Time", ColumnKind::Time}, {"Events per second"}};
    for (Nanos bin = 0; bin < bins; ++bin)
        chart.x.push_back(static_cast<double>(whole.begin - trace.start() + bin * width) +
                          width / 2.0);
    return chart;
}

PanelContent overviewPanel(const Trace& trace, const Job& job) {
    const std::vector<JobEvent> events = finishedEvents(trace, job);
    const std::vector<Boundary> boundaries = findBoundaries(trace, events);
    const TimeRange whole{std::min(trace.start(), trace.extent().begin),
                          std::max(trace.start(), trace.extent().end)};
    ThreadCount threads{0, false};
    for (const Source& source : trace.sources) {
        threads.count += threadsOf(source).count;
        threads.estimated |= threadsOf(source).estimated;
    }
    const std::int64_t streams = std::count_if(trace.lanes.begin(), trace.lanes.end(),
                                               [](const Lane& l) { return l.tid != kGlobalTid; });
    Value rate;
    Value startUp;
    Value shutDown;
    if (!events.empty()) {
        TimeRange loop = events.front().range;
        for (const JobEvent& event : events)
            loop = loop.united(event.range);
        if (loop.length() > 0)
            rate = static_cast<double>(events.size()) * kSecond / loop.length();
        startUp = loop.begin - whole.begin;
        shutDown = whole.end - loop.end;
    }
    const double capacity = static_cast<double>(threads.count) * whole.length();
    const Value efficiency = capacity > 0 ? Value(threadTime(trace, job) / capacity) : Value();

    using enum ColumnKind;
    PanelContent content;
    content.sections.push_back(
        {"summary", "",
         Facts{{{{"streams", "Streams", Integer}, streams},
                {{"threads", threads.estimated ? "Threads (estimated)" : "Threads", Integer},
                 threads.count},
                {{"events", "Events", Integer}, static_cast<std::int64_t>(events.size())},
                {{"events_per_second", "Events per second", Real}, rate},
                {{"cpu_efficiency", "CPU efficiency", Share}, efficiency},
                {{"wall_ns", "Length", Duration}, whole.length()},
                {{"startup_ns", "Start-up", Duration}, startUp},
                {{"shutdown_ns", "Shut-down", Duration}, shutDown},
                {{"lumi_boundary_ns", "Lost at lumi boundaries", Duration},
                 lostAt(boundaries, false)},
                {{"run_boundary_ns", "Lost at run boundaries", Duration},
                 lostAt(boundaries, true)}}}});
    if (!events.empty())
        content.sections.push_back(
            {"throughput", "Events per second", throughputChart(trace, events, whole)});
    content.sections.push_back(
        {"method", "",
         Paragraph{fmt::format("CPU efficiency is the share of the threads' time spent in modules "
                               "and the source: the log has no CPU clock.{} Start-up ends with the "
                               "start of the first event, and shut-down begins after the last.",
                               threads.estimated ? " It has no thread count either, so that is "
                                                   "the most calls that ran at once."
                                                 : "")}});
    return content;
}

PanelContent modulePanel(const Trace& trace, Nanos threshold, const Job& job) {
    using enum ColumnKind;
    Table table{{{"name", "Module", Text},
                 {"count", "Calls", Integer},
                 {"mean_ns", "Mean", Duration},
                 {"p99_ns", "p99", Duration},
                 {"total_ns", "Total", Duration},
                 {"stalled_ns", "Stalled", Duration},
                 {"acquire_ns", "Acquire", Duration},
                 {"external_ns", "External", Duration},
                 {"transitions_ns", "Transitions", Duration}}};
    BarChart chart{.series = {{"Running", Hue::Green}, {"Stalled", Hue::Vermilion}},
                   .categoryTitle = "Module",
                   .value = {"Time", Duration},
                   .stacked = true,
                   .horizontal = true};
    std::vector<ModuleTimes> modules = timeByModule(trace, threshold, job);
    if (modules.empty())
        return {{}, {{"empty", "", Paragraph{"No module has finished a call in this log."}}}};
    std::vector<std::string> names;
    for (const ModuleTimes& module : modules) {
        const bool called = module.count > 0;
        names.emplace_back(trace.strings[module.name]);
        table.rows.push_back({names.back(), module.count,
                              called ? Value(module.total / module.count) : Value(),
                              called ? Value(module.p99) : Value(), module.total, module.stalled,
                              module.acquire, module.external, module.transitions});
    }
    table.link = [names](std::size_t row) { return Link{.name = names[row]}; };

    std::stable_sort(modules.begin(), modules.end(), [](const auto& a, const auto& b) {
        return saturatingAdd(a.total, a.stalled) > saturatingAdd(b.total, b.stalled);
    });
    modules.resize(std::min(modules.size(), kChartedModules));
    for (const ModuleTimes& module : modules) {
        chart.categories.emplace_back(trace.strings[module.name]);
        chart.series[0].values.push_back(static_cast<double>(module.total));
        chart.series[1].values.push_back(static_cast<double>(module.stalled));
    }
    chart.link = [charted = chart.categories](std::size_t bar) {
        return Link{.name = charted[bar]};
    };
    return {{},
            {{"largest", "Modules that take longest", std::move(chart)},
             {"modules", "Time by module", std::move(table)}}};
}

/// "EVENT", "RUN:EVENT" or "RUN:LUMI:EVENT", as CMSSW configurations write them. 0 matches all.
EventId parseEventFilter(std::string_view text) {
    std::vector<std::uint64_t> numbers;
    for (std::string_view rest = text; !text.empty();) {
        const bool last = !holds(rest, ":");
        const std::string_view part = trimmed(takeUntil(rest, ':'));
        const auto number = part.empty() ? 0 : wholeNumber<std::uint64_t>(part);
        if (!number || numbers.size() == 3 || (!last && *number > UINT32_MAX))
            throw UsageError("give an event as EVENT, RUN:EVENT or RUN:LUMI:EVENT; leave a part "
                             "empty to match any");
        numbers.push_back(*number);
        if (last)
            break;
    }
    return {static_cast<std::uint32_t>(numbers.size() > 1 ? numbers[0] : 0),
            static_cast<std::uint32_t>(numbers.size() > 2 ? numbers[1] : 0),
            numbers.empty() ? 0 : numbers.back()};
}

PanelContent eventPanel(const Trace& trace, const PanelSettings& settings, const Job& job) {
    const auto setting = settings.find("event");
    const std::string filter = setting == settings.end() ? "" : setting->second;
    const EventId wanted = parseEventFilter(trimmed(filter));
    std::vector<JobEvent> events = finishedEvents(trace, job);
    std::erase_if(events, [&](const JobEvent& event) {
        return (wanted.run != 0 && event.id.run != wanted.run) ||
               (wanted.lumi != 0 && event.id.lumi != wanted.lumi) ||
               (wanted.event != 0 && event.id.event != wanted.event);
    });
    std::stable_sort(events.begin(), events.end(), [](const JobEvent& a, const JobEvent& b) {
        return a.range.length() > b.range.length();
    });
    events.resize(std::min(events.size(), filter.empty() ? kListedEvents : kListedMatches));

    PanelContent content{{{"event", "Find", Control::Kind::Text, filter, {}, "run:lumi:event"}}};
    if (events.empty()) {
        content.sections.push_back({"empty", "",
                                    Paragraph{filter.empty() ? "No event finishes in this log."
                                                             : "No finished event matches."}});
        return content;
    }
    using enum ColumnKind;
    Table table{{{"run", "Run", Id},
                 {"lumi", "Lumi", Id},
                 {"event", "Event", Id},
                 {"stream", "Stream", Text},
                 {"ts_ns", "Start", Time},
                 {"dur_ns", "Duration", Duration}}};
    for (const JobEvent& event : events) {
        table.rows.push_back(
            {std::int64_t{event.id.run}, std::int64_t{event.id.lumi},
             eventNumberValue(event.id.event),
             trace.sources.size() > 1 ? trace.lanePath(event.lane) : trace.lanes[event.lane].tid,
             event.range.begin, event.range.length()});
    }
    table.link = [events](std::size_t row) { return Link{.slice = events[row].slice}; };
    content.sections.push_back({"slowest", "Slowest events", std::move(table)});
    return content;
}

PanelContent boundaryPanel(const Trace& trace, const Job& job) {
    const std::vector<Boundary> boundaries = findBoundaries(trace, finishedEvents(trace, job));
    if (boundaries.empty())
        return {{},
                {{"empty", "", Paragraph{"No stream goes from one lumi to another in this log."}}}};
    using enum ColumnKind;
    Table table{{{"run", "Run", Id},
                 {"lumi", "Lumi", Id},
                 {"kind", "Boundary", Text},
                 {"ts_ns", "Start", Time},
                 {"dur_ns", "Length", Duration},
                 {"streams", "Streams", Integer},
                 {"lost_ns", "Stream time lost", Duration}}};
    for (const Boundary& boundary : boundaries) {
        table.rows.push_back({std::int64_t{boundary.lumi.run}, std::int64_t{boundary.lumi.lumi},
                              std::string(boundary.newRun ? "run" : "lumi"), boundary.range.begin,
                              boundary.range.length(), boundary.streams, boundary.lost});
    }
    table.link = [boundaries](std::size_t row) { return Link{.range = boundaries[row].range}; };
    return {{},
            {{"method", "",
              Paragraph{"A stream loses the time from its last event in one lumi to its first in "
                        "the next, less the median gap between events within a lumi."}},
             {"boundaries", "Time lost at run and lumi boundaries", std::move(table)}}};
}

} // namespace

std::vector<Panel> jobPanels(const TracePtr& trace, Nanos threshold) {
    using Settings = const PanelSettings&;
    return {{"job", "Job", [=](Settings, const Job& job) { return overviewPanel(*trace, job); }},
            {"modules", "Modules",
             [=](Settings, const Job& job) { return modulePanel(*trace, threshold, job); }},
            {"events", "Events",
             [=](Settings settings, const Job& job) { return eventPanel(*trace, settings, job); }},
            {"boundaries", "Boundaries",
             [=](Settings, const Job& job) { return boundaryPanel(*trace, job); }}};
}

} // namespace stallview::cmssw
