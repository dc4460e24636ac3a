#include "core/diagnosis/threads/worker_waits.h"

#include "core/base/sorting.h"

#include <tuple>
#include <utility>

namespace stallview {
namespace {

void sortOutermostFirst(std::vector<Slice>& slices, const Job& job) {
    sortRecords(slices, job, [](const Slice& a, const Slice& b) {
        return std::tie(a.start, b.duration, a.id) < std::tie(b.start, a.duration, b.id);
    });
}

bool arrivesBefore(const BoundFlow& a, const BoundFlow& b) {
    return std::tie(a.arrival, a.toLane, a.toStart, a.from, a.fromRange.end) <
           std::tie(b.arrival, b.toLane, b.toStart, b.from, b.fromRange.end);
}

bool anyLength(const std::vector<Row>& rows) {
    return std::any_of(rows.begin(), rows.end(), [](const Row& row) {
        return std::any_of(row.blocks().begin(), row.blocks().end(),
                           [](const auto& block) { return block->longest() > 0; });
    });
}

/// Whether a slice in this role shows that the gaps on its lane are no waits. Its tracer records
/// waits as slices and leaves other code out, or its lane is an event loop or a Horovod tensor.
bool leavesCodeUntraced(SliceRole role) {
    using enum SliceRole;
    return role == Step || role == Operator || role == OwnCode || role == RuntimeCall ||
           (role >= Collective && role <= EventTask);
}

/// Whether the gaps between a worker's slices count as waits.
bool hasWaitingGaps(const TraceBuilder& builder, LaneId lane) {
    for (const Row& row : builder.rows(lane)) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (leavesCodeUntraced(builder.labels()[row.label(i)].role))
                return false;
        }
    }
    return anyLength(builder.rows(lane));
}

/// The latest end of the slices that start before `time` and whose labels `counts` accepts, if that
/// end is after `time` or every label counts. INT64_MIN if there are none.
template <class Counts>
Nanos reachAt(const std::vector<Row>& rows, Nanos time, const Counts& counts) {
    Nanos reach = INT64_MIN;
    for (const Row& row : rows) {
        const std::size_t before = row.firstStartingFrom(time);
        if (before > 0 && counts(row.label(before - 1)))
            reach = std::max(reach, row.end(before - 1));
    }
    return reach;
}

} // namespace

StallRule WorkerWaits::rule() {
    return {"a thread idle between two slices, or in a slice that is a wait", 0, true, true};
}

void WorkerWaits::update(TraceBuilder& builder, const std::vector<LaneId>& workers, Flows& flows,
                         Changes changes, const Job& job) {
    // Flows serve only to explain gaps, and binding a browser's takes a third of its load.
    if (std::exchange(m_hasSkippedFlows, false))
        changes.flowPoints = -kTimeLimit;
    if (m_workers.empty() && changes.flowPoints != kEndless)
        m_hasSkippedFlows = std::none_of(workers.begin(), workers.end(), [&](LaneId lane) {
            return hasWaitingGaps(builder, lane);
        });
    if (!m_hasSkippedFlows)
        updateFlows(workers, flows, changes, job);
    extendLabels(builder);
    m_workers.resize(builder.laneCount());
    m_implied.update(builder, changes.lanes, job);
    const auto hasSlices = [&builder](LaneId lane) { return !builder.rows(lane).empty(); };
    const bool isAlone = std::count_if(workers.begin(), workers.end(), hasSlices) == 1;
    if (std::exchange(m_isAlone, isAlone) != isAlone)
        std::fill(changes.lanes.begin(), changes.lanes.end(), -kTimeLimit);
    std::vector<LaneId> changed;
    Nanos earliestArrival = kEndless;
    for (const LaneId lane : workers) {
        Nanos& from = changes.lanes[lane];
        if (from == kEndless)
            continue;
        Worker& worker = m_workers[lane];
        const bool hasWork = anyLength(builder.rows(lane));
        if (hasWork != worker.hasWork ||
            (worker.firstUntracedSign >= from && worker.firstUntracedSign != kEndless)) {
            worker = {hasWork};
            from = -kTimeLimit;
        }
        changed.push_back(lane);
        if (!builder.rows(lane).empty())
            earliestArrival = std::min(
                earliestArrival,
                flows.earliestArrival(lane, std::max(from, builder.rows(lane)[0].start(0))));
    }
    std::vector<BoundFlow> recent(firstFlowFrom(earliestArrival), m_flows.end());
    sortByTarget(recent, job);
    parallelFor(job, changed.size(), [&](std::size_t i) {
        updateLane(builder, changed[i], changes.lanes[changed[i]], recent, job);
    });
}

void WorkerWaits::extendLabels(TraceBuilder& builder) {
    const std::size_t count = builder.labels().size();
    m_idleLabels.extend(builder, count);
    if (!m_flows.empty())
        m_flowLabels.extend(builder, count);
    const StringId wait = builder.intern(kind::kWait);
    while (m_ownLabels.size() < count) {
        const Label label = builder.labels()[m_ownLabels.size()];
        std::optional<LabelId>& own = m_ownLabels.emplace_back();
        // A call that only passes a wait on, such as poll, may be a thread that is idle by design.
        if ((label.state == state::Waiting || label.state == state::Loading) &&
            label.role != SliceRole::FrameworkCode && !label.has(Label::Unfinished))
            own = builder.label({label.name, wait, state::Waiting});
    }
}

