#include "core/compare/run_profile.h"

#include "core/analysis/canonical_name.h"
#include "core/analysis/stall_set.h"
#include "core/base/quantile.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/steps.h"
#include "core/diagnosis/threads/thread_code.h"
#include "core/formats/answers.h"
#include "core/formats/cmssw/vocabulary.h"

namespace stallview {
namespace {

Nanos portionOf(Nanos time, Nanos part, Nanos whole) {
    const double share = static_cast<double>(part) / static_cast<double>(whole);
    return share >= 1 ? time : static_cast<Nanos>(static_cast<double>(time) * share);
}

/// A GPU's job runs from its first work to its last, and its host starts up and shuts down.
Pace withHostsEnds(Pace pace, const Trace& run) {
    for (const Lane& lane : run.lanes) {
        if (lane.role != LaneRole::Host || lane.rows.empty())
            continue;
        const TimeRange life = lifetimeOf(lane);
        pace.startUp = std::max(pace.startUp, saturatingAdd(pace.range.begin, -life.begin));
        pace.shutDown = std::max(pace.shutDown, saturatingAdd(life.end, -pace.range.end));
    }
    return pace;
}

Pace paceAsJob(const Pace& pace, const Trace& run) {
    if (pace.unit == "job" && pace.steady > 0)
        return withHostsEnds(pace, run);
    const TimeRange range = pace.unit == "job"
                                ? run.extent()
                                : TimeRange{saturatingAdd(pace.range.begin, -pace.startUp),
                                            saturatingAdd(pace.range.end, pace.shutDown)};
    return withHostsEnds(
        {.steady = range.length(), .range = range, .bytesPerSecond = pace.bytesPerSecond}, run);
}

void addTimeApart(TimeApart& apart, const Trace& run, const Pace& pace, const Job& job) {
    Nanos warmUp = 0;
    std::vector<Nanos> gaps;
    for (const RankSteps& rank :
         pace.unit == "step" ? findSteps(run, job) : std::vector<RankSteps>()) {
        const std::vector<Slice>& steps = rank.steps;
        if (steps.size() < pace.units || steps[steps.size() - pace.units].start != pace.range.begin)
            continue;
        warmUp = std::min(pace.startUp, pace.range.begin - steps.front().start);
        for (std::size_t i = steps.size() - pace.units + 1; i < steps.size(); ++i)
            gaps.push_back(std::max<Nanos>(0, steps[i].start - steps[i - 1].end()));
        break;
    }
    // The median leaves out the pauses between profiling windows.
    const Nanos between =
        gaps.empty() ? 0
                     : std::min(medianOf(gaps), kTimeLimit / std::ssize(gaps)) * std::ssize(gaps);
    const Nanos work =
        saturatingAdd(pace.range.length(), saturatingAdd(pace.startUp, pace.shutDown));
    apart = {saturatingAdd(apart.startUp, pace.startUp - warmUp),
             saturatingAdd(apart.warmUp, warmUp), saturatingAdd(apart.betweenSteps, between),
             saturatingAdd(apart.shutDown, pace.shutDown),
             saturatingAdd(apart.margins, std::max<Nanos>(0, run.extent().length() - work))};
}

/// Shares `steady` out among the kinds of the run's budget.
void addBudget(RunProfile& profile, Budget budget, Nanos steady) {
    if (budget.total() <= 0)
        budget.parts = {{"unaccounted", "", 1}};
    profile.budget.resource = budget.resource;
    profile.budget.resources = std::max(profile.budget.resources, budget.resources);
    std::vector<BudgetPart>& kinds = profile.budget.parts;
    const Nanos whole = budget.total();
    Nanos left = steady;
    for (const BudgetPart& part : budget.parts) {
        const Nanos time = &part == &budget.parts.back()
                               ? left
                               : std::min(left, portionOf(steady, part.total, whole));
        left -= time;
        auto same = std::ranges::find(kinds, part.kind, &BudgetPart::kind);
        if (same == kinds.end())
            same = kinds.insert(same, {part.kind, "", 0, part.lost});
        same->total = saturatingAdd(same->total, time);
        if (part.lost && !part.name.empty()) {
            Nanos& lost = profile.blame[canonicalName(part.name)].lost;
            lost = saturatingAdd(lost, time);
        }
    }
}

/// Makes the start-up and the shut-down a part of the job, which the budget gives to the host.
Pace takeInEnds(RunProfile& profile, const Pace& pace) {
    const Nanos ends = saturatingAdd(pace.startUp, pace.shutDown);
    if (ends <= 0)
        return pace;
    Budget ofHost{.resource = profile.budget.resource};
    ofHost.parts.push_back({std::string(kind::kHost), "", 1, true});
    addBudget(profile, std::move(ofHost), ends);
    const TimeRange range{saturatingAdd(pace.range.begin, -pace.startUp),
                          saturatingAdd(pace.range.end, pace.shutDown)};
    return {.steady = saturatingAdd(pace.steady, ends),
            .range = range,
            .bytesPerSecond = pace.bytesPerSecond};
}

void addFindings(RunProfile& profile, const std::vector<Finding>& findings, Nanos steady) {
    // Findings about one culprit overlap, so only the largest counts.
    std::map<std::string, Nanos> costs;
    for (const Finding& finding : findings) {
        if (finding.speedup && finding.cost > 0) {
            Nanos& cost = costs[culpritOf(finding)];
            const double saved =
                static_cast<double>(steady) * (1 - 1 / std::max(1.0, *finding.speedup));
            cost = std::max(cost, std::min(finding.cost, static_cast<Nanos>(saved)));
        }
    }
    for (const auto& [name, cost] : costs)
        profile.blame[name].found = saturatingAdd(profile.blame[name].found, cost);
    profile.findings.insert(profile.findings.end(), findings.begin(), findings.end());
}

/// The budget names where the waiting happened, and a finding names its root. So the waiting that
/// the largest finding explains is taken from the names that no finding blames.
void discountExplainedWaiting(RunProfile& profile) {
    Nanos explained = 0;
    for (const auto& entry : profile.blame)
        explained = std::max(explained, entry.second.found);
    const Nanos lost = profile.budget.lost();
    for (auto& [name, blame] : profile.blame) {
        if (blame.found == 0)
            blame.lost = explained >= lost ? 0 : portionOf(blame.lost, lost - explained, lost);
    }
}

void addStalls(RunProfile& profile, const Trace& run, const Pace& pace, Nanos threshold,
               const Job& job) {
    const StallSet set = findStalls(run, threshold, TimeRange::all(), job);
    for (const StallGroup& group : set.groups) {
        Blame& blame = profile.blame[canonicalName(run.strings[group.name])];
        blame.stalled = saturatingAdd(blame.stalled, group.total);
        for (const std::uint32_t member : group.members)
            blame.stalledSteadily = saturatingAdd(blame.stalledSteadily,
                                                  pace.range.overlap(set.stalls[member].range()));
    }
}

} // namespace

DiagnosedRuns diagnoseEachRun(const TracePtr& trace, const Job& job) {
    const std::vector<Run> runs = runsOf(trace);
    DiagnosedRuns diagnosed;
    diagnosed.reserve(runs.size());
    for (const Run& run : runs)
        diagnosed.emplace_back(run, diagnoseRun(run, TimeRange::all(), job));
    return diagnosed;
}

std::string commonUnitOf(const DiagnosedRuns& runs) {
    const auto isAlike = [&runs](const auto& run) {
        return run.second.pace.unit == runs.front().second.pace.unit && run.second.pace.units > 0;
    };
    return !runs.empty() && std::ranges::all_of(runs, isAlike) ? runs.front().second.pace.unit
                                                               : "job";
}

Nanos RunProfile::length() const noexcept {
    Nanos sum = steady;
    for (const Nanos part : {apart.startUp, apart.warmUp, apart.betweenSteps, apart.shutDown})
        sum = saturatingAdd(sum, part);
    return sum;
}

RunProfile profileRuns(const DiagnosedRuns& runs, const ProfileSettings& settings, const Job& job) {
    // So short a start-up hardly shows in a budget, and is not worth a second diagnosis.
    constexpr Nanos kNegligibleShare = 200;
    RunProfile profile{.runs = runs.size(), .unit = settings.asJobs ? "job" : commonUnitOf(runs)};
    for (const auto& [run, whole] : runs) {
        Pace pace = profile.unit == "job" ? paceAsJob(whole.pace, *run.trace) : whole.pace;
        const Diagnosis steady =
            saturatingAdd(pace.startUp, pace.shutDown) > pace.steady / kNegligibleShare
                ? diagnoseRun(run, pace.range, job)
                : whole;
        addBudget(profile, steady.budget, pace.steady);
        addFindings(profile, steady.findings, pace.steady);
        if (settings.withEnds && profile.unit == "job")
            pace = takeInEnds(profile, pace);
        addStalls(profile, *run.trace, pace, settings.threshold, job);
        addTimeApart(profile.apart, *run.trace, pace, job);
        recordNames(profile.names, run.trace, pace, profile.units, settings.byOperator, job);
        profile.units += pace.units;
        profile.steady = saturatingAdd(profile.steady, pace.steady);
        for (const Nanos time : profile.unit == "job" ? std::vector{pace.steady} : pace.durations)
            profile.unitTimes.add(time);
        if (pace.bytesPerSecond)
            profile.bytesPerSecond = profile.bytesPerSecond.value_or(0) +
                                     *pace.bytesPerSecond / static_cast<double>(runs.size());
    }
    discountExplainedWaiting(profile);
    rankFindings(profile.findings);
    return profile;
}

std::set<std::string> membersOf(std::string_view culprit) {
    constexpr std::string_view kSeparator = ", ";
    std::set<std::string> members;
    for (std::size_t end = culprit.find(kSeparator); end != std::string_view::npos;
         end = culprit.find(kSeparator)) {
        members.emplace(culprit.substr(0, end));
        culprit.remove_prefix(end + kSeparator.size());
    }
    members.emplace(culprit);
    return members;
}

std::string culpritOf(const Finding& finding) {
    // This finding names the modules that ask for the reads, but the time is in the reads.
    if (finding.key == "delayed_reads")
        return std::string(cmssw::kDelayedReadName);
    if (!finding.name.empty())
        return canonicalName(finding.name);
    std::string words = finding.key;
    std::ranges::replace(words, '_', ' ');
    return words;
}

} // namespace stallview
