#include "core/analysis/slice_relations.h"

#include "core/analysis/self_time.h"
#include "core/base/quantile.h"

namespace stallview {

std::optional<SliceRef> firstChild(const Trace& trace, SliceRef ref) {
    const Slice parent = trace.slice(ref);
    const std::vector<Row>& rows = trace.lanes[ref.lane].rows;
    std::optional<SliceRef> first;
    Nanos before = parent.end();
    for (std::uint32_t number = ref.row + 1; number < rows.size(); ++number) {
        const Row& row = rows[number];
        for (std::size_t index = row.firstStartingFrom(parent.start);
             index < row.size() && row.start(index) < before; ++index) {
            const Nesting nesting = row.nesting(index);
            if (nesting.depth > 0 && nesting.parentRow == ref.row) {
                first = {ref.lane, number, static_cast<std::uint32_t>(index)};
                before = row.start(index);
            }
        }
    }
    return first;
}

Nanos selfTime(const Trace& trace, SliceRef ref, const Job& job) {
    Nanos self = 0;
    walkNested(trace.lanes[ref.lane], trace.slice(ref).range(), job, [&](const WalkedSlice& slice) {
        if (slice.row == ref.row && slice.index == ref.index)
            self = slice.self;
    });
    return self;
}

Standing standingOf(const Trace& trace, StringId name, Nanos duration, const Job& job) {
    std::vector<std::uint8_t> wanted;
    wanted.reserve(trace.labels.size());
    for (const Label& label : trace.labels)
        wanted.push_back(label.name == name && !label.has(Label::Unfinished));
    std::vector<Nanos> durations;
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            for (const auto& block : row.blocks()) {
                job.checkpoint();
                const PackedColumn labels = block->column(Block::LabelOf);
                for (std::size_t i = 0; i < block->size(); ++i) {
                    if (wanted[labels[i] + row.shift().label] != 0)
                        durations.push_back(block->column(Block::Duration)[i]);
                }
            }
        }
    }
    Standing standing{durations.size()};
    if (durations.empty())
        return standing;
    for (const Nanos other : durations) {
        standing.longer += other > duration ? 1 : 0;
        standing.shorter += other < duration ? 1 : 0;
        standing.longest = std::max(standing.longest, other);
    }
    standing.median = quantileOf(durations, 0.5);
    return standing;
}

std::vector<SliceRef> slicesAt(const Trace& trace, LaneId lane, Nanos time) {
    std::vector<SliceRef> found;
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        const std::size_t index = rows[row].firstEndingAfter(time);
        if (index < rows[row].size() && rows[row].start(index) <= time)
            found.push_back({lane, row, static_cast<std::uint32_t>(index)});
    }
    return found;
}

} // namespace stallview
