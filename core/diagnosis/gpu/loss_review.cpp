#include "core/diagnosis/gpu/loss_review.h"

#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/phrases.h"
#include "core/import/producers/short_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

/// Returns the call that a loss is named after. The slice that a pause is blamed on can be a frame
/// deep inside that call, or one beside it.
std::optional<SliceRef> namesakeOf(const Trace& trace, Loss loss, std::optional<SliceRef> blamed) {
    switch (loss) {
    case Loss::Profiler:
        return nearestInRole(trace, blamed, SliceRole::ProfilerOverhead);
    case Loss::Allocation:
        return nearestInRole(trace, blamed, SliceRole::Allocation);
    case Loss::Compilation:
        return nearest(trace, blamed, [](const Label& label) {
            return label.role == SliceRole::Compilation || label.role == SliceRole::LazyLoading ||
                   label.role == SliceRole::Launch;
        });
    case Loss::Capture:
        return {};
    default:
        return blamed;
    }
}

} // namespace

LossReview::LossReview(const GpuRun& gpus, const std::vector<DeviceTime>& times, const Job& job)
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

std::vector<GpuFinding> LossReview::findings() && {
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

std::string LossReview::amount(Nanos total) const {
    return fmt::format("{}{}, {} of the time", formatDuration(perRank(total)),
                       m_ranks.size() > 1 ? " on each GPU" : "", percentOf(total, m_steady));
}

GpuFinding& LossReview::add(std::string key, Nanos total, const Losses::Entry& example,
                            Evidence evidence) {
    GpuFinding& finding = m_findings.emplace_back();
    finding.key = std::move(key);
    finding.cost = perRank(total);
    finding.speedup = speedupFrom(m_steady, total);
    finding.bound = true;
    finding.evidence = evidence;
    finding.link = {.range = example.example.range, .lane = example.example.lane};
    return finding;
}

GpuFinding* LossReview::addPlain(Loss loss, std::string key, std::string title, std::string advice,
                                 Evidence evidence) {
    const LossGroup& group = m_groups[loss];
    if (!matters(group.total))
        return nullptr;
    GpuFinding& finding = add(std::move(key), group.total, group.entries.front(), evidence);
    const std::optional<SliceRef> blamed =
        namesakeOf(m_trace, loss, m_gpus.launches().find(group.entries.front().example.slice));
    finding.name =
        blamed ? shortName(m_trace.name(m_trace.slice(*blamed).label)) : describeLoss(loss);
    finding.title = std::move(title);
    finding.detail = fmt::format("That takes {}.", amount(group.total));
    finding.advice = std::move(advice);
    return &finding;
}

void LossReview::addTransfers() {
    const LossGroup& group = m_groups[Loss::Transfer];
    if (!matters(group.total))
        return;
    const Losses::Entry& top = group.entries.front();
    const std::optional<SliceRef> copy = m_gpus.launches().find(top.example.slice);
    GpuFinding& finding = add("exposed_transfer", group.total, top, Evidence::Coincident);
    finding.name = fmt::format("{}", fmt::join(group.firstNames(), ", "));
    finding.title = "Copies are not hidden behind compute";
    finding.detail =
        fmt::format("Only copies run for {}. The largest part is {} of {}.", amount(group.total),
                    formatCount(top.count, "instance"), mention(top.key.name));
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

void LossReview::addDriver() {
    if (GpuFinding* finding =
            addPlain(Loss::Allocation, "memory_allocation",
                     "The GPU waits while the host allocates and frees memory",
                     "Reuse buffers and keep their sizes steady, so that the allocator's cache "
                     "serves them.",
                     Evidence::Coincident)) {
        // Libraries start the driver and load their code in a call that frees nothing.
        const Losses::Entry& entry = m_groups[Loss::Allocation].entries.front();
        if (entry.longest >= kSecond && entry.longest > perRank(entry.total) / 2) {
            finding->detail +=
                fmt::format(" One pause alone takes {}.", formatDuration(entry.longest));
            finding->advice = "A call this long usually starts a library or reserves a large pool, "
                              "which is done once. Run a few steps before profiling.";
            finding->speedup.reset();
        } else {
            finding->remedy = "Reusing memory";
        }
    }
    if (GpuFinding* finding =
            addPlain(Loss::EventWait, "event_wait", "The GPU's streams wait for events",
                     "Look at the stream or device that records those events.", Evidence::Proven))
        finding->remedy = "Removing that dependency";
}

bool LossReview::isHeldFromTheStart(const LossGroup& held) const {
    const LossExample& example = held.entries.front().example;
    const GpuRun::Device& device = *m_gpus.deviceOf(example.lane);
    const std::vector<DeviceSlice>& work = device.work.all;
    const LaneId stream = m_gpus.launches().find(example.slice)->lane;
    const auto first = std::find_if(work.begin(), work.end(), [stream](const DeviceSlice& each) {
        return each.lane == stream;
    });
    return first->id == example.slice &&
           example.range.begin - work.front().range.begin < example.range.length() / 10 &&
           example.range.length() > perRank(held.total) / 2;
}

void LossReview::addUnknown() {
    if (GpuFinding* finding =
            addPlain(Loss::Held, "unexplained_delay",
                     "Launched work did not start, and the trace cannot say why",
                     "Record the whole system, with Nsight Systems or rocprofv3: the GPU may "
                     "be shared, or busy with work that is not in this trace.",
                     Evidence::None)) {
        const LossExample& example = m_groups[Loss::Held].entries.front().example;
        for (const LaneId lane : m_gpus.deviceOf(example.lane)->hosts) {
            if (const std::optional<SliceRef> ref = deepestCovering(m_trace, lane, example.range)) {
                finding->detail +=
                    fmt::format(" During the longest delay, of {}, the host was in {}.",
                                formatDuration(example.range.length()),
                                mention(m_trace, m_trace.slice(*ref).label));
                break;
            }
        }
        // A profiler records only the work that is launched while it runs.
        if (isHeldFromTheStart(m_groups[Loss::Held])) {
            finding->detail += " That work is the first of its stream in the trace, so the GPU may "
                               "not have been idle at all.";
            finding->advice =
                "The stream may still have been running work from before the recording, so "
                "synchronise before the profiler starts, or record more steps.";
            finding->speedup.reset();
            if (m_groups[Loss::Held].total >= m_steady / 10)
                finding->severity = Finding::Severity::Warning;
        }
    }
    if (GpuFinding* finding = addPlain(
            Loss::NoLaunch, "no_host_activity", "The GPU is idle, and the trace cannot say why",
            "Record the host's activity and its launches too.", Evidence::None)) {
        // Nothing says that the program had any work for it then.
        finding->speedup.reset();
        if (m_groups[Loss::NoLaunch].total >= m_steady / 10)
            finding->severity = Finding::Severity::Warning;
    }
}

void LossReview::addApart() {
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
    apart(addPlain(Loss::Capture, "graph_capture", "The GPU waits while graphs are captured",
                   "This is usually done once, so record the steps that replay the graphs.",
                   Evidence::Coincident));
    apart(addPlain(Loss::Profiler, "profiler_overhead", "The GPU waits for the profiler itself",
                   "The job does not lose this time when it runs without the profiler.",
                   Evidence::Coincident));
    if (GpuFinding* finding = apart(addPlain(Loss::WarmUp, "warm_up", "The first steps are warm-up",
                                             "", Evidence::Coincident)))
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

} // namespace stallview
