#pragma once

#include "core/analysis/drawing/activity.h"
#include "core/analysis/drawing/coverage.h"

namespace stallview {

/// Returns, for each column, the most that the stack plot counts at any one instant in it. A mean
/// over the column hides a brief spike. O(segments in the range × log bands), so call it on a
/// worker.
[[nodiscard]] std::vector<float> peakActivity(const Trace& trace, const Activity& activity,
                                              const PixelGrid& grid, const Job& job = {});

} // namespace stallview
