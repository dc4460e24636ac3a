#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stallview {

/// A Value that borrows its text.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view>;

[[nodiscard]] Cell cellOf(const Value& value);

struct SqlColumn {
    enum class Index : std::uint8_t {
        None,
        Equal, ///< the table can find the rows that have one value
        Range, ///< and those between two
    };

    std::string name;
    std::string_view type; ///< "INTEGER", "REAL", "TEXT", or empty for any
    Index index = Index::None;
    double rowsPerValue = 1; ///< of an indexed column, as a guess for the query planner
};

/// The integers that a query's conditions allow in one column. Both ends are inclusive.
struct IntegerBounds {
    std::int64_t low = INT64_MIN;
    std::int64_t high = INT64_MAX;

    [[nodiscard]] bool isClosed() const noexcept { return low != INT64_MIN && high != INT64_MAX; }
};

/// What a query wants of a table.
struct TableScan {
    std::vector<IntegerBounds> bounds; ///< one for each column; none is empty
    std::uint64_t usedColumns = ~0ULL; ///< a bit for each
    bool sorted = false;               ///< in the order that canSortBy() promised
};

/// The rows to visit. There may be more than the scan wants, as SQLite checks each again.
struct RowSelection {
    std::vector<IndexRange> runs;
    /// If set, the runs are positions in this list of rows.
    std::shared_ptr<const std::vector<std::uint32_t>> order;

    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] std::size_t row(std::size_t position) const noexcept {
        return order ? (*order)[position] : position;
    }
    void assign(std::shared_ptr<const std::vector<std::uint32_t>> rows);
};

/// One SQL table, read straight from a trace. Rows are numbered from 0. For one thread and one
/// job: it builds indexes as they are wanted, so any call may throw Error or Cancelled.
class TableData {
public:
    virtual ~TableData() = default;

    std::string name;
    std::vector<SqlColumn> columns;
    /// Further columns, numbered after those, that only an export stores: what it needs to make
    /// the trace again. They are NULL for most rows.
    std::vector<SqlColumn> details;
    bool isFromFormat = false; ///< not one that every trace has

    /// With the rows that has() leaves out.
    [[nodiscard]] virtual std::size_t rowCount() = 0;
    [[nodiscard]] virtual bool has(std::size_t /*row*/) { return true; }
    /// Text is good until the next call.
    [[nodiscard]] virtual Cell cell(std::size_t row, std::size_t column) = 0;

    /// Whether select() can give every row in ascending order of `column`, and that is quicker
    /// than sorting.
    [[nodiscard]] virtual bool canSortBy(std::size_t /*column*/,
                                         std::uint64_t /*usedColumns*/) const {
        return false;
    }
    /// Fills `selection`, which is empty.
    virtual void select(const TableScan& /*scan*/, RowSelection& selection) {
        selection.runs.push_back({0, rowCount()});
    }
};

using SqlTables = std::vector<std::unique_ptr<TableData>>;

/// The tables that every trace has, then its format's own. Reads no slice.
[[nodiscard]] SqlTables sqlTablesOf(const TracePtr& trace, Nanos threshold, const Job& job);

/// Gives repeated names a suffix ("name", "name_2"), ignoring case as SQL does.
void makeNamesUnique(std::span<std::string> names);

} // namespace stallview
