#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview::cmssw {

/// The verdict, budget and findings of one job over its part in `range`.
[[nodiscard]] Diagnosis diagnoseJob(const Trace& run, TimeRange range, const Job& job);

} // namespace stallview::cmssw
