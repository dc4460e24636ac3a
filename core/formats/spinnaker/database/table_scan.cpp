#include "core/formats/spinnaker/database/table_scan.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

namespace stallview::spinnaker {

bool ScannedRow::isNull(std::size_t column) const noexcept {
    return sqlite3_value_type(m_cells[column]) == SQLITE_NULL;
}

std::optional<double> ScannedRow::number(std::size_t column) const noexcept {
    const int type = sqlite3_value_type(m_cells[column]);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return {};
    const double real = sqlite3_value_double(m_cells[column]);
    return std::isfinite(real) ? std::optional(real) : std::nullopt;
}

std::string_view ScannedRow::bytes(std::size_t column) const noexcept {
    return argumentText(m_cells[column]);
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
                                     const std::function<void(const ScannedRow&)>& visit,
                                     std::string_view condition) {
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
    database.execute(fmt::format("select visit_row({}) from {} not indexed where {}",
                                 fmt::join(expressions, ", "), quotedName(table), condition));
    return {};
}

std::vector<std::string> stretchesOf(Database& database, const Schema& schema,
                                     std::string_view table, unsigned most) {
    constexpr std::int64_t kFewestRows = 50'000;
    const Schema::Entry* entry = schema.table(table);
    // The table may have no row ids, or a column that hides them.
    if (!entry || asciiLower(entry->definition).find("rowid") != std::string::npos)
        return {"1"};
    Statement largest = database.prepare("select max(rowid) from " + quotedName(table));
    const std::int64_t last = largest.step() ? largest.integer(0) : 0;
    const std::int64_t count = std::clamp<std::int64_t>(last / kFewestRows, 1, most);
    std::vector<std::string> conditions(count, "1");
    for (std::int64_t i = 1; i < count; ++i) {
        conditions[i - 1] += fmt::format(" and rowid < {}", last / count * i);
        conditions[i] += fmt::format(" and rowid >= {}", last / count * i);
    }
    return conditions;
}

} // namespace stallview::spinnaker
