#include "core/diagnosis/gpu/gpu_findings.h"

#include "core/analysis/canonical_name.h"
#include "core/analysis/short_name.h"
#include "core/base/quantile.h"
#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/phrases.h"
#include "core/import/runs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>
#include <set>

namespace stallview {
namespace {

/// A loss under this part of the time is not worth a finding.
constexpr Nanos kSmallestPart = 100;
constexpr std::size_t kMostOfAKind = 3;

/// The losses of one class, over all devices.
struct LossGroup {
    Nanos total = 0;
    bool isPartlyStraggling = false;    // some of it has been taken out, as a straggler's cause
    std::vector<Losses::Entry> entries; // largest first

    [[nodiscard]] std::vector<std::string> firstNames() const {
        std::vector<std::string> names;
        for (const Losses::Entry& entry : entries) {
            if (names.size() < kMostOfAKind && entry.total >= total / 10)
                names.push_back(entry.key.name);
        }
        return names;
    }
};

class LossReview {
public:
    LossReview(const GpuRun& gpus, const std::vector<DeviceTime>& times, const Job& job)
        : m_gpus(gpus), m_trace(gpus.trace()), m_times(times), m_job(job) {
        Losses all;
        for (const DeviceTime& time : times) {
            all.add(time.losses);
            m_steady = saturatingAdd(m_steady, time.steady.length());
            RankTime& rank = m_ranks[gpus.ranks()[time.device->rank]];
            rank.losses.add(time.losses);
            rank.compute = saturatingAdd(rank.compute, time.compute);
        }
        for (const Losses::Entry& entry : all.ranked()) {
            LossGroup& group = m_groups[entry.key.loss];
            group.total = saturatingAdd(group.total, entry.total);
            group.entries.push_back(entry);
        }
    }

    std::vector<GpuFinding> findings() && {
        // Stragglers come first, since they take their own causes out of the other losses.
        addStragglers();
        addLaunches();
        addLoader();
        addSynchronisation();
        addHostWork();
        addCommunication();
        addTransfers();
        addDriver();
        addUnknown();
        addApart();
        return std::move(m_findings);
    }

private:
    struct RankTime {
        Losses losses;
        Nanos compute = 0;
    };

    [[nodiscard]] Nanos perRank(Nanos total) const {
        return total / static_cast<Nanos>(m_ranks.size());
    }
    [[nodiscard]] bool matters(Nanos total) const {
        return total > 0 && total >= m_steady / kSmallestPart;
    }
    [[nodiscard]] std::string amount(Nanos total) const {
        return fmt::format("{}{}, {} of the time", formatDuration(perRank(total)),
                           m_ranks.size() > 1 ? " on each GPU" : "", percentOf(total, m_steady));
    }

    /// `total` is summed over the devices. The gain is a bound, since a fix seldom takes all of it.
    GpuFinding& add(std::string key, Nanos total, const Losses::Entry& example, Evidence evidence) {
        GpuFinding& finding = m_findings.emplace_back();
        finding.key = std::move(key);
        finding.cost = perRank(total);
        finding.speedup = speedupFrom(m_steady, total);
        finding.bound = true;
        finding.evidence = evidence;
        finding.link = {.range = example.example.range, .lane = example.example.lane};
        return finding;
    }

    /// A launch ties the device's wait to the host, unless the trace has none or the clocks
    /// disagree.
    [[nodiscard]] Evidence hostEvidence(const LossExample& example) const {
        const GpuRun::Device& device = *m_gpus.deviceOf(example.lane);
        const DeviceSlice* next = device.work.nextFrom(example.range.end);
        const bool isLinked =
            m_gpus.launchOf(next != nullptr ? *next : device.work.all.back()).has_value();
        return isLinked && device.timing.skew == 0 ? Evidence::Proven : Evidence::Coincident;
    }

