#pragma once

#include "core/base/time.h"

#include <optional>
#include <string>
#include <vector>

namespace stallview {

/// Choices that change what a reader makes of a file.
struct ReadOptions {
    std::size_t chunkBytes = std::size_t{1} << 20;
    /// The unit of a log that does not say it, in place of the reader's guess.
    std::optional<Nanos> timeUnit;
    /// Names of slices that are waits, with `*` for any text, in place of the format's own list.
    std::optional<std::vector<std::string>> waitNames;
    /// Only the waits and the warnings will be used, so a reader may save time by leaving slices
    /// out. The totals and the extent are then incomplete.
    bool onlyWaits = false;
    /// Names of further kernels and slices that are communication, with `*` for any text.
    std::vector<std::string> communicationNames;
    /// A wrong checksum in a compressed file or an archive is a warning and not a ChecksumError.
    bool ignoreChecksums = false;
};

} // namespace stallview
