#include "core/diagnosis/event_waits.h"

#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/gpu/gpu_waits.h"
#include "core/diagnosis/threads/worker_waits.h"

namespace stallview {
namespace {

/// Returns the outermost slice of the lane that is a wait and has not ended.
std::optional<Slice> openWaitOf(const Trace& trace, const Lane& lane) {
    for (const Row& row : lane.rows) {
        // Nothing fits on a row after an unfinished slice.
        if (row.empty() || !trace.isUnfinished(row.label(row.size() - 1)))
            continue;
        const Slice slice = row.at(row.size() - 1);
        if (const StateId id = trace.labels[slice.label].state;
            id == state::Waiting || id == state::Communication)
            return slice;
    }
    return {};
}

class EventWaitRules final : public WaitRules {
public:
    void update(const ImportedEvents& events, Changes changes, const Job& job) override {
        TraceBuilder& builder = events.builder;
        const std::vector<Lane>& lanes = builder.laidOut().lanes;
        if (changes.roles) {
            // No wait stands when the rule, or the lanes that are under it, have changed.
            m_hasDevice = std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) {
                return lane.role == LaneRole::Device;
            });
            m_gpuWaits = {};
            m_workerWaits = {};
            for (LaneId lane = 0; lane < lanes.size(); ++lane)
                builder.withdrawWaits(lane, changes.lanes[lane] = -kTimeLimit);
            builder.layOut(job);
        }
        builder.rule() = m_hasDevice ? GpuWaits::rule() : WorkerWaits::rule();
        if (m_hasDevice)
            return m_gpuWaits.update(events, changes, job);

        std::vector<LaneId> workers;
        for (LaneId lane = 0; lane < lanes.size(); ++lane) {
            if (lanes[lane].role == LaneRole::Worker && !lanes[lane].isSeries())
                workers.push_back(lane);
            else if (!lanes[lane].tid.empty()) // It has no waits, but a flow may start on it.
                changes.flowPoints = std::min(changes.flowPoints, changes.lanes[lane]);
        }
        m_workerWaits.update(builder, workers, events.flows, std::move(changes), job);
    }

    void addOpenWaits(TraceBuilder& builder) const override {
        const Nanos end = builder.totals().extent.value_or(TimeRange{}).end;
        const Trace& trace = builder.laidOut();
        for (LaneId id = 0; id < trace.lanes.size(); ++id) {
            const std::optional<Slice> open = trace.lanes[id].role <= LaneRole::Host
                                                  ? openWaitOf(trace, trace.lanes[id])
                                                  : std::nullopt;
            if (!open || open->start >= end)
                continue;
            const LabelId label =
                builder.label({trace.labels[open->label].name, builder.intern(kind::kWait),
                               state::Waiting, Label::Unfinished});
            builder.addWait(id, {open->start, end - open->start, label, open->id});
        }
    }

    void checkHealth(const ImportedEvents& events) const override {
        if (m_hasDevice)
            m_gpuWaits.checkHealth(events);
    }

private:
    bool m_hasDevice = false;
    GpuWaits m_gpuWaits;
    WorkerWaits m_workerWaits;
};

} // namespace

std::unique_ptr<WaitRules> eventWaitRules() {
    return std::make_unique<EventWaitRules>();
}

} // namespace stallview
