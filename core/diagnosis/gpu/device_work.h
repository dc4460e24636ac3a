#pragma once

#include "core/base/job.h"
#include "core/base/near_search.h"
#include "core/import/states.h"
#include "core/model/trace.h"

namespace stallview {

/// A kernel or copy.
struct DeviceSlice {
    TimeRange range;
    LabelId label = 0;
    SliceId id = 0;
    LaneId lane = 0;
    StateId state = 0;
};

/// Slices in order of start that may overlap, searchable by range.
class CoveringSlices {
public:
    void add(const DeviceSlice& slice) {
        m_reach.push_back(std::max(m_reach.empty() ? INT64_MIN : m_reach.back(), slice.range.end));
        m_slices.push_back(slice);
    }
    [[nodiscard]] const std::vector<DeviceSlice>& all() const noexcept { return m_slices; }

    /// Goes through `range` in order. Calls `covered(slice, part)` for each part with the first
    /// slice that covers it, and `uncovered(part)` for the rest. `place` is as for searchNear().
    template <class Covered, class Uncovered>
    void split(TimeRange range, std::size_t& place, const Covered& covered,
               const Uncovered& uncovered) const {
        while (range.length() > 0) {
            const std::size_t index = searchNear(
                place, m_reach.size(), [&](std::size_t i) { return m_reach[i] <= range.begin; });
            const TimeRange part = index == m_reach.size() ? TimeRange{range.end, range.end}
                                                           : m_slices[index].range.clipped(range);
            if (part.begin > range.begin)
                uncovered(TimeRange{range.begin, part.begin});
            if (part.length() > 0)
                covered(m_slices[index], part);
            range.begin = part.end;
        }
    }

private:
    std::vector<DeviceSlice> m_slices;
    std::vector<Nanos> m_reach; // the latest end so far
};

/// The finished work of one device, over all of its streams.
struct DeviceWork {
    std::vector<DeviceSlice> all; ///< in order of start
    CoveringSlices communication;
    CoveringSlices transfer;

    /// Returns the first work that starts at `time` or later, or null. `place` is as for
    /// searchNear().
    [[nodiscard]] const DeviceSlice* nextFrom(Nanos time, std::size_t& place) const noexcept;

    /// Calls `visit(gap, kernel)` with each gap in the compute and the kernel that ends it.
    template <class Visit>
    void forEachGap(const Visit& visit) const {
        std::optional<Nanos> reach;
        for (const DeviceSlice& kernel : all) {
            if (kernel.state != state::Compute)
                continue;
            if (reach && kernel.range.begin > *reach)
                visit(TimeRange{*reach, kernel.range.begin}, kernel);
            reach = std::max(reach.value_or(INT64_MIN), kernel.range.end);
        }
    }
};

/// Returns the work on `lanes` that ends at `from` or later. A kernel that overruns is cut short.
[[nodiscard]] DeviceWork gatherWork(const Trace& trace, const std::vector<LaneId>& lanes,
                                    Nanos from, const Job& job);

/// Parallel branches of a graph share a stream in some profiles, and overlap by less than this.
inline constexpr Nanos kLongestOverlap = 100 * kMillisecond;

[[nodiscard]] std::optional<Nanos> overrunOfLong(const Trace& trace, SliceRef ref);
/// Kernels of a stream run one after another, so one that goes on long after a later one has ended
/// has a wrong duration. Returns the start of that later kernel, if `slice`, which is at `ref`, is
/// such a one.
[[nodiscard]] inline std::optional<Nanos> overrunAt(const Trace& trace, const Slice& slice,
                                                    SliceRef ref) {
    return slice.duration < kLongestOverlap ? std::nullopt : overrunOfLong(trace, ref);
}

/// The streams of one device in one file, and the threads that feed them.
struct DeviceLanes {
    SourceId source = 0;
    GroupId group = 0;
    std::vector<LaneId> streams;
    std::vector<LaneId> hosts;    ///< the first few
    std::vector<LaneId> overhead; ///< the first few
};

/// In order of source and group. O(lanes).
[[nodiscard]] std::vector<DeviceLanes> findDevices(const Trace& trace);

} // namespace stallview
