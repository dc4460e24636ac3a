#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview::spinnaker {

/// Returns the answer for the one script that `run` holds, over its part in `range`.
[[nodiscard]] Diagnosis diagnoseScript(const TracePtr& run, TimeRange range, const Job& job);

} // namespace stallview::spinnaker
