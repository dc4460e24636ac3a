#include "core/sqlite/untrusted_file.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <sqlite3.h>
#include <thread>

namespace stallview {
namespace {

constexpr std::chrono::seconds kLockPatience{2};

bool usesWal(const std::string& path) {
    std::array<char, 100> header{};
    std::ifstream(path, std::ios::binary).read(header.data(), header.size());
    return hasWalMark(header);
}

bool fileExists(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

/// Opens the file and takes the read lock, waiting a little for a writer to finish.
Database beginReading(const std::string& path, std::string_view query, const Job& job) {
    const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
    while (true) {
        try {
            // The URI's mode restricts the file; the flags leave room for a copy in memory.
            Database database(fileUri(path, query), SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI);
            database.distrustSchema();
            database.watch(job);
            database.execute(
                "pragma temp_store = memory; begin; select count(*) from sqlite_schema");
            return database;
        } catch (const SqliteError& failure) {
            if (failure.code() != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline)
                throw;
        }
        job.checkpoint();
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
}

/// Lets SQLite finish or undo what a journal holds, in a temporary copy.
Database openRecoveredCopy(const std::string& path, const Job& job) {
    namespace fs = std::filesystem;
    std::error_code failure;
    std::string folder = (fs::temp_directory_path(failure) / "stallview-XXXXXX").string();
    if (failure || !mkdtemp(folder.data()))
        throw Error("the database has an unfinished journal, and there is no temporary folder to "
                    "recover a copy in");
    std::shared_ptr<const std::string> scratchFolder(new std::string(folder),
                                                     [](const std::string* owned) {
                                                         std::error_code ignored;
                                                         fs::remove_all(*owned, ignored);
                                                         delete owned;
                                                     });
    const std::string copy = folder + "/copy";
    for (const char* suffix : {"", "-journal", "-wal"}) {
        if (!fileExists(path + suffix))
            continue;
        if (fs::copy_file(path + suffix, copy + suffix, failure))
            fs::permissions(copy + suffix, fs::perms::owner_write, fs::perm_options::add, failure);
        if (failure)
            throw Error("cannot copy the database to recover its journal: " + failure.message());
    }
    Database database = beginReading(copy, "mode=rw", job);
    database.keepAlive(std::move(scratchFolder));
    return database;
}

} // namespace

bool isSqliteFile(std::string_view head) noexcept {
    using namespace std::string_view_literals;
    return head.starts_with("SQLite format 3\0"sv);
}

Database openUntrustedFile(const std::string& path, const Job& job) {
    // Journals lie beside the file itself, not beside a link to it.
    std::error_code unresolved;
    const std::string resolved = std::filesystem::canonical(path, unresolved).string();
    const std::string& file = unresolved ? path : resolved;

    // Even a read-only connection creates a write-ahead log and its index if they are absent.
    if (usesWal(file)) {
        if (!fileExists(file + "-wal"))
            return beginReading(file, "mode=ro&immutable=1", job);
        if (!fileExists(file + "-shm"))
            return openRecoveredCopy(file, job);
    }
    try {
        return beginReading(file, "mode=ro&readonly_shm=1", job);
    } catch (const SqliteError& failure) {
        // A killed writer left half a transaction, which only another writer can undo.
        if (failure.code() != SQLITE_READONLY)
            throw;
        return openRecoveredCopy(file, job);
    }
}

Database openUntrustedBytes(std::string bytes, const Job& job) {
    clearWalMark(bytes);
    auto image = std::make_shared<const std::string>(std::move(bytes));
    Database database = Database::overBytes(*image);
    database.keepAlive(std::move(image));
    database.watch(job);
    database.execute("pragma temp_store = memory");
    return database;
}

DatabaseOutline DatabaseOutline::of(Database& database) {
    DatabaseOutline outline{
        static_cast<std::uint32_t>(database.firstInteger("pragma application_id"))};
    Statement list = database.prepare("select name from main.sqlite_schema where type = 'table' "
                                      "and rootpage > 0 and name not like 'sqlite!_%' escape '!'");
    while (list.step())
        outline.tables.emplace_back(list.bytes(0));
    return outline;
}

bool DatabaseOutline::hasAll(std::initializer_list<std::string_view> names) const {
    return std::ranges::all_of(names, [this](std::string_view name) { return hasAny({name}); });
}

bool DatabaseOutline::hasAny(std::initializer_list<std::string_view> names) const {
    return std::find_first_of(tables.begin(), tables.end(), names.begin(), names.end()) !=
           tables.end();
}

std::string explainFailure(const SqliteError& failure) {
    switch (failure.code()) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return "the database is locked by a program that is writing it; try again when that has "
               "finished";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fmt::format("the database is corrupt or cut short ({}); the sqlite3 shell's "
                           ".recover command may rescue some of it",
                           validUtf8(failure.what()));
    default:
        return "cannot use the database: " + validUtf8(failure.what());
    }
}

} // namespace stallview