    [[nodiscard]] Nanos replayed(IntervalSet HostCalls::*removed) const {
        std::vector<Nanos> saved(m_times.size());
        parallelFor(m_job, saved.size(), [&](std::size_t i) {
            const DeviceTime& time = m_times[i];
            saved[i] = replayWithout(time.host.*removed, m_gpus, *time.device, time.host,
                                     time.steady, m_job);
        });
        return std::accumulate(saved.begin(), saved.end(), Nanos{0}, saturatingAdd);
    }

    /// Says what the late rank spent more time on than the others, and takes that out of the
    /// losses.
    std::string takeExcessOf(const std::string& late) {
        const RankTime& own = m_ranks.at(late);
        const auto excess = [&](const auto& timeOf) {
            std::vector<Nanos> others;
            for (const auto& [name, rank] : m_ranks) {
                if (name != late)
                    others.push_back(timeOf(rank));
            }
            return timeOf(own) - medianOf(std::move(others));
        };
        std::pair<Nanos, const LossKey*> most{
            excess([](const RankTime& rank) { return rank.compute; }), nullptr};
        const std::vector<Losses::Entry> entries = own.losses.ranked();
        for (std::size_t i = 0; i < std::min<std::size_t>(entries.size(), 8); ++i) {
            const LossKey& key = entries[i].key;
            const Nanos more =
                excess([&key](const RankTime& rank) { return rank.losses.totalOf(key); });
            if (key.loss != Loss::Straggler && key.loss != Loss::Communication && more > most.first)
                most = {more, &key};
        }
        if (most.first <= 0)
            return {};
        if (most.second == nullptr)
            return fmt::format(" Its kernels take {} longer than the others'.",
                               formatDuration(most.first));
        LossGroup& group = m_groups[most.second->loss];
        group.total -= most.first;
        group.isPartlyStraggling = true;
        for (Losses::Entry& entry : group.entries)
            entry.total -= entry.key == *most.second ? most.first : 0;
        return fmt::format(" It loses {} more than the others to {}.", formatDuration(most.first),
                           most.second->name.empty() ? std::string(describeLoss(most.second->loss))
                                                     : mention(most.second->name));
    }

    void addStragglers() {
        const LossGroup& group = m_groups[Loss::Straggler];
        const auto others = static_cast<double>(std::max<std::size_t>(1, m_ranks.size() - 1));
        // Where no rank stands out, each is late now and then, and the cause is not in one of them.
        Nanos spread = group.total;
        for (std::size_t i = 0; i < std::min(group.entries.size(), kMostOfAKind); ++i) {
            const Losses::Entry& late = group.entries[i];
            if (!matters(late.total) || late.total < group.total / 5 ||
                !m_ranks.contains(late.key.name))
                break;
            spread -= late.total;
            // The late rank does not wait itself, but it would finish sooner along with the rest.
            const auto wall = static_cast<Nanos>(std::min(
                static_cast<double>(m_steady),
                static_cast<double>(late.total) * static_cast<double>(m_ranks.size()) / others));
            const bool isProven = m_gpus.collectives().of(late.example.slice).collective->isProven;
            GpuFinding& finding =
                add("straggler", wall, late, isProven ? Evidence::Proven : Evidence::Coincident);
            finding.name = late.key.name;
            finding.title = fmt::format("The other GPUs wait in collectives for {}", late.key.name);
            finding.detail =
                fmt::format("It joins last, and each of the others waits for {}, {} of the time.{}",
                            formatDuration(finding.cost), percentOf(wall, m_steady),
                            takeExcessOf(late.key.name));
            finding.advice =
                "Even out the ranks' work, and move what only this rank does, such as logging or "
                "saving, out of the step. If its kernels alone are slower, check that GPU's clock "
                "and temperature.";
            finding.remedy = "Bringing that rank in line";
        }
        if (!matters(spread))
            return;
        GpuFinding& finding =
            add("uneven_ranks", spread, group.entries.front(), Evidence::Coincident);
        finding.title = "The GPUs reach collectives at different times";
        finding.name = "several ranks";
        finding.detail =
            fmt::format("They wait for each other for {}, and no one rank is usually the last.",
                        amount(spread));
        finding.advice = "Give the ranks equal work in each step, for example by batching samples "
                         "of similar length.";
        finding.remedy = "Evening out their work";
    }

