#include "core/diagnosis/gpu/gpu_diagnosis.h"

#include "core/base/units.h"
#include "core/diagnosis/gpu/loss_review.h"
#include "core/diagnosis/phrases.h"
#include "core/import/producers/short_name.h"
#include "core/import/runs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace stallview {
namespace {

Budget gpuBudget(const std::vector<DeviceTime>& times) {
    // Smaller losses share one part without a name in each kind.
    constexpr std::size_t kMostNamed = 10;
    Losses losses;
    Nanos compute = 0;
    std::set<std::size_t> ranks;
    for (const DeviceTime& time : times) {
        losses.add(time.losses);
        compute = saturatingAdd(compute, time.compute);
        ranks.insert(time.device->rank);
    }
    Budget budget{"GPU",
                  ranks.size(),
                  0,
                  {{"compute", "", compute, false, Link{.range = times.front().steady}}}};
    std::map<std::string_view, BudgetPart> rest;
    for (const Losses::Entry& entry : losses.ranked()) {
        const std::string_view kind = kindOfLoss(entry.key.loss);
        BudgetPart part{
            std::string(kind),
            entry.key.name.empty() ? std::string(describeLoss(entry.key.loss)) : entry.key.name,
            entry.total, true, Link{.range = entry.example.range, .lane = entry.example.lane}};
        if (budget.parts.size() <= kMostNamed) {
            budget.parts.push_back(std::move(part));
        } else if (const auto [other, isNew] = rest.try_emplace(kind, part); !isNew) {
            other->second.name.clear();
            other->second.total = saturatingAdd(other->second.total, part.total);
        }
    }
    for (auto& entry : rest)
        budget.parts.push_back(std::move(entry.second));
    budget.span = budget.total() / static_cast<Nanos>(ranks.size());
    return budget;
}

/// Names the kernels with the most time. It has no gain, since a trace cannot say how much quicker
/// a kernel could be.
std::optional<Finding> topKernels(const GpuRun& gpus, const std::vector<DeviceTime>& times,
                                  std::uint64_t ranks) {
    constexpr std::size_t kMostNamed = 3;
    TotalsBy<StringId, SliceId> byId;
    for (const DeviceTime& time : times) {
        for (const DeviceSlice& kernel : time.device->work.all) {
            if (kernel.state == state::Compute && kernel.range.overlap(time.steady) > 0)
                byId.add(gpus.trace().labels[kernel.label].name, kernel.range.overlap(time.steady),
                         kernel.id);
        }
    }
    TotalsBy<std::string, SliceId> byName;
    for (const auto& entry : byId.ranked())
        byName.merge({shortName(gpus.trace().strings[entry.key]), entry.total, entry.count,
                      entry.longest, entry.example});
    if (byName.empty())
        return {};
    const auto ranked = byName.ranked();
    std::vector<std::string> names;
    std::vector<std::string> shares;
    Nanos total = 0;
    for (const auto& entry : ranked) {
        if (names.size() == kMostNamed || total > byName.total() / 3 * 2)
            break;
        names.push_back(entry.key);
        shares.push_back(
            fmt::format("{} ({})", mention(entry.key), percentOf(entry.total, byName.total())));
        total = saturatingAdd(total, entry.total);
    }
    return Finding{.key = "top_kernels",
                   .title = fmt::format(
                       "{} {} {} of the compute", formatCount(names.size(), "kernel"),
                       names.size() == 1 ? "takes" : "take", percentOf(total, byName.total())),
                   .detail = fmt::format("The most time goes to {}.", listed(shares)),
                   .link = Link{.slice = ranked.front().example},
                   .name = fmt::format("{}", fmt::join(names, ", ")),
                   .advice = "The Operators panel shows where they are launched, with their shapes "
                             "and the rate that they reach.",
                   .cost = total / static_cast<Nanos>(ranks),
                   .evidence = Evidence::Proven};
}

/// A wait that is open when the profiler stops is normal, unless it has lasted for long.
std::optional<Finding> openWait(const Trace& run, Nanos span) {
    std::optional<Finding> found;
    for (LaneId lane = 0; lane < run.lanes.size() && run.totals.unfinished > 0; ++lane) {
        run.lanes[lane].waits.forEach(
            TimeRange::all(), std::max(kSecond, span / 4), [&](const Wait& wait, std::size_t) {
                if (!run.isUnfinished(wait.label) || (found && found->cost >= wait.duration))
                    return;
                found = {
                    .key = "hang",
                    .severity = Finding::Severity::Problem,
                    .title = fmt::format("The job appears to hang in {}", mention(run, wait.label)),
                    .detail = fmt::format("{} had waited there for {} when the trace ended.",
                                          run.lanePath(lane), formatDuration(wait.duration)),
                    .link = Link{.range = wait.range(), .lane = lane},
                    .name = shortName(run.name(wait.label)),
                    .advice =
                        "Check that every rank reaches the same collectives in the same order.",
                    .cost = wait.duration,
                    .evidence = Evidence::Proven,
                    .resultsInDoubt = true};
            });
    }
    return found;
}

std::optional<Finding> missingRanks(const Trace& run, std::uint64_t present) {
    const std::int64_t all = worldSizeOf(run.sources.front());
    if (all <= static_cast<std::int64_t>(present))
        return {};
    return Finding{.key = "missing_ranks",
                   .title = fmt::format("Only {} of the job's {} ranks {} here", present, all,
                                        present == 1 ? "is" : "are"),
                   .detail = "Time spent waiting for one of the others counts as communication.",
                   .advice = "Open the traces of all ranks together, to find the one that is late.",
                   .evidence = Evidence::Proven};
}

/// Without steps the budget covers only the devices' activity, which may be little of the run.
std::optional<Finding> briefUse(const Trace& run, Nanos span, TimeRange range) {
    Nanos host = 0;
    for (const Lane& lane : run.lanes) {
        if (lane.role != LaneRole::Host || lane.rows.empty() || lane.rows[0].empty())
            continue;
        const Row& row = lane.rows[0];
        host = std::max(host, range.overlap({row.start(0), row.at(row.size() - 1).end()}));
    }
    if (span >= host / 2)
        return {};
    return Finding{.key = "brief_gpu_use",
                   .title = fmt::format("The GPU is in use for only {} of the host's {}",
                                        formatDuration(span), formatDuration(host)),
                   .detail = "The rest is before its first work or after its last. The budget and "
                             "the other findings cover only the stretch between.",
                   .advice = "If the rest is start-up that does not matter, record a longer run. "
                             "Otherwise work on the host's code first.",
                   .cost = host - span,
                   .evidence = Evidence::Proven};
}

std::string firstSentence(const std::string& text) {
    const std::size_t stop = text.find(". ");
    return stop == std::string::npos ? text : text.substr(0, stop + 1);
}

/// The time that a verdict speaks of, summed over the devices.
struct JudgedTime {
    Nanos total = 0;
    Nanos compute = 0;
    bool leavesOutWarmUp = false;
};

/// It is the steady state, unless the range holds only warm-up.
JudgedTime judgedTime(const Budget& budget, const std::vector<DeviceTime>& times) {
    JudgedTime steady;
    for (const DeviceTime& time : times) {
        const Nanos lost = time.losses.total() - time.losses.totalOf({Loss::WarmUp, ""});
        steady.total = saturatingAdd(steady.total, time.steady.length());
        steady.compute = saturatingAdd(steady.compute, time.steady.length() - lost);
    }
    steady.leavesOutWarmUp = steady.total < budget.total();
    return steady.total > 0 ? steady : JudgedTime{budget.total(), budget.parts.front().total};
}

std::string gpuVerdict(const Diagnosis& diagnosis, const std::vector<DeviceTime>& times,
                       std::vector<GpuFinding> losses, const std::optional<Finding>& kernels,
                       const std::optional<Finding>& missing, bool isBrief) {
    constexpr double kWorthFixing = 1.1;
    const JudgedTime judged = judgedTime(diagnosis.budget, times);
    if (judged.leavesOutWarmUp)
        std::erase_if(losses, [](const GpuFinding& loss) { return loss.key == "warm_up"; });
    const Nanos span = judged.total / static_cast<Nanos>(diagnosis.budget.resources);
    const bool hasSteps = diagnosis.pace.unit == "step";
    const bool isOne = diagnosis.budget.resources == 1;
    const std::string computes =
        fmt::format("{} for {} of {}{}", isOne ? "GPU computes" : "GPUs compute",
                    percentOf(judged.compute, judged.total),
                    isBrief                     ? "that stretch"
                    : !hasSteps                 ? "the time"
                    : diagnosis.pace.units == 1 ? "the step"
                                                : "each step",
                    judged.leavesOutWarmUp ? " after the warm-up" : "");
    const auto costliest = std::max_element(
        losses.begin(), losses.end(), [](const auto& a, const auto& b) { return a.cost < b.cost; });
    const auto best =
        std::max_element(losses.begin(), losses.end(), [](const auto& a, const auto& b) {
            return a.speedup.value_or(1) < b.speedup.value_or(1);
        });
    if (losses.empty() ||
        (best->speedup.value_or(1) < kWorthFixing && costliest->cost < span / 10)) {
        const bool isGpuBound = judged.total - judged.compute < judged.total / 4;
        return fmt::format("The {}{}. {}", computes,
                           !isGpuBound ? ", and no one cause takes a tenth of it"
                           : isBrief   ? ""
                           : isOne     ? ", so its kernels limit this run"
                                       : ", so their kernels limit this run",
                           kernels ? kernels->detail : "It ran no kernel.");
    }
    // A loss without a gain, such as that of lost kernels, still leads where it is by far the
    // largest.
    const bool bestLeads =
        best->speedup.value_or(1) >= kWorthFixing && best->cost >= costliest->cost / 2;
    const GpuFinding& lead = bestLeads ? *best : *costliest;
    const std::string cost = fmt::format("The {}. {}", computes, lead.title);
    const std::string share = percentOf(lead.cost, span);
    if (lead.remedy.empty())
        return fmt::format("{}: {} of the time. {}", cost, share,
                           firstSentence(lead.advice.empty() ? lead.detail : lead.advice));
    if (missing && lead.key == "exposed_communication")
        return fmt::format("{}, which costs {}. {}, so that may be waiting for a late rank: open "
                           "every rank's trace.",
                           cost, share, missing->title);
    return fmt::format("{}, which costs {}. {} could make {} {}.", cost, share, lead.remedy,
                       hasSteps  ? "a step"
                       : isBrief ? "the stretch"
                                 : "the run",
                       describeGain(lead));
}

} // namespace

