#include "core/analysis/drawing/analysed_trace.h"

#include "core/analysis/own_slice.h"
#include "core/model/block_summary.h"
#include "core/model/building/row_builder.h"

#include <map>
#include <numeric>
#include <utility>

namespace stallview {
namespace {

/// FNV-1a without the digits, so that "Step#7" and "Step#8" look alike.
std::uint8_t hashOfName(std::string_view name) {
    std::uint32_t hash = 2166136261U;
    for (const char c : name.substr(0, 256)) {
        if (c < '0' || c > '9')
            hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    }
    return static_cast<std::uint8_t>(hash >> 24 ^ hash >> 8);
}

unsigned statesIn(const Row& row) {
    unsigned used = 0;
    for (const auto& block : row.blocks()) {
        if (const BlockSummary* summary = block->summary()) {
            for (const StateId state : summary->states())
                used |= 1U << state;
        } else {
            for (std::size_t i = 0; i < block->size(); ++i)
                used |= 1U << block->column(Block::StateOf)[i];
        }
    }
    return used;
}

/// How stalls stand to what the stack plot counts as their lane's work.
enum class StallsInStack : std::uint8_t {
    None,   ///< they are its own work, such as a slow read
    Beside, ///< the lane is idle in them, or runs something else
    Inside, ///< a thread waits inside a call that would count as work
};

StallsInStack placeInStack(const AnalysedTrace& data, const Stall& stall) {
    const Lane& lane = data.trace->lanes[stall.lane];
    // A wait for a lock can start with its function, and is still not that function's work.
    if (const std::optional<LabelId> own = ownSliceOf(lane, stall);
        own && data.trace->state(*own).isBusy() && data.trace->state(stall.label).isBusy())
        return StallsInStack::None;
    const std::vector<Row>& bands = data.activity->lanes[stall.lane].bands;
    if (lane.kind != LaneKind::Nested || lane.role == LaneRole::Device || bands.empty())
        return StallsInStack::Beside;
    const auto busy = timeInStates(bands.front(), stall.range());
    return std::accumulate(busy.begin(), busy.end(), Nanos{0}) > stall.duration / 2
               ? StallsInStack::Inside
               : StallsInStack::Beside;
}

/// A stall's class of cause, and whether it lies outside any slice.
using SortOfStall = std::pair<std::string_view, bool>;
using PlacesInStack = std::map<SortOfStall, StallsInStack>;

SortOfStall sortOfStall(const Trace& trace, const Stall& stall) {
    return {trace.category(stall.label), stall.slice == 0};
}

/// The first stall of each sort stands for the others. Only a thread has sorts that differ.
PlacesInStack placesInStack(const AnalysedTrace& data, LaneId id) {
    PlacesInStack places;
    const Lane& lane = data.trace->lanes[id];
    std::optional<std::pair<LabelId, bool>> last;
    for (const std::uint32_t index : data.marks.lanes[id].stalls) {
        const Stall& stall = data.stalls->stalls[index];
        if (const std::pair now(stall.label, stall.slice == 0); std::exchange(last, now) == now)
            continue;
        const auto [place, isNew] = places.try_emplace(sortOfStall(*data.trace, stall));
        if (!isNew)
            continue;
        place->second = placeInStack(data, stall);
        // On a lane whose stalls are stacked, one that is its own work would count twice too.
        if (places.size() > 1 && place->second == StallsInStack::None)
            place->second = StallsInStack::Inside;
        if (lane.kind != LaneKind::Nested || lane.role == LaneRole::Device ||
            place->second == StallsInStack::None)
            break;
    }
    return places;
}

/// Returns the union of those of the lane's stalls that are inside its work.
Row stallsInsideWork(const AnalysedTrace& data, LaneId id, const PlacesInStack& places) {
    const auto inside =
        std::ranges::count(places, StallsInStack::Inside, &PlacesInStack::value_type::second);
    if (inside == 0 || inside == std::ssize(places))
        return inside == 0 ? Row() : data.marks.lanes[id].covered;
    RowBuilder row;
    Nanos reach = -kTimeLimit;
    for (const std::uint32_t index : data.marks.lanes[id].stalls) {
        const Stall& stall = data.stalls->stalls[index];
        if (stall.end() <= reach ||
            places.at(sortOfStall(*data.trace, stall)) != StallsInStack::Inside)
            continue;
        const Nanos start = std::max(stall.start, std::exchange(reach, stall.end()));
        row.append({start, stall.end() - start});
    }
    return row.finish();
}

/// `earlier` is null unless it has the same threshold.
void addStalls(AnalysedTrace& data, Nanos threshold, const AnalysedTrace* earlier,
               const TraceChanges& changes, const Job& job) {
    const Trace& trace = *data.trace;
    data.stalls = std::make_shared<const StallSet>(
        earlier != nullptr ? updateStalls(trace, *earlier->stalls, changes, job)
                           : findStalls(trace, threshold, TimeRange::all(), job));
    data.marks = earlier != nullptr ? updateMarks(trace, *data.stalls, earlier->marks, changes, job)
                                    : markStalls(trace, *data.stalls, {}, job);
}

/// Needs the marks and the activity. `earlier` is as for addStalls().
void addStalledLanes(AnalysedTrace& data, const AnalysedTrace* earlier, const TraceChanges& changes,
                     const Job& job) {
    const Trace& trace = *data.trace;
    std::vector<Row> stalled;
    std::vector<Row> inWork;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const PlacesInStack places = placesInStack(data, lane);
        if (!places.empty() && places.begin()->second != StallsInStack::None)
            stalled.push_back(data.marks.lanes[lane].covered);
        if (Row inside = stallsInsideWork(data, lane, places); !inside.empty())
            inWork.push_back(std::move(inside));
        if (earlier == nullptr || !changes.lanes[lane].earlier)
            continue;
        for (const auto& [sort, place] : placesInStack(*earlier, *changes.lanes[lane].earlier)) {
            if (const auto now = places.find(sort); now == places.end() || now->second != place)
                earlier = nullptr;
        }
    }
    const auto sum = [&](std::vector<Row> rows, RowSum AnalysedTrace::*member) {
        const std::size_t cells = rows.size() > 32 ? 1 << 17 : 256;
        RowSum::Earlier kept{};
        if (earlier != nullptr)
            kept = {&(earlier->*member), changes.waitsFrom()};
        data.*member = RowSum(std::move(rows), trace.extent(), cells, job, kept);
    };
    sum(std::move(stalled), &AnalysedTrace::stalledLanes);
    sum(std::move(inWork), &AnalysedTrace::stalledInWork);
}

/// String ids may differ between snapshots.
bool hasSameOptions(const AnalysedTrace& a, const AnalysedTrace& b) {
    const auto namesOf = [](const AnalysedTrace& data) {
        std::vector<std::string_view> names;
        for (const StringId name : data.activityOptions.stalledNames)
            names.push_back(data.trace->strings[name]);
        std::sort(names.begin(), names.end());
        return names;
    };
    return a.activityOptions.offloaded == b.activityOptions.offloaded && namesOf(a) == namesOf(b);
}

} // namespace

