#include "core/formats/cmssw/verdict/limit_words.h"

#include "core/base/units.h"

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kNamesInProse = 3;
constexpr std::size_t kNamesInCulprit = 8;

std::vector<std::string> namesOf(const Trace& run, const std::vector<StringId>& modules) {
    std::vector<std::string> names;
    names.reserve(modules.size());
    for (const StringId module : modules)
        names.emplace_back(run.strings[module]);
    return names;
}

class LimitDescriber {
public:
    LimitDescriber(const Trace& run, const JobModel& model, const WhatIf& whatIf, Limit limit)
        : m_run(&run), m_model(&model), m_whatIf(&whatIf), m_limit(limit) {}

    [[nodiscard]] LimitWords words() const {
        switch (m_limit.kind) {
        case Limit::Kind::Serial:
        case Limit::Kind::Sharing:
            return resource().modules.size() == 1 ? serialModule() : sharedResource();
        case Limit::Kind::Source:
            return source();
        case Limit::Kind::DelayedReads:
            return delayedReads();
        case Limit::Kind::External:
            return externalWork();
        case Limit::Kind::Transition:
            return transition();
        case Limit::Kind::Draining:
            return draining();
        case Limit::Kind::LumiChange:
            return lumiChange();
        case Limit::Kind::Threads:
            return threads();
        case Limit::Kind::Streams:
            return streams();
        default:
            return delay();
        }
    }

private:
    [[nodiscard]] const SerialResource& resource() const {
        return m_model->structure.resources.all()[m_limit.subject];
    }
    [[nodiscard]] std::string module() const {
        return std::string(m_run->strings[m_limit.subject]);
    }
    [[nodiscard]] std::string busy(double time) const {
        return formatPercent(std::min(1.0, m_model->shareOfLoop(time)));
    }
    [[nodiscard]] std::string perEvent(double time) const {
        const double each = time / static_cast<double>(std::max<std::size_t>(m_model->events, 1));
        return formatDuration(static_cast<Nanos>(std::min<double>(each, kTimeLimit)));
    }
    [[nodiscard]] std::string unusedShare() const {
        return formatPercent(m_model->unusedBy(m_limit) / std::max(1.0, m_model->capacity()));
    }
    /// A sentence on the rate that a resource allows, after a space. Empty without events.
    [[nodiscard]] std::string ceiling(double busyTime) const {
        if (m_model->events == 0 || busyTime <= 0)
            return {};
        return fmt::format(
            " At {} for each event it allows {} events a second, and the job did {}.",
            perEvent(busyTime),
            formatRate(static_cast<double>(m_model->events) * kSecond / busyTime),
            formatRate(m_model->eventsPerSecond()));
    }

    [[nodiscard]] LimitWords serialModule() const {
        const std::string name = resourceName(*m_run, resource());
        const double time = m_model->busyTime(resource());
        const bool isLimited = resource().capacity > 1;
        const std::string calls =
            isLimited ? fmt::format("{} calls", resource().capacity) : "one call";
        return {
            {.key = "serial_module",
             .title = fmt::format("{} runs {} at a time and is {} busy", name, calls, busy(time)),
             .detail =
                 fmt::format("Streams queue for it, and it never runs more than {} at once.{}",
                             calls, ceiling(time)),
             .name = name,
             .advice = isLimited ? "Raise its concurrencyLimit, or make its calls shorter."
                                 : "Make it an edm::stream or edm::global module. If it must stay "
                                   "serial, as an output module does, move work out of its call."},
            fmt::format("letting {} run on all streams at once", name)};
    }

