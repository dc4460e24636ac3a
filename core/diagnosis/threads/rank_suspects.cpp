#include "core/analysis/canonical_name.h"
#include "core/base/quantile.h"
#include "core/base/stable_sort.h"
#include "core/base/units.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/steps.h"
#include "core/diagnosis/threads/suspects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

// The findings in which one rank or one step takes longer than its like.
namespace stallview {
namespace {

struct LateArrival {
    const Collective* collective = nullptr;
    const CollectiveCall* call = nullptr;
    TimeRange lateness; ///< from when a usual member arrived to when this one did
};

/// Returns the late arrivals of each rank. A member is late if it comes nearer to the last than to
/// the usual one, which is the one that three quarters of the members come after.
std::map<std::size_t, std::vector<LateArrival>> lateArrivalsOf(const ThreadRun& run) {
    std::map<std::size_t, std::vector<LateArrival>> arrivals;
    for (const Collective& collective : run.attribution.collectives().matched().all()) {
        const Nanos usual = collective.calls[collective.calls.size() * 3 / 4].waited;
        for (const CollectiveCall& call : collective.calls) {
            const Nanos setOut =
                std::max(-kTimeLimit, saturatingAdd(call.range.begin, call.waited - usual));
            if (call.waited < usual / 2 && run.span.contains(call.range.begin))
                arrivals[call.rank].push_back(
                    {&collective, &call, TimeRange{setOut, call.range.begin}.clipped(run.span)});
        }
    }
    return arrivals;
}

/// The ranks that are late because of the same code.
struct LateRanks {
    std::map<std::size_t, Nanos> lateness; // by rank
    std::vector<Nanos> delays;
    WhatIf onTime;
    Nanos total = 0;
    CodeTimes::Entry code;
};

std::optional<CodeTimes::Entry> codeBehind(const ThreadRun& run,
                                           std::vector<LateArrival>& arrivals) {
    constexpr std::size_t kMostCompared = 16;
    stableSort(arrivals, [](const LateArrival& a, const LateArrival& b) {
        return a.lateness.length() > b.lateness.length();
    });
    CodeTimes late;
    CodeTimes prompt;
    for (std::size_t i = 0; i < std::min(arrivals.size(), kMostCompared); ++i)
        run.attribution.collectives().sampleApproach(*arrivals[i].collective, *arrivals[i].call,
                                                     late, prompt);
    const std::optional<CodeTimes::Entry> excess = largestExcess(late, prompt);
    Nanos compared = 0;
    for (std::size_t i = 0; i < std::min(arrivals.size(), kMostCompared); ++i)
        compared = saturatingAdd(compared, arrivals[i].lateness.length());
    // Code that explains little of the lateness is chance, and the rest was not traced.
    return excess && excess->total >= compared / 4 ? excess : std::nullopt;
}

Finding describeLateRanks(const ThreadRun& run, const LateRanks& late) {
    constexpr std::size_t kMostNamed = 4;
    TotalsBy<std::size_t> byRank;
    for (const auto& [rank, lateness] : late.lateness)
        byRank.add(rank, lateness);
    const auto ranked = byRank.ranked();
    std::vector<std::string> names;
    for (const auto& rank : ranked) {
        if (rank.total >= ranked.front().total / 4)
            names.push_back(run.attribution.collectives().rankName(rank.key));
    }
    const std::size_t count = names.size();
    names.resize(std::min(count, kMostNamed));
    const bool isKnown = late.code.key != 0;
    const std::string code =
        isKnown ? mention(run.trace.strings[late.code.key]) : "code that is not traced";
    const std::string who = count > kMostNamed ? formatCount(count, "rank") : listed(names);
    Finding finding{
        .key = "late_rank",
        .title = fmt::format("Collectives wait for {}, which {} late from {}", who,
                             count == 1 ? "comes" : "come", code),
        .detail = fmt::format(
            "There are {}, typically {} after the other members of the process group.",
            formatCount(late.delays.size(), "late arrival"), formatDuration(medianOf(late.delays))),
        .name = fmt::format("{}", fmt::join(names, ", ")),
        .advice = isKnown
                      ? fmt::format("Make {} as quick there as on the other ranks, share its work "
                                    "among them, or move it off the main thread.",
                                    code)
                      : "Record again with Python stacks or marked ranges to see what delays them.",
        .cost = std::min(late.total, run.span.length()),
        .bound = true};
    if (isKnown)
        finding.link = {.slice = run.trace.slice(late.code.example).id};
    else
        finding.link = {.range = late.onTime.removed.begin()->second.front(),
                        .lane = late.onTime.removed.begin()->first};
    return finding;
}

/// The first step of another kind, such as evaluation after training, is warm-up too.
void dropFirstOfNewKinds(const Trace& trace, std::vector<Slice>& steps) {
    std::set<LabelId> labels;
    std::set<std::string> kinds;
    std::erase_if(steps, [&](const Slice& step) {
        return labels.insert(step.label).second &&
               kinds.insert(canonicalName(trace.name(step.label))).second && kinds.size() > 1;
    });
}

/// Horovod's lanes are tensors, so there is no rank's work to replay.
void suspectLateNegotiators(const ThreadRun& run, Suspects& suspects) {
    std::map<std::string_view, PauseGroup> ranks;
    for (const Pause& pause : run.pauses) {
        if (pause.reason.kind == kind::kStraggler && pause.reason.collective.call == nullptr)
            ranks[pause.reason.name].add(pause, pause.explained());
    }
    for (const auto& [rank, waits] : largestGroups(ranks)) {
        suspects.push_back(
            {{.key = "late_rank",
              .title = fmt::format("Negotiations wait for {}", rank),
              .detail = fmt::format("It is the last to ask in {}, which last for {} of the run.",
                                    formatCount(waits->ranges.size(), "negotiation"),
                                    percentOf(waits->wallTime(), run.span.length())),
              .link = waits->longest->link(),
              .name = std::string(rank),
              .advice = fmt::format(
                  "Profile {} itself, since this timeline does not show what it was doing.", rank),
              .cost = waits->wallTime(),
              .evidence = Evidence::Proven}});
    }
}

} // namespace

void suspectLateRanks(const ThreadRun& run, Suspects& suspects, const Job& job) {
    suspectLateNegotiators(run, suspects);
    std::map<StringId, LateRanks> byCode;
    for (auto& [rank, arrivals] : lateArrivalsOf(run)) {
        job.checkpoint();
        const std::optional<CodeTimes::Entry> code = codeBehind(run, arrivals);
        // A rank that is late from waiting in another group only passes the delay on.
        if (code && code->key == 0)
            continue;
        LateRanks& late = byCode[code ? code->key : 0];
        if (code && code->total > late.code.total)
            late.code = *code;
        for (const LateArrival& arrival : arrivals) {
            late.lateness[rank] = saturatingAdd(late.lateness[rank], arrival.lateness.length());
            late.total = saturatingAdd(late.total, arrival.lateness.length());
            late.delays.push_back(arrival.lateness.length());
            late.onTime.removed[run.attribution.collectives().callerOf(*arrival.call)].push_back(
                arrival.lateness);
        }
    }
    for (const auto& [code, late] : largestGroups(byCode)) {
        Finding finding = describeLateRanks(run, *late);
        finding.speedup = replayedSpeedup(run, late->onTime, job);
        suspects.push_back({std::move(finding), code});
    }
}

void suspectSlowSteps(const ThreadRun& run, Suspects& suspects, const Job& job) {
    constexpr Nanos kSlowerBy = 3;
    constexpr std::size_t kFewestSteps = 4;
    constexpr std::size_t kMostCompared = 16;
    constexpr Nanos kSamples = 96;
    const Trace& trace = run.trace;
    std::vector<RankSteps> ranks = findSteps(trace, job);
    if (ranks.empty())
        return;
    std::vector<Slice>& steps = ranks.front().steps;
    steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(warmUpSteps(steps)));
    dropFirstOfNewKinds(trace, steps);
    std::erase_if(steps, [&run](const Slice& step) {
        return run.span.overlap(step.range()) < step.duration;
    });
    if (steps.size() < kFewestSteps)
        return;
    stableSort(steps, [](const Slice& a, const Slice& b) { return a.duration > b.duration; });
    const Slice usual = steps[steps.size() / 2];
    const auto sample = [&trace](CodeTimes& profile, const Slice& step) {
        if (const std::optional<SliceRef> ref = trace.findSlice(step.id))
            sampleCode(profile, trace, ref->lane, step.range(), kSamples);
    };
    CodeTimes slowCode;
    CodeTimes usualCode;
    std::size_t count = 0;
    Nanos excess = 0;
    for (; steps[count].duration / kSlowerBy > usual.duration; ++count) {
        excess = saturatingAdd(excess, steps[count].duration - usual.duration);
        if (count < kMostCompared) {
            sample(slowCode, steps[count]);
            sample(usualCode, usual);
        }
    }
    const std::optional<CodeTimes::Entry> code = largestExcess(slowCode, usualCode);
    // A step that waits for another rank is that rank's finding.
    if (!code || code->key == 0)
        return;
    const bool isKnown = labelAt(trace, code->example).role != SliceRole::Step;
    const std::string name =
        isKnown ? mention(trace.strings[code->key]) : "code that is not traced";
    suspects.push_back(
        {{.key = "slow_steps",
          .title = fmt::format("{} of {} steps {} held up by {}", count, steps.size(),
                               count == 1 ? "is" : "are", name),
          .detail =
              fmt::format("A usual step takes {}, and the slowest {}.",
                          formatDuration(usual.duration), formatDuration(steps.front().duration)),
          .link = Link{.slice = steps.front().id},
          .name = culpritName(trace, code->key),
          .advice =
              isKnown
                  ? fmt::format("Find what {} does differently in those steps, or do it ahead of "
                                "time on another thread.",
                                name)
                  : "Record those steps again with operators or Python stacks to see what they do.",
          .cost = excess,
          .speedup = speedupFrom(run.span.length(), excess),
          .bound = true,
          .evidence = isKnown ? Evidence::Proven : Evidence::None},
         code->key});
}

} // namespace stallview
