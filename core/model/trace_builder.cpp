#include "core/model/trace_builder.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/finishing.h"
#include "core/model/lane_layout.h"

#include <numeric>
#include <unordered_map>

namespace stallview {
namespace {

struct LabelHash {
    std::size_t operator()(const Label& label) const noexcept {
        return label.name +
               0x9E3779B1ULL * (label.category * 4099ULL + label.state * 257ULL + label.flags);
    }
};

/// What a lane has been given and has not yet laid out. Aligned so that threads that fill
/// neighbouring lanes share no cache line.
struct alignas(64) PendingLane {
    SliceInbox slices;
    SliceInbox instants;
    SliceInbox waits;
    Row sortedWaits;
    std::vector<Slice> unfinished;
    std::vector<CounterPoint> points;
    Totals totals;
};

/// Puts the groups that have lanes in display order and drops the rest.
void orderGroups(Trace& trace) {
    std::vector<bool> used(trace.groups.size());
    for (const Lane& lane : trace.lanes)
        used[lane.group] = true;
    std::vector<GroupId> order(trace.groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](GroupId group) { return !used[group]; });
    std::stable_sort(order.begin(), order.end(), [&](GroupId first, GroupId second) {
        const Group& a = trace.groups[first];
        const Group& b = trace.groups[second];
        return a.sortIndex != b.sortIndex ? a.sortIndex < b.sortIndex : naturalLess(a.name, b.name);
    });
    std::vector<GroupId> newId(trace.groups.size());
    std::vector<Group> ordered;
    for (const GroupId group : order) {
        newId[group] = static_cast<GroupId>(ordered.size());
        ordered.push_back(std::move(trace.groups[group]));
    }
    trace.groups = std::move(ordered);
    for (Lane& lane : trace.lanes)
        lane.group = newId[lane.group];
}

Nanos onTimeBase(Nanos time, Nanos base) {
    const Nanos moved = saturatingAdd(time, base);
    if (!isValidTime(moved) || !isValidTime(base))
        throw Error("its time base puts its events past the year 2096");
    return moved;
}

} // namespace

struct TraceBuilder::Parts {
    Trace trace;
    std::vector<PendingLane> pending;
    std::unordered_map<Label, LabelId, LabelHash> labelIds;
    Nanos timeBase = 0;
};

TraceBuilder::TraceBuilder(std::string format, std::vector<State> states)
    : m_parts(std::make_unique<Parts>()) {
    if (states.empty() || states.size() > kMaxStates)
        throw Error("a trace has from 1 to " + std::to_string(kMaxStates) + " states");
    m_parts->trace.format = std::move(format);
    m_parts->trace.states = std::move(states);
    m_parts->trace.sources.emplace_back();
}

TraceBuilder::TraceBuilder(const TraceBuilder& other)
    : m_parts(std::make_unique<Parts>(*other.m_parts)) {}
TraceBuilder::TraceBuilder(TraceBuilder&& other) noexcept = default;
TraceBuilder::~TraceBuilder() = default;

TraceBuilder& TraceBuilder::operator=(TraceBuilder other) noexcept {
    m_parts.swap(other.m_parts);
    return *this;
}

StringId TraceBuilder::intern(std::string_view text) {
    return m_parts->trace.strings.intern(text);
}

LabelId TraceBuilder::label(const Label& label) {
    std::vector<Label>& all = m_parts->trace.labels;
    const auto [entry, isNew] =
        m_parts->labelIds.try_emplace(label, static_cast<LabelId>(all.size()));
    if (isNew)
        all.push_back(label);
    return entry->second;
}

LabelId TraceBuilder::label(std::string_view name, std::string_view category, StateId state,
                            std::uint8_t flags) {
    // Either may be a view of the table itself, which interning the other can move.
    const std::optional<StringId> knownCategory = strings().find(category);
    const StringId nameId = intern(name);
    return label({nameId, knownCategory ? *knownCategory : intern(category), state, flags});
}

const StringTable& TraceBuilder::strings() const noexcept {
    return m_parts->trace.strings;
}
const std::vector<Label>& TraceBuilder::labels() const noexcept {
    return m_parts->trace.labels;
}

GroupId TraceBuilder::addGroup(GroupInfo group) {
    m_parts->trace.groups.push_back({std::move(group), {}});
    return static_cast<GroupId>(m_parts->trace.groups.size() - 1);
}

LaneId TraceBuilder::addLane(LaneInfo lane) {
    if (laneCount() == kMaxLanes)
        throw Error("it has more than the limit of 1,000,000 lanes");
    m_parts->trace.lanes.push_back({std::move(lane)});
    m_parts->pending.emplace_back();
    return static_cast<LaneId>(laneCount() - 1);
}

std::size_t TraceBuilder::laneCount() const noexcept {
    return m_parts->trace.lanes.size();
}
GroupInfo& TraceBuilder::group(GroupId id) {
    return m_parts->trace.groups[id];
}
LaneInfo& TraceBuilder::lane(LaneId id) {
    return m_parts->trace.lanes[id];
}

SliceId TraceBuilder::newSliceIds(std::size_t count) {
    SliceId& last = m_parts->trace.lastSliceId;
    if (count >= UINT32_MAX - last)
        throw Error("it has more than the limit of 4 billion slices");
    const SliceId first = last + 1;
    last += static_cast<SliceId>(count);
    return first;
}

