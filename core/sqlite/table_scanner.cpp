#include "core/sqlite/table_scanner.h"

#include "core/base/json_members.h"
#include "core/base/text.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

namespace stallview {

int ScannedRow::indexOf(std::string_view column) const {
    // The name is usually the very literal that the scan was given, which needs no comparing.
    auto found = std::ranges::find_if(m_columns, [column](std::string_view each) {
        return each.data() == column.data() && each.size() == column.size();
    });
    if (found == m_columns.end())
        found = std::ranges::find(m_columns, column);
    assert(found != m_columns.end());
    return static_cast<int>(found - m_columns.begin());
}

Value ScannedRow::value(std::string_view column) const {
    return m_statement.value(indexOf(column));
}

std::optional<std::int64_t> ScannedRow::find(std::string_view column) const {
    sqlite3_value* cell = sqlite3_column_value(m_statement.handle(), indexOf(column));
    if (sqlite3_value_type(cell) != SQLITE_INTEGER)
        return {};
    return sqlite3_value_int64(cell);
}

std::int64_t ScannedRow::integer(std::string_view column) const {
    return find(column).value_or(0);
}

std::optional<double> ScannedRow::number(std::string_view column) const {
    const int index = indexOf(column);
    const int type = sqlite3_column_type(m_statement.handle(), index);
    const std::optional<double> found = type == SQLITE_INTEGER || type == SQLITE_FLOAT
                                            ? m_statement.real(index)
                                            : realOf(m_statement.bytes(index));
    return found && std::isfinite(*found) ? found : std::nullopt;
}

std::string_view ScannedRow::text(std::string_view column) const {
    return m_statement.bytes(indexOf(column));
}

std::string_view TextsById::operator[](std::optional<std::int64_t> id) const {
    const auto found = id ? m_texts.find(*id) : m_texts.end();
    return found != m_texts.end() ? found->second : std::string_view();
}

TableScanner::TableScanner(Database database) : m_database(std::move(database)) {
    for (std::string& table : DatabaseOutline::of(m_database).tables)
        m_tables.insert(std::move(table));
}

bool TableScanner::hasColumn(const std::string& table, std::string_view column) {
    Statement list = m_database.prepare(fmt::format("pragma table_info({})", quotedName(table)));
    while (list.step()) {
        if (list.bytes(1) == column)
            return true;
    }
    return false;
}

std::int64_t TableScanner::rowCount(const std::string& table) {
    return m_tables.contains(table)
               ? m_database.firstInteger("select count(*) from " + quotedName(table))
               : 0;
}

void TableScanner::require(const std::string& table) const {
    if (!m_tables.contains(table))
        throw Error(fmt::format("the table {} is missing, so the database is incomplete",
                                validUtf8(table)));
}

void TableScanner::scan(const std::string& table, const ColumnNames& required,
                        const ColumnNames& optional,
                        const std::function<void(const ScannedRow&)>& visit) {
    if (!m_tables.contains(table))
        return;
    ColumnNames columns = required;
    columns.insert(columns.end(), optional.begin(), optional.end());
    std::vector<std::string> selected(columns.size(), "null");
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (hasColumn(table, columns[i]))
            selected[i] = quotedName(columns[i]);
        else if (i < required.size())
            throw Error(fmt::format("the table {} has no column {}, so its schema is not one that "
                                    "this version of Stallview knows",
                                    validUtf8(table), columns[i]));
    }
    Statement rows = m_database.prepare(
        fmt::format("select {} from {}", fmt::join(selected, ","), quotedName(table)));
    const ScannedRow row(rows, columns);
    while (rows.step())
        visit(row);
}

TextsById TableScanner::texts(const std::string& table, std::string_view id,
                              std::string_view text) {
    TextsById all;
    scan(table, {id, text}, {},
         [&](const ScannedRow& row) { all.add(row.integer(id), row.text(text)); });
    return all;
}

} // namespace stallview
