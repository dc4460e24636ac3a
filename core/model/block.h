#pragma once

#include "core/model/slice.h"

#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <span>

namespace stallview {

class BlockSummary;

/// Reads one column of a Block: each value is a base plus an offset of as few bytes as it needs.
class PackedColumn {
public:
    PackedColumn(const std::byte* data, std::int64_t base, unsigned width) noexcept
        : m_data(data), m_base(static_cast<std::uint64_t>(base)),
          m_mask(width == 8 ? ~0ULL : (1ULL << (8 * width)) - 1), m_width(width) {}

    [[nodiscard]] std::int64_t operator[](std::size_t index) const noexcept {
        static_assert(std::endian::native == std::endian::little);
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, m_data + index * m_width, sizeof bytes);
        return static_cast<std::int64_t>(m_base + (bytes & m_mask));
    }

private:
    const std::byte* m_data;
    std::uint64_t m_base;
    std::uint64_t m_mask;
    std::size_t m_width;
};

/// Up to kCapacity slices in order of start, as packed columns. A column whose values are all
/// equal takes no room. Immutable, so snapshots share it.
class Block {
public:
    static constexpr std::size_t kCapacity = 8192;
    enum Field : std::uint8_t {
        Start,
        Duration,
        LabelOf,
        Id,
        Arguments,
        EndArguments,
        StateOf,
        Depth,
        ParentRow,
        FieldCount
    };

    /// With `states` the slices must not overlap, and the block gets a summary for wide views.
    /// `states` and `nestings` are empty or as long as `slices`, which is not empty.
    explicit Block(std::span<const Slice> slices, std::span<const StateId> states = {},
                   std::span<const Nesting> nestings = {});
    ~Block();

    [[nodiscard]] std::size_t size() const noexcept { return m_size; }
    /// From the first start to the latest end.
    [[nodiscard]] TimeRange extent() const noexcept { return m_extent; }
    [[nodiscard]] Nanos longest() const noexcept { return m_longest; }
    [[nodiscard]] bool mayHold(SliceId id) const noexcept {
        return id >= m_columns[Id].base && id <= m_highestId;
    }
    /// Null for a block too small to need one.
    [[nodiscard]] const BlockSummary* summary() const noexcept { return m_summary.get(); }

    [[nodiscard]] PackedColumn column(Field field) const noexcept {
        const Layout& layout = m_columns[field];
        return {m_data.get() + layout.offset, layout.base, layout.width};
    }
    /// Writes the slices from `first` on until `out` is full.
    void unpack(std::size_t first, std::span<Slice> out) const noexcept;

private:
    struct Layout {
        std::int64_t base = 0;
        std::uint32_t offset = 0;
        std::uint32_t width = 0;
    };

    TimeRange m_extent;
    Nanos m_longest = 0;
    std::unique_ptr<const BlockSummary> m_summary;
    std::unique_ptr<std::byte[]> m_data;
    std::uint32_t m_size = 0;
    SliceId m_highestId = 0;
    std::array<Layout, FieldCount> m_columns;
};

} // namespace stallview
