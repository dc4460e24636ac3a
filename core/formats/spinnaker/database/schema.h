#pragma once

#include "core/sqlite/database.h"

#include <vector>

namespace stallview::spinnaker {

/// It can hold login tokens.
inline constexpr std::string_view kSecretTable = "proxy_configuration";

/// A database's tables and views, less SQLite's own and those that can hold login tokens.
struct Schema {
    struct Entry {
        std::string name;
        bool isView = false;
        std::string definition;
        std::vector<std::string> columns;     ///< of a table
        std::vector<std::string> blobColumns; ///< those of them that hold recorded data
    };

    std::vector<Entry> entries;
    bool hasSecrets = false; ///< a table was left out for what it can hold

    [[nodiscard]] static Schema of(Database& database);
    /// Null for a view too: only stored rows are known to end.
    [[nodiscard]] const Entry* table(std::string_view name) const;
    [[nodiscard]] bool hasColumn(std::string_view tableName, std::string_view column) const;
};

} // namespace stallview::spinnaker
