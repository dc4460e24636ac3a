#pragma once

#include "core/sql/table_data.h"

namespace stallview {

/// Finds a table's rows by the values of some columns. SQLite makes such an index by itself for a
/// join of ordinary tables, but would scan a virtual one again for every row of the other.
class JoinIndex {
public:
    /// Reads those columns of every row. The table has fewer than 2^32 rows.
    JoinIndex(TableData& table, std::span<const std::size_t> columns, const Job& job);

    /// Folds one more column's cell into a key, which starts from 0. Cells that SQL may take as
    /// equal, such as 7, 7.0 and '7', give the same key.
    [[nodiscard]] static std::uint64_t extendKey(std::uint64_t key, const Cell& cell);

    /// The positions in rows() of the rows with that key, and of a few others.
    [[nodiscard]] IndexRange find(std::uint64_t key) const noexcept;
    [[nodiscard]] const std::shared_ptr<const std::vector<std::uint32_t>>& rows() const noexcept {
        return m_rows;
    }

private:
    [[nodiscard]] std::uint32_t bucketOf(std::uint64_t key) const noexcept;

    std::vector<std::uint32_t> m_starts; // bucket i is [m_starts[i], m_starts[i + 1])
    std::shared_ptr<const std::vector<std::uint32_t>> m_rows;
};

} // namespace stallview
