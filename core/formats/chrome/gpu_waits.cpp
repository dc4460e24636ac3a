#include "core/formats/chrome/gpu_waits.h"

#include "core/base/interval_set.h"
#include "core/formats/chrome/sorting.h"

#include <tuple>

namespace stallview::chrome {
namespace {

struct ComputeKernel {
    TimeRange range;
    LaneId lane = 0;
    SliceId id = 0;
};

struct DeviceWork {
    std::vector<ComputeKernel> compute; // in order of start
    IntervalSet communication;
    IntervalSet transfer;
};

/// The work that ends at `from` or later.
DeviceWork workOf(const TraceBuilder& builder, const std::vector<LaneId>& lanes, Nanos from,
                  const Job& job) {
    const std::vector<Label>& labels = builder.labels();
    std::vector<ComputeKernel> compute;
    std::vector<TimeRange> communication;
    std::vector<TimeRange> transfer;
    Pacer pacer(job);
    for (const LaneId lane : lanes) {
        for (const Row& row : builder.rows(lane)) {
            row.forEach(row.touching({from, kTimeLimit}), [&](const Slice& slice, std::size_t) {
                pacer.step();
                const Label& label = labels[slice.label];
                if (label.has(Label::Unfinished))
                    return;
                if (label.state == state::Compute)
                    compute.push_back({slice.range(), lane, slice.id});
                else if (label.state == state::Communication)
                    communication.push_back(slice.range());
                else if (label.state == state::Transfer)
                    transfer.push_back(slice.range());
            });
        }
    }
    sortRecords(compute, job, [](const ComputeKernel& a, const ComputeKernel& b) {
        return std::tie(a.range.begin, a.id) < std::tie(b.range.begin, b.id);
    });
    return {std::move(compute), IntervalSet(std::move(communication)),
            IntervalSet(std::move(transfer))};
}

/// Calls `visit(gap, kernel)` with each gap in the compute and the kernel that ends it.
template <class Visit>
void forEachGap(const std::vector<ComputeKernel>& kernels, const Job& job, const Visit& visit) {
    Pacer pacer(job);
    Nanos reach = kernels.empty() ? 0 : kernels.front().range.end;
    for (const ComputeKernel& kernel : kernels) {
        pacer.step();
        if (kernel.range.begin > reach)
            visit(TimeRange{reach, kernel.range.begin}, kernel);
        reach = std::max(reach, kernel.range.end);
    }
}

/// The end of the device's last gap that ends before `time`. All compute before that has ended by
/// then, so the search for gaps can start afresh.
Nanos lastGapEnd(const TraceBuilder& builder, const std::vector<LaneId>& lanes, Nanos time) {
    Nanos end = -kTimeLimit;
    for (const LaneId lane : lanes) {
        const Row& gaps = builder.waits(lane).stored();
        if (const std::size_t before = gaps.firstEndingAfter(time - 1); before > 0)
            end = std::max(end, gaps.end(before - 1));
    }
    return end;
}

LabelId classLabel(TraceBuilder& builder, std::string_view name) {
    return builder.label(name, name, state::Waiting);
}

} // namespace

/// Says of one device's gaps what kept it waiting.
class GpuWaits::Judge {
public:
    struct Unlaunched {
        Wait wait;
        ComputeKernel kernel;
    };

    Judge(TraceBuilder& builder, const Device& lanes, const WaitLabels& hostLabels)
        : m_builder(builder), m_lanes(lanes), m_hostLabels(hostLabels),
          m_untraced(builder.label(kUntraced, kind::kHost, state::Waiting)),
          m_communication(classLabel(builder, kind::kCommunication)),
          m_transfer(classLabel(builder, kind::kTransfer)),
          m_queued(classLabel(builder, kind::kQueued)),
          m_unknown(classLabel(builder, kind::kUnknown)) {}

    /// Judges again the gaps that end at `time` or later, but for those left in unlaunched().
    void judgeByLaunches(Nanos time, const Launches& launches, const Job& job) {
        const Nanos from = lastGapEnd(m_builder, m_lanes, time);
        for (const LaneId lane : m_lanes)
            m_builder.withdrawWaits(lane, from);
        const DeviceWork work = workOf(m_builder, m_lanes, from, job);
        Launches::Hint hint;
        forEachGap(work.compute, job, [&](TimeRange gap, const ComputeKernel& kernel) {
            Wait wait{gap.begin, gap.length(), m_unknown, kernel.id};
            if (work.communication.within(gap) > gap.length() / 2)
                wait.label = m_communication;
            else if (work.transfer.within(gap) > gap.length() / 2)
                wait.label = m_transfer;
            else if (const auto launch = launches.find(kernel.id, gap.end, hint))
                blame(wait, *launch);
            if (wait.label == m_unknown)
                m_unlaunched.push_back({wait, kernel});
            else
                m_builder.addWait(kernel.lane, wait);
        });
    }

