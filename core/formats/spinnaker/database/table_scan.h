#pragma once

#include "core/formats/spinnaker/database/database_image.h"

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <sqlite3.h>

namespace stallview::spinnaker {

/// One row of a scan. Declared types mislead in these files, so each cell says what it is.
class ScannedRow {
public:
    explicit ScannedRow(sqlite3_value** cells) noexcept : m_cells(cells) {}

    [[nodiscard]] bool isNull(std::size_t column) const noexcept;
    /// Empty unless the cell is a whole number.
    [[nodiscard]] std::optional<std::int64_t> integer(std::size_t column) const noexcept {
        if (sqlite3_value_type(m_cells[column]) == SQLITE_INTEGER)
            return sqlite3_value_int64(m_cells[column]);
        const double real = number(column).value_or(0.5);
        if (std::abs(real) < 0x1p53 && real == std::floor(real))
            return static_cast<std::int64_t>(real);
        return {};
    }
    /// Empty unless the cell is a finite number.
    [[nodiscard]] std::optional<double> number(std::size_t column) const noexcept;
    /// Any cell as text, as stored. Good until the next row.
    [[nodiscard]] std::string_view bytes(std::size_t column) const noexcept;
    /// The same as valid UTF-8.
    [[nodiscard]] std::string text(std::size_t column) const;
    [[nodiscard]] Value value(std::size_t column) const;

private:
    sqlite3_value** m_cells;
};

/// Visits a table's rows in the order they were written. A column named with a "?" in front is
/// NULL where the table lacks it. Returns why the table cannot be read, or nothing if it was.
[[nodiscard]] std::optional<std::string>
scanTable(Database& database, const Schema& schema, std::string_view table,
          std::span<const std::string_view> columns,
          const std::function<void(const ScannedRow&)>& visit, std::string_view condition = "1");

/// Conditions that cut a large table into at most `most` stretches of rows, in order.
[[nodiscard]] std::vector<std::string> stretchesOf(Database& database, const Schema& schema,
                                                   std::string_view table, unsigned most);

} // namespace stallview::spinnaker
