#include "core/model/row_builder.h"

namespace stallview {

RowBuilder::RowBuilder(const Row& row, std::size_t keep, Overlap overlap) : m_overlap(overlap) {
    const std::size_t wholeBlocks = keep / Block::kCapacity;
    m_blocks.assign(row.blocks().begin(),
                    row.blocks().begin() + static_cast<std::ptrdiff_t>(wholeBlocks));
    row.forEach({wholeBlocks * Block::kCapacity, keep}, [&](const Slice& slice, std::size_t index) {
        append(slice, row.state(index), row.nesting(index));
    });
}

void RowBuilder::packBlock() {
    m_blocks.push_back(m_overlap == Overlap::Never
                           ? std::make_shared<const Block>(m_slices, m_states, m_nestings)
                           : std::make_shared<const Block>(m_slices));
    m_slices.clear();
    m_states.clear();
    m_nestings.clear();
}

Row RowBuilder::finish() {
    if (!m_slices.empty())
        packBlock();
    return Row(std::move(m_blocks));
}

} // namespace stallview
