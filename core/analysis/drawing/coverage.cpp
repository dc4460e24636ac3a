#include "core/analysis/drawing/coverage.h"

#include "core/model/block_summary.h"

#include <cmath>

namespace stallview {
namespace {

/// What a slice too short to measure adds, so that it shows.
constexpr float kTrace = 1e-9F;

/// As spread(), over two columns at most. Which of the two cases it is would be a branch that no
/// processor predicts.
inline void spreadNarrow(float* columns, double from, double to, float height) {
    const auto column = static_cast<std::int64_t>(from);
    const double split = std::min(to, static_cast<double>(column + 1));
    columns[column] += height * (static_cast<float>(split - from) + kTrace);
    columns[column + 1] += height * static_cast<float>(to - split);
}

/// Adds `height` over [from, to), which lies within the columns.
inline void spread(float* columns, double from, double to, float height) {
    if (to - from <= 1)
        return spreadNarrow(columns, from, to, height);
    auto column = static_cast<std::int64_t>(from);
    const auto last = static_cast<std::int64_t>(to);
    columns[column] += height * static_cast<float>(static_cast<double>(column + 1) - from);
    while (++column < last)
        columns[column] += height;
    columns[last] += height * static_cast<float>(to - static_cast<double>(last));
}

/// The cells, `step` pixels each from pixel `origin`, that touch [0, width).
IndexRange cellsInView(double origin, double step, std::size_t cells, int width) {
    const auto bounded = [cells](double cell) {
        return static_cast<std::size_t>(std::clamp(cell, 0.0, static_cast<double>(cells)));
    };
    return {bounded(std::floor(-origin / step)), bounded(std::ceil((width - origin) / step))};
}

} // namespace

Nanos PixelGrid::timeAt(double x) const noexcept {
    const double offset = std::clamp(x / m_pixelsPerNano, -2.0 * kTimeLimit, 2.0 * kTimeLimit);
    return std::clamp(saturatingAdd(m_range.begin, std::llround(offset)), -kTimeLimit, kTimeLimit);
}

Coverage::Coverage(const PixelGrid& grid)
    : m_grid(grid), m_stride(static_cast<std::size_t>(grid.width()) + kSlack),
      m_shares(m_stride * kMaxStates), m_labels(m_stride), m_weights(m_stride) {}

void Coverage::clear() noexcept {
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((m_used >> state & 1U) != 0)
            std::fill_n(use(state), m_stride, 0.0F);
    }
    if (m_hasLabels)
        std::fill(m_weights.begin(), m_weights.end(), 0);
    m_used = 0;
    m_hasLabels = false;
    m_wide.clear();
}

float* Coverage::use(StateId state) noexcept {
    m_used |= 1U << state;
    return m_shares.data() + state * m_stride;
}

void Coverage::add(const Row& row, unsigned extras) {
    const IndexRange visible = row.touching(m_grid.range());
    m_hasLabels = m_hasLabels || (extras & Labels) != 0;
    for (std::size_t first = visible.first; first < visible.last;) {
        const std::size_t number = first / Block::kCapacity;
        const std::size_t base = number * Block::kCapacity;
        const std::size_t last = std::min(visible.last, base + Block::kCapacity);
        if (last < visible.last)
            __builtin_prefetch(row.blocks()[number + 1].get());
        const BlockSummary* summary = row.blocks()[number]->summary();
        if (summary != nullptr && summary->finestCellWidth() * m_grid.pixelsPerNano() <= 1)
            addSummary(row, number, extras);
        else
            addSlices(row, number, {first - base, last - base}, extras);
        first = last;
    }
}

