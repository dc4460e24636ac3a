#include "core/formats/chrome/flows.h"

#include "core/formats/chrome/sorting.h"

#include <tuple>
#include <unordered_set>

namespace stallview::chrome {
namespace {

/// The innermost slice that holds `time`; failing that, one that ends there, as TensorFlow starts
/// its flows.
std::optional<Slice> sliceAround(const std::vector<Row>& rows, Nanos time) {
    const auto fit = [time](const Slice& slice) {
        return std::tuple(slice.end() > time || slice.duration == 0, slice.start, -slice.duration,
                          slice.id);
    };
    std::optional<Slice> best;
    for (const Row& row : rows) {
        const std::size_t after = row.firstStartingFrom(time + 1);
        if (after == 0 || row.end(after - 1) < time)
            continue;
        const Slice slice = row.at(after - 1);
        if (!best || fit(slice) > fit(*best))
            best = slice;
    }
    return best;
}

/// The outermost of the first slices to start at `time` or later.
std::optional<Slice> sliceFrom(const std::vector<Row>& rows, Nanos time) {
    std::optional<Slice> best;
    for (const Row& row : rows) {
        const std::size_t index = row.firstStartingFrom(time);
        if (index < row.size() && (!best || row.start(index) < best->start))
            best = row.at(index);
    }
    return best;
}

std::optional<Slice> sliceWithId(const std::vector<Row>& rows, Nanos start, SliceId id) {
    for (const Row& row : rows) {
        for (std::size_t i = row.firstStartingFrom(start); i < row.size() && row.start(i) == start;
             ++i) {
            if (row.id(i) == id)
                return row.at(i);
        }
    }
    return {};
}

} // namespace

std::vector<FlowPoint> FlowBinder::sortedPoints(const Job& job, const Filter& filter) const {
    std::unordered_set<std::uint64_t> wanted;
    std::size_t total = 0;
    for (const auto& piece : m_points) {
        total += piece->size();
        for (std::size_t i = 0; filter && i < piece->size(); ++i) {
            const FlowPoint& point = (*piece)[i];
            if (filter(m_laneOfTrack[point.track], point.time))
                wanted.insert(point.key);
        }
    }
    std::vector<FlowPoint> points;
    points.reserve(filter ? 0 : total);
    for (const auto& piece : m_points) {
        job.checkpoint();
        std::copy_if(piece->begin(), piece->end(), std::back_inserter(points),
                     [&](const FlowPoint& point) { return !filter || wanted.contains(point.key); });
    }
    sortRecords(points, job, [](const FlowPoint& a, const FlowPoint& b) {
        return std::tie(a.key, a.time, a.kind) < std::tie(b.key, b.time, b.kind);
    });
    return points;
}

std::optional<Slice> FlowBinder::sliceOf(const FlowPoint& point) const {
    const LaneId lane = m_laneOfTrack[point.track];
    if (lane == kNoLane)
        return {};
    const std::vector<Row>& rows = m_rowsOfLane[lane];
    if (point.slice != 0)
        return sliceWithId(rows, point.time, point.slice);
    return point.kind == Event::Kind::FlowFinishAtNext ? sliceFrom(rows, point.time)
                                                       : sliceAround(rows, point.time);
}

void FlowBinder::bind(const Job& job, const Filter& filter,
                      const std::function<void(const BoundFlow&)>& visit) const {
    Pacer pacer(job);
    const FlowPoint* source = nullptr;
    const std::vector<FlowPoint> points = sortedPoints(job, filter);
    for (const FlowPoint& point : points) {
        pacer.step();
        if (source != nullptr && source->key == point.key && point.kind != Event::Kind::FlowStart) {
            const std::optional<Slice> from = sliceOf(*source);
            const std::optional<Slice> to = sliceOf(point);
            if (from && to && from->id != to->id)
                visit({{from->id, to->id, source->label},
                       m_laneOfTrack[source->track],
                       m_laneOfTrack[point.track],
                       from->range(),
                       to->start});
        }
        // Nothing flows out of a finish, so several of them fan out from one start.
        if (point.kind == Event::Kind::FlowStart || point.kind == Event::Kind::FlowStep)
            source = &point;
    }
}

std::vector<BoundFlow> FlowBinder::byTarget(const Job& job, const Filter& filter) const {
    std::vector<BoundFlow> flows;
    bind(job, filter, [&](const BoundFlow& flow) { flows.push_back(flow); });
    sortRecords(flows, job, [](const BoundFlow& a, const BoundFlow& b) {
        return std::tie(a.toLane, a.toStart, a.fromRange.end, a.from) <
               std::tie(b.toLane, b.toStart, b.fromRange.end, b.from);
    });
    return flows;
}

const BoundFlow* lastFlowInto(const std::vector<BoundFlow>& flows, LaneId lane, Nanos start) {
    auto after = std::partition_point(flows.begin(), flows.end(), [&](const BoundFlow& flow) {
        return std::tie(flow.toLane, flow.toStart) <= std::tie(lane, start);
    });
    if (after == flows.begin())
        return nullptr;
    --after;
    return after->toLane == lane && after->toStart == start ? &*after : nullptr;
}

} // namespace stallview::chrome
