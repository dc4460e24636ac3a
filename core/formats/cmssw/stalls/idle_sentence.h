#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview::cmssw {

/// Says what a stream waited for between its events of two lumis. It is empty for a slice that is
/// not such a time. `trace` may hold other jobs, which are never blamed.
[[nodiscard]] Explanation explainIdleStream(const Trace& trace, SliceRef slice, const Job& job);

} // namespace stallview::cmssw