    void addLaunches() {
        const LossGroup& small = m_groups[Loss::SmallLaunches];
        const LossGroup& latency = m_groups[Loss::Latency];
        const Nanos total = saturatingAdd(small.total, latency.total);
        if (!matters(total))
            return;
        std::vector<Nanos> durations;
        std::set<SliceId> launches;
        std::size_t launched = 0;
        const DeviceTime& first = m_times.front();
        for (const DeviceSlice& work : first.device->work.all) {
            constexpr std::size_t kSample = 20'000;
            if (work.state != state::Compute || !first.steady.contains(work.range.begin) ||
                durations.size() == kSample)
                continue;
            durations.push_back(work.range.length());
            if (const std::optional<Launch> launch =
                    m_gpus.attribution(*first.device).launchOf(work)) {
                launches.insert(launch->slice);
                ++launched;
            }
        }
        const bool usesGraphs = launches.size() < launched / 2;
        const bool isHostBound = small.total >= latency.total;
        const Losses::Entry& example = (isHostBound ? small : latency).entries.front();
        GpuFinding& finding = add("launch_bound", total, example, hostEvidence(example.example));
        finding.name = "kernel launches";
        finding.title = isHostBound ? "The host launches small kernels too slowly"
                                    : "Launch latency adds up between many small kernels";
        finding.detail =
            fmt::format("The GPU is idle between launches for {}. The median kernel runs for {}.",
                        amount(total), formatDuration(medianOf(std::move(durations))));
        finding.advice = usesGraphs ? "Most kernels come from graphs already. Capture the rest of "
                                      "the step too, fuse kernels, or use a larger batch."
                                    : "Capture the step in a CUDA or HIP graph, fuse kernels with "
                                      "a compiler such as torch.compile, or use a larger batch.";
        finding.remedy = usesGraphs ? "Fusing kernels" : "Graphs or fused kernels";
    }

    void addLoader() {
        const LossGroup& group = m_groups[Loss::DataLoading];
        if (!matters(group.total))
            return;
        // A loader that is slow on one rank only has been booked to that straggler.
        const bool isShared = !group.isPartlyStraggling;
        const Losses::Entry& entry = group.entries.front();
        GpuFinding& finding =
            add("data_loading",
                isShared ? std::max(group.total, replayed(&HostCalls::loading)) : group.total,
                entry, hostEvidence(entry.example));
        finding.cost = perRank(group.total);
        for (const DeviceTime& time : m_times) {
            if (finding.name.empty() && time.host.longestLoad)
                finding.name = shortName(m_trace.name(m_trace.slice(*time.host.longestLoad).label));
        }
        finding.title = "The GPU waits for the data loader";
        finding.detail = fmt::format("It is idle while the host is in {} for {}.",
                                     mention(finding.name), amount(group.total));
        finding.advice = "Prepare batches ahead of the step, in more workers, or make each sample "
                         "cheaper to read and decode.";
        finding.remedy = "A loader that keeps up";
    }

    void addSynchronisation() {
        TotalsBy<std::string> sites;
        for (const DeviceTime& time : m_times) {
            for (const HostSynchronisation& wait : time.host.synchronisations) {
                if (time.steady.contains(wait.range.begin))
                    sites.add(std::string(m_trace.name(m_trace.slice(wait.site).label)),
                              m_trace.slice(wait.site).duration, wait.range);
            }
        }
        const Nanos own = m_groups[Loss::Synchronisation].total;
        const Nanos saved = sites.empty() ? 0 : std::max(own, replayed(&HostCalls::synchronising));
        if (!matters(saved))
            return;
        const auto top = sites.ranked().front();
        const LossExample example{top.example, m_times.front().device->streams.front()};
        GpuFinding& finding =
            add("host_synchronisation", saved, {.example = example}, hostEvidence(example));
        finding.name = top.key;
        finding.title = fmt::format("The host keeps waiting for the GPU in {}", mention(top.key));
        finding.detail = fmt::format(
            "It is there for {} in {}. Each wait empties the GPU's queue, which costs {}.",
            formatDuration(perRank(top.total)),
            formatCount(std::max<std::uint64_t>(1, top.count / m_ranks.size()), "call"),
            amount(saved));
        finding.advice = "Keep values on the GPU, read them back once in many steps, and make "
                         "copies asynchronous with pinned memory.";
        finding.remedy = "Removing those waits";
    }

