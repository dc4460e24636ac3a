#include "core/analysis/activity.h"

#include "core/analysis/lane_activity.h"

#include <numeric>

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
    const std::vector<StateId> states = activityStates(trace, options);
    Activity activity;
    activity.lanes.resize(trace.lanes.size());
    parallelFor(job, trace.lanes.size(), [&](std::size_t lane) {
        LaneActivity& result = activity.lanes[lane];
        result.bands = activityBands(trace, trace.lanes[lane], states, job);
        if (!result.bands.empty()) {
            const auto times = timeInStates(result.bands[0], TimeRange::all());
            result.busy = std::accumulate(times.begin(), times.end(), Nanos{0});
        }
    });

    std::vector<Row> stacked;
    std::vector<std::vector<Row>> grouped(trace.groups.size());
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& bands = activity.lanes[lane].bands;
        activity.mostBands = std::max(activity.mostBands, bands.size());
        if (bands.empty() || trace.lanes[lane].kind == LaneKind::Outline)
            continue;
        stacked.insert(stacked.end(), bands.begin(), bands.end());
        grouped[trace.lanes[lane].group].push_back(bands[0]);
    }
    activity.groups.resize(grouped.size());
    parallelFor(job, grouped.size(), [&](std::size_t group) {
        const std::size_t cells = cellsFor(grouped[group], 1 << 16);
        activity.groups[group] =
            RowSum(std::move(grouped[group]), trace.extent(), cells,
                   {job.stop, grouped.size() > 1 ? 1 : job.threads, job.memoryLimit});
    });
    const std::size_t cells = cellsFor(stacked, 1 << 19);
    activity.stack = RowSum(std::move(stacked), trace.extent(), cells, job);
    return activity;
}

} // namespace stallview
