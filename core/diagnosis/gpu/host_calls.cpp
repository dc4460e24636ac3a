#include "core/diagnosis/gpu/host_calls.h"

#include "core/base/sorting.h"
#include "core/import/launches.h"

#include <map>
#include <utility>

namespace stallview {
namespace {

/// Climbs from a call through the operators that do little else.
SliceRef siteOf(const Trace& trace, SliceRef call) {
    constexpr Nanos kLittleElse = 200 * kMicrosecond;
    const Nanos waited = trace.slice(call).duration;
    SliceRef site = call;
    for (std::optional<SliceRef> above = trace.parent(call); above; above = trace.parent(*above)) {
        const Slice slice = trace.slice(*above);
        if (trace.labels[slice.label].role != SliceRole::Operator ||
            slice.duration - waited > kLittleElse + waited / 2)
            break;
        site = *above;
    }
    return site;
}

/// Returns the calls that did not return before their copy had ended.
std::vector<SliceRef> blockingCopies(const GpuRun& gpus, const GpuRun::Device& device) {
    // A small copy can end within its call by being quick, and then nothing was blocked.
    constexpr Nanos kShortestBlock = 50 * kMicrosecond;
    std::vector<SliceRef> calls;
    Nanos reach = INT64_MIN;
    for (const DeviceSlice& copy : device.work.all) {
        const Nanos idleFrom = std::exchange(reach, std::max(reach, copy.range.end));
        const std::optional<SliceRef> ref =
            copy.state == state::Transfer ? gpus.launchOf(copy) : std::nullopt;
        if (!ref)
            continue;
        const Slice call = gpus.trace().slice(*ref);
        // A long call on an idle device that copies for little of it does the driver's own work.
        const bool isDriversWork = call.duration >= kMillisecond &&
                                   saturatingAdd(idleFrom, device.timing.skew) <= call.start &&
                                   copy.range.length() < call.duration / 10;
        if (gpus.trace().labels[call.label].role == SliceRole::BlockingCopy && !isDriversWork &&
            call.duration >= kShortestBlock && call.end() - copy.range.end >= device.timing.skew)
            calls.push_back(*ref);
    }
    return calls;
}

/// Returns the launches that loaded their kernel's code, which few profilers record as that. A
/// launch that waits for room in the queue is long too, but then the device is not idle.
std::vector<TimeRange> slowFirstLaunches(const GpuRun& gpus, const GpuRun::Device& device) {
    constexpr Nanos kShortestLoad = 20 * kMillisecond;
    const Trace& trace = gpus.trace();
    std::vector<bool> hasRun(trace.labels.size());
    std::vector<TimeRange> launches;
    for (const DeviceSlice& work : device.work.all) {
        if (hasRun[work.label])
            continue;
        hasRun[work.label] = true;
        const std::optional<SliceRef> ref = gpus.launchOf(work);
        const Slice call = ref ? trace.slice(*ref) : Slice();
        if (call.duration >= kShortestLoad && trace.labels[call.label].role == SliceRole::Launch)
            launches.push_back(call.range());
    }
    return launches;
}

} // namespace

HostCalls findHostCalls(const GpuRun& gpus, const GpuRun::Device& device, const Job& job) {
    const Trace& trace = gpus.trace();
    HostCalls calls;
    std::map<SliceRole, std::vector<TimeRange>> ranges;
    ranges[SliceRole::Compilation] = slowFirstLaunches(gpus, device);
    std::vector<TimeRange> loading;
    std::vector<SliceRef> waits = blockingCopies(gpus, device);
    Checkpoints checkpoints(job);
    for (const std::vector<LaneId>* lanes : {&device.hosts, &device.overhead}) {
        for (const LaneId lane : *lanes) {
            for (std::uint32_t row = 0; row < trace.lanes[lane].rows.size(); ++row) {
                trace.lanes[lane].rows[row].forEach([&](const Slice& slice, std::size_t index) {
                    checkpoints.step();
                    const Label& label = trace.labels[slice.label];
                    const SliceRef ref{lane, row, static_cast<std::uint32_t>(index)};
                    if (label.state == state::Loading) {
                        loading.push_back(slice.range());
                        if (!calls.longestLoad ||
                            slice.duration > trace.slice(*calls.longestLoad).duration)
                            calls.longestLoad = ref;
                    } else if (label.role == SliceRole::Synchronisation) {
                        waits.push_back(ref);
                    } else if (label.role == SliceRole::LazyLoading ||
                               label.role == SliceRole::Compilation) {
                        ranges[SliceRole::Compilation].push_back(slice.range());
                    } else if (label.role == SliceRole::ProfilerOverhead ||
                               label.role == SliceRole::Allocation ||
                               label.role == SliceRole::CaptureBegin ||
                               label.role == SliceRole::CaptureEnd) {
                        ranges[label.role].push_back(slice.range());
                    }
                });
            }
        }
    }
    std::vector<TimeRange> sites;
    for (const SliceRef call : waits) {
        calls.synchronisations.push_back({trace.slice(call).range(), call, siteOf(trace, call)});
        sites.push_back(trace.slice(calls.synchronisations.back().site).range());
    }
    sortRecords(calls.synchronisations, job,
                [](const auto& a, const auto& b) { return a.range.begin < b.range.begin; });

    IntervalSet taken;
    const auto take = [&taken](std::vector<TimeRange>& wanted) {
        IntervalSet own = IntervalSet(std::move(wanted)).without(taken);
        taken = taken.united(own);
        return own;
    };
    calls.profiler = take(ranges[SliceRole::ProfilerOverhead]);
    calls.compiling = take(ranges[SliceRole::Compilation]);
    std::vector<TimeRange> captures =
        capturesBetween(ranges[SliceRole::CaptureBegin], ranges[SliceRole::CaptureEnd]);
    // The host may have left a capture whose end is missing at any time.
    std::erase_if(captures, [](TimeRange capture) { return capture.end == kEndless; });
    calls.capturing = take(captures);
    calls.loading = take(loading);
    calls.synchronising = take(sites);
    calls.allocating = take(ranges[SliceRole::Allocation]);
    return calls;
}

Nanos replayWithout(const IntervalSet& removed, const GpuRun& gpus, const GpuRun::Device& device,
                    const HostCalls& calls, TimeRange span, const Job& job) {
    // Both sides are followed by how far ahead of the recorded run they are.
    Nanos hostLead = 0;
    Nanos deviceLead = 0;
    Nanos hostTime = span.begin;
    Nanos deviceReach = span.begin;
    auto wait = calls.synchronisations.begin();
    const auto runHostTo = [&](Nanos time) {
        time = std::clamp(time, hostTime, span.end);
        for (; wait != calls.synchronisations.end() && wait->range.end <= time; ++wait) {
            const TimeRange blocked = wait->range.clipped({hostTime, time});
            if (blocked.length() == 0 || removed.contains(blocked.begin) ||
                deviceReach > blocked.end)
                continue;
            // The call returns when the device is done, or at once if it was done before the call.
            hostLead += removed.within({hostTime, blocked.begin});
            const Nanos tail = blocked.end - std::max(deviceReach, blocked.begin);
            hostLead =
                blocked.end - tail - std::max(blocked.begin - hostLead, deviceReach - deviceLead);
            hostTime = blocked.end;
        }
        hostLead += removed.within({hostTime, time});
        hostTime = time;
    };

    const GapAttribution attribution = gpus.attribution(device);
    Checkpoints checkpoints(job);
    for (const DeviceSlice& work : device.work.all) {
        checkpoints.step();
        if (!span.contains(work.range.begin))
            continue;
        // Work that waited for neither its launch nor the work before it keeps its delay.
        const std::optional<Launch> launch = attribution.launchOf(work);
        const Nanos launched =
            launch ? std::clamp(launch->start - device.timing.skew, span.begin, work.range.begin)
                   : span.begin;
        runHostTo(launched);
        const Nanos ready = std::max(launched, std::min(deviceReach, work.range.begin));
        const Nanos byDevice = std::min(deviceReach, work.range.begin) - deviceLead;
        const Nanos lead = ready - (launch ? std::max(byDevice, launched - hostLead) : byDevice);
        const Nanos end = std::min(work.range.end, span.end);
        const Nanos reach = std::max(deviceReach, end);
        deviceLead = reach - std::max(deviceReach - deviceLead, end - lead);
        deviceReach = reach;
    }
    runHostTo(span.end);
    return std::clamp<Nanos>(std::min(hostLead, span.end - deviceReach + deviceLead), 0,
                             span.length());
}

} // namespace stallview
