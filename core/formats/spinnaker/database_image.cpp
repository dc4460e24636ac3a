#include "core/formats/spinnaker/database_image.h"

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

namespace stallview::spinnaker {
namespace {

constexpr std::string_view kSecretTable = "proxy_configuration";
constexpr std::size_t kReadVersionOffset = 19;
constexpr char kWalVersion = 2;
constexpr std::chrono::seconds kLockPatience{2};
/// SQLite allocates less than 2 GiB at once. Without its indexes, a larger file may still fit.
constexpr std::int64_t kLargestWholeCopy = 2'000'000'000;
/// A load can be cancelled between two such steps of a copy.
constexpr std::int64_t kCopyStepBytes = 8 << 20;

void distrust(Database& database, const Job& job) {
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    database.execute("pragma cell_size_check = on; pragma temp_store = memory");
    database.watch(job);
}

/// Memory has no write-ahead log, and SQLite refuses an image whose header asks for one.
void clearWalMark(char* bytes, std::size_t size) {
    if (size > kReadVersionOffset && bytes[kReadVersionOffset] == kWalVersion)
        bytes[kReadVersionOffset - 1] = bytes[kReadVersionOffset] = 1;
}

bool usesWal(const std::string& path) {
    std::array<char, kReadVersionOffset + 1> header{};
    std::ifstream(path, std::ios::binary).read(header.data(), header.size());
    return header.back() == kWalVersion;
}

bool fileExists(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

std::int64_t firstInteger(Database& database, std::string_view sql) {
    Statement statement = database.prepare(sql);
    return statement.step() ? statement.integer(0) : 0;
}

bool hasRows(Database& database, std::string_view table) {
    return database.prepare("select 1 from main." + quotedName(table)).step();
}

/// Opens the file and takes the read lock, waiting a little for a writer to finish.
Database beginReading(const std::string& path, std::string_view query, const Job& job) {
    const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
    while (true) {
        try {
            // The URI's mode restricts the file; the flags leave room for a copy in memory.
            Database database(fileUri(path, query), SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI);
            distrust(database, job);
            database.execute("begin; select count(*) from sqlite_schema");
            return database;
        } catch (const SqliteError& failure) {
            if (failure.code() != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline)
                throw;
        }
        job.checkpoint();
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
}

} // namespace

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
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
        return !entry.isView && entry.name == name;
    });
    return found == entries.end() ? nullptr : &*found;
}

bool Schema::hasColumn(std::string_view tableName, std::string_view column) const {
    const Entry* entry = table(tableName);
    return entry && std::count(entry->columns.begin(), entry->columns.end(), column) > 0;
}

DatabaseImage::DatabaseImage(std::string bytes) {
    clearWalMark(bytes.data(), bytes.size());
    auto owner = std::make_shared<const std::string>(std::move(bytes));
    m_bytes = *owner;
    m_owner = std::move(owner);
}

DatabaseImage DatabaseImage::of(Database& source, const Schema& schema) {
    const std::int64_t size =
        firstInteger(source, "pragma page_count") * firstInteger(source, "pragma page_size");
    const bool isMostlyFree = 2 * firstInteger(source, "pragma freelist_count") >
                              firstInteger(source, "pragma page_count");
    const bool hasRecordings =
        std::any_of(schema.entries.begin(), schema.entries.end(), [&](const Schema::Entry& entry) {
            return !entry.blobColumns.empty() && hasRows(source, entry.name);
        });
    if (size > kLargestWholeCopy || isMostlyFree || hasRecordings ||
        (schema.hasSecrets && hasRows(source, kSecretTable)))
        return rebuilt(source, schema);
    source.job().requireMemory(static_cast<std::uint64_t>(size));
    return size > kCopyStepBytes ? copiedInSteps(source, size) : serialised(source, "main");
}