    void addHostWork() {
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
                finding.advice = "Record Python stacks (with_stack=True), or mark the step's "
                                 "phases with record_function or NVTX.";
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
                finding.detail +=
                    fmt::format(" The longest is mostly in {}.", mention(m_trace, label));
            else if (m_trace.labels[label].role == SliceRole::Launch)
                finding.advice =
                    "A launch that takes this long usually loads a kernel's code at its first use. "
                    "Run a few steps before profiling, to see whether it comes again.";
        }
    }

    void addCommunication() {
        const LossGroup& group = m_groups[Loss::Communication];
        if (!matters(group.total))
            return;
        Nanos all = 0;
        for (const DeviceTime& time : m_times) {
            for (const DeviceSlice& kernel : time.device->work.communication.all())
                all = saturatingAdd(all, kernel.range.overlap(time.steady));
        }
        const Nanos hidden =
            std::max<Nanos>(0, all - group.total - m_groups[Loss::Straggler].total);
        GpuFinding& finding =
            add("exposed_communication", group.total, group.entries.front(), Evidence::Coincident);
        finding.name = fmt::format("{}", fmt::join(group.firstNames(), ", "));
        finding.title = "Communication is not hidden behind compute";
        finding.detail =
            fmt::format("Only communication runs for {}. Compute overlaps {} of all communication.",
                        amount(group.total), hidden > 0 ? percentOf(hidden, all) : "none");
        finding.advice =
            hidden > all / 2
                ? "Much of it overlaps already, so send less: use a lower precision, or accumulate "
                  "gradients over several batches."
                : "Start each collective earlier, so that it runs beside compute, or send less.";
        if (worldSizeOf(m_trace.sources.front()) > static_cast<std::int64_t>(m_ranks.size()))
            finding.advice += " Open every rank's trace first: this may be time spent waiting for "
                              "a rank that is missing here.";
        finding.remedy = "Hiding it";
    }

    void addTransfers() {
        const LossGroup& group = m_groups[Loss::Transfer];
        if (!matters(group.total))
            return;
        const Losses::Entry& top = group.entries.front();
        const std::optional<SliceRef> copy = m_gpus.launches().find(top.example.slice);
        GpuFinding& finding = add("exposed_transfer", group.total, top, Evidence::Coincident);
        finding.name = fmt::format("{}", fmt::join(group.firstNames(), ", "));
        finding.title = "Copies are not hidden behind compute";
        finding.detail = fmt::format("Only copies run for {}, mostly {}.", amount(group.total),
                                     mention(top.key.name));
        if (const auto op =
                nearestInRole(m_trace, m_gpus.launches().launchOf(*copy), SliceRole::Operator))
            finding.detail += fmt::format(" The longest was issued by {}.",
                                          mention(m_trace, m_trace.slice(*op).label));
        finding.advice = m_trace.labels[m_trace.slice(*copy).label].role == SliceRole::PageableCopy
                             ? "Pin the host's memory, and copy on a stream of its own while the "
                               "step before still computes."
                             : "Make fewer and larger copies, on a stream of their own, or keep "
                               "the data on the device.";
        finding.remedy = "Hiding them";
    }

    /// Adds a finding whose words do not depend on the trace.
    GpuFinding* addPlain(Loss loss, std::string key, std::string title, std::string advice,
                         Evidence evidence) {
        const LossGroup& group = m_groups[loss];
        if (!matters(group.total))
            return nullptr;
        GpuFinding& finding = add(std::move(key), group.total, group.entries.front(), evidence);
        const std::optional<SliceRef> blamed =
            m_gpus.launches().find(group.entries.front().example.slice);
        finding.name =
            blamed ? shortName(m_trace.name(m_trace.slice(*blamed).label)) : describeLoss(loss);
        finding.title = std::move(title);
        finding.detail = fmt::format("That takes {}.", amount(group.total));
        finding.advice = std::move(advice);
        return &finding;
    }

