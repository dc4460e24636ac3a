#include "core/model/building/row_builder.h"

namespace stallview {

[[gnu::noinline]] RowBuilder::RowBuilder(const Row& row, std::size_t keep, Overlap overlap)
    : m_overlap(overlap) {
    const std::size_t wholeBlocks = keep / Block::kCapacity;
    m_blocks.assign(row.blocks().begin(),
                    row.blocks().begin() + static_cast<std::ptrdiff_t>(wholeBlocks));
    const std::size_t loose = keep % Block::kCapacity;
    if (loose == 0)
        return;
    m_slices.resize(loose);
    row.blocks()[wholeBlocks]->unpack(0, m_slices);
    for (std::size_t index = keep - loose; index < keep; ++index) {
        m_states.push_back(row.state(index));
        m_nestings.push_back(row.nesting(index));
    }
}

[[gnu::noinline]] void RowBuilder::packBlock() {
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
