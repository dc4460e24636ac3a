#include "core/model/building/slice_merger.h"

namespace stallview {

bool SliceMerger::Cursor::refill() {
    buffered = std::min(buffer.size(), row.size() - unread);
    row.read(unread, std::span(buffer).first(buffered));
    unread += buffered;
    position = 0;
    return buffered > 0;
}

void SliceMerger::add(Row row, std::size_t first) {
    const std::size_t number = m_runCount++;
    if (first >= row.size())
        return;
    auto cursor = std::make_unique<Cursor>();
    cursor->row = std::move(row);
    cursor->number = number;
    cursor->unread = first;
    cursor->refill();
    m_cursors.push_back(std::move(cursor));
}

bool SliceMerger::beats(Entrant a, Entrant b) const noexcept {
    if (a.start != b.start)
        return a.start < b.start;
    return a.start != INT64_MAX &&
           comesBefore(m_cursors[a.cursor]->slice(), m_cursors[b.cursor]->slice());
}

/// Returns the winner.
SliceMerger::Entrant SliceMerger::playBelow(std::size_t node) {
    if (const std::size_t leaves = m_cursors.size(); node >= leaves)
        return {m_cursors[node - leaves]->slice().start, node - leaves};
    const Entrant left = playBelow(2 * node);
    const Entrant right = playBelow(2 * node + 1);
    const bool leftWins = beats(left, right);
    m_losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
}

[[gnu::noinline]] const Slice* SliceMerger::nextOfAll() {
    Entrant winner{INT64_MAX, m_winner};
    Nanos othersStart = INT64_MIN;
    if (m_top != nullptr) {
        if (++m_top->position < m_top->buffered || m_top->refill())
            winner.start = m_top->slice().start;
        else
            m_cursors[m_winner].reset();
        if (winner.start < m_othersStart)
            return &m_top->slice();
        Entrant* const losers = m_losers.data();
        Nanos earliestLoser = INT64_MAX;
        for (std::size_t node = (m_cursors.size() + m_winner) / 2; node > 0; node /= 2) {
            const Entrant rival = losers[node];
            earliestLoser = std::min(earliestLoser, rival.start);
            std::int64_t swaps = -std::int64_t{rival.start < winner.start};
            if (rival.start == winner.start) [[unlikely]]
                swaps = -std::int64_t{beats(rival, winner)};
            const Nanos starts = (rival.start ^ winner.start) & swaps;
            const std::size_t cursors =
                (rival.cursor ^ winner.cursor) & static_cast<std::size_t>(swaps);
            losers[node] = {rival.start ^ starts, rival.cursor ^ cursors};
            winner = {winner.start ^ starts, winner.cursor ^ cursors};
        }
        // If another run has won, this is its own start, and so no later slice of it is before
        // this.
        othersStart = earliestLoser;
    } else if (m_losers.empty() && !m_cursors.empty()) {
        m_losers.resize(m_cursors.size());
        winner = playBelow(1);
    }
    m_winner = winner.cursor;
    m_othersStart = othersStart;
    m_top = winner.start == INT64_MAX ? nullptr : m_cursors[m_winner].get();
    return m_top == nullptr ? nullptr : &m_top->slice();
}

} // namespace stallview