    void addDriver() {
        if (GpuFinding* finding =
                addPlain(Loss::Allocation, "memory_allocation",
                         "The GPU waits while the host allocates and frees memory",
                         "Reuse buffers and keep their sizes steady, so that the allocator's cache "
                         "serves them.",
                         Evidence::Coincident))
            finding->remedy = "Reusing memory";
        if (GpuFinding* finding = addPlain(
                Loss::EventWait, "event_wait", "The GPU's streams wait for events",
                "Look at the stream or device that records those events.", Evidence::Proven))
            finding->remedy = "Removing that dependency";
    }

    void addUnknown() {
        if (GpuFinding* finding = addPlain(
                Loss::Held, "unexplained_delay",
                "Launched work did not start, and the trace cannot say why",
                "Another process may share the GPU, or work may be missing from the trace. Record "
                "with a system profiler, such as Nsight Systems or rocprofv3.",
                Evidence::None)) {
            const LossExample& example = m_groups[Loss::Held].entries.front().example;
            for (const LaneId lane : m_gpus.deviceOf(example.lane)->hosts) {
                if (const std::optional<SliceRef> ref =
                        deepestCovering(m_trace, lane, example.range)) {
                    finding->detail +=
                        fmt::format(" During the longest delay, of {}, the host was in {}.",
                                    formatDuration(example.range.length()),
                                    mention(m_trace, m_trace.slice(*ref).label));
                    break;
                }
            }
        }
        addPlain(Loss::NoLaunch, "no_host_activity",
                 "The GPU is idle, and the trace cannot say why",
                 "Record the host's activity and its launches too.", Evidence::None);
    }

    /// Adds what is no fault of the job's steady state, and so has no gain.
    void addApart() {
        const auto apart = [](GpuFinding* finding) {
            if (finding != nullptr)
                finding->speedup.reset();
            return finding;
        };
        apart(addPlain(Loss::Compilation, "compilation",
                       "The GPU waits while kernels are compiled and loaded",
                       "This is usually done once. Run more steps before profiling; if it stays, "
                       "look for shapes that change between steps.",
                       Evidence::Coincident));
        apart(addPlain(Loss::Profiler, "profiler_overhead", "The GPU waits for the profiler itself",
                       "The job does not lose this time when it runs without the profiler.",
                       Evidence::Coincident));
        if (GpuFinding* finding = apart(addPlain(
                Loss::WarmUp, "warm_up", "The first steps are warm-up", "", Evidence::Coincident)))
            finding->detail =
                fmt::format("The GPU loses {} in them. The other findings leave them out.",
                            formatDuration(finding->cost));
        if (GpuFinding* finding = apart(
                addPlain(Loss::Lost, "lost_kernels",
                         "The profiler lost kernels, so the GPU may have been busier than it seems",
                         "Record fewer steps or give the profiler larger buffers. Some versions "
                         "lose the kernels of graphs.",
                         Evidence::None));
            finding != nullptr && m_groups[Loss::Lost].total >= m_steady / 10)
            finding->severity = Finding::Severity::Warning;
    }

    const GpuRun& m_gpus;
    const Trace& m_trace;
    const std::vector<DeviceTime>& m_times;
    const Job& m_job;
    Nanos m_steady = 0; // summed over the devices
    std::map<std::string, RankTime> m_ranks;
    std::map<Loss, LossGroup> m_groups;
    std::vector<GpuFinding> m_findings;
};

} // namespace

std::vector<GpuFinding> findGpuLosses(const GpuRun& gpus, const std::vector<DeviceTime>& times,
                                      const Job& job) {
    return LossReview(gpus, times, job).findings();
}

} // namespace stallview
