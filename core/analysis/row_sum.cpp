#include "core/analysis/row_sum.h"

#include <mutex>

namespace stallview {
namespace {

constexpr std::size_t kMostRowsInAFrame = 256;

/// Sums rows into cells at a cost of the slices, however many cells each covers: a slice adds to
/// the cells at its ends, and marks where the whole cells between them begin and end.
class CellSums {
public:
    explicit CellSums(const PixelGrid& grid) : m_grid(grid) {}

    void add(const Row& row) {
        for (const auto& block : row.blocks()) {
            const PackedColumn starts = block->column(Block::Start);
            const PackedColumn durations = block->column(Block::Duration);
            const PackedColumn states = block->column(Block::StateOf);
            for (std::size_t i = 0; i < block->size(); ++i) {
                std::vector<Cell>& cells = m_cells[states[i]];
                if (cells.empty())
                    cells.resize(static_cast<std::size_t>(m_grid.width()) + 1);
                const Nanos start = starts[i] + row.shift().time;
                const double from = m_grid.clampedX(start);
                const double to = m_grid.clampedX(start + durations[i]);
                const auto first = static_cast<std::int64_t>(from);
                const auto last = static_cast<std::int64_t>(to);
                cells[first].partial -= from - static_cast<double>(first);
                cells[last].partial += to - static_cast<double>(last);
                ++cells[first].opened;
                --cells[last].opened;
            }
        }
    }

    /// Adds to `means`, making it if the state occurs.
    void addMeans(StateId state, std::vector<float>& means) const {
        const std::vector<Cell>& cells = m_cells[state];
        if (cells.empty())
            return;
        means.resize(cells.size() - 1);
        std::int64_t open = 0;
        for (std::size_t i = 0; i < means.size(); ++i) {
            open += cells[i].opened;
            means[i] +=
                static_cast<float>(std::max(0.0, static_cast<double>(open) + cells[i].partial));
        }
    }

private:
    struct Cell {
        double partial = 0;
        std::int64_t opened = 0;
    };

    PixelGrid m_grid;
    std::array<std::vector<Cell>, kMaxStates> m_cells;
};

} // namespace

RowSum::RowSum(std::vector<Row> rows, TimeRange extent, std::size_t cells, const Job& job)
    : m_rows(std::move(rows)), m_origin(extent.begin) {
    std::erase_if(m_rows, [](const Row& row) { return row.empty(); });
    if (m_rows.empty())
        return;
    const PixelGrid grid(extent, static_cast<int>(cells));
    Level level{grid.nanosPerPixel()};
    std::size_t slices = 0;
    for (const Row& row : m_rows)
        slices += row.size();
    const std::size_t parts = std::clamp<std::size_t>(slices / (4 * cells), 1, job.threadCount());
    std::mutex mutex;
    parallelFor(job, parts, [&](std::size_t part) {
        CellSums sums(grid);
        for (std::size_t i = part; i < m_rows.size(); i += parts) {
            job.checkpoint();
            sums.add(m_rows[i]);
        }
        const std::scoped_lock lock(mutex);
        for (StateId state = 0; state < kMaxStates; ++state)
            sums.addMeans(state, level.means[state]);
    });
    for (StateId state = 0; state < kMaxStates; ++state)
        m_used |= level.means[state].empty() ? 0 : 1U << state;

    m_levels.push_back(std::move(level));
    for (; cells > 256; cells = (cells + 1) / 2) {
        Level halved{m_levels.back().cellWidth * 2};
        for (StateId state = 0; state < kMaxStates; ++state) {
            const std::vector<float>& finer = m_levels.back().means[state];
            halved.means[state].resize((finer.size() + 1) / 2);
            for (std::size_t i = 0; i < finer.size(); ++i)
                halved.means[state][i / 2] += finer[i] / 2;
        }
        m_levels.push_back(std::move(halved));
    }
}

bool RowSum::sumsResolve(const PixelGrid& grid) const noexcept {
    return !m_levels.empty() && m_levels.front().cellWidth <= grid.nanosPerPixel();
}

bool RowSum::isQuick(const PixelGrid& grid) const noexcept {
    return m_rows.size() <= kMostRowsInAFrame || sumsResolve(grid);
}

void RowSum::addSums(Coverage& coverage) const {
    // Several cells to a pixel keep edges sharp.
    const double wanted = coverage.grid().nanosPerPixel() / 2;
    std::size_t chosen = 0;
    while (chosen + 1 < m_levels.size() && m_levels[chosen + 1].cellWidth <= wanted)
        ++chosen;
    for (StateId state = 0; state < kMaxStates; ++state)
        coverage.addCells(state, m_levels[chosen].means[state], m_origin,
                          m_levels[chosen].cellWidth);
}

void RowSum::addTo(Coverage& coverage, const Job& job) const {
    if (sumsResolve(coverage.grid())) {
        addSums(coverage);
        return;
    }
    for (std::size_t i = 0; i < m_rows.size(); ++i) {
        if (i % kMostRowsInAFrame == kMostRowsInAFrame - 1 && i + 1 < m_rows.size())
            job.checkpoint();
        coverage.add(m_rows[i]);
    }
}

void RowSum::addRoughlyTo(Coverage& coverage) const {
    if (isQuick(coverage.grid()))
        addTo(coverage);
    else
        addSums(coverage);
}

} // namespace stallview
