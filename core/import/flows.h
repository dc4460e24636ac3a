#pragma once

#include "core/import/flow_points.h"
#include "core/model/building/trace_builder.h"

namespace stallview {

inline constexpr LaneId kNoLane = ~LaneId{0};

/// A flow with the places of both its slices.
struct BoundFlow : Flow {
    LaneId fromLane = 0;
    LaneId toLane = 0;
    TimeRange fromRange;
    Nanos toStart = 0;
    Nanos arrival = 0; ///< the time of the point at its head
};

/// Attaches a file's flow points to its slices. Each point is linked to the source before it with
/// its key; half-flows are dropped.
class Flows {
public:
    using Filter = std::function<bool(LaneId lane, Nanos time)>;

    void add(const std::vector<FlowPoint>& points);
    /// Takes the builder's rows as they are now. Returns the earliest of the points that were added
    /// since the last call, or kEndless.
    Nanos attachTo(const TraceBuilder& builder, std::vector<LaneId> laneOfTrack);

    /// The flows that arrive at `from` or later, in no particular order. With a filter, only of the
    /// keys that have such a point that it accepts.
    [[nodiscard]] std::vector<BoundFlow> since(Nanos from, const Filter& filter, const Job& job);
    /// No flow into a slice of `lane` that starts at `start` or later arrives before this.
    [[nodiscard]] Nanos earliestArrival(LaneId lane, Nanos start) const;
    /// The file has ended. After this, call only finder().
    void finish() { m_points.dropLonePoints(); }
    /// For Source::flows. It owns what it needs, so it can run long after loading.
    [[nodiscard]] std::function<std::vector<Flow>()> finder() const;

private:
    class Binder;

    FlowPoints m_points;
    SourceIndex m_sources;
    std::shared_ptr<const Binder> m_binder; // null without points
    Nanos m_earliest = kEndless;
    Nanos m_earliestNew = kEndless;
    // The earliest point that binds to the next slice to start.
    std::vector<Nanos> m_firstEarlyOnTrack;
    std::vector<Nanos> m_firstEarlyOnLane;
};

/// Finds a slice among a lane's rows by its start and id.
[[nodiscard]] std::optional<Slice> sliceWithId(const std::vector<Row>& rows, Nanos start,
                                               SliceId id);

/// Orders by target lane, then by the target's start, then by the source's end.
void sortByTarget(std::vector<BoundFlow>& flows, const Job& job);
/// Returns the flows into slices that start at `start` on `lane`, from a list in the order of
/// sortByTarget().
[[nodiscard]] std::span<const BoundFlow> flowsAt(const std::vector<BoundFlow>& flows, LaneId lane,
                                                 Nanos start);

} // namespace stallview