void TraceBuilder::addSlice(LaneId lane, const Slice& slice) {
    PendingLane& pending = m_parts->pending[lane];
    ++pending.totals.slices;
    pending.totals.duration = saturatingAdd(pending.totals.duration, slice.duration);
    pending.totals.include(slice.range());
    pending.slices.add(slice);
}

void TraceBuilder::addUnfinished(LaneId lane, const Slice& slice) {
    PendingLane& pending = m_parts->pending[lane];
    ++pending.totals.unfinished;
    pending.totals.include({slice.start, std::max(slice.start, slice.end())});
    pending.unfinished.push_back(slice);
}

void TraceBuilder::addInstant(LaneId lane, Nanos time, LabelId label, ArgumentRef arguments) {
    PendingLane& pending = m_parts->pending[lane];
    if (!labels()[label].has(Label::Sample)) {
        ++pending.totals.instants;
        pending.totals.include({time, time});
    }
    pending.instants.add({time, 0, label, 0, arguments});
}

void TraceBuilder::addCounterPoint(LaneId lane, CounterPoint point) {
    PendingLane& pending = m_parts->pending[lane];
    ++pending.totals.counterPoints;
    pending.totals.include({point.time, point.time});
    pending.points.push_back(point);
}

void TraceBuilder::addWait(LaneId lane, const Wait& wait) {
    m_parts->pending[lane].waits.add(WaitList::toStored(wait));
}

void TraceBuilder::layOut(const Job& job) {
    Trace& trace = m_parts->trace;
    std::vector<std::pair<std::size_t, LaneId>> work;
    for (LaneId lane = 0; lane < laneCount(); ++lane) {
        const PendingLane& pending = m_parts->pending[lane];
        if (const std::size_t size =
                pending.slices.size() + pending.instants.size() + pending.waits.size())
            work.emplace_back(size, lane);
    }
    // Largest first, so that the threads finish together.
    std::sort(work.rbegin(), work.rend());
    parallelFor(job, work.size(), [&](std::size_t task) {
        Lane& lane = trace.lanes[work[task].second];
        PendingLane& pending = m_parts->pending[work[task].second];
        layOutSlices(lane.rows, pending.slices, lane.kind, trace, job);
        mergeIntoRow(lane.instants, pending.instants, RowBuilder::Overlap::Never, trace, job);
        mergeIntoRow(pending.sortedWaits, pending.waits, RowBuilder::Overlap::Allowed, trace, job);
    });
}

void TraceBuilder::layOutAll(const Job& job) {
    const Nanos end = totals().extent.value_or(TimeRange{}).end;
    for (PendingLane& pending : m_parts->pending) {
        for (Slice slice : pending.unfinished) {
            Label flagged = labels()[slice.label];
            flagged.flags |= Label::Unfinished;
            slice.label = label(flagged);
            slice.duration = end - slice.start;
            pending.slices.add(slice);
        }
        pending.unfinished.clear();
    }
    layOut(job);
}

const std::vector<Row>& TraceBuilder::rows(LaneId lane) const {
    return m_parts->trace.lanes[lane].rows;
}

Totals TraceBuilder::totals() const {
    Totals sum;
    for (const PendingLane& pending : m_parts->pending)
        sum += pending.totals;
    return sum;
}

void TraceBuilder::setTimeBase(Nanos base) noexcept {
    m_parts->timeBase = base;
}
void TraceBuilder::setOrigin(Nanos origin) noexcept {
    m_parts->trace.origin = origin;
}
void TraceBuilder::setStackTitle(std::string title) {
    m_parts->trace.stackTitle = std::move(title);
}
Source& TraceBuilder::source() noexcept {
    return m_parts->trace.sources.front();
}
StallRule& TraceBuilder::rule() noexcept {
    return m_parts->trace.rule;
}
Diagnostics& TraceBuilder::diagnostics() noexcept {
    return m_parts->trace.diagnostics;
}

Trace TraceBuilder::build(const Job& job) && {
    layOutAll(job);
    Trace& trace = m_parts->trace;
    const Nanos base = m_parts->timeBase;
    trace.totals = totals();
    if (trace.totals.extent)
        trace.totals.extent =
            TimeRange{onTimeBase(trace.extent().begin, base), onTimeBase(trace.extent().end, base)};
    if (trace.origin)
        trace.origin = onTimeBase(*trace.origin, base);
    for (LaneId id = 0; id < laneCount(); ++id) {
        Lane& lane = trace.lanes[id];
        PendingLane& pending = m_parts->pending[id];
        lane.waits = WaitList(std::move(pending.sortedWaits));
        if (!pending.points.empty())
            lane.counter = CounterSeries(std::move(pending.points));
        // Samples are outside the extent, so the check above does not cover them.
        if (!lane.instants.empty()) {
            onTimeBase(lane.instants.start(0), base);
            onTimeBase(lane.instants.start(lane.instants.size() - 1), base);
        }
        shiftLane(lane, {.time = base});
    }
    orderGroups(trace);
    listLanes(trace);
    if (trace.rule.automatic)
        trace.rule.threshold = automaticThreshold(trace);
    return std::move(trace);
}

} // namespace stallview