    [[nodiscard]] LimitWords sharedResource() const {
        const std::string names = proseList(namesOf(*m_run, resource().modules));
        const double time = m_model->busyTime(resource());
        const bool splits = m_limit.kind == Limit::Kind::Sharing;
        const std::string_view busiest = m_run->strings[resource().modules[0]];
        return {
            {.key = "shared_resource",
             .title =
                 fmt::format("{} take turns at one resource, which is {} busy", names, busy(time)),
             .detail =
                 "Their calls never overlap, and each waits while another runs." + ceiling(time),
             .name = resourceName(*m_run, resource()),
             .advice =
                 splits ? "Give each a resource of its own in usesResource(), or drop the "
                          "declaration where they share no state. Legacy modules all share one."
                        : fmt::format("A resource for each would gain little, since {} alone keeps "
                                      "it {} busy. Make them edm::stream or edm::global modules, "
                                      "that one first.",
                                      busiest,
                                      busy(timeOf(m_model->work.events, resource().modules[0])))},
            splits ? "giving each a resource of its own"
                   : "letting them run on all streams at once"};
    }

    [[nodiscard]] LimitWords source() const {
        const WorkTotals& work = m_model->work;
        const double time = work.source + work.unloggedSource;
        std::string detail = "It serves one stream at a time." + ceiling(time);
        if (work.unloggedSource > time / 4)
            detail +=
                fmt::format(" Of that time, {} is outside its logged calls: streams and threads "
                            "were free, and no event started.",
                            formatPercent(work.unloggedSource / time));
        return {{.key = "slow_source",
                 .title = fmt::format("The source takes {} for each event and is {} busy",
                                      perEvent(time), busy(time)),
                 .detail = std::move(detail),
                 .name = "source",
                 .advice =
                     "Read from faster storage, move decoding or generation from the source into "
                     "a producer, or split the input over several jobs."},
                "a source that delivers events at once"};
    }

    [[nodiscard]] LimitWords delayedReads() const {
        const WorkTotals& work = m_model->work;
        std::vector<std::string> names;
        std::vector<std::string> shares;
        for (const auto& [asker, time] : largestOf(work.readsFor, kNamesInCulprit)) {
            names.emplace_back(m_run->strings[asker]);
            shares.push_back(
                fmt::format("{} ({})", names.back(), formatPercent(time / work.delayedReads)));
        }
        return {
            {.key = "delayed_reads",
             .title = fmt::format("Delayed reads keep the source {} busy", busy(work.delayedReads)),
             .detail = "The source reads for one module at a time." + ceiling(work.delayedReads) +
                       (names.empty() ? "" : " They are for " + proseList(shares) + "."),
             .name = names.empty() ? std::string(kDelayedReadName)
                                   : fmt::format("{}", fmt::join(names, ", ")),
             .advice = "Read fewer products: drop with inputCommands what is only copied to the "
                       "output. Use local storage, a larger cacheSize, or input that is quicker to "
                       "decompress."},
            "reads that take no time"};
    }

    [[nodiscard]] LimitWords externalWork() const {
        const std::string name = module();
        const double time = timeOf(m_model->work.external, m_limit.subject);
        std::string advice = "Make the device or server answer sooner, or send it larger batches.";
        if (m_whatIf->isTrusted()) {
            const std::int64_t more = 2 * m_model->outline.streams;
            const double factor = m_whatIf->rateFactor({m_model->structure.threads, more});
            if (factor >= 1.1)
                advice +=
                    fmt::format(" If it can serve more requests at once, {} streams would give "
                                "{:.1f}× the event rate.",
                                more, factor);
        }
        return {
            {.key = "external_work",
             .title = fmt::format("Events wait {} each for the external work of {}", perEvent(time),
                                  name),
             .detail = fmt::format("Streams that wait for it leave {} of the threads' time unused.",
                                   unusedShare()),
             .name = name,
             .advice = std::move(advice),
             .evidence = Evidence::Proven},
            fmt::format("an immediate answer to {}", name)};
    }