void Coverage::addSlices(const Row& row, std::size_t blockNumber, IndexRange range,
                         unsigned extras) {
    const Block& block = *row.blocks()[blockNumber];
    const PackedColumn starts = block.column(Block::Start);
    const PackedColumn durations = block.column(Block::Duration);
    const PackedColumn states = block.column(Block::StateOf);
    const PackedColumn labels = block.column(Block::LabelOf);
    const Nanos offset = row.shift().time - m_grid.range().begin;
    const double scale = m_grid.pixelsPerNano();
    const double width = m_grid.width();
    for (std::size_t i = range.first; i < range.last; ++i) {
        const Nanos start = starts[i] + offset;
        const Nanos duration = durations[i];
        const double from = std::clamp(static_cast<double>(start) * scale, 0.0, width);
        const double to = std::clamp(static_cast<double>(start + duration) * scale, 0.0, width);
        if (from == to && duration > 0 && (to == 0 || from == width))
            continue; // it only touches the edge
        if ((extras & WideSlices) != 0 && static_cast<double>(duration) * scale >= kWidePixels) {
            m_wide.push_back(static_cast<std::uint32_t>(blockNumber * Block::kCapacity + i));
            continue;
        }
        // An instant at the very end still belongs to the last column.
        const double left = from == width ? width - 1 : from;
        spread(use(static_cast<StateId>(states[i])), left, from == width ? left : to, 1);
        if ((extras & Labels) != 0) {
            const std::uint8_t weight = BlockSummary::weightOf(duration);
            for (auto column = static_cast<std::size_t>(left);
                 column <= static_cast<std::size_t>(to); ++column) {
                if (weight > m_weights[column]) {
                    m_weights[column] = weight;
                    m_labels[column] = static_cast<LabelId>(labels[i]) + row.shift().label;
                }
            }
        }
    }
}

void Coverage::addSummary(const Row& row, std::size_t blockNumber, unsigned extras) {
    const Block& block = *row.blocks()[blockNumber];
    const BlockSummary& summary = *block.summary();
    const BlockSummary::Level level = summary.levelFor(m_grid.nanosPerPixel());
    const double origin = m_grid.x(block.extent().begin + row.shift().time);
    const double step = level.cellWidth * m_grid.pixelsPerNano();
    const IndexRange cells = cellsInView(origin, step, level.cells, m_grid.width());

    const auto scale = static_cast<float>(1 / BlockSummary::kFullShare);
    const std::uint16_t* shares = level.shares;
    for (const StateId state : summary.states()) {
        float* columns = use(state);
        // A cell is no wider than a pixel, so it touches two columns at most.
        double from = std::max(0.0, origin + step * static_cast<double>(cells.first));
        for (std::size_t cell = cells.first; cell < cells.last; ++cell) {
            const double to =
                origin + step * static_cast<double>(static_cast<std::int64_t>(cell) + 1);
            if (shares[cell] != 0)
                spreadNarrow(columns, from, to, scale * static_cast<float>(shares[cell]));
            from = to;
        }
        shares += level.cells;
    }

    for (std::size_t cell = cells.first; (extras & Labels) != 0 && cell < cells.last; ++cell) {
        const double from = std::max(0.0, origin + step * static_cast<double>(cell));
        for (const auto column :
             {static_cast<std::size_t>(from), static_cast<std::size_t>(from + step)}) {
            if (level.weights[cell] > m_weights[column]) {
                m_weights[column] = level.weights[cell];
                m_labels[column] = level.labels[cell] + row.shift().label;
            }
        }
    }

    const auto isWide = [this](Nanos duration) {
        return static_cast<double>(duration) * m_grid.pixelsPerNano() >= kWidePixels;
    };
    if ((extras & WideSlices) == 0 || !isWide(block.longest()))
        return;
    for (const std::uint16_t inBlock : summary.longSlices()) {
        const std::size_t index = blockNumber * Block::kCapacity + inBlock;
        if (!isWide(row.duration(index)))
            break;
        if (m_grid.range().overlap({row.start(index), row.end(index)}) > 0)
            m_wide.push_back(static_cast<std::uint32_t>(index));
    }
}

void Coverage::addCells(StateId state, std::span<const float> means, Nanos origin, double cellWidth,
                        std::size_t first) {
    const double step = cellWidth * m_grid.pixelsPerNano();
    const double left = m_grid.x(origin) + step * static_cast<double>(first);
    const double width = m_grid.width();
    const IndexRange cells = cellsInView(left, step, means.size(), m_grid.width());
    for (std::size_t cell = cells.first; cell < cells.last; ++cell) {
        const double from = left + step * static_cast<double>(cell);
        if (means[cell] > 0)
            spread(use(state), std::clamp(from, 0.0, width), std::clamp(from + step, 0.0, width),
                   means[cell]);
    }
}

void Coverage::subtract(std::span<const float> amounts) noexcept {
    for (std::size_t x = 0; x < amounts.size(); ++x) {
        float* most = &m_shares[x];
        for (std::size_t state = 1; state < kMaxStates && amounts[x] > 0; ++state) {
            float* share = &m_shares[state * m_stride + x];
            most = *share > *most ? share : most;
        }
        *most = std::max(0.0F, *most - amounts[x]);
    }
}

} // namespace stallview
