#pragma once

#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/collectives.h"
#include "core/diagnosis/gpu/device_work.h"
#include "core/import/launches.h"
#include "core/model/finding.h"

#include <map>

namespace stallview {

/// A stretch of time in which a device ran no compute, and its one cause.
struct GapPart {
    enum class Kind : std::uint8_t {
        Straggler,     ///< a collective waits for the rank whose call is `slice`
        Communication, ///< `slice` is the kernel
        Transfer,      ///< `slice` is the copy
        Host,          ///< the next work was not launched yet; `slice` is what the host was in
        Untraced,      ///< the next work was not launched yet, and no one slice says why
        EventWait,     ///< the stream waits for an event; `slice` records that
        Latency,       ///< the usual delay from a launch, or from other work, to the next work
        Held,          ///< the next work, `slice`, had been launched and nothing says what held it
        Lost,          ///< work was launched that the profiler did not record
        NoLaunch,      ///< the trace has neither the next work's launch nor a host to blame
    };

    TimeRange range;
    Kind kind = Kind::NoLaunch;
    Evidence evidence = Evidence::None;
    SliceId slice = 0;
    StringId name = 0;    ///< that of `slice`, where the part is named after it
    std::size_t rank = 0; ///< the straggler
    LaneId lane = 0;      ///< that of `slice`; for Untraced, the thread that was late

    /// Returns the class of cause, which is one of those in cause_kinds.h.
    [[nodiscard]] std::string_view kindName() const noexcept;
};

/// How a device's clock and its launches relate, measured on its first work.
struct LaunchTiming {
    /// Work that starts within this of being ready was not held by anything.
    Nanos latency = 0;
    /// How far the device's clock is behind the host's, where kernels start before their launch.
    Nanos skew = 0;
    friend bool operator==(LaunchTiming, LaunchTiming) = default;
};

/// A kernel that starts more than this before its launch shows that the clocks disagree.
inline constexpr Nanos kClockTolerance = 100 * kMicrosecond;

/// Where a GapAttribution finds launches: in a file that is being read, or in a finished trace.
class LaunchSource {
public:
    virtual ~LaunchSource() = default;
    [[nodiscard]] virtual const Launches& launches() const = 0;
    /// Returns the source of a flow into work that has no correlated launch.
    [[nodiscard]] virtual std::optional<Launch> byFlow(const DeviceSlice& work) const = 0;
    /// Hears that a result would change if a slice with this correlation id were still to come.
    virtual void restsOnAbsent(std::uint64_t /*correlation*/) const {}
    /// Hears that a result rests on a record as late as `time`.
    virtual void restsOn(Nanos /*time*/) const {}
};

[[nodiscard]] LaunchTiming measureTiming(const Trace& trace, const DeviceLanes& device,
                                         const Launches& launches);

/// The one attribution of a device's time without compute. The stall table, `why`, the budget and
/// the panels all come from it. Each instant goes to the first that fits:
///
/// 1. Communication or a transfer runs. A collective's time before its last member joined is that
///    straggler's.
/// 2. The next work has not been launched, or its launch has not returned. The host is blamed.
/// 3. The stream waits for an event that the trace records.
/// 4. The usual launch latency.
/// 5. Nothing in the trace says.
///
/// It only refers to its arguments, so it is cheap to make. Each search starts where the last
/// ended, so it is for one thread, and quickest with gaps in order of time.
class GapAttribution {
public:
    /// Without `collectives` no straggler is found.
    GapAttribution(const Trace& trace, const DeviceLanes& device, const DeviceWork& work,
                   const LaunchSource& source, LaunchTiming timing,
                   const Collectives* collectives = nullptr)
        : m_trace(trace), m_device(device), m_work(work), m_source(source), m_timing(timing),
          m_collectives(collectives), m_launches(source.launches()) {}

    /// Replaces `parts` with those of `gap`, which cover it and are in order of time.
    void split(TimeRange gap, std::vector<GapPart>& parts) const;
    /// Returns the longest part of the cause that has the most time in `gap`. It is quicker than
    /// split(), since it stops at a cause that has more than half. `parts` is scratch space.
    [[nodiscard]] GapPart largest(TimeRange gap, std::vector<GapPart>& parts) const;

    [[nodiscard]] std::optional<Launch> launchOf(const DeviceSlice& work) const;

private:
    /// The parts so far. Where a part longer than `enough` is found, the rest may be left out.
    struct Parts {
        std::vector<GapPart>& list;
        Nanos enough = INT64_MAX;

        void add(const GapPart& part) const {
            if (part.range.length() > 0)
                list.push_back(part);
        }
    };

    void splitInto(TimeRange gap, const Parts& parts) const;
    void addCommunication(const DeviceSlice& kernel, TimeRange range, const Parts& parts) const;
    void addIdle(TimeRange idle, const Parts& parts) const;
    void addAfterLaunch(TimeRange range, const DeviceSlice& next, const Parts& parts) const;
    void addHost(TimeRange range, std::optional<LaneId> launcher, const Parts& parts) const;
    void addHostStack(TimeRange range, std::optional<LaneId> launcher, int levels,
                      const Parts& parts) const;
    [[nodiscard]] std::optional<SliceRef> busiestIn(TimeRange hostRange,
                                                    std::optional<LaneId> launcher) const;
    [[nodiscard]] std::optional<SliceRef> deepestOn(LaneId lane, TimeRange range) const;

    const Trace& m_trace;
    const DeviceLanes& m_device;
    const DeviceWork& m_work;
    const LaunchSource& m_source;
    LaunchTiming m_timing;
    const Collectives* m_collectives;

    mutable Launches::Cursor m_launches;
    mutable std::map<LaneId, CoverSearch> m_covers;
    mutable std::size_t m_communicationPlace = 0;
    mutable std::size_t m_transferPlace = 0;
    mutable std::size_t m_workPlace = 0;
};

/// Returns the name of any part but a straggler, whose name is its rank's.
[[nodiscard]] std::string_view nameOf(const Trace& trace, const GapPart& part);

} // namespace stallview
