#pragma once

#include "core/base/interval_set.h"
#include "core/base/job.h"
#include "core/import/correlated_arguments.h"
#include "core/model/trace.h"

namespace stallview {

/// The host's call that queued some work on a device.
struct Launch {
    Nanos start = 0;
    Nanos duration = 0; ///< negative where the call's end was not known when it was added
    LaneId lane = 0;
    SliceId slice = 0;
};

/// Returns the outermost call of the runtime around `call`, or else `call`. A profiler that traces
/// the driver too draws its flow from the driver's call, although the program made the outer one.
[[nodiscard]] Launch outermostCall(const Trace& trace, const Launch& call);

/// Pairs the calls that begin and end the capture of a graph. The captures of several streams may
/// overlap, and one whose end is not in the trace lasts until kEndless.
[[nodiscard]] std::vector<TimeRange> capturesBetween(std::vector<TimeRange> begins,
                                                     std::vector<TimeRange> ends);

/// Joins the work of one file's devices to its launches by their correlation ids. One launch of a
/// graph owns many kernels.
class Launches {
public:
    /// Adds a slice that has a correlation id. Its lane decides whether it is a call or work.
    void add(std::uint64_t correlation, const Launch& slice, SliceRole role) {
        m_unsorted.push_back(
            {slice.start, slice.duration, correlation, slice.slice, slice.lane, role});
    }
    void reserve(std::size_t count) { m_unsorted.reserve(count); }
    /// Returns the correlation ids that were added since the last sort().
    [[nodiscard]] std::vector<std::uint64_t> newCorrelations() const;
    /// Call it after adding and before the look-ups. `lanes` gives each lane's role; say so if a
    /// role has changed since the last call.
    void sort(const std::vector<Lane>& lanes, bool rolesChanged, const Job& job);

    struct Lost {
        Nanos start = 0;
        std::uint64_t correlation = 0;
    };

    /// Looks launches up, each time from where it found the last. For one thread.
    class Cursor {
    public:
        explicit Cursor(const Launches& launches) : m_all(&launches) {}

        /// Returns 0 if the work has no correlation id.
        [[nodiscard]] std::uint64_t correlationOf(SliceId work);
        /// Where ids repeat, returns the last call before the work starts. Failing that it returns
        /// the first after, since a device's clock can be behind the host's.
        [[nodiscard]] std::optional<Launch> find(std::uint64_t correlation, Nanos workStart);
        /// Returns the calls within `range` that always queue work, but whose work is not in the
        /// file, latest first. It looks back from the call with the id `before`, or from the last
        /// if that is 0.
        [[nodiscard]] std::vector<Lost> lostIn(TimeRange range, std::uint64_t before);

    private:
        [[nodiscard]] bool hasWork(std::uint64_t correlation);

        const Launches* m_all;
        std::size_t m_call = 0;
        std::size_t m_work = 0;
        std::size_t m_workCorrelation = 0;
    };

    [[nodiscard]] std::uint64_t lastCorrelationWithWork() const noexcept {
        return m_workCorrelations.empty() ? 0 : m_workCorrelations.back();
    }
    /// Returns every slice that was added. Adding them in this order leaves little to sort.
    [[nodiscard]] std::vector<CorrelatedSlice> slices() const;
    /// Returns a flow from each launch to each piece of its work. With `onlyGraphs`, it leaves out
    /// the launches that queued just one.
    [[nodiscard]] std::vector<Flow> flows(bool onlyGraphs) const;
    /// Returns how many pieces of work start over `tolerance` before their launch.
    [[nodiscard]] std::uint64_t countEarlyWork(Nanos tolerance) const;

private:
    /// A trace can have millions, so the role shares a word with the lane.
    struct Entry {
        Nanos start = 0;
        Nanos duration = 0;
        std::uint64_t correlation = 0;
        SliceId slice = 0;
        LaneId lane : 24 = 0;
        SliceRole role{};

        [[nodiscard]] Launch launch() const noexcept { return {start, duration, lane, slice}; }
    };
    static_assert(kMaxLanes < 1 << 24);

    void findCaptures();
    [[nodiscard]] bool isCaptured(const Entry& call) const;

    std::vector<Entry> m_unsorted;
    std::vector<Entry> m_calls;                    // by correlation, then start
    std::vector<Entry> m_work;                     // by slice id
    std::vector<std::uint64_t> m_workCorrelations; // sorted
    std::vector<TimeRange> m_captureBegins;
    std::vector<TimeRange> m_captureEnds;
    IntervalSet m_captures; // those that end
    Nanos m_openCaptureFrom = kEndless;
};

} // namespace stallview
