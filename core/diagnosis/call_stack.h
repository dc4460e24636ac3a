#pragma once

#include "core/model/roles.h"
#include "core/model/trace.h"

// Questions about what a thread was doing. None walks the whole stack, which can be very deep.
namespace stallview {

/// Returns the deepest slice of the lane that covers more than half of `range`. It looks at a few
/// hundred rows at most.
[[nodiscard]] std::optional<SliceRef> deepestCovering(const Trace& trace, LaneId lane,
                                                      TimeRange range);

/// Answers deepestCovering() for one lane, and much sooner where the ranges come nearly in order.
class CoverSearch {
public:
    CoverSearch(const Trace& trace, LaneId lane) : m_rows(&trace.lanes[lane].rows), m_lane(lane) {}

    [[nodiscard]] std::optional<SliceRef> deepest(TimeRange range);

private:
    /// The first slice of a row that ends after any time from `since` up to its own end.
    struct Candidate {
        Nanos since = INT64_MAX;
        TimeRange range;
        std::size_t index = 0;
    };

    const std::vector<Row>* m_rows;
    LaneId m_lane;
    std::vector<Candidate> m_candidates; // the last ones, of the first rows
};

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
