#pragma once

#include "core/model/row.h"
#include "core/model/state.h"

namespace stallview {

/// A time range cut into columns of equal width: the pixels of a screen or a page.
class PixelGrid {
public:
    /// `range` is within kTimeLimit. An empty one counts as 1 ns long.
    PixelGrid(TimeRange range, int width) noexcept
        : m_range{range.begin, std::max(range.end, range.begin + 1)}, m_width(std::max(1, width)),
          m_pixelsPerNano(m_width / static_cast<double>(m_range.length())) {}

    [[nodiscard]] TimeRange range() const noexcept { return m_range; }
    [[nodiscard]] int width() const noexcept { return m_width; }
    [[nodiscard]] double pixelsPerNano() const noexcept { return m_pixelsPerNano; }
    [[nodiscard]] double nanosPerPixel() const noexcept { return 1 / m_pixelsPerNano; }

    /// Negative or past width() for a time outside the range.
    [[nodiscard]] double x(Nanos time) const noexcept {
        return static_cast<double>(time - m_range.begin) * m_pixelsPerNano;
    }
    [[nodiscard]] double clampedX(Nanos time) const noexcept {
        return std::clamp<double>(x(time), 0, m_width);
    }
    /// The nearest nanosecond, within kTimeLimit.
    [[nodiscard]] Nanos timeAt(double x) const noexcept;

private:
    TimeRange m_range;
    int m_width;
    double m_pixelsPerNano;
};

/// How much of each pixel column each state fills, summed over the rows added. Its cost follows
/// the pixels and not the slices. Reuse one, so that a frame allocates nothing.
///
/// Where a block's summary stands in for its slices, time may show up to one pixel from where it
/// was. None is lost, and a slice always leaves a share above zero, however short it is.
class Coverage {
public:
    /// A slice at least this many pixels wide is listed, to be drawn as itself.
    static constexpr double kWidePixels = 2;

    enum Extras : std::uint8_t { None = 0, WideSlices = 1, Labels = 2 };

    explicit Coverage(const PixelGrid& grid);

    void clear() noexcept;
    void add(const Row& row, unsigned extras = None);
    /// Adds `means[i]` over cell `first + i`, for cells `cellWidth` nanoseconds wide from `origin`.
    void addCells(StateId state, std::span<const float> means, Nanos origin, double cellWidth,
                  std::size_t first = 0);
    /// Takes an amount off each column, from the state that has most of it.
    void subtract(std::span<const float> amounts) noexcept;

    [[nodiscard]] const PixelGrid& grid() const noexcept { return m_grid; }
    /// Bit s is set if state s has any share.
    [[nodiscard]] unsigned usedStates() const noexcept { return m_used; }
    [[nodiscard]] std::span<const float> shares(StateId state) const noexcept {
        return {m_shares.data() + state * m_stride, m_stride - kSlack};
    }
    /// With Labels: that of about the longest slice in a column that has any share.
    [[nodiscard]] LabelId label(std::size_t column) const noexcept { return m_labels[column]; }
    /// With WideSlices: indices in the row, in no particular order. The shares may leave them out.
    [[nodiscard]] std::span<const std::uint32_t> wideSlices() const noexcept { return m_wide; }

private:
    /// Columns past the last, so that the hot loops need not check the right edge.
    static constexpr std::size_t kSlack = 2;

    float* use(StateId state) noexcept;
    void addSlices(const Row& row, std::size_t blockNumber, IndexRange range, unsigned extras);
    void addSummary(const Row& row, std::size_t blockNumber, unsigned extras);

    PixelGrid m_grid;
    std::size_t m_stride;
    unsigned m_used = 0;
    bool m_hasLabels = false;
    std::vector<float> m_shares; // [state * m_stride + column]
    std::vector<LabelId> m_labels;
    std::vector<std::uint8_t> m_weights;
    std::vector<std::uint32_t> m_wide;
};

} // namespace stallview
