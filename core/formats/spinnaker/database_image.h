#pragma once

#include "core/sql/database.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace stallview::spinnaker {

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

/// A database file's bytes in memory, so that a trace does not need the file. Copying shares them.
class DatabaseImage {
public:
    DatabaseImage() = default;
    explicit DatabaseImage(std::string bytes);

    /// A copy of `source` that has no login tokens or recorded spikes in any table.
    [[nodiscard]] static DatabaseImage of(Database& source, const Schema& schema);
    /// The same, made row by row, so that nothing deleted lingers in free pages either.
    [[nodiscard]] static DatabaseImage rebuilt(Database& source, const Schema& schema);

    [[nodiscard]] std::string_view bytes() const noexcept { return m_bytes; }
    /// A connection that can change nothing. The image must outlive it.
    [[nodiscard]] Database open(const Job& job) const;

private:
    [[nodiscard]] static DatabaseImage copiedInSteps(Database& source, std::int64_t size);
    [[nodiscard]] static DatabaseImage serialised(Database& source, const char* schemaName);

    std::shared_ptr<const void> m_owner;
    std::string_view m_bytes;
};

/// One consistent state of a database file that a simulation may be writing, or was killed while
/// writing. Changes nothing in the file's folder, and makes a writer wait: keep it briefly.
class FileSnapshot {
public:
    FileSnapshot(const std::string& path, const Job& job);

    [[nodiscard]] Database& database() noexcept { return m_database; }

private:
    Database open(const std::string& path, const Job& job);
    Database openRecoveredCopy(const std::string& path, const Job& job);

    std::shared_ptr<const std::string> m_scratchFolder; // removed with its last owner
    Database m_database;
};

/// SQLite's failure to read a file, in words that tell the user what to do.
[[nodiscard]] std::string explainFailure(const SqliteError& failure);

} // namespace stallview::spinnaker
