#pragma once

#include "core/base/time.h"

#include <span>
#include <vector>

namespace stallview::chrome {

/// The union of some ranges. Immutable, so any thread may query it.
class BusyTime {
public:
    BusyTime() = default;
    /// The ranges may be unsorted and overlap.
    explicit BusyTime(std::vector<TimeRange> ranges);

    /// Sorted and disjoint.
    [[nodiscard]] std::span<const TimeRange> ranges() const noexcept { return m_ranges; }
    /// The ranges that overlap `range`, not clipped to it. O(log n).
    [[nodiscard]] std::span<const TimeRange> overlapping(TimeRange range) const noexcept;
    [[nodiscard]] Nanos total() const noexcept { return m_before.back(); }
    /// O(log n).
    [[nodiscard]] Nanos within(TimeRange range) const noexcept;

private:
    std::vector<TimeRange> m_ranges;
    std::vector<Nanos> m_before{0}; // [i] is the length of the first i ranges
};

} // namespace stallview::chrome
