#include "core/analysis/analysed_trace.h"

#include "core/analysis/own_slice.h"
#include "core/model/block_summary.h"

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

} // namespace

AnalysedPtr analyse(const TracePtr& trace, Nanos threshold, bool offloaded, const Job& job,
                    const AnalysedPtr& earlier) {
    const bool sameTrace = earlier && earlier->trace == trace;
    auto result = std::make_shared<AnalysedTrace>();
    result->trace = trace;
    result->stalls =
        std::make_shared<const StallSet>(findStalls(*trace, threshold, TimeRange::all(), job));
    result->marks = markStalls(*trace, *result->stalls, {}, job);

    std::vector<Row> stalled;
    for (LaneId lane = 0; lane < trace->lanes.size(); ++lane) {
        const StallMarks::OfLane& marks = result->marks.lanes[lane];
        if (marks.stalls.empty())
            continue;
        // Where the stalls are the lane's own work, the stack plot has counted them already.
        const std::optional<LabelId> own =
            ownSliceOf(trace->lanes[lane], result->stalls->stalls[marks.stalls.front()]);
        if (!own || !trace->state(*own).isBusy())
            stalled.push_back(marks.covered);
    }
    const std::size_t cells = stalled.size() > 32 ? 1 << 17 : 16;
    result->stalledLanes = RowSum(std::move(stalled), trace->extent(), cells, job);

    result->activityOptions = activityOptions(*trace, *result->stalls);
    result->activityOptions.offloaded = offloaded;
    result->activity = sameTrace && earlier->activityOptions == result->activityOptions
                           ? earlier->activity
                           : std::make_shared<const Activity>(
                                 deriveActivity(*trace, result->activityOptions, job));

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
