#include "core/analysis/range_statistics.h"

#include "core/analysis/search.h"
#include "core/analysis/self_time.h"
#include "core/base/quantile.h"

#include <atomic>
#include <bit>
#include <cmath>

namespace stallview {
namespace {

/// 0, then 1, 2, 5, 10 and so on: the lower edges of the histogram's bins.
class DurationLadder {
public:
    DurationLadder() {
        for (Nanos decade = 1; decade <= kTimeLimit / 40; decade *= 10)
            m_edges.insert(m_edges.end(), {decade, 2 * decade, 5 * decade});
        m_edges.push_back(INT64_MAX);
        for (std::size_t bits = 1; bits < m_binOfPowerOfTwo.size(); ++bits)
            m_binOfPowerOfTwo[bits] =
                std::upper_bound(m_edges.begin(), m_edges.end(), Nanos{1} << (bits - 1)) -
                m_edges.begin() - 1;
    }

    [[nodiscard]] std::size_t size() const { return m_edges.size() - 1; }
    [[nodiscard]] TimeRange bin(std::size_t number) const {
        return {m_edges[number], m_edges[number + 1]};
    }
    /// Edges are at least a factor of two apart, so one comparison finishes the search.
    [[nodiscard]] std::size_t binOf(Nanos duration) const {
        const std::size_t guess =
            m_binOfPowerOfTwo[std::bit_width(static_cast<std::uint64_t>(duration))];
        return guess + (duration >= m_edges[guess + 1] ? 1 : 0);
    }

private:
    std::vector<Nanos> m_edges{0};
    std::array<std::size_t, 64> m_binOfPowerOfTwo{};
};

/// What one thread has gathered, by name.
struct Gathered {
    std::vector<std::vector<Nanos>> durations;
    std::vector<Nanos> self;
};

void gatherLane(const Trace& trace, const Lane& lane, TimeRange range, Gathered& out,
                const Job& job) {
    walkNested(lane, range, job, [&](const WalkedSlice& slice) {
        const Label& label = trace.labels[slice.label];
        if (!countsIn(range, slice.range()) || label.has(Label::Unfinished))
            return;
        out.durations[label.name].push_back(range.overlap(slice.range()));
        out.self[label.name] = saturatingAdd(out.self[label.name], slice.self);
    });
}

NameStatistics summarise(StringId name, std::vector<Gathered>& parts) {
    std::vector<Nanos> values = std::move(parts[0].durations[name]);
    Nanos self = parts[0].self[name];
    for (Gathered& part : std::span(parts).subspan(1)) {
        values.insert(values.end(), part.durations[name].begin(), part.durations[name].end());
        self = saturatingAdd(self, part.self[name]);
    }
    NameStatistics result{name, values.size()};
    if (values.empty())
        return result;
    for (const Nanos value : values) {
        result.total = saturatingAdd(result.total, value);
        result.longest = std::max(result.longest, value);
    }
    result.self = self;
    result.median = quantileOf(values, 0.5);
    result.p99 = quantileOf(values, 0.99);
    return result;
}

} // namespace

RangeStatistics rangeStatistics(const Trace& trace, TimeRange range, std::span<const LaneId> lanes,
                                const Job& job) {
    const std::size_t laneCount = lanes.empty() ? trace.lanes.size() : lanes.size();
    const std::size_t names = trace.strings.size();
    const DurationLadder ladder;
    std::vector<Gathered> parts(
        std::clamp<std::size_t>(laneCount, 1, std::min(8U, job.threadCount())));
    std::vector<std::vector<std::uint64_t>> counts(parts.size(),
                                                   std::vector<std::uint64_t>(ladder.size()));
    std::atomic<std::size_t> nextLane = 0;
    parallelFor(job, parts.size(), [&](std::size_t part) {
        parts[part] = {std::vector<std::vector<Nanos>>(names), std::vector<Nanos>(names)};
        for (std::size_t i = nextLane++; i < laneCount; i = nextLane++) {
            job.checkpoint();
            gatherLane(trace, trace.lanes[lanes.empty() ? i : lanes[i]], range, parts[part], job);
        }
        for (const std::vector<Nanos>& values : parts[part].durations) {
            for (const Nanos value : values)
                ++counts[part][ladder.binOf(value)];
        }
    });

    RangeStatistics result;
    result.names.resize(names);
    parallelFor(job, names, [&](std::size_t name) {
        result.names[name] = summarise(static_cast<StringId>(name), parts);
    });
    std::erase_if(result.names, [](const NameStatistics& entry) { return entry.count == 0; });
    std::ranges::stable_sort(result.names, std::greater(), &NameStatistics::total);

    for (std::size_t bin = 0; bin < ladder.size(); ++bin) {
        std::uint64_t count = 0;
        for (const auto& part : counts)
            count += part[bin];
        if (count > 0 || !result.histogram.empty())
            result.histogram.push_back({ladder.bin(bin), count});
    }
    while (!result.histogram.empty() && result.histogram.back().count == 0)
        result.histogram.pop_back();
    return result;
}

} // namespace stallview
