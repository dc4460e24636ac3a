#include "core/formats/cmssw/summaries/job_panels.h"

#include "core/base/error.h"
#include "core/base/stable_sort.h"
#include "core/formats/answers.h"
#include "core/formats/cmssw/limits/job_model.h"
#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/summaries/job_events.h"
#include "core/formats/cmssw/summaries/limits_panel.h"
#include "core/formats/cmssw/summaries/module_times.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/panels/cells.h"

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

/// The finished events that end in the panel's range, on its lanes.
std::vector<JobEvent> eventsInScope(const RunSections& sections) {
    std::vector<JobEvent> events = finishedEvents(sections.run(), sections.job());
    std::erase_if(events, [&](const JobEvent& event) {
        return !isInScope(sections.scope(), event.lane) ||
               !sections.scope().range.touches({event.range.end, event.range.end});
    });
    return events;
}

/// Each event counts evenly over the time that it took, so that a short job still gives a curve.
LineChart throughputChart(Nanos origin, const std::vector<JobEvent>& events, TimeRange whole) {
    const auto bins = static_cast<Nanos>(std::clamp<std::size_t>(events.size() / 2, 10, 100));
    const Nanos width = whole.length() / bins + 1;
    Series rate{"Events per second", Hue::Green, std::vector<double>(bins)};
    for (const JobEvent& event : events) {
        const TimeRange inWhole = event.range.clipped(whole);
        const Nanos last = (inWhole.end - whole.begin) / width;
        for (Nanos bin = (inWhole.begin - whole.begin) / width; bin <= last; ++bin) {
            const Nanos begin = whole.begin + bin * width;
            const auto inside = static_cast<double>(event.range.overlap({begin, begin + width}));
            const double share = event.range.length() == 0 ? 1 : inside / event.range.length();
            rate.values[bin] += share * kSecond / width;
        }
    }
    LineChart chart{{}, {std::move(rate)}, {"Time", ColumnKind::Time}, {"Events per second"}};
    for (Nanos bin = 0; bin < bins; ++bin)
        chart.x.push_back(static_cast<double>(whole.begin - origin + bin * width) + width / 2.0);
    return chart;
}

void addOverview(RunSections& sections) {
    const Trace& run = sections.run();
    const JobModel model = modelOf(run, sections.scope().range, sections.job());
    const std::vector<JobEvent> events = eventsInScope(sections);
    const std::vector<Boundary> boundaries = findBoundaries(events);
    const bool hasLoop = model.events > 0 && model.loop.length() > 0;
    const bool estimated = model.structure.threadsEstimated;
    const double capacity =
        static_cast<double>(model.structure.threads) * static_cast<double>(model.span.length());
    const auto ifLoop = [&](auto value) { return hasLoop ? Value(value) : Value(); };

    Facts facts;
    addFact(facts, countColumn("streams", "Streams"), model.outline.streams);
    addFact(facts, countColumn("threads", estimated ? "Threads (estimated)" : "Threads"),
            model.structure.threads);
    addFact(facts, countColumn("events", "Events"), countValue(model.events));
    addFact(facts, {"events_per_second", "Events per second", ColumnKind::Real},
            ifLoop(model.eventsPerSecond()));
    addFact(facts, shareColumn("cpu_efficiency", "CPU efficiency"),
            capacity > 0 ? Value(workIn(run, model.span, sections.job()).onThreads / capacity)
                         : Value());
    addFact(facts, durationColumn("wall_ns", "Length"), model.span.length());
    addFact(facts, durationColumn("startup_ns", "Start-up"),
            ifLoop(model.loop.begin - model.span.begin));
    addFact(facts, durationColumn("shutdown_ns", "Shut-down"),
            isCutShort(run) ? Value() : ifLoop(model.span.end - model.loop.end));
    addFact(facts, durationColumn("lumi_boundary_ns", "Lumi boundaries, summed over streams"),
            lostAt(boundaries, false));
    addFact(facts, durationColumn("run_boundary_ns", "Run boundaries, summed over streams"),
            lostAt(boundaries, true));
    sections.add("summary", "", std::move(facts));
    if (!events.empty())
        sections.add("throughput", "Events per second",
                     throughputChart(sections.origin(), events, model.span));
    sections.add(
        "method", "",
        Paragraph{fmt::format(
            "CPU efficiency is the share of the threads' time spent in modules "
            "and the source: the log has no CPU clock.{} Start-up ends when the first "
            "event is read, and {}.",
            estimated ? " It has no thread count either, so that is estimated from "
                        "the most calls that ran at once."
                      : "",
            isCutShort(run) ? "there is no shut-down, as the job was killed or is still running"
                            : "shut-down begins after the last")});
}

