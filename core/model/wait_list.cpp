#include "core/model/wait_list.h"

namespace stallview {

Wait WaitList::at(std::size_t index) const noexcept {
    const Slice stored = m_stored.at(index);
    return {stored.start, stored.duration, stored.label, stored.id,
            m_stored.shift().of(stored.arguments)};
}

void WaitList::forEach(TimeRange range, Nanos shortest,
                       const std::function<void(const Wait&, std::size_t)>& visit) const {
    const Nanos shift = m_stored.shift().time;
    for (std::size_t number = 0; number < m_stored.blocks().size(); ++number) {
        const Block& block = *m_stored.blocks()[number];
        if (block.longest() < shortest ||
            !range.touches({block.extent().begin + shift, block.extent().end + shift}))
            continue;
        const PackedColumn starts = block.column(Block::Start);
        const PackedColumn durations = block.column(Block::Duration);
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (durations[i] < shortest)
                continue;
            const Nanos start = starts[i] + shift;
            if (range.touches({start, start + durations[i]})) {
                const std::size_t index = number * Block::kCapacity + i;
                visit(at(index), index);
            }
        }
    }
}

} // namespace stallview
