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
    explicit CounterSeries(std::vector<CounterPoint> points) { add(std::move(points)); }

    /// Sorts by time; points at one time keep the order in which they were added. Values must be
    /// finite. Costs the points from the earliest new one on. Only before shiftBy().
    void add(std::vector<CounterPoint> points);

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool empty() const noexcept { return m_pages.empty(); }
    [[nodiscard]] CounterPoint at(std::size_t index) const noexcept;
    /// The first point later than `time`, or size().
    [[nodiscard]] std::size_t firstAfter(Nanos time) const noexcept;
    /// The least and greatest of the points in `range`, which is not empty. It reads one value for
    /// every few thousand points.
    [[nodiscard]] ValueRange extremes(IndexRange range) const noexcept;

    void shiftBy(Nanos time) noexcept { m_shift += time; }

private:
    class Page;
    std::vector<std::shared_ptr<const Page>> m_pages; // all but the last are full
    Nanos m_shift = 0;
};

} // namespace stallview