    /// Binding every flow is slow, so only those that arrive in such a gap or its kernel are.
    void judgeByFlows(Flows& flows, const Job& job) {
        if (m_unlaunched.empty())
            return;
        std::vector<TimeRange> ranges;
        ranges.reserve(m_unlaunched.size());
        for (const auto& [wait, kernel] : m_unlaunched)
            ranges.push_back({wait.start, kernel.range.end + 1});
        const IntervalSet near(std::move(ranges));
        const auto isNear = [&](LaneId lane, Nanos time) {
            return std::binary_search(m_lanes.begin(), m_lanes.end(), lane) &&
                   !near.overlapping({time, time + 1}).empty();
        };
        std::vector<BoundFlow> bound = flows.since(m_unlaunched.front().wait.start, isNear, job);
        sortByTarget(bound, job);
        for (auto& [wait, kernel] : m_unlaunched) {
            const BoundFlow* last = nullptr;
            for (const BoundFlow& flow : flowsAt(bound, kernel.lane, kernel.range.begin)) {
                if (flow.arrival >= wait.start && flow.arrival <= kernel.range.end)
                    last = &flow;
            }
            if (last != nullptr)
                blame(wait, {last->fromRange.begin, last->fromLane, last->from});
            m_lookAhead = std::max(m_lookAhead, kernel.range.length());
            m_builder.addWait(kernel.lane, wait);
        }
    }

    [[nodiscard]] const std::vector<Unlaunched>& unlaunched() const { return m_unlaunched; }
    [[nodiscard]] Nanos lookAhead() const { return m_lookAhead; }

private:
    void blame(Wait& wait, const Launch& launch) {
        m_lookAhead = std::max(m_lookAhead, launch.start - wait.end());
        if (launch.start <= wait.start) {
            wait.label = m_queued;
            return;
        }
        wait.label = m_untraced;
        const std::vector<Row>& rows = m_builder.rows(launch.lane);
        if (const auto cause = shortestCovering(rows, {wait.start, launch.start})) {
            wait.label = m_hostLabels[rows[cause->row].label(cause->index)];
            wait.cause = rows[cause->row].id(cause->index);
        }
    }

    TraceBuilder& m_builder;
    const Device& m_lanes;
    const WaitLabels& m_hostLabels;
    LabelId m_untraced;
    LabelId m_communication;
    LabelId m_transfer;
    LabelId m_queued;
    LabelId m_unknown;
    std::vector<Unlaunched> m_unlaunched;
    Nanos m_lookAhead = 0;
};

StallRule GpuWaits::rule() {
    return {"a gap in a GPU's compute", 30 * kMicrosecond, true, false};
}

void GpuWaits::update(TraceBuilder& builder, const std::vector<Device>& devices, Launches& launches,
                      Flows& flows, Nanos changedFrom, bool isLast, const Job& job) {
    if (changedFrom == kEndless)
        return;
    Nanos from = std::max(-kTimeLimit, saturatingAdd(changedFrom, -m_lookAhead));
    if (!m_awaitedLaunches.empty()) {
        for (const std::uint64_t correlation : launches.newCorrelations()) {
            if (const auto awaited = m_awaitedLaunches.extract(correlation))
                from = std::min(from, awaited.mapped());
        }
    }
    launches.sort(job);
    m_hostLabels.extend(builder, builder.labels().size());

    std::vector<Judge> judges;
    judges.reserve(devices.size());
    for (const Device& device : devices)
        judges.emplace_back(builder, device, m_hostLabels);
    parallelFor(job, judges.size(),
                [&](std::size_t i) { judges[i].judgeByLaunches(from, launches, job); });
    for (Judge& judge : judges) {
        judge.judgeByFlows(flows, job);
        m_lookAhead = std::max(m_lookAhead, judge.lookAhead());
        if (isLast)
            continue;
        Launches::Hint hint;
        for (const auto& [wait, kernel] : judge.unlaunched()) {
            if (const std::uint64_t correlation = launches.correlationOf(kernel.id, hint)) {
                Nanos& end = m_awaitedLaunches.try_emplace(correlation, kEndless).first->second;
                end = std::min(end, wait.end());
            }
        }
    }
}

std::optional<SliceRef> shortestCovering(const std::vector<Row>& rows, TimeRange range) {
    // A slice that covers more than half holds the middle, so each row has one candidate.
    const Nanos half = range.length() / 2;
    std::optional<SliceRef> best;
    Nanos shortest = INT64_MAX;
    for (std::uint32_t number = 0; number < rows.size(); ++number) {
        const Row& row = rows[number];
        const std::size_t index = row.firstEndingAfter(range.begin + half);
        if (index == row.size())
            continue;
        const TimeRange found{row.start(index), row.end(index)};
        if (found.overlap(range) > half && found.length() <= shortest) {
            shortest = found.length();
            best = {0, number, static_cast<std::uint32_t>(index)};
        }
    }
    return best;
}

} // namespace stallview::chrome
