#pragma once

#include "core/formats/format.h"

namespace stallview {

[[nodiscard]] const Format& darshanFormat();

/// Tells from a file's first 16 KiB which logs to load together: those with equal keys are of one
/// job's processes. The key is empty for a log that is a run by itself, and for any other file.
[[nodiscard]] std::string darshanJobKey(std::string_view head);

} // namespace stallview
