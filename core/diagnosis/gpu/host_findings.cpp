#include "core/analysis/canonical_name.h"
#include "core/base/quantile.h"
#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/gpu/loss_review.h"
#include "core/diagnosis/phrases.h"
#include "core/import/producers/short_name.h"

#include <fmt/format.h>
#include <numeric>
#include <set>

// The findings about time that devices lose to their hosts.
namespace stallview {
namespace {

/// Returns the gap that follows a synchronisation, or the call's own time if no kernel follows.
LossExample gapAfter(TimeRange wait, const GpuRun::Device& device) {
    const std::vector<DeviceSlice>& work = device.work.all;
    const Nanos end = saturatingAdd(wait.end, -device.timing.skew);
    const auto next = std::find_if(work.begin(), work.end(), [end](const DeviceSlice& each) {
        return each.state == state::Compute && each.range.begin > end;
    });
    return next == work.end() ? LossExample{wait, device.streams.front()}
                              : LossExample{{end, next->range.begin}, next->lane};
}

} // namespace

Evidence LossReview::hostEvidence(const LossExample& example) const {
    const GpuRun::Device& device = *m_gpus.deviceOf(example.lane);
    std::size_t place = 0;
    const DeviceSlice* next = device.work.nextFrom(example.range.end, place);
    const bool isLinked =
        m_gpus.launchOf(next != nullptr ? *next : device.work.all.back()).has_value();
    return isLinked && device.timing.skew == 0 ? Evidence::Proven : Evidence::Coincident;
}

Nanos LossReview::replayed(IntervalSet HostCalls::*removed) const {
    std::vector<Nanos> saved(m_times.size());
    parallelFor(m_job, saved.size(), [&](std::size_t i) {
        const DeviceTime& time = m_times[i];
        // The replay takes the device for idle where its kernels were lost, which is no gain.
        saved[i] = std::max<Nanos>(0, replayWithout(time.host.*removed, m_gpus, *time.device,
                                                    time.host, time.steady, m_job) -
                                          time.losses.totalOf({Loss::Lost, ""}));
    });
    return std::accumulate(saved.begin(), saved.end(), Nanos{0}, saturatingAdd);
}

void LossReview::addLaunches() {
    const LossGroup& small = m_groups[Loss::SmallLaunches];
    const LossGroup& latency = m_groups[Loss::Latency];
    const Nanos total = saturatingAdd(small.total, latency.total);
    if (!matters(total))
        return;
    std::vector<Nanos> durations;
    std::set<SliceId> launches;
    std::size_t launched = 0;
    const DeviceTime& first = m_times.front();
    const GapAttribution attribution = m_gpus.attribution(*first.device);
    for (const DeviceSlice& work : first.device->work.all) {
        constexpr std::size_t kSample = 20'000;
        if (work.state != state::Compute || !first.steady.contains(work.range.begin) ||
            durations.size() == kSample)
            continue;
        durations.push_back(work.range.length());
        if (const std::optional<Launch> launch = attribution.launchOf(work)) {
            launches.insert(launch->slice);
            ++launched;
        }
    }
    const bool usesGraphs = launches.size() < launched / 2;
    const bool isCompiled =
        std::any_of(m_trace.labels.begin(), m_trace.labels.end(),
                    [](const Label& label) { return label.role == SliceRole::CompiledCode; });
    const bool isHostBound = small.total >= latency.total;
    const Losses::Entry& example = (isHostBound ? small : latency).entries.front();
    GpuFinding& finding = add("launch_bound", total, example, hostEvidence(example.example));
    finding.name = "kernel launches";
    const Nanos median = medianOf(durations);
    finding.detail =
        fmt::format("The GPU is idle between launches for {}. The median kernel runs for {}.",
                    amount(total), formatDuration(median));
    if (const std::size_t copies = first.device->work.transfer.all().size();
        copies > first.device->work.all.size() * 3 / 4 && copies > 100) {
        finding.title = "The host launches many small copies, one at a time";
        finding.detail +=
            fmt::format(" Of its {} pieces of work, {} are copies.",
                        formatCount(static_cast<std::int64_t>(first.device->work.all.size())),
                        formatCount(static_cast<std::int64_t>(copies)));
        finding.advice = "Merge the copies, and look for operators that fall back to the host, "
                         "which copy their data both ways.";
        finding.remedy = "Fewer copies";
        return;
    }
    if (constexpr Nanos kLargeKernel = 200 * kMicrosecond; median >= kLargeKernel) {
        finding.title = "The GPU waits for each launch";
        finding.advice = "Let the host run ahead, so that the next kernel is queued before the "
                         "last one ends.";
        finding.remedy = "Keeping its queue filled";
        return;
    }
    finding.title = isHostBound ? "The host launches small kernels too slowly"
                                : "Launch latency adds up between many small kernels";
    finding.advice =
        usesGraphs ? "Most kernels come from graphs already. Capture the rest of the step too, "
                     "fuse kernels, or use a larger batch."
        : isCompiled
            ? "Some kernels are compiled already. Capture the step in a CUDA or HIP graph, as "
              "torch.compile's mode reduce-overhead does, or use a larger batch."
            : "Capture the step in a CUDA or HIP graph, fuse kernels with a compiler such as "
              "torch.compile, or use a larger batch.";
    finding.remedy = usesGraphs   ? "Fusing kernels"
                     : isCompiled ? "Graphs"
                                  : "Graphs or fused kernels";
}

void LossReview::addLoader() {
    const LossGroup& group = m_groups[Loss::DataLoading];
    if (!matters(group.total))
        return;
    // A loader that is slow on one rank only has been booked to that straggler.
    const bool isShared = !group.isPartlyStraggling;
    const Losses::Entry& entry = group.entries.front();
    GpuFinding& finding =
        add("data_loading",
            isShared ? std::max(group.total, replayed(&HostCalls::loading)) : group.total, entry,
            hostEvidence(entry.example));
    finding.cost = perRank(group.total);
    for (const DeviceTime& time : m_times) {
        if (finding.name.empty() && time.host.longestLoad)
            finding.name = shortName(m_trace.name(m_trace.slice(*time.host.longestLoad).label));
    }
    finding.title = "The GPU waits for the data loader";
    finding.detail = fmt::format("It is idle while the host is in {} for {}.",
                                 mention(finding.name), amount(group.total));
    const auto isOwnCode = [](const Label& label) {
        return label.role == SliceRole::OwnCode || label.state == state::Loading;
    };
    if (const auto inner = nearest(m_trace, m_gpus.launches().find(entry.example.slice), isOwnCode);
        inner && m_trace.row(*inner).state(inner->index) != state::Loading)
        finding.detail += fmt::format(" The longest wait is mostly in {}.",
                                      mention(m_trace, m_trace.slice(*inner).label));
    finding.advice = "Prepare batches ahead of the step, in more workers, or make each sample "
                     "cheaper to read and decode.";
    finding.remedy = "A loader that keeps up";
}

void LossReview::addSynchronisation() {
    TotalsBy<std::string, std::pair<HostSynchronisation, const GpuRun::Device*>> sites;
    for (const DeviceTime& time : m_times) {
        for (const HostSynchronisation& wait : time.host.synchronisations) {
            if (time.steady.contains(wait.range.begin))
                sites.add(std::string(m_trace.name(m_trace.slice(wait.site).label)),
                          m_trace.slice(wait.site).duration, {wait, time.device});
        }
    }
    const Nanos own = m_groups[Loss::Synchronisation].total;
    const Nanos saved = sites.empty() ? 0 : std::max(own, replayed(&HostCalls::synchronising));
    if (!matters(saved))
        return;
    const auto top = sites.ranked().front();
    const LossExample example = gapAfter(top.example.first.range, *top.example.second);
    GpuFinding& finding =
        add("host_synchronisation", saved, {.example = example}, hostEvidence(example));
    finding.name = top.key;
    finding.link->slice = m_trace.slice(top.example.first.site).id;
    finding.title = fmt::format("The host keeps waiting for the GPU in {}", mention(top.key));
    finding.detail = fmt::format(
        "It is there for {} in {}. Each wait empties the GPU's queue, which costs {}.",
        formatDuration(perRank(top.total)),
        formatCount(std::max<std::uint64_t>(1, top.count / m_ranks.size()), "call"), amount(saved));
    if (own < saved / 2)
        finding.detail += " Most of that is the host's other work, which could then overlap the "
                          "GPU's, so other findings count it too.";
    finding.advice = "Keep values on the GPU, read them back once in many steps, and make "
                     "copies asynchronous with pinned memory.";
    finding.remedy = "Removing those waits";
}

void LossReview::addHostWork() {
    const std::vector<Losses::Entry>& entries = m_groups[Loss::HostWork].entries;
    for (std::size_t i = 0; i < std::min(entries.size(), kMostOfAKind + 1); ++i) {
        const Losses::Entry& entry = entries[i];
        if (!matters(entry.total))
            continue;
        GpuFinding& finding = add("host_work", entry.total, entry, hostEvidence(entry.example));
        finding.name = entry.key.name;
        finding.detail = fmt::format(
            "It has no work for {}, in {}.", amount(entry.total),
            formatCount(std::max<std::uint64_t>(1, entry.count / m_ranks.size()), "pause"));
        if (entry.key.name.empty()) {
            finding.key = "untraced_host_work";
            finding.title = "The GPU waits for host code that the trace does not name";
            finding.advice =
                "Mark the program's phases with NVTX, roctx or record_function. PyTorch can "
                "also record Python stacks (with_stack=True).";
            finding.remedy = "Finding and removing that work";
            continue;
        }
        finding.title =
            fmt::format("The GPU waits while the host runs {}", mention(entry.key.name));
        finding.advice = "Do that work ahead of time in another thread or process, move it to "
                         "the GPU, or make it cheaper.";
        finding.remedy = "Taking that off the GPU's path";
        const std::optional<SliceRef> blamed = m_gpus.launches().find(entry.example.slice);
        if (!blamed)
            continue;
        const LabelId label = m_trace.slice(*blamed).label;
        if (shortName(canonicalName(m_trace.name(label))) != entry.key.name)
            finding.detail += fmt::format(" The longest is mostly in {}.", mention(m_trace, label));
        else if (m_trace.labels[label].role == SliceRole::Launch)
            finding.advice =
                "A launch that takes this long usually loads a kernel's code at its first use. "
                "Run a few steps before profiling, to see whether it comes again.";
    }
}

} // namespace stallview
