#include "core/formats/cmssw/summaries/limits_panel.h"

#include "core/base/stable_sort.h"
#include "core/formats/cmssw/verdict/limit_words.h"
#include "core/panels/cells.h"

#include <cmath>
#include <fmt/format.h>
#include <set>

namespace stallview::cmssw {
namespace {

struct Ceiling {
    std::string name;
    std::string kind;
    std::int64_t capacity = 1;
    double busy = 0; ///< wall time
    Link link;
};

std::vector<Ceiling> ceilingsOf(const Trace& run, const JobModel& model) {
    std::vector<Ceiling> ceilings{
        {"all threads",
         "threads",
         model.structure.threads,
         model.work.onThreads / static_cast<double>(model.structure.threads),
         {.panel = "modules"}},
        {"source",
         "source",
         1,
         model.sourceBusyTime(),
         {.name = std::string(model.work.delayedReads > 0 ? kDelayedReadName : kFindEventName)}}};
    for (const SerialResource& resource : model.structure.resources.all())
        ceilings.push_back({resourceName(run, resource),
                            resource.modules.size() > 1 ? "shared resource" : "serial module",
                            resource.capacity,
                            model.busyTime(resource),
                            {.name = std::string(run.strings[resource.modules[0]])}});
    std::erase_if(ceilings, [](const Ceiling& ceiling) { return ceiling.busy <= 0; });
    stableSort(ceilings, [](const Ceiling& a, const Ceiling& b) { return a.busy > b.busy; });
    return ceilings;
}

/// Rounds to the digits that a prediction deserves.
double roundedRate(double rate) {
    const double scale = rate > 0 ? std::pow(10, 2 - std::floor(std::log10(rate))) : 1;
    return std::round(rate * scale) / scale;
}

void addCeilings(RunSections& sections, const JobModel& model) {
    const std::vector<Ceiling> ceilings = ceilingsOf(sections.run(), model);
    if (ceilings.empty())
        return;
    const auto events = static_cast<double>(model.events);
    Table table{{{"name", "Resource"},
                 {"kind", "Kind"},
                 countColumn("capacity", "Calls at once"),
                 shareColumn("utilisation", "Busy"),
                 durationColumn("per_event_ns", "For each event"),
                 {"events_per_second", "Allows events per second", ColumnKind::Real}}};
    std::vector<Link> links;
    for (const Ceiling& ceiling : ceilings) {
        table.rows.push_back(
            {ceiling.name, ceiling.kind, ceiling.capacity,
             std::min(1.0, model.shareOfLoop(ceiling.busy)),
             static_cast<Nanos>(std::min<double>(ceiling.busy / events, kTimeLimit)),
             roundedRate(events * kSecond / ceiling.busy)});
        links.push_back(ceiling.link);
    }
    table.link = linksTo(std::move(links));
    const Ceiling& lowest = ceilings.front();
    sections.add("ceiling", "",
                 Paragraph{fmt::format("The job does {} events a second. That is {} of its lowest "
                                       "ceiling, which is {} for {}.",
                                       formatRate(model.eventsPerSecond()),
                                       formatPercent(model.shareOfLoop(lowest.busy)),
                                       formatRate(events * kSecond / lowest.busy), lowest.name)});
    sections.add("resources", "Serial resources", std::move(table));
}

std::vector<std::int64_t> threadCountsAround(std::int64_t threads, std::int64_t streams) {
    const std::int64_t size = std::max(threads, streams);
    std::set<std::int64_t> counts{1, threads, streams};
    for (const std::int64_t quarters : {1, 2, 3, 4, 6, 8, 12})
        counts.insert(std::max<std::int64_t>(1, size * quarters / 4));
    return {counts.begin(), counts.end()};
}

void addSizing(RunSections& sections, const JobModel& model, const WhatIf& whatIf) {
    struct Curve {
        std::string title;
        Hue hue;
        std::int64_t streamsPerThread; ///< 0 keeps the job's own streams
        std::vector<Limit> removed;
    };
    const std::int64_t streams = model.outline.streams;
    std::vector<Curve> curves{{fmt::format("Streams: {}, as now", streams), Hue::Orange, 0},
                              {"2 streams a thread", Hue::Pink, 2},
                              {"1 stream a thread", Hue::Blue, 1}};
    std::vector<Gain> gains = whatIf.gainsWorthKnowing();
    const auto best = std::max_element(
        gains.begin(), gains.end(), [](const Gain& a, const Gain& b) { return a.saved < b.saved; });
    if (best != gains.end() && !best->bound && best->saved > model.loop.length() / 10 &&
        !std::all_of(best->limits.begin(), best->limits.end(), isSizing))
        curves.push_back({"1 a thread, first finding fixed", Hue::Green, 1, best->limits});

    const std::vector<std::int64_t> counts = threadCountsAround(model.structure.threads, streams);
    std::vector<double> rates(counts.size() * curves.size());
    parallelFor(sections.job(), rates.size(), [&](std::size_t i) {
        const std::int64_t threads = counts[i / curves.size()];
        const Curve& curve = curves[i % curves.size()];
        const std::int64_t used =
            curve.streamsPerThread == 0 ? streams : curve.streamsPerThread * threads;
        rates[i] = roundedRate(model.eventsPerSecond() *
                               whatIf.rateFactor({threads, used, curve.removed}));
    });

    LineChart chart{{counts.begin(), counts.end()},
                    {},
                    {"Threads", ColumnKind::Integer},
                    {"Events per second"}};
    for (const Curve& curve : curves)
        chart.series.push_back({curve.title, curve.hue});
    for (std::size_t i = 0; i < rates.size(); ++i)
        chart.series[i % curves.size()].values.push_back(rates[i]);
    sections.add("sizing", "Predicted events per second", std::move(chart));
}

} // namespace

void addLimitSections(RunSections& sections) {
    const JobModel model = modelOf(sections.run(), sections.scope().range, sections.job());
    if (model.events == 0 || model.loop.length() == 0)
        return sections.add("empty", "", Paragraph{"No event finishes in this time."});
    addCeilings(sections, model);
    const WhatIf whatIf(model, sections.job());
    if (whatIf.isTrusted())
        addSizing(sections, model, whatIf);
    std::string method =
        "There are too few events to predict the rate for other threads and streams.";
    if (const std::optional<double> error = whatIf.replayError())
        method = fmt::format(
            "A replay of the job as it was is {:.1f}% off its recorded length. {}",
            100 * std::abs(*error),
            whatIf.isTrusted()
                ? "Predictions take each call to last as long as it did, so they need "
                  "a free core for each thread."
                : "That is too much to predict the rate for other threads and streams.");
    sections.add("method", "", Paragraph{std::move(method)});
}

} // namespace stallview::cmssw
