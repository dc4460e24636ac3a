#pragma once

#include "core/base/job.h"

#include <string>

namespace stallview {

/// What would be lost by writing over a file.
enum class FileContent : std::uint8_t {
    NoTrace,
    OwnTrace,   ///< one that Stallview converted, and can make again
    OtherTrace, ///< a recording, or something that cannot be read and may be one
};

/// Judges by the content of `path`, which is a regular file.
[[nodiscard]] FileContent contentOfFile(const std::string& path, const Job& job);

} // namespace stallview
