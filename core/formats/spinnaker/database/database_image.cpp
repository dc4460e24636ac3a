#include "core/formats/spinnaker/database/database_image.h"

#include "core/formats/spinnaker/database/masking.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

namespace stallview::spinnaker {
namespace {

/// SQLite allocates less than 2 GiB at once. Without its indexes, a larger file may still fit.
constexpr std::int64_t kLargestWholeCopy = 2'000'000'000;
/// A load can be cancelled between two such steps of a copy.
constexpr std::int64_t kCopyStepBytes = 8 << 20;

bool hasRows(Database& database, std::string_view table) {
    return database.prepare("select 1 from main." + quotedName(table)).step();
}

/// Copies a table into the attached database "copy", without its recorded spikes.
void copyTable(Database& source, const Schema::Entry& table, bool masks) {
    std::vector<std::string> columns;
    std::vector<std::string> cells;
    for (const std::string& column : table.columns) {
        const bool dropped = std::ranges::count(table.blobColumns, column) > 0;
        columns.push_back(quotedName(column));
        cells.push_back(dropped ? "null"
                        : masks ? maskedCell(source, table, column)
                                : columns.back());
    }
    source.execute(fmt::format("create table copy.{0} as select {1} from main.{0} where 0;"
                               "insert into copy.{0} select {2} from main.{0} not indexed",
                               quotedName(table.name), fmt::join(columns, ", "),
                               fmt::join(cells, ", ")));
}

} // namespace

DatabaseImage::DatabaseImage(std::string bytes) {
    clearWalMark(bytes);
    auto owner = std::make_shared<const std::string>(std::move(bytes));
    m_bytes = *owner;
    m_owner = std::move(owner);
}

DatabaseImage DatabaseImage::of(Database& source, const Schema& schema) {
    const std::int64_t size = source.sizeInBytes();
    const bool isMostlyFree =
        2 * source.firstInteger("pragma freelist_count") > source.firstInteger("pragma page_count");
    const bool hasRecordings = std::ranges::any_of(schema.entries, [&](const Schema::Entry& entry) {
        return !entry.blobColumns.empty() && hasRows(source, entry.name);
    });
    if (size > kLargestWholeCopy || isMostlyFree || hasRecordings ||
        (schema.hasSecrets && hasRows(source, kSecretTable)))
        return rebuilt(source, schema);
    source.job().requireMemory(static_cast<std::uint64_t>(size));
    return size > kCopyStepBytes ? copiedInSteps(source, size) : serialised(source, "main");
}

DatabaseImage DatabaseImage::copiedInSteps(Database& source, std::int64_t size) {
    const std::int64_t pageSize = source.firstInteger("pragma page_size");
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
    clearWalMark({bytes.get(), image.m_bytes.size()});
    return image;
}

DatabaseImage DatabaseImage::rebuilt(Database& source, const Schema& schema,
                                     const std::set<std::string>& maskedTables) {
    constexpr std::string_view kCreateView = "CREATE VIEW ";
    source.execute("attach ':memory:' as copy; pragma copy.journal_mode = off");
    for (const Schema::Entry& entry : schema.entries) {
        if (entry.isView) {
            if (entry.definition.starts_with(kCreateView))
                source.prepare("CREATE VIEW copy." + entry.definition.substr(kCreateView.size()))
                    .run();
            continue;
        }
        copyTable(source, entry, maskedTables.contains(entry.name));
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
    clearWalMark({bytes, image.m_bytes.size()});
    return image;
}

Database DatabaseImage::open(const Job& job) const {
    Database database = Database::overBytes(m_bytes);
    database.execute("pragma temp_store = memory");
    database.watch(job);
    return database;
}

} // namespace stallview::spinnaker
