#pragma once

#include "core/base/time.h"

#include <span>
#include <vector>

namespace stallview {

/// The union of some ranges. Immutable, so any thread may query it.
class IntervalSet {
public:
    IntervalSet() = default;
    /// The ranges may be unsorted and overlap.
    explicit IntervalSet(std::vector<TimeRange> ranges);

    /// Sorted and disjoint.
    [[nodiscard]] std::span<const TimeRange> ranges() const noexcept { return m_ranges; }
    /// The ranges that overlap `range`, not clipped to it. O(log n).
    [[nodiscard]] std::span<const TimeRange> overlapping(TimeRange range) const noexcept;
    [[nodiscard]] Nanos total() const noexcept { return m_before.back(); }
    /// O(log n).
    [[nodiscard]] Nanos within(TimeRange range) const noexcept;
    /// O(log n).
    [[nodiscard]] bool contains(Nanos time) const noexcept {
        return !overlapping({time, time + 1}).empty();
    }

    // Each of these takes time in proportion to the ranges of both sets.
    [[nodiscard]] IntervalSet united(const IntervalSet& other) const;
    [[nodiscard]] IntervalSet without(const IntervalSet& other) const;

private:
    std::vector<TimeRange> m_ranges;
    std::vector<Nanos> m_before{0}; // [i] is the length of the first i ranges
};

} // namespace stallview
