#include "core/diagnosis/gpu/gpu_time.h"

#include "core/analysis/canonical_name.h"
#include "core/base/sorting.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/import/producers/short_name.h"

#include <map>
#include <set>

namespace stallview {
namespace {

/// A launch takes the host tens of microseconds, so a wait this long is for some other work.
constexpr Nanos kLongPause = 500 * kMicrosecond;
/// An idle device starts work sooner than this after its launch.
constexpr Nanos kLongestFirstDelay = 5 * kMillisecond;

/// The kind and description of each Loss, in its order.
constexpr std::pair<std::string_view, std::string_view> kLossWords[] = {
    {kind::kStraggler, "a late rank"},
    {kind::kCommunication, "communication"},
    {kind::kTransfer, "copies"},
    {kind::kHost, "data loading"},
    {kind::kHost, "synchronisation"},
    {kind::kHost, "launching small kernels"},
    {kind::kHost, "untraced code"},
    {kind::kHost, "memory allocation"},
    {kind::kQueued, "waiting for events"},
    {kind::kQueued, "launch latency"},
    {kind::kUnknown, "held after its launch"},
    {kind::kUnknown, "no launch in the trace"},
    {kind::kHost, "compiling and loading kernels"},
    {kind::kHost, "capturing graphs"},
    {"profiler", "the profiler's own time"},
    {"warm-up", "the first steps"},
    {kind::kUnknown, "kernels missing from the trace"}};
static_assert(std::size(kLossWords) == static_cast<std::size_t>(Loss::Lost) + 1);

constexpr std::pair<Loss, IntervalSet HostCalls::*> kLossesOfCalls[] = {
    {Loss::Profiler, &HostCalls::profiler},
    {Loss::Compilation, &HostCalls::compiling},
    {Loss::Capture, &HostCalls::capturing},
    {Loss::DataLoading, &HostCalls::loading},
    {Loss::Synchronisation, &HostCalls::synchronising},
    {Loss::Allocation, &HostCalls::allocating}};

bool isHostPart(const GapPart& part) {
    return part.kind == GapPart::Kind::Host || part.kind == GapPart::Kind::Untraced;
}

/// Books the parts of one device's gaps as losses.
class LossLedger {
public:
    LossLedger(const GpuRun& gpus, DeviceTime& time)
        : m_gpus(gpus), m_trace(gpus.trace()), m_time(time),
          m_attribution(gpus.attribution(*time.device)) {}

    /// The gap is split whole and then clipped, so that its causes are the same for any range.
    void addGap(TimeRange gap, LaneId stream, bool isBetweenKernels) {
        if (gap.overlap(m_time.span) == 0)
            return;
        m_stream = stream;
        m_isBetweenKernels = isBetweenKernels;
        add(Loss::WarmUp, 0, gap.clipped({m_time.span.begin, m_time.steady.begin}));
        m_attribution.split(gap, m_parts);
        for (auto part = m_parts.begin(); part != m_parts.end();) {
            const auto end =
                isHostPart(*part) ? std::find_if_not(part, m_parts.end(), isHostPart) : part + 1;
            if (isHostPart(*part))
                addHostPause({part, end});
            else
                addPart(*part);
            part = end;
        }
    }

    void finish() {
        const auto ranked = m_totals.ranked();
        std::map<StringId, std::string> names{{0, ""}};
        std::map<std::string, std::map<std::string, double>> instances;
        for (const auto& entry : ranked) {
            if (const auto& [loss, id] = entry.key; loss != Loss::Straggler && id != 0) {
                names[id] = shortName(canonicalName(m_trace.strings[id]));
                instances[withoutNumbers(names[id])][names[id]] += static_cast<double>(entry.total);
            }
        }
        // Programs number their own ranges, as in "read 190", and each alone would seem to cost
        // nothing. One that far outweighs a few others is a stage of its own.
        std::erase_if(instances, [](const auto& family) {
            double total = 0;
            double largest = 0;
            for (const auto& member : family.second) {
                total += member.second;
                largest = std::max(largest, member.second);
            }
            return family.second.size() < kFewestInstances && largest > total * 2 / 3;
        });
        for (auto& [id, name] : names) {
            if (std::string shared = withoutNumbers(name); instances.contains(shared))
                name = std::move(shared);
        }
        for (const auto& entry : ranked) {
            const auto& [loss, id] = entry.key;
            m_time.losses.merge({{loss, loss == Loss::Straggler ? m_gpus.ranks()[id] : names[id]},
                                 entry.total,
                                 entry.count,
                                 entry.longest,
                                 entry.example});
        }
        for (auto& [lane, ranges] : m_waitedFor)
            m_time.waitedFor[lane] = IntervalSet(std::move(ranges));
    }

private:
    void add(Loss loss, std::uint32_t name, TimeRange range, SliceId slice = 0) {
        add(loss, name, range.length(), {range, m_stream, slice});
    }
    void add(Loss loss, std::uint32_t name, Nanos length, const LossExample& example) {
        // The time before the first kernel and after the last is no stall, and no typical example
        // of a loss that comes with every launch.
        const bool isTypical =
            m_isBetweenKernels || (loss != Loss::SmallLaunches && loss != Loss::Latency);
        if (length > 0)
            m_totals.merge({{loss, name}, length, 1, isTypical ? length : 0, example});
    }

