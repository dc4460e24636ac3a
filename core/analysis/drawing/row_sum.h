#pragma once

#include "core/analysis/drawing/coverage.h"
#include "core/base/job.h"

namespace stallview {

/// How many of a set of rows are in each state over time: a stack plot, or a group's summary.
/// Wide views read sums made in advance and not the rows. Copying shares the sums.
class RowSum {
public:
    /// The sum, if not null, of rows that were the same before `changedFrom`.
    struct Earlier {
        const RowSum* sum;
        Nanos changedFrom;
    };

    RowSum() = default;
    /// `extent` covers the rows. `cells` is the resolution of the sums made in advance; taking them
    /// from `earlier` may halve or double it.
    RowSum(std::vector<Row> rows, TimeRange extent, std::size_t cells, const Job& job,
           Earlier earlier = {});

    [[nodiscard]] bool empty() const noexcept { return m_rows.empty(); }
    /// Bit s is set if state s occurs.
    [[nodiscard]] unsigned usedStates() const noexcept { return m_used; }

    /// Whether addTo() is quick enough for a frame. If not, call it on a worker, and show
    /// addRoughlyTo() meanwhile.
    [[nodiscard]] bool isQuick(const PixelGrid& grid) const noexcept;
    void addTo(Coverage& coverage, const Job& job = {}) const;
    /// As addTo() where that is quick; otherwise in steps wider than a pixel.
    void addRoughlyTo(Coverage& coverage) const;

private:
    /// For each state, its mean in consecutive cells. Missing cells are zero.
    using Means = std::array<std::vector<float>, kMaxStates>;

    struct Level {
        double cellWidth = 0;
        std::vector<std::shared_ptr<const Means>> pages;

        [[nodiscard]] Means from(std::size_t cell) const;
        void replaceFrom(std::size_t cell, const Means& means);
    };

    void keepLevelsOf(const RowSum& earlier, TimeRange extent, std::size_t cells);
    [[nodiscard]] Means sumCells(IndexRange cells, const Job& job) const;
    [[nodiscard]] bool sumsResolve(const PixelGrid& grid) const noexcept;
    void addSums(Coverage& coverage) const;

    std::vector<Row> m_rows;
    std::vector<Level> m_levels; // finest first
    Nanos m_origin = 0;
    unsigned m_used = 0;
};

} // namespace stallview
