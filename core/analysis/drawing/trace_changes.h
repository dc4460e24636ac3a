#pragma once

#include "core/model/trace.h"

namespace stallview {

/// How a trace differs from an earlier snapshot, so that what was derived from that one can be kept
/// up to the first change. Times are kEndless where nothing has changed.
struct TraceChanges {
    struct OfLane {
        std::optional<LaneId> earlier; ///< empty for a new lane
        Nanos slicesFrom = -kTimeLimit;
        Nanos waitsFrom = -kTimeLimit;
    };

    std::vector<OfLane> lanes;
    /// For each group, the earlier one of which it has every lane and no other old one.
    std::vector<std::optional<GroupId>> earlierGroups;
    /// Whether every earlier lane is still there, in its old order and of its old kind.
    bool keepsLanes = false;

    /// The earliest change to any lane's waits, or the start of time unless keepsLanes.
    [[nodiscard]] Nanos waitsFrom() const noexcept;
};

/// Any two traces will do. It is quick for snapshots of one load, which share most of their blocks.
[[nodiscard]] TraceChanges changesBetween(const Trace& earlier, const Trace& later);

} // namespace stallview