    void addPart(const GapPart& part) {
        static const std::map<GapPart::Kind, Loss> kLosses = {
            {GapPart::Kind::Straggler, Loss::Straggler},
            {GapPart::Kind::Communication, Loss::Communication},
            {GapPart::Kind::Transfer, Loss::Transfer},
            {GapPart::Kind::EventWait, Loss::EventWait},
            {GapPart::Kind::Latency, Loss::Latency},
            {GapPart::Kind::Held, Loss::Held},
            {GapPart::Kind::Lost, Loss::Lost},
            {GapPart::Kind::NoLaunch, Loss::NoLaunch}};
        add(kLosses.at(part.kind),
            part.kind == GapPart::Kind::Straggler ? static_cast<std::uint32_t>(part.rank)
                                                  : part.name,
            part.range.clipped(m_time.steady), part.slice);
    }

    [[nodiscard]] TimeRange onHostClock(TimeRange range) const {
        const Nanos skew = m_time.device->timing.skew;
        return {saturatingAdd(range.begin, skew), saturatingAdd(range.end, skew)};
    }

    /// Books one stretch in which the device waited for the host.
    void addHostPause(std::span<const GapPart> parts) {
        const TimeRange whole{parts.front().range.begin, parts.back().range.end};
        const TimeRange pause = whole.clipped(m_time.steady);
        if (pause.length() == 0)
            return;
        for (const GapPart& part : parts)
            m_waitedFor[part.lane].push_back(onHostClock(part.range.clipped(pause)));
        const GapPart& longest =
            *std::max_element(parts.begin(), parts.end(), [](const auto& a, const auto& b) {
                return a.range.length() < b.range.length();
            });
        const LossExample example{pause, m_stream, longest.slice};
        Nanos rest = pause.length();
        for (const auto& [loss, calls] : kLossesOfCalls) {
            const Nanos own = (m_time.host.*calls).within(onHostClock(pause));
            add(loss, 0, own, example);
            rest -= own;
        }
        if (rest + (whole.length() - pause.length()) < kLongPause)
            return add(Loss::SmallLaunches, 0, rest, example);
        // Where the loader or a synchronisation took most of the pause, the code that covers the
        // pause is theirs, and the rest is better named by what is left.
        const TimeRange named = rest >= pause.length() / 2 ? whole : longestOrdinary(parts);
        add(Loss::HostWork, codeDuring(onHostClock(named), longest.lane), rest, example);
    }

    [[nodiscard]] TimeRange longestOrdinary(std::span<const GapPart> parts) const {
        TimeRange longest;
        for (const GapPart& part : parts) {
            Nanos special = 0;
            for (const auto& [loss, calls] : kLossesOfCalls)
                special += (m_time.host.*calls).within(onHostClock(part.range));
            if (special < part.range.length() / 2 && part.range.length() > longest.length())
                longest = part.range;
        }
        return longest;
    }

    /// Returns the name of the code that the job's owner would recognise: an operator or call, or
    /// else the program's own function, and not the library's that it called. 0 if there is none.
    [[nodiscard]] StringId codeDuring(TimeRange range, LaneId lane) const {
        const std::optional<SliceRef> deepest = deepestCovering(m_trace, lane, range);
        const auto isRecognised = [](const Label& label) {
            return label.role != SliceRole::LibraryCode && label.role != SliceRole::FrameworkCode &&
                   label.role != SliceRole::Sleep;
        };
        for (const std::optional<SliceRef> ref :
             {nearest(m_trace, deepest, isRecognised),
              nearestInRole(m_trace, deepest, SliceRole::Sleep),
              nearestInRole(m_trace, deepest, SliceRole::LibraryCode)}) {
            if (!ref)
                continue;
            if (const Label& label = m_trace.labels[m_trace.slice(*ref).label];
                label.role != SliceRole::Step)
                return label.name;
        }
        return 0;
    }

