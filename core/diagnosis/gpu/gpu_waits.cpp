#include "core/diagnosis/gpu/gpu_waits.h"

#include "core/base/interval_set.h"
#include "core/base/sorting.h"

#include <tuple>
#include <utility>

namespace stallview {
namespace {

/// Returns the end of the device's last gap that ends before `time`. All compute before that has
/// ended by then, so the search for gaps can start afresh.
Nanos lastGapEnd(const TraceBuilder& builder, const std::vector<LaneId>& lanes, Nanos time) {
    Nanos end = -kTimeLimit;
    for (const LaneId lane : lanes) {
        const Row& gaps = builder.waits(lane).stored();
        if (const std::size_t before = gaps.firstEndingAfter(time - 1); before > 0)
            end = std::max(end, gaps.end(before - 1));
    }
    return end;
}

} // namespace

/// Names the gaps of one device again, from some time on. Adding a label is not safe on several
/// threads, so the waits are kept here until addTo().
class GpuWaits::DeviceUpdate final : public LaunchSource {
public:
    DeviceUpdate(const ImportedEvents& events, DeviceLanes device)
        : m_events(events), m_trace(events.builder.laidOut()), m_device(std::move(device)),
          m_timing(measureTiming(m_trace, m_device, events.launches)) {}

    [[nodiscard]] GroupId group() const { return m_device.group; }
    [[nodiscard]] LaunchTiming timing() const { return m_timing; }

    /// Names the gaps that end at `time` or later, but for those that need a flow.
    void nameByCorrelation(Nanos time, const Job& job) {
        const Nanos from = lastGapEnd(m_events.builder, m_device.streams, time);
        for (const LaneId lane : m_device.streams)
            m_events.builder.withdrawWaits(lane, from);
        m_work = gatherWork(m_trace, m_device.streams, from, job);
        Checkpoints checkpoints(job);
        m_work.forEachGap([&](TimeRange gap, const DeviceSlice& kernel) {
            checkpoints.step();
            const std::size_t known = m_unlaunched.size();
            const NamedGap named = nameGap(gap, kernel);
            (m_unlaunched.size() == known ? m_named : m_deferred).push_back(named);
        });
    }

    /// Binding every flow is slow, so only those that arrive at work without a launch are bound.
    void nameByFlows(const Job& job) {
        if (m_deferred.empty())
            return;
        std::vector<TimeRange> arrivals;
        arrivals.reserve(m_unlaunched.size());
        for (const DeviceSlice& work : m_unlaunched)
            arrivals.push_back(
                {m_events.flows.earliestArrival(work.lane, work.range.begin), work.range.end + 1});
        const IntervalSet near(std::move(arrivals));
        const auto isNear = [&](LaneId lane, Nanos time) {
            return std::binary_search(m_device.streams.begin(), m_device.streams.end(), lane) &&
                   near.contains(time);
        };
        m_flows = m_events.flows.since(near.ranges().front().begin, isNear, job);
        sortByTarget(*m_flows, job);
        for (const NamedGap& gap : m_deferred)
            m_named.push_back(nameGap(gap.range, *gap.kernel));
    }

    void addTo(GpuWaits& waits) const {
        TraceBuilder& builder = m_events.builder;
        std::map<std::pair<GapPart::Kind, StringId>, LabelId> labels;
        for (const NamedGap& gap : m_named) {
            const auto [label, isNew] = labels.try_emplace({gap.kind, gap.name});
            if (const GapPart part{.kind = gap.kind, .name = gap.name}; isNew)
                label->second =
                    builder.label(nameOf(m_trace, part), part.kindName(), state::Waiting);
            builder.addWait(gap.kernel->lane, {gap.range.begin, gap.range.length(), label->second,
                                               gap.kernel->id, gap.cause});
        }
        waits.m_lookAhead = std::max(waits.m_lookAhead, m_lookAhead);
        for (const auto& [correlation, gapEnd] : m_awaited) {
            Nanos& end = waits.m_awaited.try_emplace(correlation, kEndless).first->second;
            end = std::min(end, gapEnd);
        }
    }

    const Launches& launches() const override { return m_events.launches; }

    std::optional<Launch> byFlow(const DeviceSlice& work) const override {
        restsOn(work.range.end);
        if (!m_flows) {
            m_unlaunched.push_back(work);
            return {};
        }
        std::optional<Launch> last;
        for (const BoundFlow& flow : flowsAt(*m_flows, work.lane, work.range.begin)) {
            if (flow.to == work.id && m_trace.lanes[flow.fromLane].role != LaneRole::Device &&
                (!last ||
                 std::tie(flow.fromRange.begin, flow.from) > std::tie(last->start, last->slice)))
                last = {flow.fromRange.begin, flow.fromRange.length(), flow.fromLane, flow.from};
        }
        return last;
    }

