#pragma once

#include "core/model/block.h"

#include <vector>

namespace stallview {

/// Added to stored values on reading, so that a late time base or a merge copies no block.
struct Shift {
    Nanos time = 0;
    LabelId label = 0;
    SliceId id = 0;

    Shift& operator+=(Shift other) noexcept {
        time += other.time;
        label += other.label;
        id += other.id;
        return *this;
    }
    [[nodiscard]] SliceId of(SliceId stored) const noexcept { return stored ? stored + id : 0; }
};

/// A half-open run of positions in a row.
struct IndexRange {
    std::size_t first = 0;
    std::size_t last = 0;
    [[nodiscard]] std::size_t size() const noexcept { return last - first; }
};

/// Slices in order of start that do not overlap, so a range query is two binary searches.
/// Copying shares the blocks. Any thread may read.
class Row {
public:
    using Blocks = std::vector<std::shared_ptr<const Block>>;

    Row() = default;
    /// Every block but the last must be full.
    explicit Row(Blocks blocks);

    [[nodiscard]] std::size_t size() const noexcept { return m_size; }
    [[nodiscard]] bool empty() const noexcept { return m_size == 0; }

    [[nodiscard]] Slice at(std::size_t index) const noexcept;
    [[nodiscard]] Nanos start(std::size_t index) const noexcept {
        return value(Block::Start, index) + m_shift.time;
    }
    [[nodiscard]] Nanos duration(std::size_t index) const noexcept {
        return value(Block::Duration, index);
    }
    [[nodiscard]] Nanos end(std::size_t index) const noexcept {
        return start(index) + duration(index);
    }
    [[nodiscard]] LabelId label(std::size_t index) const noexcept {
        return static_cast<LabelId>(value(Block::LabelOf, index)) + m_shift.label;
    }
    [[nodiscard]] SliceId id(std::size_t index) const noexcept {
        return m_shift.of(static_cast<SliceId>(value(Block::Id, index)));
    }
    [[nodiscard]] StateId state(std::size_t index) const noexcept {
        return static_cast<StateId>(value(Block::StateOf, index));
    }
    [[nodiscard]] Nesting nesting(std::size_t index) const noexcept {
        return {static_cast<std::uint32_t>(value(Block::Depth, index)),
                static_cast<std::uint32_t>(value(Block::ParentRow, index))};
    }

    /// The first slice with start >= time, or size(). O(log n).
    [[nodiscard]] std::size_t firstStartingFrom(Nanos time) const noexcept;
    /// The first slice with end > time, or size(). O(log n).
    [[nodiscard]] std::size_t firstEndingAfter(Nanos time) const noexcept;
    /// The slices with end >= range.begin and start <= range.end. O(log n).
    [[nodiscard]] IndexRange touching(TimeRange range) const noexcept;

    /// Writes the slices from `first` on until `out` is full; the row must hold that many.
    void read(std::size_t first, std::span<Slice> out) const noexcept;

    /// Calls `visit(const Slice&, std::size_t index)`; several times faster than at() in a loop.
    template <class Visit>
    void forEach(IndexRange range, Visit&& visit) const {
        std::array<Slice, 64> batch;
        for (std::size_t first = range.first; first < range.last; first += batch.size()) {
            const std::size_t count = std::min(batch.size(), range.last - first);
            read(first, std::span(batch).first(count));
            for (std::size_t i = 0; i < count; ++i)
                visit(batch[i], first + i);
        }
    }
    template <class Visit>
    void forEach(Visit&& visit) const {
        forEach({0, m_size}, visit);
    }

    /// For scans of single columns. Stored values lack shift().
    [[nodiscard]] const Blocks& blocks() const noexcept { return m_blocks; }
    [[nodiscard]] Shift shift() const noexcept { return m_shift; }
    void shiftBy(Shift shift) noexcept { m_shift += shift; }

private:
    [[nodiscard]] std::int64_t value(Block::Field field, std::size_t index) const noexcept {
        return m_blocks[index / Block::kCapacity]->column(field)[index % Block::kCapacity];
    }

    Blocks m_blocks;
    std::size_t m_size = 0;
    Shift m_shift;
};

} // namespace stallview
