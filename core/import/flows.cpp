#include "core/import/flows.h"

#include "core/base/sorting.h"

#include <tuple>
#include <utility>

namespace stallview {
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

} // namespace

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

/// A snapshot of the rows that points are attached to.
class Flows::Binder {
public:
    Binder(const TraceBuilder& builder, std::vector<LaneId> laneOfTrack)
        : m_laneOfTrack(std::move(laneOfTrack)) {
        for (LaneId lane = 0; lane < builder.laneCount(); ++lane)
            m_rowsOfLane.push_back(builder.rows(lane));
    }

    [[nodiscard]] LaneId laneOf(TrackId track) const { return m_laneOfTrack[track]; }
    [[nodiscard]] const std::vector<Row>& rows(LaneId lane) const { return m_rowsOfLane[lane]; }

    /// The points are ordered by key and then by time.
    template <class Visit>
    void bind(const std::vector<FlowPoint>& points, const Job& job, const Visit& visit) const {
        Checkpoints checkpoints(job);
        const FlowPoint* source = nullptr;
        for (const FlowPoint& point : points) {
            checkpoints.step();
            if (source != nullptr && source->key == point.key &&
                point.kind != Event::Kind::FlowStart) {
                const std::optional<Slice> from = sliceOf(*source);
                const std::optional<Slice> to = sliceOf(point);
                if (from && to && from->id != to->id)
                    visit(BoundFlow{{from->id, to->id, source->label},
                                    laneOf(source->track),
                                    laneOf(point.track),
                                    from->range(),
                                    to->start,
                                    point.time});
            }
            if (point.isSource())
                source = point.kind == Event::Kind::FlowLast ? nullptr : &point;
        }
    }

private:
    [[nodiscard]] std::optional<Slice> sliceOf(const FlowPoint& point) const {
        const LaneId lane = laneOf(point.track);
        if (lane == kNoLane)
            return {};
        if (point.slice != 0)
            return sliceWithId(rows(lane), point.time, point.slice);
        return point.kind == Event::Kind::FlowFinishAtNext ? sliceFrom(rows(lane), point.time)
                                                           : sliceAround(rows(lane), point.time);
    }

    std::vector<LaneId> m_laneOfTrack;
    std::vector<std::vector<Row>> m_rowsOfLane;
};

void Flows::add(const std::vector<FlowPoint>& points) {
    if (points.empty())
        return;
    m_points.add(points);
    for (const FlowPoint& point : points) {
        m_earliestNew = std::min(m_earliestNew, point.time);
        if (point.kind != Event::Kind::FlowFinishAtNext)
            continue;
        if (point.track >= m_firstEarlyOnTrack.size())
            m_firstEarlyOnTrack.resize(point.track + 1, kEndless);
        m_firstEarlyOnTrack[point.track] = std::min(m_firstEarlyOnTrack[point.track], point.time);
    }
    m_earliest = std::min(m_earliest, m_earliestNew);
}

Nanos Flows::attachTo(const TraceBuilder& builder, std::vector<LaneId> laneOfTrack) {
    m_firstEarlyOnLane.assign(builder.laneCount(), kEndless);
    for (TrackId track = 0; track < m_firstEarlyOnTrack.size(); ++track) {
        if (laneOfTrack[track] != kNoLane)
            m_firstEarlyOnLane[laneOfTrack[track]] = m_firstEarlyOnTrack[track];
    }
    if (!m_points.empty())
        m_binder = std::make_shared<const Binder>(builder, std::move(laneOfTrack));
    return std::exchange(m_earliestNew, kEndless);
}

std::vector<BoundFlow> Flows::since(Nanos from, const Filter& filter, const Job& job) {
    if (!m_binder)
        return {};
    const FlowPoints::Filter accepts = [&](const FlowPoint& point) {
        return filter(m_binder->laneOf(point.track), point.time);
    };
    std::vector<FlowPoint> points = m_points.sorted(from, filter ? accepts : nullptr, job);
    if (from > m_earliest)
        m_sources.leadWithSources(points, m_points, from, job);
    std::vector<BoundFlow> flows;
    m_binder->bind(points, job, [&](const BoundFlow& flow) { flows.push_back(flow); });
    return flows;
}

Nanos Flows::earliestArrival(LaneId lane, Nanos start) const {
    Nanos arrival = m_firstEarlyOnLane[lane];
    if (arrival >= start)
        return start;
    for (const Row& row : m_binder->rows(lane)) {
        if (const std::size_t before = row.firstStartingFrom(start); before > 0)
            arrival = std::max(arrival, row.start(before - 1));
    }
    return arrival;
}

std::function<std::vector<Flow>()> Flows::finder() const {
    if (!m_binder)
        return {};
    return [points = m_points, binder = m_binder] {
        std::vector<Flow> flows;
        binder->bind(points.sorted(-kTimeLimit, {}, {}), {},
                     [&](const Flow& flow) { flows.push_back(flow); });
        return flows;
    };
}

void sortByTarget(std::vector<BoundFlow>& flows, const Job& job) {
    sortRecords(flows, job, [](const BoundFlow& a, const BoundFlow& b) {
        return std::tie(a.toLane, a.toStart, a.fromRange.end, a.from) <
               std::tie(b.toLane, b.toStart, b.fromRange.end, b.from);
    });
}

std::span<const BoundFlow> flowsAt(const std::vector<BoundFlow>& flows, LaneId lane, Nanos start) {
    const auto [first, last] =
        std::equal_range(flows.begin(), flows.end(), BoundFlow{.toLane = lane, .toStart = start},
                         [](const BoundFlow& a, const BoundFlow& b) {
                             return std::tie(a.toLane, a.toStart) < std::tie(b.toLane, b.toStart);
                         });
    return {first, last};
}

} // namespace stallview
