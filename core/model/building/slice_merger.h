#pragma once

#include "core/model/row.h"

#include <tuple>

namespace stallview {

/// The order of layout: by start, then longer first, then as in the file. Total, so that no result
/// depends on how the records arrived.
[[nodiscard]] inline bool comesBefore(const Slice& a, const Slice& b) noexcept {
    if (a.start != b.start)
        return a.start < b.start;
    return std::tie(b.duration, a.id, a.arguments, a.label) <
           std::tie(a.duration, b.id, b.arguments, b.label);
}

/// Merges sorted runs of slices into the order of comesBefore(). It lets go of each run that it
/// has read, so a merge of runs that nothing else holds needs no more memory than they do.
class SliceMerger {
public:
    /// Adds the slices of `row` from index `first` on. Only before the first next().
    void add(Row row, std::size_t first = 0);

    [[nodiscard]] std::size_t runCount() const noexcept { return m_runCount; }

    /// The next slice, good until the next call, or null at the end.
    [[nodiscard]] const Slice* next() {
        // Runs seldom overlap, so most slices come from the same run as the one before.
        if (m_top != nullptr && m_top->position + 1 < m_top->buffered &&
            m_top->buffer[m_top->position + 1].start < m_othersStart)
            return &m_top->buffer[++m_top->position];
        return nextOfAll();
    }
    /// The number of the add() that gave the last slice.
    [[nodiscard]] std::size_t run() const noexcept { return m_top->number; }

private:
    struct Cursor {
        Row row;
        std::size_t number = 0;
        std::size_t unread = 0;
        std::size_t position = 0;
        std::size_t buffered = 0;
        std::array<Slice, 32> buffer;

        [[nodiscard]] const Slice& slice() const noexcept { return buffer[position]; }
        bool refill();
    };

    /// A cursor and the start of its slice, which is INT64_MAX once it has none left.
    struct Entrant {
        Nanos start = 0;
        std::size_t cursor = 0;
    };

    const Slice* nextOfAll();
    [[nodiscard]] bool beats(Entrant a, Entrant b) const noexcept;
    Entrant playBelow(std::size_t node);

    std::vector<std::unique_ptr<Cursor>> m_cursors;
    // A tournament: each node keeps the loser of its two children, and the cursors are the leaves.
    // Unlike a heap it finds the next slice without a branch that is hard to predict.
    std::vector<Entrant> m_losers;
    std::size_t m_runCount = 0;
    std::size_t m_winner = 0;
    Cursor* m_top = nullptr; // the winner, once next() has been called
    Nanos m_othersStart = 0; // no slice of another run starts before this
};

} // namespace stallview
