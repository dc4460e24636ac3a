#pragma once

#include "core/model/row.h"

namespace stallview {

struct CounterPoint {
    Nanos time = 0;
    double value = 0;
};

struct ValueRange {
    double low = 0;
    double high = 0;
};

/// A value that holds from each point to the next. Copying shares the points.
class CounterSeries {
public:
    CounterSeries() = default;
    /// Sorts by time; points at one time keep their order. Values must be finite.
    explicit CounterSeries(std::vector<CounterPoint> points);

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] CounterPoint at(std::size_t index) const noexcept;
    /// The first point later than `time`, or size().
    [[nodiscard]] std::size_t firstAfter(Nanos time) const noexcept;
    /// The least and greatest of the points in `range`, which is not empty. O(log n).
    [[nodiscard]] ValueRange extremes(IndexRange range) const noexcept;

    void shiftBy(Nanos time) noexcept { m_shift += time; }

private:
    struct Data;
    std::shared_ptr<const Data> m_data;
    Nanos m_shift = 0;
};

} // namespace stallview
