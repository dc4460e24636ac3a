#pragma once

#include "core/model/roles.h"
#include "core/model/trace.h"

// Questions about what a thread was doing. None walks the whole stack, which can be very deep.
namespace stallview {

/// Returns the deepest slice of the lane that covers more than half of `range`.
/// It looks at a few
/// hundred rows at most.
[[nodiscard]] std::optional<SliceRef> deepestCovering(const Trace& trace, LaneId lane,
                                                      TimeRange range);

/// Returns the slice itself or its nearest ancestor whose label `accepts`. It gives up after a few
/// hundred levels.
template <class Accepts>
[[nodiscard]] std::optional<SliceRef> nearest(const Trace& trace, std::optional<SliceRef> slice,
                                              const Accepts& accepts) {
    constexpr int kMostLevels = 256;
    for (int level = 0; slice && level < kMostLevels; slice = trace.parent(*slice), ++level) {
        if (accepts(trace.labels[trace.row(*slice).label(slice->index)]))
            return slice;
    }
    return {};
}

[[nodiscard]] inline std::optional<SliceRef>
nearestInRole(const Trace& trace, std::optional<SliceRef> slice, SliceRole role) {
    return nearest(trace, slice, [role](const Label& label) { return label.role == role; });
}

} // namespace stallview