    const GpuRun& m_gpus;
    const Trace& m_trace;
    DeviceTime& m_time;
    GapAttribution m_attribution;
    LaneId m_stream = 0;
    bool m_isBetweenKernels = false;
    std::vector<GapPart> m_parts;
    TotalsBy<std::pair<Loss, std::uint32_t>, LossExample> m_totals; // by name's id, or by rank
    std::map<LaneId, std::vector<TimeRange>> m_waitedFor;
};

/// The steps of one file.
struct StepWindow {
    std::optional<TimeRange> range;
    Nanos warmUpEnd = INT64_MIN;
};

std::vector<StepWindow> stepWindows(const GpuRun& gpus, const std::vector<RankSteps>& ranks) {
    std::vector<StepWindow> windows(gpus.trace().sources.size());
    for (const RankSteps& rank : ranks) {
        const std::size_t warmUp = warmUpSteps(rank.steps);
        for (std::size_t i = 0; i < rank.steps.size(); ++i) {
            const Slice& step = rank.steps[i];
            const std::optional<SliceRef> ref = gpus.launches().find(step.id);
            if (!ref)
                continue;
            StepWindow& window = windows[gpus.trace().lanes[ref->lane].source];
            window.range = window.range.value_or(step.range()).united(step.range());
            if (i < warmUp)
                window.warmUpEnd = step.end();
        }
    }
    return windows;
}

void measure(const GpuRun& gpus, const StepWindow& steps, TimeRange range, DeviceTime& time,
             const Job& job) {
    const DeviceWork& work = time.device->work;
    TimeRange whole = steps.range.value_or(work.all.front().range);
    for (const DeviceSlice& slice : work.all)
        whole = whole.united(slice.range);
    // A host can run many steps ahead. If its first work here waited in the queue, the device was
    // still busy with work from before the recording, and its own time in these steps starts later.
    if (const std::optional<Launch> first =
            gpus.attribution(*time.device).launchOf(work.all.front());
        first && work.all.front().range.begin - first->start - first->duration > kLongestFirstDelay)
        whole.begin = work.all.front().range.begin;
    time.span = whole.clipped(range);
    time.steady = {std::clamp(steps.warmUpEnd, time.span.begin, time.span.end), time.span.end};
    time.host = findHostCalls(gpus, *time.device, job);

    LossLedger ledger(gpus, time);
    Checkpoints checkpoints(job);
    Nanos reach = whole.begin;
    bool hasComputed = false;
    for (const DeviceSlice& kernel : work.all) {
        checkpoints.step();
        if (kernel.state != state::Compute)
            continue;
        ledger.addGap({reach, kernel.range.begin}, kernel.lane, hasComputed);
        hasComputed = true;
        reach = std::max(reach, kernel.range.end);
    }
    ledger.addGap({reach, whole.end}, work.all.back().lane, false);
    ledger.finish();
    time.compute = time.span.length() - time.losses.total();
}

} // namespace

std::string_view describeLoss(Loss loss) {
    return kLossWords[static_cast<std::size_t>(loss)].second;
}

std::string_view kindOfLoss(Loss loss) {
    return kLossWords[static_cast<std::size_t>(loss)].first;
}

std::vector<DeviceTime> measureDevices(const GpuRun& gpus, const std::vector<RankSteps>& steps,
                                       TimeRange range, const Job& job) {
    const std::vector<StepWindow> windows = stepWindows(gpus, steps);
    std::vector<DeviceTime> times(gpus.devices().size());
    parallelFor(job, times.size(), [&](std::size_t i) {
        times[i].device = &gpus.devices()[i];
        measure(gpus, windows[times[i].device->source], range, times[i], job);
    });
    std::erase_if(times, [](const DeviceTime& time) { return time.span.length() == 0; });
    return times;
}

std::optional<Losses::Entry> latestRank(const std::vector<DeviceTime>& times) {
    Losses all;
    for (const DeviceTime& time : times)
        all.add(time.losses);
    for (const Losses::Entry& entry : all.ranked()) {
        if (entry.key.loss == Loss::Straggler)
            return entry;
    }
    return {};
}

} // namespace stallview
