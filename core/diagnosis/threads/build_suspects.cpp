#include "core/base/quantile.h"
#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/builds.h"
#include "core/diagnosis/threads/suspects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

// The findings of builds and compilations.
namespace stallview {
namespace {

using Steps = std::vector<BuildStep>;

TimeRange rangeOfSteps(const Steps& steps) {
    TimeRange range = steps.front().range;
    for (const BuildStep& step : steps)
        range = range.united(step.range);
    return range;
}

/// Returns the most time that the build saves if steps that run side by side take none. The other
/// work of that time is at best spread over all slots, and takes as long as its longest step.
Nanos savedWithout(const BuildSchedule& schedule, const Steps& removed) {
    const TimeRange range = rangeOfSteps(removed);
    Nanos otherWork = 0;
    Nanos longest = 0;
    for (const BuildStep& step : schedule.steps()) {
        const Nanos shared = step.range.overlap(range);
        if (shared == 0 ||
            std::any_of(removed.begin(), removed.end(),
                        [&step](const BuildStep& each) { return each.slice.id == step.slice.id; }))
            continue;
        otherWork = saturatingAdd(otherWork, shared);
        longest = std::max(longest, shared);
    }
    return range.length() - std::max(longest, otherWork / schedule.slots());
}

bool leavesSlotsIdle(const BuildSchedule& schedule, TimeRange range) {
    constexpr double kMostInUse = 0.75;
    return schedule.runningIn(range) <= kMostInUse * static_cast<double>(schedule.slots());
}

Finding describeSteps(const ThreadRun& run, const BuildSchedule& schedule, const Steps& steps,
                      Nanos saved) {
    constexpr std::size_t kMostNamed = 3;
    Steps longest = steps;
    stableSort(longest, [](const BuildStep& a, const BuildStep& b) {
        return a.range.length() > b.range.length();
    });
    longest.resize(std::min(longest.size(), kMostNamed));
    std::vector<std::string_view> names;
    std::vector<std::string> mentions;
    for (const BuildStep& step : longest) {
        names.push_back(run.trace.name(step.slice.label));
        mentions.push_back(mention(names.back()));
    }
    if (steps.size() > longest.size())
        mentions.push_back(formatCount(steps.size() - longest.size(), "other step"));
    const TimeRange range = rangeOfSteps(steps);
    const bool isRecorded = std::any_of(
        schedule.recordedPath().begin(), schedule.recordedPath().end(), [&](const BuildStep& step) {
            return step.range.overlap(longest.front().range) >
                   step.range.united(longest.front().range).length() / 10 * 9;
        });
    return {
        .key = "long_build_step",
        .title = "The build waits for " + listed(mentions),
        .detail = fmt::format(
            "That is {} on the critical path, {} of the build, in which {:.1f} of {} are in use.",
            formatDuration(range.length()), percentOf(range.length(), run.span.length()),
            schedule.runningIn(range),
            formatCount(static_cast<std::uint64_t>(schedule.slots()), "slot")),
        .link = Link{.slice = longest.front().slice.id},
        .name = fmt::format("{}", fmt::join(names, ", ")),
        .advice = "Make that work quicker, cache or split it, or let fewer steps depend on it.",
        .cost = saved,
        .speedup = speedupFrom(run.span.length(), saved),
        .bound = true,
        .evidence = isRecorded ? Evidence::Proven : Evidence::Coincident};
}

void suspectLongSteps(const ThreadRun& run, const BuildSchedule& schedule, Steps path,
                      Suspects& suspects) {
    constexpr std::size_t kMostInASet = 64;
    // Every build has a first and a last step. One that is no longer than most is not at fault.
    std::vector<Nanos> lengths;
    lengths.reserve(schedule.steps().size());
    for (const BuildStep& step : schedule.steps())
        lengths.push_back(step.range.length());
    const Nanos usual = medianOf(std::move(lengths));
    std::erase_if(path, [&](const BuildStep& step) {
        return step.range.length() / 2 <= usual || !leavesSlotsIdle(schedule, step.range);
    });
    stableSort(path, [](const BuildStep& a, const BuildStep& b) {
        return a.range.length() > b.range.length();
    });
    path.resize(std::min(path.size(), kMostSuspectsOfAKind));
    for (const BuildStep& step : path) {
        const Nanos saved = savedWithout(schedule, {step});
        suspects.push_back({describeSteps(run, schedule, {step}, saved)});
        // Long steps that run beside it are the next limit.
        Steps together;
        for (const BuildStep& other : schedule.steps()) {
            if (together.size() < kMostInASet &&
                other.range.overlap(step.range) > other.range.united(step.range).length() / 2)
                together.push_back(other);
        }
        if (const Nanos savedTogether = together.size() > 1 ? savedWithout(schedule, together) : 0;
            savedTogether / 2 > saved)
            suspects.push_back({describeSteps(run, schedule, together, savedTogether)});
    }
}

/// Finds steps that follow one another while most slots are idle, though none is long by itself.
void suspectChains(const ThreadRun& run, const BuildSchedule& schedule, const Steps& path,
                   Suspects& suspects) {
    constexpr std::ptrdiff_t kShortestChain = 3;
    const auto slots = static_cast<double>(schedule.slots());
    const auto isNarrow = [&](const BuildStep& step) {
        return schedule.runningIn(step.range) <= slots / 2;
    };
    for (auto first = std::find_if(path.begin(), path.end(), isNarrow); first != path.end();) {
        const auto last = std::find_if_not(first, path.end(), isNarrow);
        const Steps chain(first, last);
        const TimeRange range = rangeOfSteps(chain);
        Nanos longest = 0;
        for (const BuildStep& step : chain)
            longest = std::max(longest, step.range.length());
        if (last - first >= kShortestChain && longest <= range.length() / 2) {
            const auto spread = static_cast<Nanos>(static_cast<double>(range.length()) *
                                                   schedule.runningIn(range) / slots);
            Finding finding =
                describeSteps(run, schedule, chain, range.length() - std::max(longest, spread));
            finding.key = "serial_build_steps";
            finding.title += ", which run one after another";
            finding.advice = "Remove the dependencies or the job pool that keep these steps from "
                             "running side by side.";
            suspects.push_back({std::move(finding)});
        }
        first = std::find_if(last, path.end(), isNarrow);
    }
}

void suspectSlowStart(const ThreadRun& run, const BuildSchedule& schedule, Suspects& suspects) {
    const TimeRange start{run.span.begin, rangeOfSteps(schedule.steps()).begin};
    suspects.push_back(
        {{.key = "build_start",
          .title = fmt::format("No step runs for the first {}", formatDuration(start.length())),
          .detail = fmt::format(
              "The build tool spends {} of the build on starting, loading and analysis.",
              percentOf(start.length(), run.span.length())),
          .link = Link{.range = start},
          .name = "start-up",
          .advice = "Keep the build server and its analysis cache between builds, or ask for fewer "
                    "targets.",
          .cost = start.length(),
          .speedup = speedupFrom(run.span.length(), start.length()),
          .bound = true,
          .evidence = Evidence::Proven}});
}

struct CostKind {
    SliceRole role;
    std::string_view key;
    std::string_view verb;
    std::string_view advice;
};

constexpr CostKind kCostKinds[] = {
    {SliceRole::Header, "costly_header", "Parsing",
     "Declare what is needed instead of including it, trim what it includes, or precompile it."},
    {SliceRole::Template, "costly_template", "Instantiating",
     "Instantiate it once with extern template, or for fewer types."},
    {SliceRole::BuildCommand, "costly_command", "Running",
     "Cache its result, or leave it out where it is not needed."},
};

} // namespace

void suspectBuildSteps(const ThreadRun& run, Suspects& suspects, const Job& job) {
    const BuildSchedule schedule(run.trace, run.span, job);
    if (schedule.steps().empty())
        return;
    suspectSlowStart(run, schedule, suspects);
    const Steps path = schedule.inferredPath();
    if (schedule.slots() > 1) {
        suspectLongSteps(run, schedule, path, suspects);
        suspectChains(run, schedule, path, suspects);
    } else if (path.size() > 1) {
        Finding finding = describeSteps(run, schedule, path, 0);
        finding.key = "serial_build_steps";
        finding.title = "The build runs one step at a time";
        finding.advice = "Allow several jobs with -j, unless each step needs the one before it.";
        finding.speedup.reset();
        suspects.push_back({std::move(finding)});
    }
}

void suspectCompileCosts(const ThreadRun& run, Suspects& suspects, const Job& job) {
    constexpr std::size_t kMostOfAKind = 3;
    constexpr std::size_t kLongestName = 72;
    // Compilations may overlap or not, so a gain is one of their time together.
    Nanos whole = 0;
    for (const WorkerTime& worker : run.workers)
        whole = saturatingAdd(whole, worker.life.length());
    for (const CostKind& cost : kCostKinds) {
        if (!hasRole(run.trace, cost.role))
            continue;
        std::vector<SliceRef> named;
        for (const auto& entry : compileCosts(run.trace, cost.role, run.span, job).ranked()) {
            // What is included or called from a subject that has been named is the same cause.
            const Slice example = run.trace.slice(entry.example);
            if (std::any_of(named.begin(), named.end(), [&](SliceRef outer) {
                    return outer.lane == entry.example.lane &&
                           run.trace.slice(outer).range().overlap(example.range()) > 0;
                }))
                continue;
            const std::size_t folder =
                cost.role == SliceRole::Header ? entry.key.find_last_of("/\\") : std::string::npos;
            const std::string shown =
                elided(folder == std::string::npos ? entry.key : entry.key.substr(folder + 1),
                       kLongestName);
            suspects.push_back({{.key = std::string(cost.key),
                                 .title = fmt::format("{} “{}” takes {} of the time", cost.verb,
                                                      shown, percentOf(entry.total, whole)),
                                 .detail = fmt::format(
                                     "That is {} in {}, with all that it brings in.",
                                     formatDuration(entry.total), formatCount(entry.count, "use")),
                                 .link = Link{.slice = example.id},
                                 .name = entry.key,
                                 .advice = std::string(cost.advice),
                                 .cost = std::min(entry.total, run.span.length()),
                                 .speedup = speedupFrom(whole, entry.total),
                                 .bound = true,
                                 .evidence = Evidence::Proven}});
            named.push_back(entry.example);
            if (named.size() == kMostOfAKind)
                break;
        }
    }
}

} // namespace stallview
