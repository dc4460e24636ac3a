#pragma once

#include "core/formats/format.h"

namespace stallview {

[[nodiscard]] const Format& darshanFormat();

/// Tells from a file's first 16 KiB which logs to load together. The key is equal for the logs of
/// one job's processes and for the forms of one log, and empty for a file that is no Darshan log.
[[nodiscard]] std::string darshanJobKey(std::string_view head);

} // namespace stallview