void addModules(RunSections& sections) {
    const Trace& trace = sections.run();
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
    std::vector<ModuleTimes> modules = timeByModule(trace, sections.scope(), sections.job());
    if (modules.empty())
        return sections.add("empty", "", Paragraph{"No module has finished a call in this log."});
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

    stableSort(modules, [](const auto& a, const auto& b) {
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
    sections.add("largest", "Modules that take longest", std::move(chart));
    sections.add("modules", "Time by module", std::move(table));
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

void addEvents(RunSections& sections, const std::string& filter) {
    const EventId wanted = parseEventFilter(filter);
    std::vector<JobEvent> events = eventsInScope(sections);
    std::erase_if(events, [&](const JobEvent& event) {
        return (wanted.run != 0 && event.id.run != wanted.run) ||
               (wanted.lumi != 0 && event.id.lumi != wanted.lumi) ||
               (wanted.event != 0 && event.id.event != wanted.event);
    });
    stableSort(events, [](const JobEvent& a, const JobEvent& b) {
        return a.range.length() > b.range.length();
    });
    events.resize(std::min(events.size(), filter.empty() ? kListedEvents : kListedMatches));

    if (events.empty())
        return sections.add("empty", "",
                            Paragraph{filter.empty() ? "No event finishes in this log."
                                                     : "No finished event matches."});
    using enum ColumnKind;
    Table table{{{"run", "Run", Id},
                 {"lumi", "Lumi", Id},
                 {"event", "Event", Id},
                 {"stream", "Stream", Text},
                 {"ts_ns", "Start", Time},
                 {"dur_ns", "Duration", Duration}}};
    for (const JobEvent& event : events) {
        table.rows.push_back({std::int64_t{event.id.run}, std::int64_t{event.id.lumi},
                              eventNumberValue(event.id.event),
                              sections.run().lanes[event.lane].tid, event.range.begin,
                              event.range.length()});
    }
    table.link = [events](std::size_t row) { return Link{.slice = events[row].slice}; };
    sections.add("slowest", "Slowest events", std::move(table));
}

void addBoundaries(RunSections& sections) {
    const std::vector<Boundary> boundaries = findBoundaries(eventsInScope(sections));
    if (boundaries.empty())
        return sections.add("empty", "",
                            Paragraph{"No stream goes from one lumi to another in this log."});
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
    sections.add(
        "method", "",
        Paragraph{"A stream loses the time from its last event in one lumi to its first in "
                  "the next, less the median gap between events within a lumi."});
    sections.add("boundaries", "Time lost at run and lumi boundaries", std::move(table));
}

/// Calls `add` for each job that has a lane in the scope. The first job's sections have plain keys,
/// and those of later ones end in "_2", "_3" and so on.
void addEachJob(PanelBuilder& panel, const TracePtr& trace, const PanelScope& scope,
                const std::function<void(RunSections&)>& add) {
    const std::vector<Run> runs = runsOf(trace);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        PanelScope own{scope.threshold, scope.range};
        for (LaneId lane = 0; lane < runs[i].lanes.size() && !scope.lanes.empty(); ++lane) {
            if (isInScope(scope, runs[i].lanes[lane]))
                own.lanes.push_back(lane);
        }
        if (own.lanes.empty() && !scope.lanes.empty())
            continue;
        RunSections sections(panel, *runs[i].trace, own, trace->start(),
                             i == 0 ? "" : fmt::format("_{}", i + 1));
        if (runs.size() > 1) {
            const Source& source = runs[i].trace->sources.front();
            sections.add("source", fmt::format("Job {} of {}", i + 1, runs.size()),
                         Paragraph{source.node.empty() ? source.path : source.node});
        }
        add(sections);
    }
}

} // namespace

std::vector<Panel> jobPanels(const TracePtr& trace, const PanelScope& scope) {
    const auto ofEachJob = [&](std::string key, std::string title, void (*add)(RunSections&)) {
        return makePanel(
            std::move(key), std::move(title),
            [trace, scope, add](PanelBuilder& panel) { addEachJob(panel, trace, scope, add); });
    };
    return {ofEachJob("job", "Job", addOverview), ofEachJob("limits", "Limits", addLimitSections),
            ofEachJob("modules", "Modules", addModules),
            makePanel("events", "Events",
                      [trace, scope](PanelBuilder& panel) {
                          const std::string filter = panel.text("event", "Find", "run:lumi:event");
                          addEachJob(panel, trace, scope,
                                     [&](RunSections& sections) { addEvents(sections, filter); });
                      }),
            ofEachJob("boundaries", "Boundaries", addBoundaries)};
}

} // namespace stallview::cmssw
