#include "core/model/building/slice_inbox.h"

#include "core/base/sorting.h"

namespace stallview {

void SliceInbox::add(std::span<const Slice> slices) {
    constexpr std::size_t kFull = Block::kCapacity + kHeldBack;
    while (!slices.empty()) {
        const std::span<const Slice> part =
            slices.first(std::min(slices.size(), kFull - m_loose.size()));
        slices = slices.subspan(part.size());
        if (m_loose.size() + part.size() >= Block::kCapacity / 2)
            m_loose.reserve(kFull);
        m_loose.insert(m_loose.end(), part.begin(), part.end());
        if (m_loose.size() == kFull)
            packRun();
    }
}

[[gnu::noinline, gnu::flatten]] void SliceInbox::packRun() {
    // Writers emit a slice when it ends, or list one kind of slice after another.
    sortNearlySorted(
        m_loose.begin(), m_loose.begin(), m_loose.end(),
        [](const Slice& a, const Slice& b) { return comesBefore(a, b); }, [] {});
    const std::size_t count = std::min(m_loose.size(), Block::kCapacity);
    m_runs.push_back(std::make_shared<const Block>(std::span(m_loose).first(count)));
    m_loose.erase(m_loose.begin(), m_loose.begin() + static_cast<std::ptrdiff_t>(count));
}

Row::Blocks SliceInbox::takeSortedBlocks() {
    Slice leastAfter{kEndless};
    for (const Slice& slice : m_loose)
        leastAfter = std::min(leastAfter, slice, comesBefore);
    std::size_t sorted = m_runs.size();
    for (std::size_t run = m_runs.size(); run-- > 0;) {
        Slice edge;
        m_runs[run]->unpack(Block::kCapacity - 1, {&edge, 1});
        if (comesBefore(leastAfter, edge))
            sorted = run;
        m_runs[run]->unpack(0, {&edge, 1});
        leastAfter = std::min(leastAfter, edge, comesBefore);
    }
    const auto end = m_runs.begin() + static_cast<std::ptrdiff_t>(sorted);
    Row::Blocks blocks(m_runs.begin(), end);
    m_runs.erase(m_runs.begin(), end);
    return blocks;
}

Nanos SliceInbox::drainInto(SliceMerger& merger) {
    while (!m_loose.empty())
        packRun();
    Nanos earliest = kEndless;
    for (std::shared_ptr<const Block>& run : m_runs) {
        earliest = std::min(earliest, run->extent().begin);
        merger.add(Row({std::move(run)}));
    }
    *this = {};
    return earliest;
}

} // namespace stallview
