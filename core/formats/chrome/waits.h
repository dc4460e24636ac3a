#pragma once

#include "core/formats/chrome/flows.h"
#include "core/formats/chrome/launches.h"
#include "core/model/trace_builder.h"

// The two stall rules. Both run after TraceBuilder::layOutAll().
namespace stallview::chrome {

[[nodiscard]] StallRule gpuRule();
[[nodiscard]] StallRule workerRule();

/// Records each gap in a device's compute on the lane of the kernel that ends it. A device is given
/// as its lanes, in ascending order.
void addGpuWaits(TraceBuilder& builder, const std::vector<std::vector<LaneId>>& devices,
                 const Launches& launches, const FlowBinder& flows, const Job& job);

/// Records the gaps between each worker's top-level slices, and its outermost Waiting slices.
void addWorkerWaits(TraceBuilder& builder, const std::vector<LaneId>& workers,
                    const FlowBinder& flows, const Job& job);

/// Where the shortest slice that covers more than half of `range` is; its lane is left 0.
[[nodiscard]] std::optional<SliceRef> shortestCovering(const std::vector<Row>& rows,
                                                       TimeRange range);

/// For each label so far, the label of a wait of this kind that is named after it.
[[nodiscard]] std::vector<LabelId> waitLabels(TraceBuilder& builder, std::size_t labelCount,
                                              std::string_view kind);

} // namespace stallview::chrome
