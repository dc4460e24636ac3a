#include "core/model/row.h"

namespace stallview {
namespace {

/// The first index for which `isBefore(start, duration)` is false.
template <class IsBefore>
std::size_t partitionPoint(const Block& block, IsBefore isBefore) {
    const PackedColumn starts = block.column(Block::Start);
    const PackedColumn durations = block.column(Block::Duration);
    std::size_t low = 0;
    std::size_t high = block.size();
    while (low < high) {
        const std::size_t middle = (low + high) / 2;
        if (isBefore(starts[middle], durations[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

} // namespace

Row::Row(Blocks blocks) : m_blocks(std::move(blocks)) {
    if (!m_blocks.empty())
        m_size = (m_blocks.size() - 1) * Block::kCapacity + m_blocks.back()->size();
}

Slice Row::at(std::size_t index) const noexcept {
    return {start(index),
            duration(index),
            label(index),
            id(index),
            static_cast<ArgumentRef>(value(Block::Arguments, index)),
            static_cast<ArgumentRef>(value(Block::EndArguments, index))};
}

std::size_t Row::firstStartingFrom(Nanos time) const noexcept {
    time = saturatingAdd(time, -m_shift.time);
    const auto after =
        std::partition_point(m_blocks.begin(), m_blocks.end(),
                             [time](const auto& block) { return block->extent().begin < time; });
    if (after == m_blocks.begin())
        return 0;
    return (after - m_blocks.begin() - 1) * Block::kCapacity +
           partitionPoint(*after[-1], [time](Nanos from, Nanos) { return from < time; });
}

std::size_t Row::firstEndingAfter(Nanos time) const noexcept {
    time = saturatingAdd(time, -m_shift.time);
    const auto holder =
        std::partition_point(m_blocks.begin(), m_blocks.end(),
                             [time](const auto& block) { return block->extent().end <= time; });
    if (holder == m_blocks.end())
        return m_size;
    return (holder - m_blocks.begin()) * Block::kCapacity +
           partitionPoint(**holder,
                          [time](Nanos from, Nanos length) { return from + length <= time; });
}

IndexRange Row::touching(TimeRange range) const noexcept {
    const std::size_t first = firstEndingAfter(saturatingAdd(range.begin, -1));
    return {first, std::max(first, firstStartingFrom(saturatingAdd(range.end, 1)))};
}

void Row::read(std::size_t first, std::span<Slice> out) const noexcept {
    for (std::span<Slice> rest = out; !rest.empty();) {
        const Block& block = *m_blocks[first / Block::kCapacity];
        const std::size_t offset = first % Block::kCapacity;
        const std::size_t count = std::min(rest.size(), block.size() - offset);
        block.unpack(offset, rest.first(count));
        rest = rest.subspan(count);
        first += count;
    }
    if (m_shift.time == 0 && m_shift.label == 0 && m_shift.id == 0)
        return;
    for (Slice& slice : out) {
        slice.start += m_shift.time;
        slice.label += m_shift.label;
        slice.id = m_shift.of(slice.id);
    }
}

} // namespace stallview
