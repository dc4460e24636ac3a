#pragma once

#include "core/analysis/coverage.h"
#include "core/base/job.h"

namespace stallview {

/// How many of a set of rows are in each state over time: a stack plot, or a group's summary.
/// Wide views read sums made in advance and not the rows.
class RowSum {
public:
    RowSum() = default;
    /// `extent` covers the rows. `cells` is the resolution of the sums made in advance.
    RowSum(std::vector<Row> rows, TimeRange extent, std::size_t cells, const Job& job);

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
    struct Level {
        double cellWidth = 0;
        std::array<std::vector<float>, kMaxStates> means;
    };

    [[nodiscard]] bool sumsResolve(const PixelGrid& grid) const noexcept;
    void addSums(Coverage& coverage) const;

    std::vector<Row> m_rows;
    std::vector<Level> m_levels; // finest first
    Nanos m_origin = 0;
    unsigned m_used = 0;
};

} // namespace stallview