    [[nodiscard]] LimitWords transition() const {
        std::map<Phase, std::pair<double, std::size_t>> byPhase;
        for (const TransitionCall& call : m_model->outline.globalCalls) {
            if (call.module == m_limit.subject && call.range.overlap(m_model->loop) > 0) {
                byPhase[call.phase].first += static_cast<double>(call.range.length());
                ++byPhase[call.phase].second;
            }
        }
        const auto most =
            std::max_element(byPhase.begin(), byPhase.end(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
        const Phase phase = most == byPhase.end() ? Phase::StreamBeginLumi : most->first;
        const std::string each =
            most == byPhase.end()
                ? ""
                : fmt::format(" for {} at a time",
                              formatDuration(static_cast<Nanos>(
                                  most->second.first / static_cast<double>(most->second.second))));
        const std::string name = module();
        const bool isSetup = phase == Phase::EventSetup;
        return {
            {.key = isSetup ? "eventsetup_module" : "boundary_module",
             .title =
                 isSetup
                     ? fmt::format("Events wait for the EventSetup module {}{}", name, each)
                     : fmt::format("{} holds up the streams in {}{}", name, phaseName(phase), each),
             .detail =
                 fmt::format("Streams wait meanwhile, which leaves {} of the threads' time unused.",
                             unusedShare()),
             .name = name,
             .advice =
                 isSetup
                     ? "Make it quicker, fetch its conditions from a nearer cache, or raise "
                       "eventSetup.numberOfConcurrentIOVs."
                     : "Shorten that call, or move its work to the end of the job. If the module "
                       "allows it, raising numberOfConcurrentLuminosityBlocks lets events go on "
                       "meanwhile."},
            fmt::format("taking that time out of {}", name)};
    }

    [[nodiscard]] LimitWords draining() const {
        const JobOutline& outline = m_model->outline;
        const auto runs =
            static_cast<std::size_t>(std::count_if(outline.lumis.begin(), outline.lumis.end(),
                                                   [](const Lumi& lumi) { return lumi.opensRun; }));
        const bool ofRuns =
            !outline.runsOverlap && runs > 1 &&
            (2 * runs > outline.lumis.size() ||
             (outline.concurrentLumis > 1 && outline.events.size() / outline.lumis.size() >
                                                 static_cast<std::size_t>(outline.streams)));
        const std::string_view unit = ofRuns ? "run" : "lumi";
        const std::int64_t open = ofRuns ? 1 : outline.concurrentLumis;
        const std::int64_t more = moreConcurrentLumis(outline);
        return {
            {.key = ofRuns ? "run_boundaries" : "lumi_boundaries",
             .title = fmt::format("Streams idle at {} boundaries, with only {} open at a time",
                                  unit, formatCount(static_cast<std::uint64_t>(open), unit)),
             .detail = fmt::format(
                 "A {} has {} events on average, for {}. Waiting for the slowest of "
                 "them leaves {} of the threads' time unused.",
                 unit,
                 formatRate(static_cast<double>(outline.events.size()) /
                            static_cast<double>(ofRuns ? runs : outline.lumis.size())),
                 formatCount(static_cast<std::uint64_t>(outline.streams), "stream"), unusedShare()),
             .name = fmt::format("{} boundaries", unit),
             .advice = fmt::format("Set {} to {}. If it is that high already, a legacy or edm::one "
                                   "module that watches {}s is keeping them apart.",
                                   ofRuns ? "numberOfConcurrentRuns"
                                          : "numberOfConcurrentLuminosityBlocks",
                                   more, unit)},
            fmt::format("allowing {} concurrent {}s", more, unit)};
    }

    [[nodiscard]] LimitWords lumiChange() const {
        return {
            {.key = "lumi_change",
             .title = "New lumis start late, and no logged call says why",
             .detail =
                 fmt::format("That leaves {} of the threads' time unused. The source may be "
                             "opening a file or reading the lumi, or the EventSetup updating.",
                             unusedShare()),
             .name = "lumi start",
             .advice = "Record the job with the Tracer service's fileName, which logs those steps.",
             .evidence = Evidence::None},
            "lumis that start at once"};
    }

    [[nodiscard]] LimitWords threads() const {
        const std::int64_t count = m_model->outline.streams;
        return {{.key = "few_threads",
                 .title = fmt::format(
                     "{} streams have only {}", count,
                     formatCount(static_cast<std::uint64_t>(m_model->structure.threads), "thread")),
                 .detail = fmt::format(
                     "The threads are {} busy, and events stay open with nothing running. The "
                     "framework logs no wait for a thread, so this need not show as stalls.",
                     formatPercent(m_model->work.onThreads / std::max(1.0, m_model->capacity()))),
                 .name = "threads",
                 .advice = fmt::format(
                     "Set numberOfThreads to {} if the machine has the cores. Otherwise "
                     "fewer streams would save memory.",
                     count)},
                fmt::format("running with {} threads", count)};
    }

    [[nodiscard]] LimitWords streams() const {
        const std::int64_t count = m_model->structure.threads;
        return {{.key = "few_streams",
                 .title = fmt::format(
                     "{}{} threads have only {}",
                     m_model->structure.threadsEstimated ? "At least " : "", count,
                     formatCount(static_cast<std::uint64_t>(m_model->outline.streams), "stream")),
                 .detail = fmt::format(
                     "The open events have too few modules ready at once, which leaves {} "
                     "of the threads' time unused.",
                     unusedShare()),
                 .name = "streams",
                 .advice =
                     fmt::format("Set numberOfStreams to {}, or to 0 for one for each thread. Each "
                                 "stream takes memory.",
                                 count)},
                fmt::format("running with {} streams", count)};
    }

    [[nodiscard]] LimitWords delay() const {
        const std::string name = m_limit.subject == 0 ? std::string(kDelayedReadName) : module();
        return {
            {.key = "unexplained_delay",
             .title = fmt::format("{} starts late, and the log does not say why", name),
             .detail =
                 fmt::format("Its event had nothing running and threads were free, which leaves "
                             "{} of the threads' time unused.",
                             unusedShare()),
             .name = name,
             .advice = "Record the job with the Tracer service's fileName, which logs prefetching. "
                       "Check that the machine has a free core for each thread.",
             .evidence = Evidence::None},
            fmt::format("an immediate start for {}", name)};
    }

    const Trace* m_run;
    const JobModel* m_model;
    const WhatIf* m_whatIf;
    Limit m_limit;
};

} // namespace

LimitWords describeLimit(const Trace& run, const JobModel& model, const WhatIf& whatIf,
                         Limit limit) {
    LimitWords words = LimitDescriber(run, model, whatIf, limit).words();
    if (limit.kind == Limit::Kind::Sharing)
        limit.kind = Limit::Kind::Serial;
    const auto unused = model.unused.find(limit);
    words.finding.link = unused != model.unused.end() && unused->second.example
                             ? unused->second.example
                             : Link{.panel = "limits"};
    return words;
}

std::string proseList(const std::vector<std::string>& names) {
    const std::size_t listed = names.size() > kNamesInProse + 1 ? kNamesInProse : names.size();
    std::string text;
    for (std::size_t i = 0; i < listed; ++i)
        text.append(i == 0 ? "" : i + 1 == names.size() ? " and " : ", ").append(names[i]);
    if (listed < names.size())
        text += fmt::format(" and {} more", names.size() - listed);
    return text;
}

std::string resourceName(const Trace& run, const SerialResource& resource) {
    std::vector<std::string> names = namesOf(run, resource.modules);
    if (names.size() > kNamesInCulprit) {
        names.resize(kNamesInCulprit);
        names.emplace_back("…");
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string formatRate(double rate) {
    const int decimals = rate > 0 ? 2 - static_cast<int>(std::floor(std::log10(rate))) : 0;
    return fmt::format("{:.{}f}", rate, std::clamp(decimals, 0, 9));
}

std::string formatPercent(double share) {
    return fmt::format("{:.0f}%", share * 100);
}

} // namespace stallview::cmssw
