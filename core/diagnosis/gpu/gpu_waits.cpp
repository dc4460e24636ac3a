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

/// The gaps of one device that are named again. Adding a label is not safe on several threads, so
/// the waits are kept here until addTo().
struct GpuWaits::DeviceUpdate {
    struct Gap {
        TimeRange range;
        const DeviceSlice* kernel = nullptr;
        StringId name = 0;
        SliceId cause = 0;
        GapPart::Kind kind{};
        bool isNamed = false;
    };

    /// Finds the gaps that end at `time` or later.
    void findGaps(Nanos time, const Job& job) {
        const Nanos from = lastGapEnd(events.builder, device.streams, time);
        for (const LaneId lane : device.streams)
            events.builder.withdrawWaits(lane, from);
        work = gatherWork(events.builder.laidOut(), device.streams, from, job);
        gaps.reserve(work.all.size());
        work.forEachGap([&](TimeRange gap, const DeviceSlice& kernel) {
            gaps.push_back({gap, &kernel});
        });
    }

    /// Binding every flow is slow, so only those that arrive at work without a launch are bound.
    void bindFlows(const Job& job) {
        if (unlaunched.empty())
            return;
        std::vector<TimeRange> arrivals;
        arrivals.reserve(unlaunched.size());
        for (const DeviceSlice& each : unlaunched)
            arrivals.push_back(
                {events.flows.earliestArrival(each.lane, each.range.begin), each.range.end + 1});
        const IntervalSet near(std::move(arrivals));
        const auto isNear = [&](LaneId lane, Nanos time) {
            return std::binary_search(device.streams.begin(), device.streams.end(), lane) &&
                   near.contains(time);
        };
        flows = events.flows.since(near.ranges().front().begin, isNear, job);
        sortByTarget(*flows, job);
    }

    void addTo(TraceBuilder& builder, const NumberedRanges& numbered) const {
        std::map<std::pair<GapPart::Kind, StringId>, LabelId> labels;
        for (const Gap& gap : gaps) {
            const auto [label, isNew] = labels.try_emplace({gap.kind, gap.name});
            if (const GapPart part{.kind = gap.kind, .name = gap.name}; isNew)
                label->second =
                    builder.label(numbered.nameFor(part, nameOf(builder.laidOut(), part)),
                                  part.kindName(), state::Waiting);
            builder.addWait(gap.kernel->lane, {gap.range.begin, gap.range.length(), label->second,
                                               gap.kernel->id, gap.cause});
        }
    }

    ImportedEvents events;
    DeviceLanes device;
    LaunchTiming timing;
    DeviceWork work;
    std::vector<Gap> gaps;
    std::vector<DeviceSlice> unlaunched;         ///< the work that gaps need a flow for
    std::optional<std::vector<BoundFlow>> flows; ///< once they are bound
};

/// Names some of a device's gaps, on one thread.
class GpuWaits::GapNamer final : public LaunchSource {
public:
    GapNamer(DeviceUpdate& update, std::span<DeviceUpdate::Gap> gaps)
        : m_update(&update), m_gaps(gaps) {}

    /// Names those that have no name yet. One that needs a flow waits until they are bound.
    void name() {
        const GapAttribution attribution(m_update->events.builder.laidOut(), m_update->device,
                                         m_update->work, *this, m_update->timing);
        std::vector<GapPart> parts;
        for (DeviceUpdate::Gap& gap : m_gaps) {
            if (gap.isNamed)
                continue;
            m_gapEnd = gap.range.end;
            const std::size_t known = m_unlaunched.size();
            const GapPart part = attribution.largest(gap.range, parts);
            gap = {gap.range, gap.kernel,
                   part.name, part.name != 0 ? part.slice : 0,
                   part.kind, m_unlaunched.size() == known};
        }
    }

    void askForFlows() const {
        m_update->unlaunched.insert(m_update->unlaunched.end(), m_unlaunched.begin(),
                                    m_unlaunched.end());
    }

    void noteWhatNamesRestOn(GpuWaits& waits) const {
        waits.m_lookAhead = std::max(waits.m_lookAhead, m_lookAhead);
        for (const auto& [correlation, gapEnd] : m_awaited) {
            Nanos& end = waits.m_awaited.try_emplace(correlation, kEndless).first->second;
            end = std::min(end, gapEnd);
        }
    }