Diagnosis diagnoseGpus(const TracePtr& run, TimeRange range, const Job& job) {
    const GpuRun gpus(run, job);
    const std::vector<RankSteps> steps = findSteps(*run, job);
    const std::vector<DeviceTime> times = measureDevices(gpus, steps, range, job);
    Diagnosis diagnosis{.verdict = "No GPU has finished work in this part of the trace.",
                        .budget = {"GPU"}};
    if (!times.empty()) {
        TimeRange work = times.front().span;
        for (const DeviceTime& time : times)
            work = work.united(time.span);
        diagnosis.budget = gpuBudget(times);
        diagnosis.pace = paceOf(steps, work, range);
        // The ranks' clocks may differ, so a job's length is not the union of their spans.
        if (diagnosis.pace.durations.empty())
            diagnosis.pace.steady = diagnosis.budget.span;
        const std::vector<GpuFinding> losses = LossReview(gpus, times, job).findings();
        const std::optional<Finding> kernels = topKernels(gpus, times, diagnosis.budget.resources);
        const std::optional<Finding> missing = missingRanks(*run, diagnosis.budget.resources);
        const std::optional<Finding> brief = diagnosis.pace.unit == "step"
                                                 ? std::nullopt
                                                 : briefUse(*run, diagnosis.budget.span, range);
        diagnosis.verdict =
            (brief ? brief->title + ". " : "") +
            gpuVerdict(diagnosis, times, losses, kernels, missing, brief.has_value());
        diagnosis.findings.assign(losses.begin(), losses.end());
        for (const std::optional<Finding>& finding : {brief, kernels, missing}) {
            if (finding)
                diagnosis.findings.push_back(*finding);
        }
    }
    if (const std::optional<Finding> hang = openWait(*run, diagnosis.budget.span)) {
        diagnosis.unfinished = true;
        diagnosis.verdict = fmt::format("{}. {}", hang->title, hang->detail);
        diagnosis.findings.push_back(*hang);
    }
    return diagnosis;
}

} // namespace stallview
