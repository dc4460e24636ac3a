#pragma once

#include "core/compare/compare.h"

// A comparison in words.
namespace stallview {

/// Returns "time for a step", "time for an event" or "job's time".
[[nodiscard]] std::string metricOf(const Comparison& comparison);
/// Returns "1.2 s to 1.5 s (+25%)".
[[nodiscard]] std::string describeChange(Change change);
/// Returns "A step takes 60% longer in B: 77.5 ms to 124.1 ms.", or says that B ended early.
[[nodiscard]] std::string describeHeadline(const Comparison& comparison);
/// Returns sentences on what changed most, and on the findings that are new or gone.
[[nodiscard]] std::string describeCauses(const Comparison& comparison);
/// Returns sentences on the scaling and on the time that the headline leaves out. May be empty.
[[nodiscard]] std::string describeScope(const Comparison& comparison);

} // namespace stallview