DatabaseImage DatabaseImage::copiedInSteps(Database& source, std::int64_t size) {
    const std::int64_t pageSize = firstInteger(source, "pragma page_size");
    const std::shared_ptr<char[]> bytes(new char[static_cast<std::size_t>(size)]);
    {
        Database copy = Database::inMemory();
        int result = sqlite3_deserialize(copy.handle(), "main",
                                         reinterpret_cast<unsigned char*>(bytes.get()), 0, size, 0);
        copy.execute(fmt::format("pragma page_size = {}; pragma journal_mode = off", pageSize));
        const std::unique_ptr<sqlite3_backup, decltype(&sqlite3_backup_finish)> backup(
            sqlite3_backup_init(copy.handle(), "main", source.handle(), "main"),
            sqlite3_backup_finish);
        if (!backup)
            result = sqlite3_errcode(copy.handle());
        while (result == SQLITE_OK) {
            source.job().checkpoint();
            result = sqlite3_backup_step(backup.get(), static_cast<int>(kCopyStepBytes / pageSize));
        }
        if (result != SQLITE_DONE)
            throw SqliteError(sqlite3_errstr(result), result);
    }
    DatabaseImage image;
    image.m_owner = bytes;
    image.m_bytes = {bytes.get(), static_cast<std::size_t>(size)};
    clearWalMark(bytes.get(), image.m_bytes.size());
    return image;
}

DatabaseImage DatabaseImage::rebuilt(Database& source, const Schema& schema) {
    constexpr std::string_view kCreateView = "CREATE VIEW ";
    source.execute("attach ':memory:' as copy; pragma copy.journal_mode = off");
    for (const Schema::Entry& entry : schema.entries) {
        if (entry.isView) {
            if (entry.definition.starts_with(kCreateView))
                source.prepare("CREATE VIEW copy." + entry.definition.substr(kCreateView.size()))
                    .run();
            continue;
        }
        std::vector<std::string> columns;
        for (const std::string& column : entry.columns) {
            const bool dropped =
                std::count(entry.blobColumns.begin(), entry.blobColumns.end(), column) > 0;
            columns.push_back((dropped ? "null as " : "") + quotedName(column));
        }
        source.execute(fmt::format("create table copy.{0} as select {1} from main.{0} not indexed",
                                   quotedName(entry.name), fmt::join(columns, ", ")));
    }
    return serialised(source, "copy");
}

DatabaseImage DatabaseImage::serialised(Database& source, const char* schemaName) {
    sqlite3_int64 size = 0;
    auto* bytes = reinterpret_cast<char*>(sqlite3_serialize(source.handle(), schemaName, &size, 0));
    if (!bytes)
        throw Error("cannot hold the database in memory: its tables may take at most 2 GiB");
    DatabaseImage image;
    image.m_owner = std::shared_ptr<void>(bytes, sqlite3_free);
    image.m_bytes = {bytes, static_cast<std::size_t>(size)};
    clearWalMark(bytes, image.m_bytes.size());
    return image;
}

Database DatabaseImage::open(const Job& job) const {
    Database database = Database::inMemory();
    const auto size = static_cast<sqlite3_int64>(m_bytes.size());
    auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(m_bytes.data()));
    const int result = sqlite3_deserialize(database.handle(), "main", bytes, size, size,
                                           SQLITE_DESERIALIZE_READONLY);
    if (result != SQLITE_OK)
        throw SqliteError(sqlite3_errstr(result), result);
    distrust(database, job);
    return database;
}

FileSnapshot::FileSnapshot(const std::string& path, const Job& job) : m_database(open(path, job)) {}

Database FileSnapshot::open(const std::string& givenPath, const Job& job) {
    // Journals lie beside the file itself, not beside a link to it.
    std::error_code unresolved;
    const std::string resolved = std::filesystem::canonical(givenPath, unresolved).string();
    const std::string& path = unresolved ? givenPath : resolved;

    // Even a read-only connection creates a write-ahead log and its index if they are absent.
    if (usesWal(path)) {
        if (!fileExists(path + "-wal"))
            return beginReading(path, "mode=ro&immutable=1", job);
        if (!fileExists(path + "-shm"))
            return openRecoveredCopy(path, job);
    }
    try {
        return beginReading(path, "mode=ro&readonly_shm=1", job);
    } catch (const SqliteError& failure) {
        // A killed writer left half a transaction, which only another writer can undo.
        if (failure.code() != SQLITE_READONLY)
            throw;
        return openRecoveredCopy(path, job);
    }
}

Database FileSnapshot::openRecoveredCopy(const std::string& path, const Job& job) {
    namespace fs = std::filesystem;
    std::error_code failure;
    std::string folder = (fs::temp_directory_path(failure) / "stallview-XXXXXX").string();
    if (failure || !mkdtemp(folder.data()))
        throw Error("the database has an unfinished journal, and there is no temporary folder to "
                    "recover a copy in");
    m_scratchFolder.reset(new std::string(folder), [](const std::string* owned) {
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
    return beginReading(copy, "mode=rw", job);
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

} // namespace stallview::spinnaker