    const Launches& launches() const override { return m_update->events.launches; }

    std::optional<Launch> byFlow(const DeviceSlice& work) const override {
        restsOn(work.range.end);
        if (!m_update->flows) {
            m_unlaunched.push_back(work);
            return {};
        }
        const Trace& trace = m_update->events.builder.laidOut();
        std::optional<Launch> last;
        for (const BoundFlow& flow : flowsAt(*m_update->flows, work.lane, work.range.begin)) {
            if (flow.to == work.id && trace.lanes[flow.fromLane].role != LaneRole::Device &&
                (!last ||
                 std::tie(flow.fromRange.begin, flow.from) > std::tie(last->start, last->slice)))
                last = {flow.fromRange.begin, flow.fromRange.length(), flow.fromLane, flow.from};
        }
        return last ? std::optional(outermostCall(trace, *last)) : std::nullopt;
    }

    void restsOnAbsent(std::uint64_t correlation) const override {
        m_awaited.emplace_back(correlation, m_gapEnd);
    }
    void restsOn(Nanos time) const override {
        m_lookAhead = std::max(m_lookAhead, saturatingAdd(time, -m_gapEnd));
    }

private:
    DeviceUpdate* m_update;
    std::span<DeviceUpdate::Gap> m_gaps;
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
    if (m_numbered.extend(trace))
        from = -kTimeLimit;
    if (!m_awaited.empty()) {
        for (const std::uint64_t correlation : events.launches.newCorrelations()) {
            if (const auto awaited = m_awaited.extract(correlation))
                from = std::min(from, awaited.mapped());
        }
    }
    events.launches.sort(trace.lanes, std::exchange(m_isFirstUpdate, false), job);

    std::vector<DeviceUpdate> updates;
    for (DeviceLanes& device : findDevices(trace))
        updates.push_back({events, std::move(device)});
    parallelFor(job, updates.size(), [&](std::size_t i) {
        DeviceUpdate& update = updates[i];
        update.timing = measureTiming(trace, update.device, events.launches);
        const auto known = m_timings.find(update.device.group);
        const bool timingStands = known != m_timings.end() && known->second == update.timing;
        update.findGaps(timingStands ? from : -kTimeLimit, job);
    });
    nameAll(updates, job);
    for (const DeviceUpdate& update : updates) {
        update.addTo(events.builder, m_numbered);
        m_timings[update.device.group] = update.timing;
    }
}

void GpuWaits::nameAll(std::vector<DeviceUpdate>& updates, const Job& job) {
    constexpr std::size_t kGapsPerNamer = 1024;
    std::vector<GapNamer> namers;
    for (DeviceUpdate& update : updates) {
        for (std::size_t first = 0; first < update.gaps.size(); first += kGapsPerNamer)
            namers.emplace_back(
                update, std::span(update.gaps)
                            .subspan(first, std::min(kGapsPerNamer, update.gaps.size() - first)));
    }
    const auto name = [&namers](std::size_t i) { namers[i].name(); };
    parallelFor(job, namers.size(), name);
    for (const GapNamer& namer : namers)
        namer.askForFlows();
    for (DeviceUpdate& update : updates)
        update.bindFlows(job);
    if (std::ranges::any_of(updates,
                            [](const DeviceUpdate& each) { return each.flows.has_value(); }))
        parallelFor(job, namers.size(), name);
    for (const GapNamer& namer : namers)
        namer.noteWhatNamesRestOn(*this);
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
                if (overrunAt(trace, slice, {lane, row, static_cast<std::uint32_t>(index)})) {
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
    Launches::Cursor launches(events.launches);
    const std::size_t lost =
        launches.lostIn(*active, events.launches.lastCorrelationWithWork()).size() +
        launches.lostIn({active->end, traceEnd - kMillisecond}, 0).size();
    if (lost > 0)
        diagnostics.warn(
            {"lost_kernels", "the kernels of some launches are missing from the trace"}, {}, lost);
}

} // namespace stallview
