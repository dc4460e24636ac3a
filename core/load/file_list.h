#pragma once

#include "core/base/job.h"

#include <span>
#include <string>
#include <vector>

namespace stallview {

/// Tells one state of a file from another without reading it.
struct FileVersion {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified = 0; ///< Unix nanoseconds

    friend bool operator==(const FileVersion&, const FileVersion&) = default;
};

struct ListedFile {
    std::string path;
    FileVersion version;
    bool inFolder = false; ///< found by searching, so it need not be a trace
    bool isStream = false; ///< a pipe or standard input, which can be read only once
    std::string error;     ///< why it cannot be read, if that is known already
};

/// The files that `paths` stand for. Folders are searched recursively in natural order, without
/// hidden entries, and give each file once however many links lead to it.
[[nodiscard]] std::vector<ListedFile> listFiles(const std::vector<std::string>& paths,
                                                const Job& job);

/// Whether a name in `path` starts with a dot.
[[nodiscard]] bool isHiddenPath(std::string_view path);

/// Calls `read` for each of `sizes` with its share of the job's threads: files of like size go
/// side by side, and one that would outlast the rest gets every thread.
void shareThreadsAmongFiles(std::span<const std::uint64_t> sizes, const Job& job,
                            const std::function<void(std::size_t index, const Job&)>& read);

} // namespace stallview
