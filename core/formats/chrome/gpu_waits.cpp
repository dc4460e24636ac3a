#include "core/formats/chrome/busy_time.h"
#include "core/formats/chrome/sorting.h"
#include "core/formats/chrome/states.h"
#include "core/formats/chrome/waits.h"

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
    BusyTime communication;
    BusyTime transfer;
};

DeviceWork workOf(const TraceBuilder& builder, const std::vector<LaneId>& lanes, const Job& job) {
    const std::vector<Label>& labels = builder.labels();
    std::vector<ComputeKernel> compute;
    std::vector<TimeRange> communication;
    std::vector<TimeRange> transfer;
    Pacer pacer(job);
    for (const LaneId lane : lanes) {
        for (const Row& row : builder.rows(lane)) {
            row.forEach([&](const Slice& slice, std::size_t) {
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
    return {std::move(compute), BusyTime(std::move(communication)), BusyTime(std::move(transfer))};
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

class GapJudge {
public:
    GapJudge(TraceBuilder& builder, const Launches& launches, const FlowBinder& flows)
        : m_builder(builder), m_launches(launches), m_flows(flows),
          m_hostLabels(waitLabels(builder, builder.labels().size(), kind::kHost)),
          m_untraced(builder.label(kUntraced, kind::kHost, state::Waiting)),
          m_communication(classLabel(kind::kCommunication)),
          m_transfer(classLabel(kind::kTransfer)), m_queued(classLabel(kind::kQueued)),
          m_unknown(classLabel(kind::kUnknown)) {}

    void addWaits(const std::vector<LaneId>& lanes, const Job& job) const {
        const DeviceWork work = workOf(m_builder, lanes, job);
        std::vector<std::pair<Wait, ComputeKernel>> unlaunched;
        Launches::Hint hint;
        forEachGap(work.compute, job, [&](TimeRange gap, const ComputeKernel& kernel) {
            Wait wait{gap.begin, gap.length(), m_unknown, kernel.id};
            if (work.communication.within(gap) > gap.length() / 2)
                wait.label = m_communication;
            else if (work.transfer.within(gap) > gap.length() / 2)
                wait.label = m_transfer;
            else if (const auto launch = m_launches.find(kernel.id, gap.end, hint))
                blame(wait, *launch);
            if (wait.label == m_unknown)
                unlaunched.emplace_back(wait, kernel);
            else
                m_builder.addWait(kernel.lane, wait);
        });
        if (!unlaunched.empty())
            addByFlows(unlaunched, lanes, job);
    }

private:
    LabelId classLabel(std::string_view name) {
        return m_builder.label(name, name, state::Waiting);
    }

    void blame(Wait& wait, const Launch& launch) const {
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

    /// Binding every flow is slow, so only those near these kernels are.
    void addByFlows(std::vector<std::pair<Wait, ComputeKernel>>& waits,
                    const std::vector<LaneId>& lanes, const Job& job) const {
        std::vector<TimeRange> ranges;
        ranges.reserve(waits.size());
        for (const auto& [wait, kernel] : waits)
            ranges.push_back({wait.start, kernel.range.end + 1});
        const BusyTime near(std::move(ranges));
        const std::vector<BoundFlow> flows = m_flows.byTarget(job, [&](LaneId lane, Nanos time) {
            return std::binary_search(lanes.begin(), lanes.end(), lane) &&
                   !near.overlapping({time, time + 1}).empty();
        });
        for (auto& [wait, kernel] : waits) {
            if (const BoundFlow* flow = lastFlowInto(flows, kernel.lane, kernel.range.begin))
                blame(wait, {flow->fromRange.begin, flow->fromLane, flow->from});
            m_builder.addWait(kernel.lane, wait);
        }
    }

    TraceBuilder& m_builder;
    const Launches& m_launches;
    const FlowBinder& m_flows;
    std::vector<LabelId> m_hostLabels;
    LabelId m_untraced;
    LabelId m_communication;
    LabelId m_transfer;
    LabelId m_queued;
    LabelId m_unknown;
};

} // namespace

StallRule gpuRule() {
    return {"a gap in a GPU's compute", 30 * kMicrosecond, true, false};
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

void addGpuWaits(TraceBuilder& builder, const std::vector<std::vector<LaneId>>& devices,
                 const Launches& launches, const FlowBinder& flows, const Job& job) {
    const GapJudge judge(builder, launches, flows);
    parallelFor(job, devices.size(), [&](std::size_t i) { judge.addWaits(devices[i], job); });
}

} // namespace stallview::chrome