AnalysedPtr analyse(const TracePtr& trace, Nanos threshold, bool offloaded, const Job& job,
                    const AnalysedPtr& earlier) {
    const TraceChanges changes = earlier ? changesBetween(*earlier->trace, *trace) : TraceChanges();
    auto result = std::make_shared<AnalysedTrace>();
    result->trace = trace;
    const bool sameRule = earlier && earlier->stalls->threshold == threshold &&
                          earlier->trace->rule.inclusive == trace->rule.inclusive;
    addStalls(*result, threshold, sameRule ? earlier.get() : nullptr, changes, job);

    const ActivityOptions& options = result->activityOptions =
        activityOptions(*trace, *result->stalls);
    result->activityOptions.offloaded = offloaded;
    if (!earlier || !hasSameOptions(*earlier, *result))
        result->activity = std::make_shared<const Activity>(deriveActivity(*trace, options, job));
    else if (earlier->trace == trace)
        result->activity = earlier->activity;
    else
        result->activity = std::make_shared<const Activity>(
            updateActivity(*trace, options, *earlier->activity, changes, job));
    addStalledLanes(*result, sameRule ? earlier.get() : nullptr, changes, job);

    result->nameHashes.reserve(trace->labels.size());
    for (const Label& label : trace->labels)
        result->nameHashes.push_back(hashOfName(trace->strings[label.name]));
    result->hottest.resize(trace->groups.size());
    for (LaneId id = 0; id < trace->lanes.size(); ++id) {
        const Lane& lane = trace->lanes[id];
        for (const Row& row : lane.rows)
            result->sliceStates |= statesIn(row);
        if (lane.kind == LaneKind::PlotCounter && !lane.counter.empty())
            result->plotCounters.push_back(id);
        if (double& hottest = result->hottest[lane.group];
            lane.kind == LaneKind::Heat && !lane.counter.empty())
            hottest = std::max(hottest, lane.counter.extremes({0, lane.counter.size()}).high);
    }
    return result;
}

} // namespace stallview
