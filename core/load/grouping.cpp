#include "core/base/error.h"
#include "core/formats/database_format.h"
#include "core/formats/export/export_format.h"
#include "core/io/archive_reader.h"
#include "core/io/file_source.h"
#include "core/load/file_reading.h"
#include "core/load/loader.h"

#include <algorithm>

namespace stallview {
namespace {

/// An archive is taken to be of the format of its first trace. `file` is null inside an archive.
const Format* peekFormat(ByteSource& source, const Job& job, const ListedFile* file) {
    Lookahead stored(source);
    DecodedStream stream(stored, job);
    if (isSqliteFile(stream.head()) && !exportFormat().recognises(stream.head()))
        return formatOfDatabase(file ? Input{file->path, stream.isVerbatim()} : Input{},
                                stream.bytes(), job);
    if (!isArchive(stream.head()))
        return detectFormat(stream.head());
    if (!file)
        return nullptr;
    ArchiveReader archive(stream.bytes(), job);
    while (const std::optional<std::string> name = archive.nextFile()) {
        if (const Format* format =
                isHiddenPath(*name) ? nullptr : peekFormat(archive, job, nullptr))
            return format;
    }
    return nullptr;
}

const Format* peekFormat(const ListedFile& file, const Job& job) {
    // Looking into a pipe would take the bytes away from the load.
    if (file.isStream || !file.error.empty())
        return nullptr;
    try {
        FileSource source(file.path, job);
        return peekFormat(source, job, &file);
    } catch (const Error&) {
        return nullptr;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

class FormatSets {
public:
    void add(const Format* format, const std::string& path) {
        if (format == nullptr) {
            m_unknown.push_back(path);
            return;
        }
        auto found = std::find(m_formats.begin(), m_formats.end(), format);
        // An export's head does not tell which format is inside, so each stands alone.
        if (found == m_formats.end() || format == &exportFormat()) {
            found = m_formats.insert(m_formats.end(), format);
            m_sets.emplace_back();
        }
        m_sets[found - m_formats.begin()].push_back(path);
    }

    std::vector<std::vector<std::string>> take() {
        if (m_sets.empty() && !m_unknown.empty())
            m_sets.emplace_back();
        for (std::string& path : m_unknown)
            m_sets.front().push_back(std::move(path));
        return std::move(m_sets);
    }

private:
    std::vector<const Format*> m_formats;
    std::vector<std::vector<std::string>> m_sets;
    std::vector<std::string> m_unknown;
};

} // namespace

std::vector<std::vector<std::string>> groupByFormat(const std::vector<std::string>& paths,
                                                    const Job& job) {
    FormatSets sets;
    for (const std::string& path : paths) {
        const std::vector<ListedFile> files = listFiles({path}, job);
        std::vector<const Format*> formats(files.size());
        parallelFor(job, files.size(),
                    [&](std::size_t i) { formats[i] = peekFormat(files[i], job); });

        const Format* common = nullptr;
        bool mixed = false;
        for (const Format* format : formats) {
            common = common != nullptr ? common : format;
            mixed = mixed || (format != nullptr && format != common);
        }
        // A folder of one format stays a folder, so that it can be followed.
        if (!mixed)
            sets.add(common, path);
        for (std::size_t i = 0; mixed && i < files.size(); ++i) {
            if (formats[i] != nullptr || !files[i].error.empty())
                sets.add(formats[i], files[i].path);
        }
    }
    return sets.take();
}

} // namespace stallview
