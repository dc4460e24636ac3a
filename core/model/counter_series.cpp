#include "core/model/counter_series.h"

namespace stallview {
namespace {

constexpr std::size_t kFanOut = 8;

ValueRange widened(ValueRange a, ValueRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

} // namespace

struct CounterSeries::Data {
    std::vector<CounterPoint> points;
    std::vector<std::vector<ValueRange>> levels; // [k][i] covers kFanOut^(k + 1) points

    /// Level 0 is the points themselves.
    [[nodiscard]] ValueRange at(std::size_t level, std::size_t index) const {
        return level == 0 ? ValueRange{points[index].value, points[index].value}
                          : levels[level - 1][index];
    }
};

CounterSeries::CounterSeries(std::vector<CounterPoint> points) {
    auto data = std::make_shared<Data>();
    const auto earlier = [](CounterPoint a, CounterPoint b) { return a.time < b.time; };
    if (!std::is_sorted(points.begin(), points.end(), earlier))
        std::stable_sort(points.begin(), points.end(), earlier);
    data->points = std::move(points);
    for (std::size_t count = data->points.size() / kFanOut; count > 0; count /= kFanOut) {
        const std::size_t below = data->levels.size();
        std::vector<ValueRange> level(count);
        for (std::size_t i = 0; i < count; ++i) {
            level[i] = data->at(below, i * kFanOut);
            for (std::size_t k = 1; k < kFanOut; ++k)
                level[i] = widened(level[i], data->at(below, i * kFanOut + k));
        }
        data->levels.push_back(std::move(level));
    }
    m_data = std::move(data);
}

std::size_t CounterSeries::size() const noexcept {
    return m_data ? m_data->points.size() : 0;
}

CounterPoint CounterSeries::at(std::size_t index) const noexcept {
    return {m_data->points[index].time + m_shift, m_data->points[index].value};
}

std::size_t CounterSeries::firstAfter(Nanos time) const noexcept {
    if (!m_data)
        return 0;
    const std::vector<CounterPoint>& points = m_data->points;
    return std::partition_point(points.begin(), points.end(),
                                [&](CounterPoint point) { return point.time + m_shift <= time; }) -
           points.begin();
}

ValueRange CounterSeries::extremes(IndexRange range) const noexcept {
    ValueRange result = m_data->at(0, range.first);
    for (std::size_t level = 0; range.first < range.last; ++level) {
        while (range.first < range.last && range.first % kFanOut != 0)
            result = widened(result, m_data->at(level, range.first++));
        while (range.first < range.last && range.last % kFanOut != 0)
            result = widened(result, m_data->at(level, --range.last));
        range = {range.first / kFanOut, range.last / kFanOut};
    }
    return result;
}

} // namespace stallview
