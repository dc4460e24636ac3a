#include "core/write/trace_rebuilder.h"

#include "core/model/finishing.h"

#include <span>
#include <utility>

namespace stallview {
namespace {

void copyRecords(const Trace& trace, TimeRange range, std::span<const LabelId> labels,
                 TraceRebuilder& excerpt, const Job& job) {
    constexpr std::size_t kRecordsPerCheckpoint = 1 << 15;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        for (const Row& row : lane.rows) {
            row.forEach(row.touching(range), [&](Slice slice, std::size_t index) {
                if (index % kRecordsPerCheckpoint == 0)
                    job.checkpoint();
                slice.label = labels[slice.label];
                excerpt.addSlice(id, slice);
            });
        }
        lane.instants.forEach(lane.instants.touching(range), [&](const Slice& mark, std::size_t) {
            excerpt.builder().addInstant(id, mark.start, labels[mark.label], mark.arguments);
        });
        const std::size_t lastPoint = lane.counter.firstAfter(range.end);
        for (std::size_t i = lane.counter.firstAfter(range.begin - 1); i < lastPoint; ++i)
            excerpt.builder().addCounterPoint(id, lane.counter.at(i));
    }
}

/// After the slices, which these refer to.
void copyWaitsAndFlows(const Trace& trace, TimeRange range, std::span<const LabelId> labels,
                       TraceRebuilder& excerpt) {
    const auto ifKept = [&](SliceId id) { return excerpt.hasSlice(id) ? id : 0; };
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        trace.lanes[id].waits.forEach(range, 0, [&](const Wait& wait, std::size_t) {
            excerpt.builder().addWait(id, {wait.start, wait.duration, labels[wait.label],
                                           ifKept(wait.slice), ifKept(wait.cause)});
        });
    }
    for (const Flow& flow : trace.findFlows()) {
        if (excerpt.hasSlice(flow.from) && excerpt.hasSlice(flow.to))
            excerpt.addFlow({flow.from, flow.to, labels[flow.label]});
    }
}

} // namespace

TraceRebuilder::TraceRebuilder(Trace outline)
    : m_outline(std::move(outline)), m_builder(m_outline.format, m_outline.states),
      m_hasSlice(std::size_t{m_outline.lastSliceId} + 1) {
    // The builder only lays out the lanes' records.
    m_builder.rule().automatic = false;
    const GroupId group = m_builder.addGroup({});
    for (const Lane& lane : m_outline.lanes)
        m_builder.addLane({.group = group, .kind = lane.kind});
}

void TraceRebuilder::addSlice(LaneId lane, const Slice& slice) {
    m_hasSlice[slice.id] = true;
    if (m_builder.labels()[slice.label].has(Label::Unfinished))
        m_builder.restoreUnfinished(lane, slice);
    else
        m_builder.addSlice(lane, slice);
}

Trace TraceRebuilder::build(const Job& job) && {
    Trace built = std::move(m_builder).build(job);
    Trace& trace = m_outline;
    trace.strings = std::move(built.strings);
    trace.labels = std::move(built.labels);
    trace.totals = built.totals;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        Lane& lane = trace.lanes[id];
        lane.rows = std::move(built.lanes[id].rows);
        lane.instants = std::move(built.lanes[id].instants);
        lane.waits = std::move(built.lanes[id].waits);
        lane.counter = std::move(built.lanes[id].counter);
    }
    listLanes(trace);

    for (Source& source : trace.sources) {
        source.labelBase = 0;
        source.flows = nullptr;
    }
    // The first source's ids are the trace's, so it can hold the flows of all.
    if (!m_flows.empty())
        trace.sources.front().flows = [flows = std::make_shared<const std::vector<Flow>>(
                                           std::move(m_flows))] { return *flows; };
    return std::move(trace);
}

TracePtr excerptOf(const TracePtr& trace, TimeRange range, const Job& job) {
    if (range == TimeRange::all())
        return trace;
    TraceRebuilder excerpt(*trace);
    std::vector<LabelId> labels;
    for (const Label& label : trace->labels) {
        labels.push_back(excerpt.builder().label(
            trace->strings[label.name], trace->strings[label.category], label.state, label.flags));
    }
    copyRecords(*trace, range, labels, excerpt, job);
    copyWaitsAndFlows(*trace, range, labels, excerpt);
    return std::make_shared<const Trace>(std::move(excerpt).build(job));
}

} // namespace stallview
