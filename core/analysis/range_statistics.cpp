#include "core/analysis/range_statistics.h"

#include "core/analysis/search.h"
#include "core/model/slice_merger.h"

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
    std::vector<Nanos> inChildren;
};

void gatherLane(const Trace& trace, const Lane& lane, TimeRange range, Gathered& out,
                const Job& job) {
    struct Current {
        std::size_t next = 0;
        Nanos coveredUntil = 0; // by its children so far
        std::optional<StringId> name;
    };
    std::vector<Current> rows(lane.rows.size());
    SliceMerger merger;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].next = lane.rows[row].touching(range).first;
        merger.add(lane.rows[row], rows[row].next);
    }
    std::size_t count = 0;
    for (const Slice* slice = merger.next(); slice != nullptr && slice->start <= range.end;
         slice = merger.next()) {
        if (++count % 32768 == 0)
            job.checkpoint();
        Current& own = rows[merger.run()];
        const Nesting nesting = lane.rows[merger.run()].nesting(own.next++);
        const Label& label = trace.labels[slice->label];
        own.name.reset();
        if (!countsIn(range, slice->range()))
            continue;
        if (Current& parent = rows[nesting.parentRow]; nesting.depth > 0 && parent.name) {
            const Nanos newlyCovered =
                range.overlap({std::max(slice->start, parent.coveredUntil), slice->end()});
            out.inChildren[*parent.name] =
                saturatingAdd(out.inChildren[*parent.name], newlyCovered);
            parent.coveredUntil = std::max(parent.coveredUntil, slice->end());
        }
        if (label.has(Label::Unfinished))
            continue;
        own.name = label.name;
        own.coveredUntil = slice->start;
        out.durations[label.name].push_back(range.overlap(slice->range()));
    }
}

NameStatistics summarise(StringId name, std::vector<Gathered>& parts) {
    std::vector<Nanos> values = std::move(parts[0].durations[name]);
    Nanos inChildren = parts[0].inChildren[name];
    for (Gathered& part : std::span(parts).subspan(1)) {
        values.insert(values.end(), part.durations[name].begin(), part.durations[name].end());
        inChildren = saturatingAdd(inChildren, part.inChildren[name]);
    }
    NameStatistics result{name, values.size()};
    if (values.empty())
        return result;
    for (const Nanos value : values) {
        result.total = saturatingAdd(result.total, value);
        result.longest = std::max(result.longest, value);
    }
    result.self = result.total - inChildren;
    result.median = quantileOf(values, 0.5);
    result.p99 = quantileOf(values, 0.99, (values.size() - 1) / 2);
    return result;
}

} // namespace

Nanos quantileOf(std::vector<Nanos>& values, double share, std::size_t settled) {
    const double position = share * static_cast<double>(values.size() - 1);
    const auto lower = values.begin() + static_cast<std::ptrdiff_t>(position);
    std::nth_element(values.begin() + static_cast<std::ptrdiff_t>(settled), lower, values.end());
    const double fraction = position - std::floor(position);
    if (fraction == 0)
        return *lower;
    return *lower +
           std::llround(fraction *
                        static_cast<double>(*std::min_element(lower + 1, values.end()) - *lower));
}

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
    std::stable_sort(
        result.names.begin(), result.names.end(),
        [](const NameStatistics& a, const NameStatistics& b) { return a.total > b.total; });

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
