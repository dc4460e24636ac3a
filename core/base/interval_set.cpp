#include "core/base/interval_set.h"

#include <algorithm>

namespace stallview {
namespace {

constexpr auto beginsEarlier = [](TimeRange a, TimeRange b) { return a.begin < b.begin; };

} // namespace

IntervalSet::IntervalSet(std::vector<TimeRange> ranges) : m_ranges(std::move(ranges)) {
    if (!std::is_sorted(m_ranges.begin(), m_ranges.end(), beginsEarlier))
        std::sort(m_ranges.begin(), m_ranges.end(), beginsEarlier);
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

std::span<const TimeRange> IntervalSet::overlapping(TimeRange range) const noexcept {
    const auto first = std::partition_point(m_ranges.begin(), m_ranges.end(),
                                            [&](TimeRange r) { return r.end <= range.begin; });
    if (first == m_ranges.end() || first->begin >= range.end)
        return {};
    return {first, std::partition_point(first, m_ranges.end(),
                                        [&](TimeRange r) { return r.begin < range.end; })};
}

Nanos IntervalSet::within(TimeRange range) const noexcept {
    const std::span<const TimeRange> found = overlapping(range);
    if (found.empty())
        return 0;
    const auto first = static_cast<std::size_t>(found.data() - m_ranges.data());
    return m_before[first + found.size()] - m_before[first] -
           std::max<Nanos>(0, range.begin - found.front().begin) -
           std::max<Nanos>(0, found.back().end - range.end);
}

IntervalSet IntervalSet::united(const IntervalSet& other) const {
    std::vector<TimeRange> all(m_ranges.size() + other.m_ranges.size());
    std::merge(m_ranges.begin(), m_ranges.end(), other.m_ranges.begin(), other.m_ranges.end(),
               all.begin(), beginsEarlier);
    return IntervalSet(std::move(all));
}

IntervalSet IntervalSet::without(const IntervalSet& other) const {
    std::vector<TimeRange> rest;
    auto cut = other.m_ranges.begin();
    for (TimeRange range : m_ranges) {
        for (; cut != other.m_ranges.end() && cut->begin < range.end; ++cut) {
            if (cut->begin > range.begin)
                rest.push_back({range.begin, cut->begin});
            range.begin = std::max(range.begin, cut->end);
            // A cut that reaches past this range may also shorten the next.
            if (cut->end > range.end)
                break;
        }
        if (range.length() > 0)
            rest.push_back(range);
    }
    return IntervalSet(std::move(rest));
}

} // namespace stallview
