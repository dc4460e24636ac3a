#pragma once

#include "core/compare/compare.h"

namespace stallview {

/// Matches the names of both runs, and fills in the comparison's rows, stalled time and gated sums.
void addNameRows(Comparison& comparison, RunProfile a, RunProfile b, const Job& job);

} // namespace stallview
