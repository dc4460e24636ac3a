#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview {

/// Returns the answer for one run that has devices. Its resource is the device.
[[nodiscard]] Diagnosis diagnoseGpus(const TracePtr& run, TimeRange range, const Job& job);

} // namespace stallview
