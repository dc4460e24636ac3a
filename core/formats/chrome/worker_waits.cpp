#include "core/formats/chrome/sorting.h"
#include "core/formats/chrome/states.h"
#include "core/formats/chrome/waits.h"

#include <tuple>

namespace stallview::chrome {
namespace {

class WorkerJudge {
public:
    WorkerJudge(TraceBuilder& builder, const FlowBinder& flows, const Job& job)
        : m_builder(builder), m_flows(flows.byTarget(job)) {
        const std::size_t count = builder.labels().size();
        m_idleLabels = waitLabels(builder, count, kind::kIdle);
        if (!m_flows.empty())
            m_flowLabels = waitLabels(builder, count, kind::kFlow);
        m_ownLabels.resize(count);
        const StringId wait = builder.intern(kind::kWait);
        for (std::size_t id = 0; id < count; ++id) {
            const Label label = builder.labels()[id];
            if (label.state == state::Waiting && !label.has(Label::Unfinished))
                m_ownLabels[id] = builder.label({label.name, wait, state::Waiting});
        }
    }

    void addWaits(LaneId lane, const Job& job) const {
        const std::vector<Row>& rows = m_builder.rows(lane);
        std::vector<Slice> waiting;
        std::vector<Slice> overlapping; // top-level, but not on the first row
        bool isTensor = false;
        bool hasWork = false;
        Pacer pacer(job);
        for (const Row& row : rows) {
            row.forEach([&](const Slice& slice, std::size_t index) {
                pacer.step();
                hasWork = hasWork || slice.duration > 0;
                if (m_ownLabels[slice.label]) {
                    waiting.push_back(slice);
                    isTensor = isTensor || isNegotiation(nameOf(slice));
                }
                if (&row != &rows.front() && row.nesting(index).depth == 0)
                    overlapping.push_back(slice);
            });
        }
        sortOutermostFirst(waiting, job);
        addWaitingSlices(lane, waiting);
        // A Horovod lane is a tensor, not a worker: between collectives it has nothing to do.
        if (!hasWork || isTensor)
            return;
        sortOutermostFirst(overlapping, job);
        addGaps(lane, rows.front(), overlapping, job);
    }

private:
    [[nodiscard]] std::string_view nameOf(const Slice& slice) const {
        return m_builder.strings()[m_builder.labels()[slice.label].name];
    }

    static void sortOutermostFirst(std::vector<Slice>& slices, const Job& job) {
        sortRecords(slices, job, [](const Slice& a, const Slice& b) {
            return std::tie(a.start, b.duration, a.id) < std::tie(b.start, a.duration, b.id);
        });
    }

    void addWaitingSlices(LaneId lane, const std::vector<Slice>& waiting) const {
        Nanos reach = INT64_MIN;
        for (const Slice& slice : waiting) {
            if (slice.end() > reach && slice.duration > 0)
                m_builder.addWait(
                    lane, {slice.start, slice.duration, *m_ownLabels[slice.label], slice.id});
            reach = std::max(reach, slice.end());
        }
    }

    void addGaps(LaneId lane, const Row& first, const std::vector<Slice>& overlapping,
                 const Job& job) const {
        std::optional<Nanos> reach;
        Pacer pacer(job);
        const auto add = [&](const Slice& next) {
            pacer.step();
            if (reach && next.start > *reach) {
                Wait wait{*reach, next.start - *reach, m_idleLabels[next.label], next.id};
                const BoundFlow* flow = lastFlowInto(m_flows, lane, next.start);
                // A source that had ended before the gap began did not hold the worker up.
                if (flow != nullptr && flow->fromLane != lane && flow->fromRange.end > wait.start) {
                    wait.label = m_flowLabels[next.label];
                    wait.cause = flow->from;
                }
                m_builder.addWait(lane, wait);
            }
            reach = std::max(reach.value_or(next.end()), next.end());
        };
        auto other = overlapping.begin();
        first.forEach([&](const Slice& slice, std::size_t) {
            for (; other != overlapping.end() && other->start < slice.start; ++other)
                add(*other);
            add(slice);
        });
        std::for_each(other, overlapping.end(), add);
    }

    TraceBuilder& m_builder;
    std::vector<BoundFlow> m_flows;
    std::vector<LabelId> m_idleLabels;
    std::vector<LabelId> m_flowLabels;
    std::vector<std::optional<LabelId>> m_ownLabels; // of slices that are waits themselves
};

} // namespace

StallRule workerRule() {
    return {"a thread idle between two slices, or in a slice that is a wait", 0, true, true};
}

std::vector<LabelId> waitLabels(TraceBuilder& builder, std::size_t labelCount,
                                std::string_view kind) {
    const StringId category = builder.intern(kind);
    std::vector<LabelId> labels(labelCount);
    for (std::size_t id = 0; id < labelCount; ++id) {
        const StringId name = builder.labels()[id].name;
        labels[id] = builder.label({name != 0 ? name : category, category, state::Waiting});
    }
    return labels;
}

void addWorkerWaits(TraceBuilder& builder, const std::vector<LaneId>& workers,
                    const FlowBinder& flows, const Job& job) {
    const WorkerJudge judge(builder, flows, job);
    parallelFor(job, workers.size(), [&](std::size_t i) { judge.addWaits(workers[i], job); });
}

} // namespace stallview::chrome
