#pragma once

#include "core/model/trace.h"

// The last steps of building a trace, which merging takes again.
namespace stallview {

/// Fills each group's list of lanes in display order.
void listLanes(Trace& trace);

/// Adds `shift` to everything that the lane holds.
void shiftLane(Lane& lane, Shift shift);

/// Widens the extent of `totals` to all that the lane holds.
void includeLane(Totals& totals, const Trace& trace, const Lane& lane);

/// A threshold of 1, 2 or 5 times a power of ten that keeps most of the waiting and little of the
/// noise. If there is any wait, at least one is a stall.
[[nodiscard]] Nanos automaticThreshold(const Trace& trace);

} // namespace stallview
