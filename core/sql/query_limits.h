#pragma once

#include "core/sqlite/database.h"

namespace stallview {

/// The job's memory limit, or the default one.
[[nodiscard]] std::uint64_t memoryLimitOf(const Job& job);

/// While one lives, SQLite cannot allocate past the job's memory limit. Checkpoints alone would
/// not do: one step of a query can ask for a gigabyte.
class SqliteHeapLimit {
public:
    explicit SqliteHeapLimit(const Job& job);
    SqliteHeapLimit(const SqliteHeapLimit&) = delete;
    SqliteHeapLimit& operator=(const SqliteHeapLimit&) = delete;
    ~SqliteHeapLimit();

    /// Throws SqliteError once SQLite has asked for nearly all of it in one piece. group_concat()
    /// reports such a failure only after its last row, which may never come.
    void check() const;

private:
    std::int64_t m_allowance;
};

/// An empty database in memory, for use on this thread. Large sorts spill to temporary files, and
/// one that grows past the job's memory limit fails with SQLITE_FULL rather than fill the disk.
[[nodiscard]] Database openScratchDatabase(const Job& job);

} // namespace stallview
