#include "core/analysis/drawing/activity.h"

#include "core/analysis/drawing/lane_activity.h"

namespace stallview {
namespace {

std::optional<StateId> stalledWorkState(const Trace& trace) {
    for (std::size_t state = 0; state < trace.states.size(); ++state) {
        if (trace.states[state].role == StateRole::StalledWork)
            return static_cast<StateId>(state);
    }
    return {};
}

std::vector<StateId> activityStates(const Trace& trace, const ActivityOptions& options) {
    const std::optional<StateId> stalledWork = stalledWorkState(trace);
    std::vector<StateId> states;
    states.reserve(trace.labels.size());
    for (const Label& label : trace.labels) {
        const StateRole role = trace.states[label.state].role;
        if (role == StateRole::Span || (role == StateRole::Offloaded && !options.offloaded))
            states.push_back(kNoActivity);
        else if (stalledWork && role == StateRole::Work &&
                 std::binary_search(options.stalledNames.begin(), options.stalledNames.end(),
                                    label.name))
            states.push_back(*stalledWork);
        else
            states.push_back(label.state);
    }
    return states;
}

/// Enough cells that the rows themselves are read only when few of their slices are in view.
std::size_t cellsFor(const std::vector<Row>& rows, std::size_t most) {
    std::size_t slices = 0;
    for (const Row& row : rows)
        slices += row.size();
    return std::clamp<std::size_t>(slices / 16, rows.size() > 32 ? most / 16 : 16, most);
}

/// The rows of one sum, and when they first differ from those of the earlier sum.
struct Summands {
    std::vector<Row> rows;
    Nanos changedFrom = kEndless;

    void add(std::span<const Row> more, Nanos from) {
        rows.insert(rows.end(), more.begin(), more.end());
        changedFrom = std::min(changedFrom, from);
    }

    RowSum sum(TimeRange extent, std::size_t mostCells, const RowSum* earlier, const Job& job) && {
        const std::size_t cells = cellsFor(rows, mostCells);
        return {std::move(rows), extent, cells, job, {earlier, changedFrom}};
    }
};

} // namespace

ActivityOptions activityOptions(const Trace& trace, const StallSet& stalls) {
    ActivityOptions options;
    if (stalledWorkState(trace)) {
        for (const StallGroup& group : stalls.groups)
            options.stalledNames.push_back(group.name);
        std::sort(options.stalledNames.begin(), options.stalledNames.end());
    }
    return options;
}

std::array<Nanos, kMaxStates> timeInStates(const Row& row, TimeRange range) {
    std::array<Nanos, kMaxStates> times{};
    const IndexRange inside = row.touching(range);
    for (std::size_t index = inside.first; index < inside.last;) {
        const Block& block = *row.blocks()[index / Block::kCapacity];
        const PackedColumn starts = block.column(Block::Start);
        const PackedColumn durations = block.column(Block::Duration);
        const PackedColumn states = block.column(Block::StateOf);
        for (std::size_t i = index % Block::kCapacity; i < block.size() && index < inside.last;
             ++i, ++index) {
            const Nanos start = starts[i] + row.shift().time;
            times[states[i]] += range.overlap({start, start + durations[i]});
        }
    }
    return times;
}

Activity deriveActivity(const Trace& trace, const ActivityOptions& options, const Job& job) {
    TraceChanges everything;
    everything.lanes.resize(trace.lanes.size());
    everything.earlierGroups.resize(trace.groups.size());
    return updateActivity(trace, options, {}, everything, job);
}

Activity updateActivity(const Trace& trace, const ActivityOptions& options, const Activity& earlier,
                        const TraceChanges& changes, const Job& job) {
    const std::vector<StateId> states = activityStates(trace, options);
    const LaneActivity none;
    Activity activity;
    activity.lanes.resize(trace.lanes.size());
    parallelFor(job, trace.lanes.size(), [&](std::size_t lane) {
        const TraceChanges::OfLane& change = changes.lanes[lane];
        activity.lanes[lane] = laneActivity(trace, trace.lanes[lane], states,
                                            change.earlier ? earlier.lanes[*change.earlier] : none,
                                            change.slicesFrom, job);
    });

    Summands stacked;
    std::vector<Summands> grouped(trace.groups.size());
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& bands = activity.lanes[lane].bands;
        activity.mostBands = std::max(activity.mostBands, bands.size());
        if (trace.lanes[lane].kind == LaneKind::Outline)
            continue;
        stacked.add(bands, changes.lanes[lane].slicesFrom);
        grouped[trace.lanes[lane].group].add(
            std::span(bands).first(std::min<std::size_t>(bands.size(), 1)),
            changes.lanes[lane].slicesFrom);
    }
    activity.groups.resize(grouped.size());
    parallelFor(job, grouped.size(), [&](std::size_t group) {
        const std::optional<GroupId> old = changes.earlierGroups[group];
        activity.groups[group] =
            std::move(grouped[group])
                .sum(trace.extent(), 1 << 16, old ? &earlier.groups[*old] : nullptr,
                     {job.stop, grouped.size() > 1 ? 1 : job.threads, job.memoryLimit});
    });
    activity.stack = std::move(stacked).sum(trace.extent(), 1 << 19,
                                            changes.keepsLanes ? &earlier.stack : nullptr, job);
    return activity;
}

} // namespace stallview
