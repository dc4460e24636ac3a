#include "core/diagnosis/threads/thread_diagnosis.h"

#include "core/base/units.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/steps.h"
#include "core/diagnosis/threads/suspects.h"
#include "core/import/runs.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

/// Returns the waits that had not ended when the trace did, and that take up much of the run.
PauseGroup endlessWaitsOf(const ThreadRun& run) {
    constexpr Nanos kLeastShare = 4;
    PauseGroup waits;
    for (const Pause& pause : run.pauses) {
        const std::string_view cause = pause.reason.kind;
        // A worker that waits for a task when the recording stops is not hung.
        if (pause.neverEnded && cause != kind::kStarved && cause != kind::kSleep &&
            pause.range.length() >= run.span.length() / kLeastShare)
            waits.add(pause, pause.range);
    }
    return waits;
}

Finding describeEndlessWaits(const ThreadRun& run, const PauseGroup& waits) {
    const Pause& longest = *waits.longest;
    return {.key = "endless_wait",
            .severity = Finding::Severity::Warning,
            .title = fmt::format("The trace ends with {} still waiting in {}", waits.who(run),
                                 mention(longest.reason.name)),
            .detail = fmt::format("The longest of these waits has lasted {}, {} of the run.",
                                  formatDuration(longest.range.length()),
                                  percentOf(longest.range.length(), run.span.length())),
            .link = longest.link(),
            .name = std::string(longest.reason.name),
            .advice = "Unless the recording was stopped there, the job hung: look for the rank or "
                      "thread that never arrived.",
            .cost = longest.range.length(),
            .evidence = Evidence::None};
}

/// Drops the suspects that gain next to nothing, and those whose code an earlier one explains.
std::vector<Finding> findingsFrom(Suspects suspects) {
    constexpr double kLeastGain = 1.02;
    constexpr double kLargeGain = 1.2;
    std::map<StringId, double> explained;
    std::vector<Finding> findings;
    for (Suspect& suspect : suspects) {
        const double speedup = suspect.finding.speedup.value_or(kLeastGain);
        double& earlier = explained[suspect.code];
        if (speedup < kLeastGain || (suspect.code != 0 && earlier >= std::min(speedup, kLargeGain)))
            continue;
        earlier = std::max(earlier, speedup);
        findings.push_back(std::move(suspect.finding));
    }
    return findings;
}

/// A run can have too many short waits to search them all. If they add up to much, an excerpt
/// stands for the run, and its findings are scaled by its share of those waits.
void suspectShortWaits(const ThreadRun& run, Suspects& suspects, const Job& job) {
    constexpr Nanos kLeastShare = 50;
    if (run.unsearched == 0 || run.unsearched < run.budget.total() / kLeastShare)
        return;
    const ThreadRun excerpt = accountForThreads(run.trace, run.attribution, excerptOf(run), job);
    double shortWaits = 0;
    for (const Pause& pause : excerpt.pauses)
        shortWaits += pause.range.length() < run.shortestSearched
                          ? static_cast<double>(pause.range.length())
                          : 0;
    if (shortWaits == 0)
        return;
    const auto length = static_cast<double>(excerpt.span.length());
    const double scale = std::min(static_cast<double>(run.unsearched) / shortWaits,
                                  static_cast<double>(run.span.length()) / length);
    Suspects found;
    for (const auto suspect : {suspectLocks, suspectLateRanks, suspectHoldUps, suspectOwnWaits})
        suspect(excerpt, found, job);
    for (Suspect& suspect : found) {
        Finding& finding = suspect.finding;
        finding.cost = static_cast<Nanos>(static_cast<double>(finding.cost) * scale);
        if (finding.speedup)
            finding.speedup = speedupFrom(
                run.span.length(), static_cast<Nanos>(length * scale * (1 - 1 / *finding.speedup)));
        finding.detail +=
            fmt::format(" Those figures are of an excerpt of {}, from which the gain is scaled up.",
                        formatDuration(excerpt.span.length()));
        suspects.push_back(std::move(suspect));
    }
}

std::vector<Finding> findLimits(const ThreadRun& run, const Job& job) {
    Suspects suspects;
    if (run.isBuild) {
        suspectBuildSteps(run, suspects, job);
    } else {
        // Those that say most about a piece of code come first.
        for (const auto suspect :
             {suspectShortWaits, suspectLocks, suspectLateRanks, suspectHoldUps, suspectOwnWaits,
              suspectSlowSteps, suspectCompileCosts})
            suspect(run, suspects, job);
    }
    // Some thread may wait all the time, but the run loses only what a fix would save.
    for (Suspect& suspect : suspects) {
        Finding& finding = suspect.finding;
        if (finding.speedup)
            finding.cost =
                std::min<Nanos>(finding.cost, std::llround(static_cast<double>(run.span.length()) *
                                                           (1 - 1 / *finding.speedup)));
    }
    return findingsFrom(std::move(suspects));
}

