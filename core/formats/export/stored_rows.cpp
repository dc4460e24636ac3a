#include "core/formats/export/stored_rows.h"

#include "core/base/text.h"

#include <cmath>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview::exported {
namespace {

std::string selectAll(const std::string& table, std::string_view columns, bool withDetails) {
    const std::string details =
        withDetails ? fmt::format("left join stallview_{} d on d.rowid = t.rowid", table) : "";
    return fmt::format("select t.rowid, {} from {} t not indexed {}", columns, table, details);
}

/// Such a column runs the file's own code for each row. One that a user added is never read.
void refuseGeneratedColumns(Database& database, const std::string& table,
                            std::string_view columns) {
    constexpr int kNameColumn = 1;
    constexpr int kHiddenColumn = 6;
    const std::string listed = fmt::format(" {},", columns);
    for (Statement column = database.prepare(fmt::format("pragma table_xinfo({})", table));
         column.step();) {
        const std::string name = asciiLower(column.bytes(kNameColumn));
        const bool isRead = name == "rowid" || listed.find(" " + name + ",") != std::string::npos ||
                            listed.find("." + name + ",") != std::string::npos;
        if (isRead && column.integer(kHiddenColumn) != 0)
            throw Error(fmt::format("the export is damaged: in table {}, {} is a generated column",
                                    table, name));
    }
}

} // namespace

StoredRows::StoredRows(Database& database, std::uint64_t fileBytes, std::string table,
                       std::string_view columns, bool withDetails)
    : m_job(&database.job()), m_table(std::move(table)),
      m_statement(database.prepare(selectAll(m_table, columns, withDetails))),
      m_rowsLeft(fileBytes / 4) {
    refuseGeneratedColumns(database, m_table, columns);
    if (withDetails)
        refuseGeneratedColumns(database, "stallview_" + m_table, columns);
}

bool StoredRows::next() {
    constexpr std::uint64_t kRowsPerCheckpoint = 256;
    m_column = 0;
    if (!m_statement.step())
        return false;
    // Damaged pages can point to the same rows over and over.
    if (m_rowsLeft-- == 0)
        fail("is past the rows that the file has room for");
    if (m_rowsLeft % kRowsPerCheckpoint == 0)
        m_job->checkpoint();
    return true;
}

bool StoredRows::skipIfNull() {
    const bool isNull = m_statement.isNull(m_column + 1);
    m_column += isNull ? 1 : 0;
    return isNull;
}

std::int64_t StoredRows::integer(std::int64_t low, std::int64_t high) {
    const int type = sqlite3_column_type(m_statement.handle(), ++m_column);
    if (type != SQLITE_INTEGER && type != SQLITE_NULL)
        fail("is not an integer");
    const std::int64_t number = type == SQLITE_NULL ? 0 : m_statement.integer(m_column);
    if (number < low || number > high)
        fail(fmt::format("is {}, which is out of range", number));
    return number;
}

std::uint32_t StoredRows::indexBelow(std::size_t count) {
    return static_cast<std::uint32_t>(integer(0, static_cast<std::int64_t>(count) - 1));
}

double StoredRows::finiteReal() {
    const int type = sqlite3_column_type(m_statement.handle(), ++m_column);
    const double number = m_statement.real(m_column);
    if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || !std::isfinite(number))
        fail("is not a finite number");
    return number;
}

std::string_view StoredRows::bytes() {
    return m_statement.bytes(++m_column);
}

std::string StoredRows::text() {
    return validUtf8(bytes());
}

Value StoredRows::value() {
    Value stored = m_statement.value(++m_column);
    if (const auto* raw = std::get_if<std::string>(&stored))
        return validUtf8(*raw);
    return stored;
}

void StoredRows::fail(std::string_view problem) const {
    throw Error(fmt::format("the export is damaged: in table {}, row {}, {} {}", m_table,
                            m_statement.integer(0), m_statement.columnName(m_column), problem));
}

} // namespace stallview::exported
