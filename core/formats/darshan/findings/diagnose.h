#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview::darshan {

/// See Format::diagnose().
[[nodiscard]] Diagnosis diagnoseJob(const Trace& trace, TimeRange range, const Job& job);

} // namespace stallview::darshan
