#include "core/formats/spinnaker/table_scan.h"

#include "core/base/text.h"

#include <cmath>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview::spinnaker {

bool ScannedRow::isNull(std::size_t column) const noexcept {
    return sqlite3_value_type(m_cells[column]) == SQLITE_NULL;
}

std::optional<std::int64_t> ScannedRow::integer(std::size_t column) const noexcept {
    if (sqlite3_value_type(m_cells[column]) == SQLITE_INTEGER)
        return sqlite3_value_int64(m_cells[column]);
    const std::optional<double> real = number(column);
    if (real && std::abs(*real) < 0x1p53 && *real == std::floor(*real))
        return static_cast<std::int64_t>(*real);
    return {};
}

std::optional<double> ScannedRow::number(std::size_t column) const noexcept {
    const int type = sqlite3_value_type(m_cells[column]);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return {};
    const double real = sqlite3_value_double(m_cells[column]);
    return std::isfinite(real) ? std::optional(real) : std::nullopt;
}

std::string_view ScannedRow::bytes(std::size_t column) const noexcept {
    const auto* data = reinterpret_cast<const char*>(sqlite3_value_text(m_cells[column]));
    if (!data)
        return {};
    return {data, static_cast<std::size_t>(sqlite3_value_bytes(m_cells[column]))};
}

std::string ScannedRow::text(std::size_t column) const {
    return validUtf8(bytes(column));
}

Value ScannedRow::value(std::size_t column) const {
    if (isNull(column))
        return {};
    if (const std::optional<std::int64_t> whole = integer(column))
        return *whole;
    if (const std::optional<double> real = number(column))
        return *real;
    return text(column);
}

std::optional<std::string> scanTable(Database& database, const Schema& schema,
                                     std::string_view table,
                                     std::span<const std::string_view> columns,
                                     const std::function<void(const ScannedRow&)>& visit) {
    if (!schema.table(table))
        return fmt::format("it has no table {}", table);
    std::vector<std::string> expressions;
    for (std::string_view column : columns) {
        const bool optional = column.starts_with('?');
        column.remove_prefix(optional ? 1 : 0);
        const bool present = schema.hasColumn(table, column);
        if (!present && !optional)
            return fmt::format("its table {} has no column {}", table, column);
        expressions.push_back(present ? quotedName(column) : "null");
    }

    // An aggregate function sees the rows without leaving SQLite's loop, as stepping would.
    struct Visitor {
        const std::function<void(const ScannedRow&)>* visit;
        std::exception_ptr* failure;
    } visitor{&visit, &database.pendingException()};
    const auto step = [](sqlite3_context* context, int /*count*/, sqlite3_value** cells) {
        const auto& target = *static_cast<Visitor*>(sqlite3_user_data(context));
        try {
            (*target.visit)(ScannedRow(cells));
        } catch (...) {
            *target.failure = std::current_exception();
            sqlite3_result_error(context, "stopped", -1);
        }
    };
    sqlite3_create_function(database.handle(), "visit_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                            &visitor, nullptr, step, [](sqlite3_context*) {});
    database.execute(fmt::format("select visit_row({}) from {} not indexed",
                                 fmt::join(expressions, ", "), quotedName(table)));
    return {};
}

} // namespace stallview::spinnaker
