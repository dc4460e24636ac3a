#pragma once

#include "core/formats/darshan/records/log.h"

namespace stallview::darshan {

/// Also true for the versions that readBinaryLog() refuses by name.
[[nodiscard]] bool isBinaryLog(std::string_view head) noexcept;

/// Reads only the job's description, which lies in a log's first 8 KiB. Throws Error.
[[nodiscard]] JobInfo readBinaryJob(std::string_view head);

/// The logs in a file, which are several if they were joined with `cat`. Throws Error.
[[nodiscard]] std::vector<std::string_view> splitBinaryLogs(std::string_view file, const Job& job);

/// A region that is damaged is left out with a warning. Throws Error if nothing can be read.
void readBinaryLog(std::string_view file, std::size_t chunkBytes, Log& log,
                   Diagnostics& diagnostics, const Job& job);

} // namespace stallview::darshan
