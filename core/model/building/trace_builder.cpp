#include "core/model/building/trace_builder.h"

#include "core/base/error.h"
#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/model/building/finishing.h"
#include "core/model/building/pending_lane.h"

#include <numeric>
#include <unordered_map>

namespace stallview {

struct LabelHash {
    std::size_t operator()(const Label& label) const noexcept {
        return label.name +
               0x9E3779B1ULL * (label.category * 4099ULL + label.state * 257ULL + label.flags);
    }
};

namespace {

/// Puts the groups that have lanes in display order and drops the rest.
void orderGroups(Trace& trace) {
    std::vector<bool> used(trace.groups.size());
    for (const Lane& lane : trace.lanes)
        used[lane.group] = true;
    std::vector<GroupId> order(trace.groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](GroupId group) { return !used[group]; });
    stableSort(order, [&](GroupId first, GroupId second) {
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
                            std::uint8_t flags, SliceRole role) {
    // Either may be a view of the table itself, which interning the other can move.
    const std::optional<StringId> knownCategory = strings().find(category);
    const StringId nameId = intern(name);
    return label({nameId, knownCategory ? *knownCategory : intern(category), state, flags, role});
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

[[gnu::flatten]] void TraceBuilder::addSlice(LaneId lane, const Slice& slice) {
    m_parts->pending[lane].addSlice(slice);
}
void TraceBuilder::addSlices(LaneId lane, std::span<const Slice> slices) {
    m_parts->pending[lane].addSlices(slices);
}
void TraceBuilder::addUnfinished(LaneId lane, const Slice& slice) {
    m_parts->pending[lane].addUnfinished(slice, false);
}
void TraceBuilder::restoreUnfinished(LaneId lane, const Slice& slice) {
    m_parts->pending[lane].addUnfinished(slice, true);
}
void TraceBuilder::setOpen(LaneId lane, std::vector<Slice> slices) {
    m_parts->pending[lane].setOpen(std::move(slices));
}
void TraceBuilder::addInstant(LaneId lane, Nanos time, LabelId label, ArgumentRef arguments) {
    m_parts->pending[lane].addInstant({time, 0, label, 0, arguments},
                                      !labels()[label].has(Label::Sample));
}
void TraceBuilder::addCounterPoint(LaneId lane, CounterPoint point) {
    m_parts->pending[lane].addCounterPoint(point);
}
[[gnu::flatten]] void TraceBuilder::addWait(LaneId lane, const Wait& wait) {
    m_parts->pending[lane].addWait(wait);
}
void TraceBuilder::withdrawSlice(LaneId lane, const Slice& slice) {
    m_parts->pending[lane].withdrawSlice(slice);
}
void TraceBuilder::withdrawWaits(LaneId lane, Nanos from) {
    m_parts->pending[lane].withdrawWaits(from);
}

std::vector<Nanos> TraceBuilder::layOut(const Job& job) {
    const PendingLane::FlagLabel flagLabel = [this](LabelId plain) {
        Label flagged = labels()[plain];
        flagged.flags |= Label::Unfinished;
        return label(flagged);
    };
    std::vector<std::pair<std::size_t, LaneId>> work;
    for (LaneId lane = 0; lane < laneCount(); ++lane) {
        m_parts->pending[lane].queueUnfinished(flagLabel);
        if (const std::size_t backlog = m_parts->pending[lane].backlog())
            work.emplace_back(backlog, lane);
    }
    // Largest first, so that the threads finish together.
    std::sort(work.rbegin(), work.rend());
    std::vector<Nanos> changed(laneCount(), kEndless);
    Trace& trace = m_parts->trace;
    parallelFor(job, work.size(), [&](std::size_t task) {
        const LaneId lane = work[task].second;
        changed[lane] = m_parts->pending[lane].layOut(trace.lanes[lane], trace, job);
    });
    return changed;
}

const std::vector<Row>& TraceBuilder::rows(LaneId lane) const {
    return m_parts->trace.lanes[lane].rows;
}
const WaitList& TraceBuilder::waits(LaneId lane) const {
    return m_parts->trace.lanes[lane].waits;
}

const Trace& TraceBuilder::laidOut() const noexcept {
    return m_parts->trace;
}

Totals TraceBuilder::totals() const {
    Totals sum;
    for (const PendingLane& pending : m_parts->pending)
        sum += pending.totals();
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
    layOut(job);
    Trace& trace = m_parts->trace;
    const Nanos base = m_parts->timeBase;
    trace.totals = totals();
    for (const Lane& lane : trace.lanes)
        trace.totals.counterPoints -= lane.role == LaneRole::Derived ? lane.counter.size() : 0;
    const Nanos end = trace.extent().end;
    if (trace.totals.extent)
        trace.totals.extent =
            TimeRange{onTimeBase(trace.extent().begin, base), onTimeBase(trace.extent().end, base)};
    if (trace.origin)
        trace.origin = onTimeBase(*trace.origin, base);
    for (LaneId id = 0; id < laneCount(); ++id) {
        Lane& lane = trace.lanes[id];
        m_parts->pending[id].cutUnfinished(lane, end);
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
