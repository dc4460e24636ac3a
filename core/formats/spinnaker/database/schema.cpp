#include "core/formats/spinnaker/database/schema.h"

#include "core/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::spinnaker {

Schema Schema::of(Database& database) {
    Schema schema;
    Statement list = database.prepare(
        "select name, type = 'view', sql from main.sqlite_schema "
        "where (type = 'view' or (type = 'table' and rootpage > 0)) and name not like 'sqlite!_%' "
        "escape '!'");
    while (list.step()) {
        database.job().checkpoint();
        Entry entry{std::string(list.bytes(0)), list.integer(1) != 0, std::string(list.bytes(2))};
        if (!entry.isView && asciiLower(entry.name) == kSecretTable) {
            schema.hasSecrets = true;
            continue;
        }
        if (entry.isView && asciiLower(entry.definition).find(kSecretTable) != std::string::npos)
            continue;
        if (!entry.isView) {
            Statement columns =
                database.prepare(fmt::format("pragma main.table_info({})", quotedName(entry.name)));
            while (columns.step()) {
                entry.columns.emplace_back(columns.bytes(1));
                if (asciiLower(columns.bytes(2)) == "blob")
                    entry.blobColumns.push_back(entry.columns.back());
            }
        }
        schema.entries.push_back(std::move(entry));
    }
    return schema;
}

const Schema::Entry* Schema::table(std::string_view name) const {
    const auto found = std::ranges::find_if(
        entries, [&](const Entry& entry) { return !entry.isView && entry.name == name; });
    return found == entries.end() ? nullptr : &*found;
}

bool Schema::hasColumn(std::string_view tableName, std::string_view column) const {
    const Entry* entry = table(tableName);
    return entry && std::ranges::count(entry->columns, column) > 0;
}

} // namespace stallview::spinnaker
