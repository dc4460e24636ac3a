#pragma once

#include "core/formats/darshan/records/log.h"

namespace stallview::darshan {

/// Also true for the versions that readBinaryLog() refuses by name.
[[nodiscard]] bool isBinaryLog(std::string_view head) noexcept;

/// A region that is damaged is left out with a warning. Throws Error if nothing can be read.
void readBinaryLog(std::string_view file, std::size_t chunkBytes, Log& log,
                   Diagnostics& diagnostics, const Job& job);

} // namespace stallview::darshan
