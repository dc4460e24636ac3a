#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/formats/cmssw/limits/job_model.h"

namespace stallview::cmssw {

/// Where the time of the job's threads went. The parts add up to threads × span.
[[nodiscard]] Budget threadBudget(const Trace& run, const JobModel& model);

} // namespace stallview::cmssw
