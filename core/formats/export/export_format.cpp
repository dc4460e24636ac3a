#include "core/formats/export/export_format.h"

#include "core/formats/database_format.h"
#include "core/formats/export/outline_reader.h"
#include "core/formats/export/record_reader.h"
#include "core/formats/registry.h"

#include <algorithm>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview {
namespace {

/// A view or a virtual table in a table's place would run the file's own code.
void refuseComputedData(exported::ExportFile& file) {
    constexpr std::uint64_t kRoomForQueries = 1 << 16;
    sqlite3* handle = file.database.handle();
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_drop_modules(handle, nullptr);
    sqlite3_limit(
        handle, SQLITE_LIMIT_LENGTH,
        static_cast<int>(std::min<std::uint64_t>(file.bytes + kRoomForQueries, INT32_MAX)));
}

void requireKnownVersion(Database& database) {
    const std::int64_t version = database.firstInteger("pragma user_version");
    if (version < 1 || version > kExportVersion)
        throw Error(fmt::format("the export is in format version {}, and this Stallview reads up "
                                "to version {}: open it with a newer one",
                                version, kExportVersion));
}

/// The trace that it reads has the format of the one that was exported, never this one.
class ExportFormat final : public DatabaseFormat {
public:
    std::string_view id() const override { return "export"; }
    std::string_view title() const override { return "Stallview SQLite export"; }

    /// The header is enough, which spares a compressed export from being unpacked to be told.
    bool recognises(std::string_view head) const override {
        constexpr std::size_t kApplicationIdAt = 68;
        if (!isSqliteFile(head) || head.size() < kApplicationIdAt + 4)
            return false;
        std::uint32_t application = 0;
        for (const char byte : head.substr(kApplicationIdAt, 4))
            application = application << 8 | static_cast<unsigned char>(byte);
        return application == kExportApplicationId;
    }

    bool recognisesDatabase(const DatabaseOutline& outline) const override {
        return outline.applicationId == kExportApplicationId;
    }

    Trace readDatabase(Database database, const Input& /*input*/, const Job& job) const override {
        try {
            requireKnownVersion(database);
            const auto bytes = static_cast<std::uint64_t>(database.sizeInBytes());
            exported::ExportFile file{std::move(database), bytes};
            refuseComputedData(file);
            constexpr int kFirstLabelColumns = 4;
            file.hasRoles = file.database.prepare("select * from stallview_label").columnCount() >
                            kFirstLabelColumns;
            Trace trace = exported::readRecords(file, exported::readOutline(file));
            if (!file.hasRoles)
                formatOf(trace).upgradeExport(trace, job);
            return trace;
        } catch (const SqliteError& error) {
            throw Error(fmt::format("the export is damaged or cut short: {}", error.what()));
        }
    }
};

} // namespace

const Format& exportFormat() {
    static const ExportFormat format;
    return format;
}

} // namespace stallview
