#pragma once

#include "core/load/file_reading.h"

namespace stallview {

/// Whether `convert` wrote the file, as SQLite or as JSON.
[[nodiscard]] bool isDerived(const FileTrace& trace);

/// For each trace, another one that it was made from, or null. A file that `convert` wrote may join
/// several files or hold only a range, and JSON renumbers its lanes, so only the times of its
/// slices can be compared with those of the other files.
[[nodiscard]] std::vector<const FileTrace*> originalsOf(const std::vector<FileTrace>& traces,
                                                        const Job& job);

} // namespace stallview
