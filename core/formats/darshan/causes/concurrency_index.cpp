#include "core/formats/darshan/causes/concurrency_index.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace stallview::darshan {
namespace {

constexpr std::size_t kSumStride = 16;

/// A radix sort from the highest digit down, several times quicker than std::sort on millions.
void sortTimes(std::span<Nanos> times, std::span<Nanos> scratch, const Job& job) {
    if (times.size() < 48) {
        std::sort(times.begin(), times.end());
        return;
    }
    if (times.size() > 2048)
        job.checkpoint();
    const auto [lowest, highest] = std::minmax_element(times.begin(), times.end());
    const Nanos low = *lowest;
    const auto spread = static_cast<std::uint64_t>(*highest - low);
    if (spread == 0)
        return;
    const int digitBits = std::min(11, static_cast<int>(std::bit_width(times.size())) - 1);
    const int shift = std::max(0, static_cast<int>(std::bit_width(spread)) - digitBits);
    std::vector<std::size_t> ends((spread >> shift) + 1);
    for (const Nanos time : times)
        ++ends[(time - low) >> shift];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    for (const Nanos time : times)
        scratch[ends[(time - low) >> shift]++] = time;
    std::copy_n(scratch.begin(), times.size(), times.begin());
    std::size_t begin = 0;
    for (const std::size_t end : ends) {
        if (end - begin > 1)
            sortTimes(times.subspan(begin, end - begin), scratch, job);
        begin = end;
    }
}

} // namespace

void ConcurrencyIndex::Edges::sort(const Job& job) {
    std::vector<Nanos> scratch(times.size());
    sortTimes(times, scratch, job);
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i <= times.size(); ++i) {
        if (i % kSumStride == 0)
            sums.push_back(sum);
        sum += i < times.size() ? static_cast<std::uint64_t>(times[i]) : 0;
    }
}

std::size_t ConcurrencyIndex::Edges::countBefore(Nanos time) const noexcept {
    return std::lower_bound(times.begin(), times.end(), time) - times.begin();
}

std::uint64_t ConcurrencyIndex::Edges::elapsed(std::size_t count, Nanos time) const noexcept {
    std::uint64_t sum = sums[count / kSumStride];
    for (std::size_t i = count - count % kSumStride; i < count; ++i)
        sum += static_cast<std::uint64_t>(times[i]);
    return count * static_cast<std::uint64_t>(time) - sum;
}

void ConcurrencyIndex::reserve(std::size_t count) {
    m_starts.times.reserve(count);
    m_ends.times.reserve(count);
}

ConcurrencyIndex::Load ConcurrencyIndex::loadIn(TimeRange range) const noexcept {
    if (m_starts.times.empty())
        return {};
    const std::size_t startedByBegin = m_starts.countBefore(range.begin);
    const std::size_t endedByBegin = m_ends.countBefore(range.begin + 1);
    const std::size_t startedByEnd = m_starts.countBefore(range.end);
    const std::size_t endedByEnd = m_ends.countBefore(range.end);
    const std::uint64_t untilBegin =
        m_starts.elapsed(startedByBegin, range.begin) - m_ends.elapsed(endedByBegin, range.begin);
    const std::uint64_t untilEnd =
        m_starts.elapsed(startedByEnd, range.end) - m_ends.elapsed(endedByEnd, range.end);
    return {static_cast<std::int64_t>(startedByEnd - endedByBegin),
            static_cast<Nanos>(untilEnd - untilBegin)};
}

void ConcurrencyIndex::findLastArrivals(std::int64_t everyone) {
    std::size_t ended = 0;
    for (std::size_t started = 0; started < m_starts.times.size(); ++started) {
        const Nanos time = m_starts.times[started];
        while (ended < m_ends.times.size() && m_ends.times[ended] <= time)
            ++ended;
        if (static_cast<std::int64_t>(started + 1 - ended) == everyone)
            m_lastArrivals.push_back(time);
    }
}

std::optional<Nanos> ConcurrencyIndex::lastArrivalIn(TimeRange range) const noexcept {
    const auto first = std::lower_bound(m_lastArrivals.begin(), m_lastArrivals.end(), range.begin);
    if (first == m_lastArrivals.end() || *first >= range.end)
        return {};
    return *first;
}

} // namespace stallview::darshan
