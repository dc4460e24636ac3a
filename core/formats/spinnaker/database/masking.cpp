#include "core/formats/spinnaker/database/masking.h"

#include "core/base/secrets.h"

#include <algorithm>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview::spinnaker {
namespace {

/// This is the SQL function without_secrets(name, value). The name may be NULL.
void maskArgument(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
    try {
        const std::string_view name = argumentText(arguments[0]);
        const std::string_view value = argumentText(arguments[1]);
        const std::string masked =
            name.empty() ? withoutSecrets(value) : withoutSecrets(name, value);
        sqlite3_result_text64(context, masked.data(), masked.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } catch (const std::bad_alloc&) {
        sqlite3_result_error_nomem(context);
    }
}

} // namespace

std::string maskedCell(Database& database, const Schema::Entry& table, const std::string& column) {
    sqlite3_create_function(database.handle(), "without_secrets", 2,
                            SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, maskArgument, nullptr,
                            nullptr);
    const bool isNamed = column == "the_value" &&
                         std::count(table.columns.begin(), table.columns.end(), "description") > 0;
    return fmt::format("iif(typeof({0}) = 'text', without_secrets({1}, {0}), {0})",
                       quotedName(column), isNamed ? "description" : "null");
}

bool holdsSecrets(Database& database, const Schema::Entry& table) {
    return std::any_of(table.columns.begin(), table.columns.end(), [&](const std::string& column) {
        return database.firstInteger(fmt::format(
                   "select 1 from main.{} not indexed where {} is not {} collate binary",
                   quotedName(table.name), maskedCell(database, table, column),
                   quotedName(column))) != 0;
    });
}

} // namespace stallview::spinnaker
