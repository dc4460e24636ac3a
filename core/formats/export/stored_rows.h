#pragma once

#include "core/base/time.h"
#include "core/sqlite/database.h"

namespace stallview::exported {

/// The rows of a query on an export. Anyone may have written the file, so each cell is checked as
/// it is read; one that is wrong throws Error with its table, row and column.
class StoredRows {
public:
    /// Reads `columns` of `table` in the order stored. With `withDetails`, the table is `t` and
    /// its table of details is `d`. `fileBytes` bounds the rows that there can be.
    StoredRows(Database& database, std::uint64_t fileBytes, std::string table,
               std::string_view columns, bool withDetails);

    /// Moves to the next row. Each call below then takes its next column.
    bool next();

    [[nodiscard]] bool skipIfNull();
    /// NULL is 0.
    [[nodiscard]] std::int64_t integer(std::int64_t low = INT64_MIN, std::int64_t high = INT64_MAX);
    /// From 0 to `count` - 1.
    [[nodiscard]] std::uint32_t indexBelow(std::size_t count);
    template <class Enum>
    [[nodiscard]] Enum upTo(Enum last) {
        return static_cast<Enum>(integer(0, static_cast<std::int64_t>(last)));
    }
    [[nodiscard]] bool flag() { return integer(0, 1) != 0; }
    [[nodiscard]] Nanos time() { return integer(-kTimeLimit, kTimeLimit); }
    [[nodiscard]] Nanos durationFrom(Nanos start) { return integer(0, kTimeLimit - start); }
    [[nodiscard]] double finiteReal();
    /// Good until the next row. NULL is empty.
    [[nodiscard]] std::string_view bytes();
    /// Made valid UTF-8.
    [[nodiscard]] std::string text();
    [[nodiscard]] Value value();

    /// Of the column that was read last.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    const Job* m_job;
    std::string m_table;
    Statement m_statement;
    std::uint64_t m_rowsLeft;
    int m_column = 0; // read last; 0 is the rowid
};

/// An open export.
struct ExportFile {
    Database database;
    std::uint64_t bytes = 0;
    /// The first exports have no columns for the roles of lanes and labels or the keys of warnings.
    bool hasRoles = false;

    /// Returns `column` of an export that has roles, and else `otherwise`.
    [[nodiscard]] std::string laterColumn(const char* column, const char* otherwise = "0") const {
        return std::string(", ") + (hasRoles ? column : otherwise);
    }
    [[nodiscard]] StoredRows rows(std::string table, std::string_view columns) {
        return {database, bytes, std::move(table), columns, false};
    }
    [[nodiscard]] StoredRows rowsWithDetails(std::string table, std::string_view columns) {
        return {database, bytes, std::move(table), columns, true};
    }
};

} // namespace stallview::exported
