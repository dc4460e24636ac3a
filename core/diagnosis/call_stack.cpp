#include "core/diagnosis/call_stack.h"

#include "core/base/near_search.h"

namespace stallview {
namespace {

/// Slices that overlap without nesting leave holes in a stack, so rows are tried in bands.
constexpr std::size_t kRowsInBand = 64;

/// `covering(row)` returns the index of the row's slice that covers the range, if it has one.
template <class Covering>
std::optional<SliceRef> deepestAmong(LaneId lane, std::size_t rows, const Covering& covering) {
    std::optional<SliceRef> deepest;
    const auto bandCovers = [&](std::size_t band) {
        for (std::size_t row = std::min(rows, (band + 1) * kRowsInBand);
             row-- > band * kRowsInBand;) {
            if (const std::optional<std::size_t> index = covering(row)) {
                deepest = {lane, static_cast<std::uint32_t>(row),
                           static_cast<std::uint32_t>(*index)};
                return true;
            }
        }
        return false;
    };
    // The bands that are tried do not depend on how many rows there are, so a trace that has grown
    // gives the same answer.
    std::size_t covered = 0;
    std::size_t uncovered = 1;
    bandCovers(0);
    for (; bandCovers(uncovered); uncovered *= 2)
        covered = uncovered;
    while (uncovered - covered > 1) {
        const std::size_t middle = (covered + uncovered) / 2;
        (bandCovers(middle) ? covered : uncovered) = middle;
    }
    return deepest;
}

/// A slice that covers more than half holds the middle, so a row has one candidate.
std::optional<std::size_t> coveringIn(const Row& row, TimeRange range) {
    const Nanos half = range.length() / 2;
    const std::size_t index = row.firstEndingAfter(range.begin + half);
    if (index < row.size() && range.overlap({row.start(index), row.end(index)}) > half)
        return index;
    return {};
}

} // namespace

std::optional<SliceRef> deepestCovering(const Trace& trace, LaneId lane, TimeRange range) {
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    return deepestAmong(lane, rows.size(),
                        [&](std::size_t row) { return coveringIn(rows[row], range); });
}

[[gnu::flatten]] std::optional<SliceRef> CoverSearch::deepest(TimeRange range) {
    m_candidates.resize(std::min(m_rows->size(), 2 * kRowsInBand));
    const Nanos half = range.length() / 2;
    const Nanos middle = range.begin + half;
    return deepestAmong(m_lane, m_rows->size(), [&](std::size_t number) {
        const Row& row = (*m_rows)[number];
        if (number >= m_candidates.size())
            return coveringIn(row, range);
        Candidate& known = m_candidates[number];
        if (middle < known.since || middle >= known.range.end) {
            const std::size_t index = known.since == INT64_MAX
                                          ? known.index = row.firstEndingAfter(middle)
                                          : searchNear(known.index, row.size(), [&](std::size_t i) {
                                                return row.end(i) <= middle;
                                            });
            known.since = index > 0 ? row.end(index - 1) : INT64_MIN;
            known.range = index < row.size() ? TimeRange{row.start(index), row.end(index)}
                                             : TimeRange{INT64_MAX, INT64_MAX};
        }
        return known.range.begin <= middle && range.overlap(known.range) > half
                   ? std::optional(known.index)
                   : std::nullopt;
    });
}

} // namespace stallview
