#pragma once

#include "core/base/interval_set.h"
#include "core/diagnosis/gpu/gpu_run.h"

namespace stallview {

/// A call in which the host waited for its device.
struct HostSynchronisation {
    TimeRange range;
    SliceRef call;
    SliceRef site; ///< the operator that made the call, such as "aten::item", or else the call
};

/// What the threads that feed one device did, apart from ordinary work. Times are the host's.
struct HostCalls {
    // Each of these leaves out the time of those above it.
    IntervalSet profiler;
    IntervalSet compiling;     ///< and loading the kernels' code
    IntervalSet capturing;     ///< launches into a graph, so that they do not run
    IntervalSet loading;       ///< of data
    IntervalSet synchronising; ///< the call sites, which are longer than the calls
    IntervalSet allocating;

    std::vector<HostSynchronisation> synchronisations; ///< in order of start
    std::optional<SliceRef> longestLoad;
};

[[nodiscard]] HostCalls findHostCalls(const GpuRun& gpus, const GpuRun::Device& device,
                                      const Job& job);

/// Returns how much sooner the device's work in `span` would end if the host did not spend the time
/// in `removed`. It replays the work in order, so the gain stops where the device or the rest of
/// the host's work becomes the limit. The host still waits for the device in each synchronisation
/// that is not removed.
[[nodiscard]] Nanos replayWithout(const IntervalSet& removed, const GpuRun& gpus,
                                  const GpuRun::Device& device, const HostCalls& calls,
                                  TimeRange span, const Job& job);

} // namespace stallview
