#pragma once

#include "core/base/totals_by.h"
#include "core/diagnosis/gpu/host_calls.h"
#include "core/diagnosis/steps.h"

namespace stallview {

/// Why a device did not compute, as coarsely as a remedy goes.
enum class Loss : std::uint8_t {
    Straggler,     ///< named after the rank
    Communication, ///< named after the kernel
    Transfer,      ///< named after the copy
    DataLoading,
    Synchronisation,
    SmallLaunches, ///< short waits for the host, one before each of many kernels
    HostWork,      ///< long waits for the host, named after its code; unnamed if that is not traced
    Allocation,
    EventWait,
    Latency,
    Held,
    NoLaunch,
    // These say nothing about the steady state of the job itself.
    Compilation,
    Capture,
    Profiler,
    WarmUp,
    Lost,
};

/// Returns a few words for a loss that has no name of its own: "data loading".
[[nodiscard]] std::string_view describeLoss(Loss loss);
/// Returns its class in the budget, which is that of the gap parts that it is made of.
[[nodiscard]] std::string_view kindOfLoss(Loss loss);

struct LossKey {
    Loss loss{};
    std::string name;
    // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer
    friend auto operator<=>(const LossKey&, const LossKey&) = default;
};

/// One instance of a loss.
struct LossExample {
    TimeRange range;
    LaneId lane = 0;   ///< a stream of the device
    SliceId slice = 0; ///< what is blamed, if anything
};

using Losses = TotalsBy<LossKey, LossExample>;

/// Where the time of one device in one file went.
struct DeviceTime {
    const GpuRun::Device* device = nullptr;
    /// Its steps and its activity, within the range that was asked for.
    TimeRange span;
    TimeRange steady; ///< the span after the warm-up steps
    Nanos compute = 0;
    Losses losses; ///< with `compute` they add up to the span
    HostCalls host;
    /// For each host thread, when the device waited for it, on the host's clock.
    std::map<LaneId, IntervalSet> waitedFor;
};

/// Returns an entry for each device that has time within `range`.
[[nodiscard]] std::vector<DeviceTime> measureDevices(const GpuRun& gpus,
                                                     const std::vector<RankSteps>& steps,
                                                     TimeRange range, const Job& job);

/// Returns the rank that the others waited for longest, if they did for any.
[[nodiscard]] std::optional<Losses::Entry> latestRank(const std::vector<DeviceTime>& times);

} // namespace stallview
