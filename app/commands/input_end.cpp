#include "app/commands/input_end.h"

#include "core/io/archive_reader.h"
#include "core/load/file_list.h"
#include "core/load/foreign_formats.h"

#include <algorithm>
#include <filesystem>

namespace stallview {

Ending InputEnd::endingOf(const Trace& trace) {
    Ending ending = Ending::Reached;
    for (const std::string& path : m_paths) {
        // A folder can always gain a file, and a pipe ends by itself.
        if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored))
            ending = std::max(ending, Ending::Unmarked);
        else if (path != "-" && std::filesystem::is_regular_file(path, ignored))
            ending = std::max(ending, endingOfFile(path, trace));
        else
            return Ending::ToCome;
    }
    return ending;
}

Ending InputEnd::endingOfFile(const std::string& path, const Trace& trace) {
    if (const auto watcher = m_watchers.find(path); watcher != m_watchers.end())
        return watcher->second.ending();
    FileSource source(path, m_job);
    Lookahead stored(source);
    DecodedStream stream(stored, m_job);
    const bool isPacked = isArchive(stream.head());
    const bool isText = !looksBinary(stream.head()) && !isPacked;
    if (isText && trace.format == "chrome")
        return m_watchers.try_emplace(path, path, m_job).first->second.ending();
    // Unlike darshan-parser's text, a binary log or an archive that has lost its end gives a
    // warning.
    if (!isText && (isPacked || trace.format == "darshan") && !trace.diagnostics.hasWarnings())
        return Ending::Reached;
    if (stream.isVerbatim())
        return Ending::Unmarked;
    // Compression has an end mark of its own.
    stream.skipRest();
    return stream.damage(true) ? Ending::Unmarked : Ending::Reached;
}

void InputEnd::ignoreAllBut(std::vector<std::string> sources) {
    std::ranges::sort(sources);
    m_ignored.clear();
    for (ListedFile& file : listFiles(m_paths, m_job)) {
        // The path of a source in an archive starts with the archive's.
        const auto source = std::ranges::lower_bound(sources, file.path);
        if (file.inFolder && !file.path.ends_with("-wal") &&
            (source == sources.end() || !source->starts_with(file.path)))
            m_ignored.insert(std::move(file.path));
    }
}

bool InputEnd::isAtRest() {
    std::vector<std::string> paths = m_paths;
    // A database may be written only in the log beside it for a long time.
    for (const std::string& path : m_paths)
        paths.push_back(path + "-wal");
    std::uint64_t state = 0;
    std::int64_t modified = 0;
    for (const ListedFile& file : listFiles(paths, m_job)) {
        if (m_ignored.contains(file.path))
            continue;
        state += file.version.size + static_cast<std::uint64_t>(file.version.modified);
        modified = std::max(modified, file.version.modified);
    }
    const auto now = std::chrono::steady_clock::now();
    if (m_state != state) {
        // A file server's clock may be wrong, so a change that is seen counts from now.
        const std::chrono::nanoseconds age = std::chrono::system_clock::now().time_since_epoch() -
                                             std::chrono::nanoseconds(modified);
        m_lastChange = m_state || age.count() < 0 ? now : now - age;
        m_state = state;
    }
    return now - m_lastChange >= kRest;
}

} // namespace stallview
