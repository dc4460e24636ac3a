#pragma once

#include "core/load/file_reading.h"

namespace stallview {

/// Removes each trace that holds only what the others do, and returns a note that names them.
/// Content decides, never a name. Slices are compared only where a few samples of them agree.
[[nodiscard]] Diagnostics removeCopies(std::vector<FileTrace>& traces, const Job& job);

} // namespace stallview
