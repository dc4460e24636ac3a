#pragma once

#include "core/diagnosis/gpu/gap_attribution.h"
#include "core/import/launch_index.h"

namespace stallview {

/// O(lanes).
[[nodiscard]] bool hasDevices(const Trace& trace);

/// The devices of one run with their work, launches and collectives: all that an answer about its
/// GPUs starts from. Immutable, so any thread may read it.
class GpuRun {
public:
    /// One device as one file recorded it.
    struct Device : DeviceLanes {
        std::size_t rank = 0; ///< the same for each profiling window of a device
        DeviceWork work;
        LaunchTiming timing;
    };

    GpuRun(TracePtr run, const Job& job);
    GpuRun(const GpuRun&) = delete;
    GpuRun& operator=(const GpuRun&) = delete;
    ~GpuRun();

    [[nodiscard]] const Trace& trace() const noexcept { return *m_trace; }
    /// Those with finished work, in order of source and group.
    [[nodiscard]] const std::vector<Device>& devices() const noexcept { return m_devices; }
    /// For each rank, its node's name if that has one device, and else the device's.
    [[nodiscard]] const std::vector<std::string>& ranks() const noexcept { return m_ranks; }
    [[nodiscard]] const LaunchIndex& launches() const noexcept { return m_launches; }
    [[nodiscard]] const Collectives& collectives() const noexcept { return m_collectives; }

    /// Null for a lane that is no stream of these devices.
    [[nodiscard]] const Device* deviceOf(LaneId lane) const noexcept;
    [[nodiscard]] GapAttribution attribution(const Device& device) const;
    [[nodiscard]] std::string_view nameOf(const GapPart& part) const;
    [[nodiscard]] std::optional<SliceRef> launchOf(const DeviceSlice& work) const;

private:
    class FileLaunches;

    void nameRanks();
    [[nodiscard]] std::vector<CollectiveCall> collectiveCalls(const Job& job) const;

    TracePtr m_trace;
    LaunchIndex m_launches;
    std::vector<FileLaunches> m_fileLaunches; // by source
    std::vector<Device> m_devices;
    std::vector<const Device*> m_deviceOfLane;
    std::vector<std::string> m_ranks;
    Collectives m_collectives;
};

} // namespace stallview
