#pragma once

#include "core/load/file_list.h"

namespace stallview {

class Format;

/// Files that must be loaded together, because a run may lie in several of them. No run has files
/// in two of these, while one may turn out to hold several runs.
struct RunFiles {
    enum class Tie : std::uint8_t {
        File,    ///< one file, or several whose names differ only in a suffix such as .gz
        Job,     ///< their headers name one job
        Folder,  ///< they lie in one folder, and only loading tells the runs apart
        NoTrace, ///< a file that was found in a folder and is of no known format
    };

    std::vector<std::string> paths;
    Tie tie = Tie::File;
    const Format* format = nullptr; ///< null for an archive, a pipe, and what cannot be read
    std::uint64_t bytes = 0;        ///< as stored
    /// The same however the paths were spelt, and whatever other files there are.
    std::string key;
    bool inFolder = false; ///< the first was found by searching
    bool isStream = false; ///< it can be read only once
};

/// Sorts the files that `paths` stand for, reading only their heads, on the job's threads. Files
/// that are no traces are kept, as Tie::NoTrace, only if `keepOthers` is set.
[[nodiscard]] std::vector<RunFiles> findRuns(const std::vector<std::string>& paths,
                                             const Job& job = {}, bool keepOthers = false);

/// One of `count` shares of the runs, for one of as many machines.
struct Shard {
    std::uint64_t index = 0; ///< below `count`
    std::uint64_t count = 1;

    [[nodiscard]] bool holds(const RunFiles& files) const noexcept;
};

/// Parses "I/N". N/N is the same as 0/N, so tasks may count from 0 or from 1. Throws UsageError.
[[nodiscard]] Shard parseShard(std::string_view text);

} // namespace stallview
