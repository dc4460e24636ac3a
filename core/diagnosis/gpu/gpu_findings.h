#pragma once

#include "core/diagnosis/gpu/gpu_time.h"

namespace stallview {

/// A finding, with the words that a verdict takes from it.
struct GpuFinding : Finding {
    /// The subject of "... could make a step faster": "Fusing kernels". Empty if nothing is to be
    /// fixed in the job itself.
    std::string remedy;
};

/// Returns a finding for each root cause among the losses, in no particular order.
[[nodiscard]] std::vector<GpuFinding>
findGpuLosses(const GpuRun& gpus, const std::vector<DeviceTime>& times, const Job& job);

} // namespace stallview
