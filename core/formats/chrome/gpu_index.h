#pragma once

#include "core/formats/chrome/launches.h"
#include "core/model/slice_directory.h"

#include <mutex>

namespace stallview::chrome {

struct DeviceSlice {
    TimeRange range;
    LabelId label = 0;
    SliceId id = 0;
};

/// One GPU of a trace, with its finished work in order of start.
struct Device {
    std::string name; ///< its rank's, where it is the only GPU of a file that names one
    SourceId source = 0;
    std::vector<LaneId> lanes;
    std::vector<DeviceSlice> compute;
    std::vector<DeviceSlice> communication;
    std::vector<DeviceSlice> transfer;
};

/// Whether the GPU stall rule applies. O(labels).
[[nodiscard]] bool hasGpuCompute(const Trace& trace);
/// In display order.
[[nodiscard]] std::vector<Device> findDevices(const Trace& trace, const Job& job);

/// Finds launches from the arguments and flows of a finished trace, so that it also works on one
/// that was reopened from an export. Any thread may call it. The trace must outlive it.
class LaunchIndex {
public:
    LaunchIndex(const Trace& trace, const Job& job);

    [[nodiscard]] std::optional<SliceRef> find(SliceId id) const { return m_directory.find(id); }
    [[nodiscard]] std::optional<SliceRef> launchOf(SliceId kernel) const;

private:
    const Trace& m_trace;
    SliceDirectory m_directory;
    std::vector<Launches> m_launches; // by source
    mutable std::once_flag m_flowsFound;
    mutable std::vector<Flow> m_flows; // only once a correlation is missing
};

/// Every flow of the trace, ordered by `to`.
[[nodiscard]] std::vector<Flow> flowsByTarget(const Trace& trace);
/// The flows into one slice, from such a list.
[[nodiscard]] std::span<const Flow> flowsInto(const std::vector<Flow>& flows, SliceId slice);

} // namespace stallview::chrome
