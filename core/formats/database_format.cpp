#include "core/formats/database_format.h"

#include "core/base/text.h"
#include "core/formats/registry.h"
#include "core/io/whole_input.h"

#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

std::vector<const DatabaseFormat*> databaseFormats() {
    std::vector<const DatabaseFormat*> formats;
    for (const Format* format : allFormats())
        if (const auto* ofDatabases = dynamic_cast<const DatabaseFormat*>(format))
            formats.push_back(ofDatabases);
    return formats;
}

const DatabaseFormat* formatWithOutline(const DatabaseOutline& outline) {
    for (const DatabaseFormat* format : databaseFormats())
        if (format->recognisesDatabase(outline))
            return format;
    return nullptr;
}

std::string describeTables(const std::vector<std::string>& tables) {
    constexpr std::size_t kMostNames = 40;
    constexpr std::size_t kLongestName = 60;
    if (tables.empty())
        return "it has no tables";
    std::vector<std::string> names(std::min(tables.size(), kMostNames));
    for (std::size_t i = 0; i < names.size(); ++i)
        names[i] = elided(validUtf8(tables[i]), kLongestName);
    return fmt::format("its tables are {}{}", fmt::join(names, ", "),
                       tables.size() > kMostNames ? ", …" : "");
}

std::string describeForeignDatabase(const std::string& path, const DatabaseOutline& outline) {
    std::vector<std::string_view> titles;
    std::string advice;
    for (const DatabaseFormat* format : databaseFormats()) {
        titles.push_back(format->title());
        if (advice.empty())
            advice = format->adviceOnCompanion(std::filesystem::path(path).filename().string());
    }
    return fmt::format("this SQLite database is of no kind that Stallview reads ({}); {}{}{}",
                       fmt::join(titles, ", "), describeTables(outline.tables),
                       advice.empty() ? "" : ". ", advice);
}

class SchemaDetectingReader final : public Reader {
public:
    explicit SchemaDetectingReader(Input input) : m_input(std::move(input)) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& /*afterChunk*/) override {
        // SQLite reads a plain file itself: only its locks give a consistent view of one.
        if (!m_input.isPlainFile)
            appendRest(m_bytes, source, job);
    }

    Trace finish(const Job& job) override {
        try {
            Database database = openDatabase(job);
            const DatabaseOutline outline = DatabaseOutline::of(database);
            if (const DatabaseFormat* format = formatWithOutline(outline))
                return format->readDatabase(std::move(database), m_input, job);
            throw ForeignDatabase(describeForeignDatabase(m_input.path, outline));
        } catch (const SqliteError& failure) {
            throw Error(explainFailure(failure));
        }
    }

    Database openDatabase(const Job& job) {
        return m_input.isPlainFile ? openUntrustedFile(m_input.path, job)
                                   : openUntrustedBytes(std::move(m_bytes), job);
    }

private:
    Input m_input;
    std::string m_bytes;
};

} // namespace

std::string DatabaseFormat::adviceOnCompanion(const std::string& /*fileName*/) const {
    return {};
}

bool DatabaseFormat::recognises(std::string_view head) const {
    return isSqliteFile(head);
}

std::unique_ptr<Reader> DatabaseFormat::open(const Input& input) const {
    return std::make_unique<SchemaDetectingReader>(input);
}

const Format* formatOfDatabase(const Input& input, ByteSource& source, const Job& job) {
    SchemaDetectingReader reader(input);
    reader.read(source, job, {});
    Database database = reader.openDatabase(job);
    return formatWithOutline(DatabaseOutline::of(database));
}

} // namespace stallview
