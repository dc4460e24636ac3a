#include "core/formats/export/export_format.h"

#include "core/formats/export/outline_reader.h"
#include "core/formats/export/record_reader.h"
#include "core/io/whole_input.h"
#include "core/write/sqlite_writer.h"

#include <algorithm>
#include <filesystem>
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
    const auto version = std::get<std::int64_t>(database.firstValue("pragma user_version"));
    if (version < 1 || version > kExportVersion)
        throw Error(fmt::format("the export is in format version {}, and this Stallview reads up "
                                "to version {}: open it with a newer one",
                                version, kExportVersion));
}

class ExportReader final : public Reader {
public:
    explicit ExportReader(Input input) : m_input(std::move(input)) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& /*afterChunk*/) override {
        if (!m_input.isPlainFile)
            appendRest(m_bytes, source, job);
    }

    std::optional<Trace> snapshot(const Job& job) override {
        return m_input.isPlainFile ? std::optional(finish(job)) : std::nullopt;
    }

    Trace finish(const Job& job) override {
        try {
            exported::ExportFile file = open();
            file.database.watch(job);
            requireKnownVersion(file.database);
            refuseComputedData(file);
            return exported::readRecords(file, exported::readOutline(file));
        } catch (const SqliteError& error) {
            throw Error(fmt::format("the export is damaged or cut short: {}", error.what()));
        }
    }

private:
    exported::ExportFile open() {
        if (!m_input.isPlainFile) {
            const std::size_t size = m_bytes.size();
            return {Database::fromBytes(std::move(m_bytes)), size};
        }
        std::error_code failure;
        const std::uintmax_t size = std::filesystem::file_size(m_input.path, failure);
        if (failure)
            throw Error(failure.message());
        return {Database::readOnly(m_input.path, "immutable=1"), size};
    }

    Input m_input;
    std::string m_bytes;
};

/// The trace that it reads has the format of the one that was exported, never this one.
class ExportFormat final : public Format {
public:
    std::string_view id() const override { return "export"; }
    std::string_view title() const override { return "Stallview SQLite export"; }

    bool recognises(std::string_view head) const override {
        constexpr std::string_view kMagic{"SQLite format 3\0", 16};
        constexpr std::size_t kApplicationIdAt = 68;
        if (!head.starts_with(kMagic) || head.size() < kApplicationIdAt + 4)
            return false;
        std::uint32_t application = 0;
        for (const char byte : head.substr(kApplicationIdAt, 4))
            application = application << 8 | static_cast<unsigned char>(byte);
        return application == kExportApplicationId;
    }

    std::unique_ptr<Reader> open(const Input& input) const override {
        return std::make_unique<ExportReader>(input);
    }
};

} // namespace

const Format& exportFormat() {
    static const ExportFormat format;
    return format;
}

} // namespace stallview
