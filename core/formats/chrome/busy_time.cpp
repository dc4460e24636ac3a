#include "core/formats/chrome/busy_time.h"

#include <algorithm>

namespace stallview::chrome {

BusyTime::BusyTime(std::vector<TimeRange> ranges) : m_ranges(std::move(ranges)) {
    const auto byBegin = [](TimeRange a, TimeRange b) { return a.begin < b.begin; };
    if (!std::is_sorted(m_ranges.begin(), m_ranges.end(), byBegin))
        std::sort(m_ranges.begin(), m_ranges.end(), byBegin);
    std::size_t count = 0;
    for (const TimeRange range : m_ranges) {
        if (count > 0 && range.begin <= m_ranges[count - 1].end)
            m_ranges[count - 1] = m_ranges[count - 1].united(range);
        else
            m_ranges[count++] = range;
    }
    m_ranges.resize(count);
    m_before.reserve(count + 1);
    for (const TimeRange range : m_ranges)
        m_before.push_back(m_before.back() + range.length());
}

std::span<const TimeRange> BusyTime::overlapping(TimeRange range) const noexcept {
    const auto first = std::partition_point(m_ranges.begin(), m_ranges.end(),
                                            [&](TimeRange r) { return r.end <= range.begin; });
    if (first == m_ranges.end() || first->begin >= range.end)
        return {};
    return {first, std::partition_point(first, m_ranges.end(),
                                        [&](TimeRange r) { return r.begin < range.end; })};
}

Nanos BusyTime::within(TimeRange range) const noexcept {
    const std::span<const TimeRange> found = overlapping(range);
    if (found.empty())
        return 0;
    const auto first = static_cast<std::size_t>(found.data() - m_ranges.data());
    return m_before[first + found.size()] - m_before[first] -
           std::max<Nanos>(0, range.begin - found.front().begin) -
           std::max<Nanos>(0, found.back().end - range.end);
}

} // namespace stallview::chrome
