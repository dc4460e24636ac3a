#pragma once

#include "core/base/job.h"
#include "core/formats/chrome/event_batch.h"
#include "core/model/row.h"

#include <functional>
#include <optional>

namespace stallview::chrome {

inline constexpr LaneId kNoLane = ~LaneId{0};

struct FlowPoint {
    Nanos time = 0;
    std::uint64_t key = 0;
    TrackId track = 0;
    LabelId label = 0;
    SliceId slice = 0; ///< set if the point came on a slice
    Event::Kind kind = Event::Kind::FlowStart;
};

/// A file's flow points, in pieces that snapshots share.
using FlowPoints = std::vector<std::shared_ptr<const std::vector<FlowPoint>>>;

/// A flow with the places of both its slices.
struct BoundFlow : Flow {
    LaneId fromLane = 0;
    LaneId toLane = 0;
    TimeRange fromRange;
    Nanos toStart = 0;
};

/// Attaches flow points to slices. It owns what it needs, so it can run long after loading.
class FlowBinder {
public:
    using Filter = std::function<bool(LaneId lane, Nanos time)>;

    FlowBinder(FlowPoints points, std::vector<LaneId> laneOfTrack,
               std::vector<std::vector<Row>> rowsOfLane)
        : m_points(std::move(points)), m_laneOfTrack(std::move(laneOfTrack)),
          m_rowsOfLane(std::move(rowsOfLane)) {}

    /// Links each point to the one before it with its key; half-flows are dropped. With a filter,
    /// only keys that have a point that it accepts are looked at.
    void bind(const Job& job, const Filter& filter,
              const std::function<void(const BoundFlow&)>& visit) const;
    /// Ordered by target lane, then by the target's start.
    [[nodiscard]] std::vector<BoundFlow> byTarget(const Job& job, const Filter& filter = {}) const;

private:
    [[nodiscard]] std::vector<FlowPoint> sortedPoints(const Job& job, const Filter& filter) const;
    [[nodiscard]] std::optional<Slice> sliceOf(const FlowPoint& point) const;

    FlowPoints m_points;
    std::vector<LaneId> m_laneOfTrack;
    std::vector<std::vector<Row>> m_rowsOfLane;
};

/// Of the flows from byTarget() into slices that start at `start` on `lane`, the one whose source
/// ends last; null if there is none.
[[nodiscard]] const BoundFlow* lastFlowInto(const std::vector<BoundFlow>& flows, LaneId lane,
                                            Nanos start);

} // namespace stallview::chrome
