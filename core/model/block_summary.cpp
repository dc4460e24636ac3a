#include "core/model/block_summary.h"

#include <bit>

namespace stallview {
namespace {

constexpr std::size_t kSlicesPerCell = 4;
constexpr std::size_t kLevelRatio = 4;

std::size_t coarser(std::size_t cells) {
    return (cells + kLevelRatio - 1) / kLevelRatio;
}

} // namespace

std::uint8_t BlockSummary::weightOf(Nanos duration) noexcept {
    // A float's exponent and two leading bits: four steps for each doubling.
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(duration + 1));
    return static_cast<std::uint8_t>((bits >> 21) - 127 * 4 + 1);
}

BlockSummary::BlockSummary(std::span<const Slice> slices, std::span<const StateId> states) {
    unsigned present = 0;
    for (const StateId state : states)
        present |= 1U << state;
    std::array<std::size_t, kMaxStates> slotOf{};
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((present >> state & 1U) != 0) {
            slotOf[state] = m_stateCount;
            m_states[m_stateCount++] = state;
        }
    }

    const Nanos origin = slices.front().start;
    const Nanos span = slices.back().end() - origin;
    int shift = 0;
    while (static_cast<std::size_t>(span >> shift) >= slices.size() / kSlicesPerCell)
        ++shift;
    const Nanos width = Nanos{1} << shift;
    m_finestWidth = static_cast<double>(width);
    m_finestCells = static_cast<std::size_t>(span >> shift) + 1;

    std::size_t allCells = m_finestCells;
    for (std::size_t cells = m_finestCells; cells > 1; allCells += cells)
        cells = coarser(cells);
    m_shares.reserve(allCells * m_stateCount);
    m_labels.resize(allCells);
    m_weights.resize(allCells);

    std::vector<double> times(m_finestCells * m_stateCount);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        const Slice& slice = slices[i];
        double* time = times.data() + slotOf[states[i]] * m_finestCells;
        const std::uint8_t weight = weightOf(slice.duration);
        const auto add = [&](std::size_t cell, double amount) {
            time[cell] += amount;
            const bool longer = weight > m_weights[cell];
            m_labels[cell] = longer ? slice.label : m_labels[cell];
            m_weights[cell] = longer ? weight : m_weights[cell];
        };
        const Nanos from = slice.start - origin;
        auto cell = static_cast<std::size_t>(from >> shift);
        const Nanos room = width - (from & (width - 1));
        if (slice.duration <= room) {
            // A slice of no length still has to show.
            add(cell, static_cast<double>(slice.duration) + 1e-6);
            continue;
        }
        add(cell++, static_cast<double>(room));
        for (Nanos left = slice.duration - room; left > 0; left -= width)
            add(cell++, static_cast<double>(std::min(left, width)));
        if (slice.duration / kLongCells >= width)
            m_longSlices.push_back(static_cast<std::uint16_t>(i));
    }
    std::sort(m_longSlices.begin(), m_longSlices.end(), [&](std::uint16_t a, std::uint16_t b) {
        return slices[a].duration > slices[b].duration;
    });

    std::size_t cells = m_finestCells;
    std::size_t first = 0;
    double cellWidth = m_finestWidth;
    addLevel(times, cells, cellWidth);
    while (cells > 1) {
        const std::size_t parents = coarser(cells);
        std::vector<double> parentTimes(parents * m_stateCount);
        for (std::size_t slot = 0; slot < m_stateCount; ++slot) {
            for (std::size_t cell = 0; cell < cells; ++cell)
                parentTimes[slot * parents + cell / kLevelRatio] += times[slot * cells + cell];
        }
        for (std::size_t cell = 0; cell < cells; ++cell) {
            const std::size_t parent = first + cells + cell / kLevelRatio;
            if (m_weights[first + cell] > m_weights[parent]) {
                m_weights[parent] = m_weights[first + cell];
                m_labels[parent] = m_labels[first + cell];
            }
        }
        first += cells;
        cells = parents;
        cellWidth *= kLevelRatio;
        times = std::move(parentTimes);
        addLevel(times, cells, cellWidth);
    }
}

void BlockSummary::addLevel(std::span<const double> times, std::size_t cells, double cellWidth) {
    const double scale = kFullShare / cellWidth;
    for (const double time : times.first(cells * m_stateCount)) {
        const auto share = static_cast<std::uint16_t>(std::min(time * scale + 0.5, kFullShare));
        m_shares.push_back(std::max<std::uint16_t>(share, time > 0 ? 1 : 0));
    }
}

BlockSummary::Level BlockSummary::levelFor(double width) const noexcept {
    std::size_t first = 0;
    std::size_t cells = m_finestCells;
    double cellWidth = m_finestWidth;
    while (cells > 1 && cellWidth * kLevelRatio <= width) {
        first += cells;
        cells = coarser(cells);
        cellWidth *= kLevelRatio;
    }
    return {cellWidth, cells, m_shares.data() + first * m_stateCount, m_labels.data() + first,
            m_weights.data() + first};
}

} // namespace stallview
