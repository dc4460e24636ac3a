#include "core/diagnosis/call_stack.h"

namespace stallview {

std::optional<SliceRef> deepestCovering(const Trace& trace, LaneId lane, TimeRange range) {
    // Slices that overlap without nesting leave holes in a stack, so rows are tried in bands.
    constexpr std::size_t kBand = 64;
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    const Nanos half = range.length() / 2;
    std::optional<SliceRef> deepest;
    const auto bandCovers = [&](std::size_t band) {
        for (std::size_t number = std::min(rows.size(), (band + 1) * kBand);
             number-- > band * kBand;) {
            // A slice that covers more than half holds the middle, so a row has one candidate.
            const Row& row = rows[number];
            const std::size_t index = row.firstEndingAfter(range.begin + half);
            if (index < row.size() && range.overlap({row.start(index), row.end(index)}) > half) {
                deepest = {lane, static_cast<std::uint32_t>(number),
                           static_cast<std::uint32_t>(index)};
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

} // namespace stallview
