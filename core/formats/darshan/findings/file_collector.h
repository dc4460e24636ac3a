#pragma once

#include "core/formats/darshan/findings/file_use.h"

#include <deque>

namespace stallview::darshan {

/// Adds up the part of the logs that lies in `range`, by file. The logs are of one run, and a
/// rank's number in it is its own plus the ranks of the logs before its log.
///
/// A counter has no time, so a record counts with the share of its DXT time that is in the range,
/// or without DXT with that share of its span.
[[nodiscard]] std::deque<FileUse> collectFiles(std::span<const LogRef> logs, TimeRange range,
                                               const Job& job);

} // namespace stallview::darshan
