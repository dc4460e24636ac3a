#pragma once

#include "core/model/building/slice_merger.h"

namespace stallview {

/// Collects slices in any order, sorting and packing them a block at a time.
class SliceInbox {
public:
    void add(const Slice& slice) {
        m_loose.push_back(slice);
        if (m_loose.size() == Block::kCapacity / 2)
            m_loose.reserve(Block::kCapacity + kHeldBack);
        else if (m_loose.size() == Block::kCapacity + kHeldBack)
            packRun();
    }

    void add(std::span<const Slice> slices);

    [[nodiscard]] bool empty() const noexcept { return m_loose.empty() && m_runs.empty(); }
    [[nodiscard]] std::size_t size() const noexcept {
        return m_runs.size() * Block::kCapacity + m_loose.size();
    }

    /// Moves everything into `merger` and returns the earliest start, or kEndless.
    Nanos drainInto(SliceMerger& merger);

    /// Takes out the first whole blocks, for as long as all that is left comes after them.
    [[nodiscard]] Row::Blocks takeSortedBlocks();

private:
    /// The latest slices wait for the next run, so that nearly sorted input gives runs that do not
    /// overlap.
    static constexpr std::size_t kHeldBack = 512;

    void packRun();

    std::vector<Slice> m_loose;
    Row::Blocks m_runs;
};

} // namespace stallview
