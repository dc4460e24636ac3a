#pragma once

#include "core/load/file_reading.h"

namespace stallview {

/// The key of the note that names the copies.
inline constexpr std::string_view kCopyLeftOut = "copy_left_out";

/// Removes each trace that holds only what the others do, and returns a note that names them.
/// Content decides, never a name. Slices are compared only where a few samples of them agree.
[[nodiscard]] Diagnostics removeCopies(std::vector<FileTrace>& traces, const Job& job);

} // namespace stallview