std::vector<BoundFlow>::iterator WorkerWaits::firstFlowFrom(Nanos arrival) {
    return std::partition_point(m_flows.begin(), m_flows.end(),
                                [&](const BoundFlow& flow) { return flow.arrival < arrival; });
}

void WorkerWaits::updateFlows(const std::vector<LaneId>& workers, Flows& flows, Changes& changes,
                              const Job& job) {
    Nanos from = changes.flowPoints;
    for (const LaneId lane : workers) {
        if (changes.lanes[lane] != kEndless)
            from = std::min(from, flows.earliestArrival(lane, changes.lanes[lane]));
    }
    if (from == kEndless)
        return;
    std::vector<BoundFlow> fresh = flows.since(from, {}, job);
    sortRecords(fresh, job, arrivesBefore);
    const auto stale = firstFlowFrom(from);
    std::vector<BoundFlow> different;
    if (!m_workers.empty()) // the first update covers every lane anyway
        std::set_symmetric_difference(stale, m_flows.end(), fresh.begin(), fresh.end(),
                                      std::back_inserter(different), arrivesBefore);
    for (const BoundFlow& flow : different)
        changes.lanes[flow.toLane] = std::min(changes.lanes[flow.toLane], flow.toStart);
    m_flows.erase(stale, m_flows.end());
    if (m_flows.empty())
        m_flows = std::move(fresh);
    else
        m_flows.insert(m_flows.end(), fresh.begin(), fresh.end());
}

void WorkerWaits::updateLane(TraceBuilder& builder, LaneId lane, Nanos from,
                             const std::vector<BoundFlow>& flows, const Job& job) {
    const std::vector<Row>& rows = builder.rows(lane);
    Worker& worker = m_workers[lane];
    const bool wasUntraced = worker.firstUntracedSign != kEndless;
    std::vector<Slice> waiting;
    std::vector<Slice> overlapping; // top-level, but not on the first row
    Checkpoints checkpoints(job);
    for (const Row& row : rows) {
        row.forEach(
            {row.firstStartingFrom(from), row.size()}, [&](const Slice& slice, std::size_t index) {
                checkpoints.step();
                if (m_ownLabels[slice.label])
                    waiting.push_back(slice);
                if (leavesCodeUntraced(builder.labels()[slice.label].role))
                    worker.firstUntracedSign = std::min(worker.firstUntracedSign, slice.start);
                if (&row != &rows.front() && row.nesting(index).depth == 0)
                    overlapping.push_back(slice);
            });
    }
    const bool isUntraced = worker.firstUntracedSign != kEndless;
    if (isUntraced && !wasUntraced && from > -kTimeLimit)
        return updateLane(builder, lane, -kTimeLimit, flows, job);

    Nanos reach = reachAt(rows, from, [](LabelId) { return true; });
    const Nanos withdrawnFrom = std::min(from, std::max(reach, -kTimeLimit));
    builder.withdrawWaits(lane, withdrawnFrom);
    const bool gapsAreWaits = worker.hasWork && !isUntraced;
    for (const Wait& wait : m_implied.startingFrom(lane, withdrawnFrom)) {
        if (wait.slice != 0 || !gapsAreWaits)
            builder.addWait(lane, wait);
    }
    sortOutermostFirst(waiting, job);
    Nanos waitingReach =
        reachAt(rows, from, [&](LabelId label) { return m_ownLabels[label].has_value(); });
    for (const Slice& slice : waiting) {
        if (slice.end() > waitingReach && slice.duration > 0)
            builder.addWait(lane,
                            {slice.start, slice.duration, *m_ownLabels[slice.label], slice.id});
        waitingReach = std::max(waitingReach, slice.end());
    }
    if (!gapsAreWaits)
        return;

    const auto pass = [&](const Slice& next) {
        checkpoints.step();
        if (reach != INT64_MIN && next.start > reach) {
            if (const Wait gap = gapBefore(next, reach, lane, flows); !m_isAlone || gap.cause != 0)
                builder.addWait(lane, gap);
        }
        reach = std::max(reach, next.end());
    };
    sortOutermostFirst(overlapping, job);
    auto other = overlapping.begin();
    rows[0].forEach({rows[0].firstStartingFrom(from), rows[0].size()},
                    [&](const Slice& slice, std::size_t) {
                        for (; other != overlapping.end() && other->start < slice.start; ++other)
                            pass(*other);
                        pass(slice);
                    });
    std::for_each(other, overlapping.end(), pass);
}

Wait WorkerWaits::gapBefore(const Slice& next, Nanos since, LaneId lane,
                            const std::vector<BoundFlow>& flows) const {
    const std::span<const BoundFlow> into = flowsAt(flows, lane, next.start);
    // A source that had ended before the gap began did not hold the worker up.
    if (!into.empty() && into.back().fromLane != lane && into.back().fromRange.end > since)
        return {since, next.start - since, m_flowLabels[next.label], next.id, into.back().from};
    return {since, next.start - since, m_idleLabels[next.label], next.id};
}

} // namespace stallview
