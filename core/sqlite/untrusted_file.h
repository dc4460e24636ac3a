#pragma once

#include "core/sqlite/database.h"

#include <vector>

// Opens databases that anyone may have written. Their triggers are off and their views may call no
// function with side effects. Statements watch the job, and failures are SqliteErrors.
namespace stallview {

/// Whether a file that starts with these bytes is a SQLite database.
[[nodiscard]] bool isSqliteFile(std::string_view head) noexcept;

/// Opens one consistent state of a file that a program may be writing, or was killed while writing,
/// with what its write-ahead log holds. Nothing in the file's folder changes. A writer has to wait
/// until the database is destroyed.
[[nodiscard]] Database openUntrustedFile(const std::string& path, const Job& job);

/// Opens a database that came through a pipe, a decompressor or an archive.
[[nodiscard]] Database openUntrustedBytes(std::string bytes, const Job& job);

/// What tells one kind of database from another.
struct DatabaseOutline {
    std::uint32_t applicationId = 0;
    std::vector<std::string> tables; ///< in order of creation, without views and SQLite's own

    [[nodiscard]] static DatabaseOutline of(Database& database);
    [[nodiscard]] bool hasAll(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] bool hasAny(std::initializer_list<std::string_view> names) const;
};

/// Returns SQLite's failure to read a file, in words that tell the user what to do.
[[nodiscard]] std::string explainFailure(const SqliteError& failure);

} // namespace stallview
