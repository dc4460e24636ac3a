#pragma once

#include "core/model/row.h"

namespace stallview {

/// Makes a Row from slices that come in order of start.
class RowBuilder {
public:
    enum class Overlap : std::uint8_t {
        Never,   ///< a true row, with summaries
        Allowed, ///< storage for a WaitList
    };

    explicit RowBuilder(Overlap overlap = Overlap::Never) : m_overlap(overlap) {}
    /// Goes on after the first `keep` slices of `row`, sharing whole blocks. The result has stored
    /// values, without the row's shift.
    RowBuilder(const Row& row, std::size_t keep, Overlap overlap = Overlap::Never);

    [[gnu::always_inline]] void append(const Slice& slice, StateId state = 0,
                                       Nesting nesting = {}) {
        if (m_slices.size() == Block::kCapacity)
            packBlock();
        m_slices.push_back(slice);
        m_states.push_back(state);
        m_nestings.push_back(nesting);
    }

    /// Appends, or lengthens the last slice if it ends at `range` with the same label and state.
    void extend(TimeRange range, LabelId label, StateId state) {
        if (!m_slices.empty() && m_slices.back().end() == range.begin &&
            m_slices.back().label == label && m_states.back() == state)
            m_slices.back().duration += range.length();
        else
            append({range.begin, range.length(), label}, state);
    }

    [[nodiscard]] Row finish();

private:
    void packBlock();

    Overlap m_overlap;
    Row::Blocks m_blocks;
    std::vector<Slice> m_slices;
    std::vector<StateId> m_states;
    std::vector<Nesting> m_nestings;
};

} // namespace stallview