    void restsOnAbsent(std::uint64_t correlation) const override {
        m_awaited.emplace_back(correlation, m_gapEnd);
    }
    void restsOn(Nanos time) const override {
        m_lookAhead = std::max(m_lookAhead, saturatingAdd(time, -m_gapEnd));
    }

private:
    struct NamedGap {
        TimeRange range;
        const DeviceSlice* kernel = nullptr;
        StringId name = 0;
        SliceId cause = 0;
        GapPart::Kind kind{};
    };

    NamedGap nameGap(TimeRange gap, const DeviceSlice& kernel) {
        m_gapEnd = gap.end;
        const GapPart part =
            GapAttribution(m_trace, m_device, m_work, *this, m_timing).largest(gap, m_parts);
        return {gap, &kernel, part.name, part.name != 0 ? part.slice : 0, part.kind};
    }

    ImportedEvents m_events;
    const Trace& m_trace;
    DeviceLanes m_device;
    LaunchTiming m_timing;
    DeviceWork m_work;
    std::vector<NamedGap> m_named;
    std::vector<NamedGap> m_deferred;
    std::optional<std::vector<BoundFlow>> m_flows; // once they are bound
    std::vector<GapPart> m_parts;
    Nanos m_gapEnd = 0; // of the gap that is being named
    // The attribution tells these as it looks things up.
    mutable std::vector<DeviceSlice> m_unlaunched;
    mutable std::vector<std::pair<std::uint64_t, Nanos>> m_awaited;
    mutable Nanos m_lookAhead = 0;
};

StallRule GpuWaits::rule() {
    return {"a gap in a GPU's compute", 30 * kMicrosecond, true, false};
}

void GpuWaits::update(const ImportedEvents& events, const Changes& changes, const Job& job) {
    const Trace& trace = events.builder.laidOut();
    Nanos changed = changes.flowPoints;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        // Async slices can stay open for long, and no gap's name rests on them.
        if (trace.lanes[lane].kind == LaneKind::Nested)
            changed = std::min(changed, changes.lanes[lane]);
    }
    if (changed == kEndless)
        return;
    Nanos from = std::max(-kTimeLimit, saturatingAdd(changed, -m_lookAhead));
    if (!m_awaited.empty()) {
        for (const std::uint64_t correlation : events.launches.newCorrelations()) {
            if (const auto awaited = m_awaited.extract(correlation))
                from = std::min(from, awaited.mapped());
        }
    }
    events.launches.sort(trace.lanes, std::exchange(m_isFirstUpdate, false), job);

    std::vector<DeviceLanes> devices = findDevices(trace);
    std::vector<DeviceUpdate> updates;
    updates.reserve(devices.size());
    for (DeviceLanes& device : devices)
        updates.emplace_back(events, std::move(device));
    parallelFor(job, updates.size(), [&](std::size_t i) {
        const auto known = m_timings.find(updates[i].group());
        const bool timingStands = known != m_timings.end() && known->second == updates[i].timing();
        updates[i].nameByCorrelation(timingStands ? from : -kTimeLimit, job);
    });
    for (DeviceUpdate& update : updates) {
        update.nameByFlows(job);
        update.addTo(*this);
        m_timings[update.group()] = update.timing();
    }
}

void GpuWaits::checkHealth(const ImportedEvents& events) const {
    const Trace& trace = events.builder.laidOut();
    Diagnostics& diagnostics = events.builder.diagnostics();
    if (const std::uint64_t early = events.launches.countEarlyWork(kClockTolerance); early > 0) {
        diagnostics.warn({"work_before_launch",
                          "kernels start before their launch, so the clocks of "
                          "host and device disagree"},
                         {}, early);
    }
    std::optional<TimeRange> active;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; trace.lanes[lane].role == LaneRole::Device && row < rows.size();
             ++row) {
            rows[row].forEach([&](const Slice& slice, std::size_t index) {
                if (trace.isUnfinished(slice.label))
                    return;
                active = active.value_or(slice.range()).united(slice.range());
                if (overrunAt(trace, {lane, row, static_cast<std::uint32_t>(index)})) {
                    diagnostics.warn({"kernel_overruns",
                                      "kernels cover later ones of their stream, and "
                                      "are taken to end where the next starts"},
                                     trace.name(slice.label));
                }
            });
        }
    }
    // What is launched just before the profiler stops runs after it, and is not lost.
    if (!active)
        return;
    const Nanos traceEnd = events.builder.totals().extent->end;
    const std::size_t lost =
        events.launches.lostIn(*active, events.launches.lastCorrelationWithWork()).size() +
        events.launches.lostIn({active->end, traceEnd - kMillisecond}, 0).size();
    if (lost > 0)
        diagnostics.warn(
            {"lost_kernels", "the kernels of some launches are missing from the trace"}, {}, lost);
}

} // namespace stallview
