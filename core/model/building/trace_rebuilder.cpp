#include "core/model/building/trace_rebuilder.h"

#include "core/model/building/finishing.h"

#include <span>
#include <utility>

namespace stallview {
namespace {

/// Applies `edit`, if there is one, to a record whose label is one of the builder's.
template <class Record>
void editRecord(Record& record, const std::function<void(Record&, Label&)>& edit,
                TraceBuilder& builder) {
    if (!edit)
        return;
    Label label = builder.labels()[record.label];
    edit(record, label);
    record.label = builder.label(label);
}

void copyRecords(const Trace& trace, TimeRange range, std::span<const LabelId> labels,
                 const RecordEdits& edits, TraceRebuilder& excerpt, const Job& job) {
    constexpr std::size_t kRecordsPerCheckpoint = 1 << 15;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        for (const Row& row : lane.rows) {
            row.forEach(row.touching(range), [&](Slice slice, std::size_t index) {
                if (index % kRecordsPerCheckpoint == 0)
                    job.checkpoint();
                slice.label = labels[slice.label];
                editRecord(slice, edits.slice, excerpt.builder());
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

/// Call it after copyRecords(), since waits and flows refer to slices.
void copyWaitsAndFlows(const Trace& trace, TimeRange range, std::span<const LabelId> labels,
                       const RecordEdits& edits, TraceRebuilder& excerpt) {
    const auto ifKept = [&](SliceId id) { return excerpt.hasSlice(id) ? id : 0; };
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        trace.lanes[id].waits.forEach(range, 0, [&](const Wait& wait, std::size_t) {
            Wait copy{wait.start, wait.duration, labels[wait.label], ifKept(wait.slice),
                      ifKept(wait.cause)};
            editRecord(copy, edits.wait, excerpt.builder());
            excerpt.builder().addWait(id, copy);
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
        m_builder.addLane({.group = group, .kind = lane.kind, .role = lane.role});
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

    // Each source keeps the flows into its own slices, so that they stay with its run.
    std::vector<std::vector<Flow>> flows(trace.sources.size());
    for (const Flow& flow : m_flows) {
        const auto owner = std::prev(std::partition_point(
            trace.sources.begin() + 1, trace.sources.end(),
            [&flow](const Source& source) { return source.sliceIdBase < flow.to; }));
        flows[static_cast<std::size_t>(owner - trace.sources.begin())].push_back(
            {flow.from - owner->sliceIdBase, flow.to - owner->sliceIdBase, flow.label});
    }
    for (std::size_t i = 0; i < flows.size(); ++i) {
        Source& source = trace.sources[i];
        source.labelBase = 0;
        source.flows = nullptr;
        if (!flows[i].empty())
            source.flows = [own = std::make_shared<const std::vector<Flow>>(std::move(flows[i]))] {
                return *own;
            };
    }
    return std::move(trace);
}

Trace rebuilt(const Trace& trace, TimeRange range, const RecordEdits& edits, const Job& job) {
    TraceRebuilder excerpt(trace);
    std::vector<LabelId> labels;
    labels.reserve(trace.labels.size());
    for (const Label& label : trace.labels) {
        labels.push_back(excerpt.builder().label(trace.strings[label.name],
                                                 trace.strings[label.category], label.state,
                                                 label.flags, label.role));
    }
    copyRecords(trace, range, labels, edits, excerpt, job);
    copyWaitsAndFlows(trace, range, labels, edits, excerpt);
    return std::move(excerpt).build(job);
}

TracePtr excerptOf(const TracePtr& trace, TimeRange range, const Job& job) {
    return range == TimeRange::all()
               ? trace
               : std::make_shared<const Trace>(rebuilt(*trace, range, {}, job));
}

} // namespace stallview
