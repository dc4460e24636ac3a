#pragma once

#include "core/formats/chrome/launches.h"
#include "core/formats/chrome/waits.h"

#include <unordered_map>

namespace stallview::chrome {

/// Records each gap in a device's compute on the lane of the kernel that ends it.
class GpuWaits {
public:
    /// A device's lanes, in ascending order.
    using Device = std::vector<LaneId>;

    [[nodiscard]] static StallRule rule();

    /// `changedFrom` is the earliest change to a thread's slices or to the flows. With `isLast`
    /// no update follows.
    void update(TraceBuilder& builder, const std::vector<Device>& devices, Launches& launches,
                Flows& flows, Nanos changedFrom, bool isLast, const Job& job);

private:
    class Judge;

    WaitLabels m_hostLabels{kind::kHost};
    /// How long after its end anything that a gap's verdict rests on can be.
    Nanos m_lookAhead = 0;
    /// By correlation, the end of the first gap before a kernel whose launch has not come.
    std::unordered_map<std::uint64_t, Nanos> m_awaitedLaunches;
};

/// Where the shortest slice that covers more than half of `range` is; its lane is left 0.
[[nodiscard]] std::optional<SliceRef> shortestCovering(const std::vector<Row>& rows,
                                                       TimeRange range);

} // namespace stallview::chrome
