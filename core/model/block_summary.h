#pragma once

#include "core/model/slice.h"
#include "core/model/state.h"

#include <array>
#include <span>
#include <vector>

namespace stallview {

/// A block's slices bucketed by time, at a ladder of resolutions, so that a wide view reads a few
/// cells for each pixel, in order, and never the slices.
///
/// The finest level has at most one cell for every four slices. A view that needs finer cells
/// therefore has few of the block's slices in each pixel, and reads those.
class BlockSummary {
public:
    /// A cell that one state fills. A state that touches a cell at all has a share of at least 1.
    static constexpr double kFullShare = 65535;
    /// A slice this many of the finest cells long is listed in longSlices().
    static constexpr int kLongCells = 2;

    /// Cells of equal width from the block's first start.
    struct Level {
        double cellWidth = 0; ///< nanoseconds, a power of two
        std::size_t cells = 0;
        const std::uint16_t* shares = nullptr; ///< [state slot * cells + cell]
        const LabelId* labels = nullptr;       ///< of the longest slice that touches each cell
        const std::uint8_t* weights = nullptr; ///< weightOf() that slice; 0 in an empty cell
    };

    /// The slices are sorted and disjoint; at least eight and at most 65,536.
    BlockSummary(std::span<const Slice> slices, std::span<const StateId> states);

    /// Rises with the logarithm of the duration, from 1.
    [[nodiscard]] static std::uint8_t weightOf(Nanos duration) noexcept;

    [[nodiscard]] double finestCellWidth() const noexcept { return m_finestWidth; }
    /// The coarsest level whose cells are at most `width` wide, which is at least the finest.
    [[nodiscard]] Level levelFor(double width) const noexcept;
    /// The state in each slot.
    [[nodiscard]] std::span<const StateId> states() const noexcept {
        return {m_states.data(), m_stateCount};
    }
    /// Indices in the block, longest first.
    [[nodiscard]] std::span<const std::uint16_t> longSlices() const noexcept {
        return m_longSlices;
    }

private:
    void addLevel(std::span<const double> times, std::size_t cells, double cellWidth);

    double m_finestWidth = 1;
    std::size_t m_finestCells = 0;
    std::size_t m_stateCount = 0;
    std::array<StateId, kMaxStates> m_states{};
    std::vector<std::uint16_t> m_shares; // every level, finest first; so are the next two
    std::vector<LabelId> m_labels;
    std::vector<std::uint8_t> m_weights;
    std::vector<std::uint16_t> m_longSlices;
};

} // namespace stallview
