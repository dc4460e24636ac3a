#pragma once

#include "core/model/trace.h"

namespace stallview {

/// One timeline from traces of one format, at least one. Shares their slices, so the cost is in
/// lanes and names. Groups are prefixed with their source's node unless they have a merge key.
/// Throws Error past the limits on lanes and slices.
[[nodiscard]] Trace mergeTraces(std::vector<Trace> traces);

/// Sets the user's correction to one source's clock, in place of the earlier one. Throws Error if
/// that moves it past kTimeLimit.
void setClockOffset(Trace& trace, SourceId source, Nanos offset);

} // namespace stallview
