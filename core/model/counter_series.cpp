#include "core/model/counter_series.h"

namespace stallview {
namespace {

constexpr std::size_t kFanOut = 8;
constexpr std::size_t kPagePoints = kFanOut * kFanOut * kFanOut * kFanOut;

ValueRange widened(ValueRange a, ValueRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

} // namespace

class CounterSeries::Page {
public:
    explicit Page(std::span<const CounterPoint> points) : m_points(points.begin(), points.end()) {
        for (std::size_t count = points.size() / kFanOut; count > 0; count /= kFanOut) {
            const std::size_t below = m_levels.size();
            std::vector<ValueRange> level(count);
            for (std::size_t i = 0; i < count; ++i) {
                level[i] = at(below, i * kFanOut);
                for (std::size_t k = 1; k < kFanOut; ++k)
                    level[i] = widened(level[i], at(below, i * kFanOut + k));
            }
            m_levels.push_back(std::move(level));
        }
    }

    [[nodiscard]] const std::vector<CounterPoint>& points() const noexcept { return m_points; }

    [[nodiscard]] ValueRange extremes(IndexRange range) const noexcept {
        ValueRange result = at(0, range.first);
        for (std::size_t level = 0; range.first < range.last; ++level) {
            while (range.first < range.last && range.first % kFanOut != 0)
                result = widened(result, at(level, range.first++));
            while (range.first < range.last && range.last % kFanOut != 0)
                result = widened(result, at(level, --range.last));
            range = {range.first / kFanOut, range.last / kFanOut};
        }
        return result;
    }

private:
    /// Level 0 is the points themselves.
    [[nodiscard]] ValueRange at(std::size_t level, std::size_t index) const {
        return level == 0 ? ValueRange{m_points[index].value, m_points[index].value}
                          : m_levels[level - 1][index];
    }

    std::vector<CounterPoint> m_points;
    std::vector<std::vector<ValueRange>> m_levels; // [k][i] covers kFanOut^(k + 1) points
};

void CounterSeries::add(std::vector<CounterPoint> points) {
    if (points.empty())
        return;
    const auto earlier = [](CounterPoint a, CounterPoint b) { return a.time < b.time; };
    const std::size_t keptPages =
        firstAfter(std::min_element(points.begin(), points.end(), earlier)->time) / kPagePoints;
    std::vector<CounterPoint> reopened;
    for (const auto& page : std::span(m_pages).subspan(keptPages))
        reopened.insert(reopened.end(), page->points().begin(), page->points().end());
    points.insert(points.begin(), reopened.begin(), reopened.end());
    if (!std::is_sorted(points.begin(), points.end(), earlier))
        std::stable_sort(points.begin(), points.end(), earlier);

    m_pages.resize(keptPages);
    for (std::size_t first = 0; first < points.size(); first += kPagePoints)
        m_pages.push_back(std::make_shared<const Page>(
            std::span(points).subspan(first, std::min(kPagePoints, points.size() - first))));
}

std::size_t CounterSeries::size() const noexcept {
    return empty() ? 0 : (m_pages.size() - 1) * kPagePoints + m_pages.back()->points().size();
}

CounterPoint CounterSeries::at(std::size_t index) const noexcept {
    const CounterPoint stored = m_pages[index / kPagePoints]->points()[index % kPagePoints];
    return {stored.time + m_shift, stored.value};
}

std::size_t CounterSeries::firstAfter(Nanos time) const noexcept {
    const auto isReached = [&](CounterPoint point) { return point.time + m_shift <= time; };
    const auto holder = std::partition_point(m_pages.begin(), m_pages.end(), [&](const auto& page) {
        return isReached(page->points().back());
    });
    if (holder == m_pages.end())
        return size();
    const std::vector<CounterPoint>& points = (*holder)->points();
    return (holder - m_pages.begin()) * kPagePoints +
           (std::partition_point(points.begin(), points.end(), isReached) - points.begin());
}

ValueRange CounterSeries::extremes(IndexRange range) const noexcept {
    ValueRange result{at(range.first).value, at(range.first).value};
    while (range.first < range.last) {
        const std::size_t base = range.first / kPagePoints * kPagePoints;
        const std::size_t last = std::min(range.last, base + kPagePoints);
        result = widened(result,
                         m_pages[base / kPagePoints]->extremes({range.first - base, last - base}));
        range.first = last;
    }
    return result;
}

} // namespace stallview
