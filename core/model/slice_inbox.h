#pragma once

#include "core/model/slice_merger.h"

namespace stallview {

/// Collects slices in any order, sorting and packing them a block at a time.
class SliceInbox {
public:
    void add(const Slice& slice) {
        m_loose.push_back(slice);
        if (m_loose.size() == Block::kCapacity)
            packLoose();
    }

    [[nodiscard]] bool empty() const noexcept { return m_loose.empty() && m_runs.empty(); }
    [[nodiscard]] std::size_t size() const noexcept {
        return m_runs.size() * Block::kCapacity + m_loose.size();
    }

    /// Moves everything into `merger` and returns the earliest start. Not when empty.
    Nanos drainInto(SliceMerger& merger);

private:
    void packLoose();

    std::vector<Slice> m_loose;
    Row::Blocks m_runs;
};

} // namespace stallview
