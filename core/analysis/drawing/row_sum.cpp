#include "core/analysis/drawing/row_sum.h"

#include <mutex>
#include <utility>

namespace stallview {
namespace {

constexpr std::size_t kMostRowsInAFrame = 256;
constexpr std::size_t kPageCells = 4096;
constexpr std::size_t kCoarsestCells = 256;

/// Sums rows into cells at a cost of the slices, however many cells each covers: a slice adds to
/// the cells at its ends, and marks where the whole cells between them begin and end.
class CellSums {
public:
    CellSums(Nanos origin, double cellWidth, IndexRange cells)
        : m_origin(origin), m_cellsPerNano(1 / cellWidth),
          m_first(static_cast<double>(cells.first)), m_count(cells.size()),
          m_start(origin + static_cast<Nanos>(m_first * cellWidth * (1 - 1e-12)) - 1) {}

    void add(const Row& row) {
        const std::size_t firstSlice = row.firstEndingAfter(m_start);
        std::size_t i = firstSlice % Block::kCapacity;
        for (const auto& block : std::span(row.blocks()).subspan(firstSlice / Block::kCapacity)) {
            const PackedColumn starts = block->column(Block::Start);
            const PackedColumn durations = block->column(Block::Duration);
            const PackedColumn states = block->column(Block::StateOf);
            for (; i < block->size(); ++i) {
                std::vector<Cell>& cells = m_cells[states[i]];
                if (cells.empty())
                    cells.resize(m_count + 1);
                const Nanos start = starts[i] + row.shift().time;
                const double from = placeOf(start);
                const double to = placeOf(start + durations[i]);
                const auto first = static_cast<std::int64_t>(from);
                const auto last = static_cast<std::int64_t>(to);
                cells[first].partial -= from - static_cast<double>(first);
                cells[last].partial += to - static_cast<double>(last);
                ++cells[first].opened;
                --cells[last].opened;
            }
            i = 0;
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

    [[nodiscard]] double placeOf(Nanos time) const noexcept {
        return std::clamp(static_cast<double>(time - m_origin) * m_cellsPerNano - m_first, 0.0,
                          static_cast<double>(m_count));
    }

    Nanos m_origin;
    double m_cellsPerNano;
    double m_first;
    std::size_t m_count;
    Nanos m_start; // just before the first cell
    std::array<std::vector<Cell>, kMaxStates> m_cells;
};

} // namespace

RowSum::Means RowSum::Level::from(std::size_t cell) const {
    Means means;
    for (std::size_t page = cell / kPageCells; page < pages.size(); ++page) {
        const std::size_t skipped = cell - std::min(cell, page * kPageCells);
        for (StateId state = 0; state < kMaxStates; ++state) {
            const std::vector<float>& stored = (*pages[page])[state];
            if (stored.size() <= skipped)
                continue;
            means[state].resize(page * kPageCells + skipped - cell);
            means[state].insert(means[state].end(),
                                stored.begin() + static_cast<std::ptrdiff_t>(skipped),
                                stored.end());
        }
    }
    return means;
}

void RowSum::Level::replaceFrom(std::size_t cell, const Means& means) {
    std::size_t end = cell;
    for (const std::vector<float>& values : means)
        end = std::max(end, cell + values.size());
    const std::size_t firstPage = cell / kPageCells;
    Means page = firstPage < pages.size() ? *pages[firstPage] : Means();
    pages.resize(firstPage, std::make_shared<const Means>());
    for (std::size_t first = cell; first < end || first == cell;
         first = pages.size() * kPageCells) {
        const std::size_t kept = first % kPageCells;
        for (StateId state = 0; state < kMaxStates; ++state) {
            const std::span<const float> rest =
                std::span(means[state]).subspan(std::min(first - cell, means[state].size()));
            const std::span<const float> part =
                rest.first(std::min(rest.size(), kPageCells - kept));
            page[state].resize(part.empty() ? std::min(kept, page[state].size()) : kept);
            page[state].insert(page[state].end(), part.begin(), part.end());
        }
        pages.push_back(std::make_shared<const Means>(std::exchange(page, {})));
    }
}

RowSum::RowSum(std::vector<Row> rows, TimeRange extent, std::size_t cells, const Job& job,
               Earlier earlier)
    : m_rows(std::move(rows)), m_origin(extent.begin) {
    std::erase_if(m_rows, [](const Row& row) { return row.empty(); });
    if (m_rows.empty())
        return;
    extent.end = std::max(extent.end, extent.begin + 1);
    if (earlier.sum != nullptr && earlier.changedFrom > extent.begin)
        keepLevelsOf(*earlier.sum, extent, cells);
    IndexRange changed{0, cells};
    if (m_levels.empty()) {
        m_levels.push_back({static_cast<double>(extent.length()) / static_cast<double>(cells)});
    } else if (earlier.changedFrom == kEndless) {
        return;
    } else {
        const auto cellAt = [&](Nanos time) {
            return static_cast<std::size_t>(static_cast<double>(time - m_origin) /
                                            m_levels[0].cellWidth);
        };
        changed = {cellAt(std::min(earlier.changedFrom, extent.end)), cellAt(extent.end) + 1};
    }
    const Means finest = sumCells(changed, job);
    for (StateId state = 0; state < kMaxStates; ++state)
        m_used |= finest[state].empty() ? 0 : 1U << state;
    m_levels[0].replaceFrom(changed.first, finest);

    for (std::size_t level = 1; level < m_levels.size() || changed.last > kCoarsestCells; ++level) {
        changed = {changed.first / 2, (changed.last + 1) / 2};
        if (level == m_levels.size()) {
            m_levels.push_back({m_levels.back().cellWidth * 2});
            changed.first = 0;
        }
        Means means = m_levels[level - 1].from(2 * changed.first);
        for (std::vector<float>& values : means) {
            values.resize(values.size() + values.size() % 2);
            for (std::size_t i = 0; i < values.size() / 2; ++i)
                values[i] = (values[2 * i] + values[2 * i + 1]) / 2;
            values.resize(values.size() / 2);
        }
        m_levels[level].replaceFrom(changed.first, means);
    }
}

/// Takes none if the sums would be too coarse, or all of them too fine.
void RowSum::keepLevelsOf(const RowSum& earlier, TimeRange extent, std::size_t cells) {
    const double wanted = static_cast<double>(extent.length()) / static_cast<double>(cells);
    const auto finest = std::ranges::find_if(
        earlier.m_levels, [&](const Level& level) { return level.cellWidth >= wanted / 2; });
    if (finest == earlier.m_levels.end() || finest->cellWidth > 2 * wanted ||
        earlier.m_origin != m_origin)
        return;
    m_levels.assign(finest, earlier.m_levels.end());
    m_used = earlier.m_used;
}

RowSum::Means RowSum::sumCells(IndexRange cells, const Job& job) const {
    std::size_t slices = 0;
    for (const Row& row : m_rows)
        slices += row.size();
    const std::size_t parts =
        std::clamp<std::size_t>(slices / (4 * cells.last), 1, job.threadCount());
    Means means;
    std::mutex mutex;
    parallelFor(job, parts, [&](std::size_t part) {
        CellSums sums(m_origin, m_levels[0].cellWidth, cells);
        for (std::size_t i = part; i < m_rows.size(); i += parts) {
            job.checkpoint();
            sums.add(m_rows[i]);
        }
        const std::scoped_lock lock(mutex);
        for (StateId state = 0; state < kMaxStates; ++state)
            sums.addMeans(state, means[state]);
    });
    return means;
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
    const Level& level = m_levels[chosen];
    for (std::size_t page = 0; page < level.pages.size(); ++page) {
        for (StateId state = 0; state < kMaxStates; ++state) {
            if (const std::vector<float>& means = (*level.pages[page])[state]; !means.empty())
                coverage.addCells(state, means, m_origin, level.cellWidth, page * kPageCells);
        }
    }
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
