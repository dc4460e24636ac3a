#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview {

/// Returns the answer for one run of threads, ranks or build steps, over its part in `range`.
[[nodiscard]] Diagnosis diagnoseThreads(const TracePtr& run, TimeRange range, const Job& job);

} // namespace stallview