/// Returns ", most of all in “render” (about 70%)", or nothing if no code stands out.
std::string dominantWork(const ThreadRun& run) {
    constexpr std::size_t kMostWorkersSampled = 64;
    constexpr Nanos kSamples = 4096;
    constexpr Nanos kLeastShare = 10;
    const std::size_t sampled = std::min(run.workers.size(), kMostWorkersSampled);
    CodeTimes profile;
    for (std::size_t i = 0; i < sampled; ++i) {
        const WorkerTime& worker = run.workers[i * run.workers.size() / sampled];
        forEachSample(worker.life, kSamples / static_cast<Nanos>(sampled),
                      [&](Nanos time, Nanos weight) {
                          if (const auto code = codeAt(run.trace, worker.lane, time);
                              code && !waitAt(run.trace.lanes[worker.lane], time))
                              profile.add(labelAt(run.trace, *code).name, weight);
                      });
    }
    const std::optional<CodeTimes::Entry> most = largestExcess(profile, {});
    if (!most || most->total < profile.total() / kLeastShare)
        return {};
    return fmt::format(", and {} is {} of that work", mention(run.trace.strings[most->key]),
                       percentOf(most->total, profile.total()));
}

Nanos totalOfKind(const Budget& budget, std::string_view wanted) {
    Nanos total = 0;
    for (const BudgetPart& part : budget.parts)
        total = saturatingAdd(total, part.kind == wanted ? part.total : 0);
    return total;
}

/// The verdict on a run in which no single fix gains much.
std::string verdictWithoutLimit(const ThreadRun& run, const std::vector<Finding>& findings) {
    const Budget& budget = run.budget;
    const Nanos present =
        budget.total() - totalOfKind(budget, kind::kAbsent) - totalOfKind(budget, kind::kJoin);
    const Nanos untraced = totalOfKind(budget, kind::kUntraced);
    const std::string work = fmt::format(
        "{} {} {} of the time{}{}.",
        budget.resources == 1 ? "The one " + budget.resource
                              : "The " + formatCount(budget.resources, budget.resource),
        budget.resources == 1 ? "works for" : "work for",
        percentOf(totalOfKind(budget, kind::kWorking), present),
        // The budget's shares are of the whole span, so the difference needs a word.
        present < budget.total() - budget.total() / 20 ? " in which they take part" : "",
        dominantWork(run));
    if (!findings.empty() && !findings.front().speedup)
        return fmt::format("{}. {} {}", findings.front().title, findings.front().detail,
                           findings.front().advice);
    if (untraced > present / 2 && hasRole(run.trace, SliceRole::EventTask))
        return work + " An event loop waits for input or timers between its tasks, and the trace "
                      "does not show a wait that holds it up.";
    if (untraced > present / 2)
        return fmt::format(
            "The trace cannot say what limits this run: {} of the time lies outside any slice. {}",
            percentOf(untraced, present), work);
    if (budget.lost() > present / 4) {
        const auto most = std::find_if(budget.parts.begin(), budget.parts.end(),
                                       [](const BudgetPart& part) { return part.lost; });
        return fmt::format("{} Another {} is waiting{}, but the trace does not show that removing "
                           "it would gain much.",
                           work, percentOf(budget.lost(), present),
                           most->name.empty() ? "" : ", most of all for " + mention(most->name));
    }
    if (untraced > present / 10)
        return fmt::format(
            "{} No recorded wait holds the run up, but {} of the time lies outside any slice.",
            work, percentOf(untraced, present));
    const std::string next =
        findings.empty() ? ""
                         : fmt::format(" The largest gain on offer is small ({}): {}.",
                                       describeGain(findings.front()), findings.front().title);
    return fmt::format("No wait holds this {} up. {}{}", run.isBuild ? "build" : "run", work, next);
}

std::string verdictOn(const ThreadRun& run, const std::vector<Finding>& findings, bool isWhole) {
    if (run.workers.empty())
        return "No worker has a slice here, so the trace cannot say what limits the run.";
    if (findings.empty() || findings.front().severity == Finding::Severity::Information)
        return verdictWithoutLimit(run, findings);
    const Finding& first = findings.front();
    const char* whole = run.isBuild ? "the build" : "the run";
    const std::string gain =
        first.speedup ? fmt::format("{} would make {} {}.",
                                    first.evidence == Evidence::None
                                        ? "Removing the delay, whatever its cause,"
                                        : "Fixing that",
                                    isWhole ? whole : "this stretch", describeGain(first))
                      : first.detail;
    return fmt::format("{}. {} {}", first.title, gain, first.advice);
}

} // namespace

Diagnosis diagnoseThreads(const TracePtr& run, TimeRange range, const Job& job) {
    const WaitAttribution attribution(*run, job);
    const ThreadRun threads = accountForThreads(*run, attribution, range, job);
    Diagnosis diagnosis{.budget = threads.budget,
                        .pace = paceOf(findSteps(*run, job), threads.span, range)};
    if (!threads.workers.empty())
        diagnosis.findings = findLimits(threads, job);
    // A trace that is still being read has open waits as a matter of course.
    if (const PauseGroup endless = endlessWaitsOf(threads);
        endless.longest != nullptr && !run->partial) {
        diagnosis.findings.push_back(describeEndlessWaits(threads, endless));
        diagnosis.unfinished = true;
    }
    diagnosis.unfinished = diagnosis.unfinished || hasCutFile(*run);
    rankFindings(diagnosis.findings);
    diagnosis.verdict =
        verdictOn(threads, diagnosis.findings, run->extent().clipped(range) == run->extent());
    return diagnosis;
}

} // namespace stallview
