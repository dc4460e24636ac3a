#pragma once

#include "core/sql/database.h"

namespace stallview::spinnaker {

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
