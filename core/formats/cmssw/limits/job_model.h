#pragma once

#include "core/formats/cmssw/limits/unused_threads.h"
#include "core/formats/cmssw/limits/workload.h"

namespace stallview::cmssw {

/// Nanoseconds by module name. They are summed over threads, so they may not fit in Nanos.
using TimeByModule = std::map<StringId, double>;

/// What the calls in one part of the event loop add up to.
struct WorkTotals {
    TimeByModule events;
    TimeByModule transitions; ///< run, lumi and EventSetup calls
    TimeByModule external;    ///< it holds no thread
    TimeByModule readsFor;    ///< the delayed reads, by the module that asked where that is known
    double source = 0;        ///< the source's logged calls, without the delayed reads
    double unloggedSource = 0;
    double delayedReads = 0;
    double onThreads = 0; ///< all of the above that holds a thread
};

/// Everything that a diagnosis needs to know of one job over one range of time.
struct JobModel {
    JobOutline outline;     ///< of the whole job
    JobStructure structure; ///< of the whole job
    TimeRange span;         ///< the part of the job in the range
    TimeRange loop;         ///< the part of the event loop in the range
    std::size_t events = 0; ///< those that finished in the range
    bool sampled = false;   ///< the workloads are only excerpts of the loop
    std::vector<Workload> workloads;
    WorkTotals work;
    std::map<Limit, UnusedTime> unused; ///< with the work, it adds up to capacity()

    /// The thread time of the event loop.
    [[nodiscard]] double capacity() const noexcept {
        return static_cast<double>(structure.threads) * static_cast<double>(loop.length());
    }
    /// `time` as a share of the event loop's wall time.
    [[nodiscard]] double shareOfLoop(double time) const noexcept {
        return loop.length() > 0 ? time / static_cast<double>(loop.length()) : 0;
    }
    [[nodiscard]] double eventsPerSecond() const noexcept {
        return shareOfLoop(static_cast<double>(events) * kSecond);
    }
    [[nodiscard]] double unusedBy(Limit limit) const;
    /// The wall time that a serial resource needs for its calls, even if it never rests.
    [[nodiscard]] double busyTime(const SerialResource& resource) const;
    [[nodiscard]] double sourceBusyTime() const noexcept {
        return work.source + work.unloggedSource + work.delayedReads;
    }
};

[[nodiscard]] JobModel modelOf(const Trace& run, TimeRange range, const Job& job);

/// Sums up the logged calls, clipped to `range`.
[[nodiscard]] WorkTotals workIn(const Trace& run, TimeRange range, const Job& job);

[[nodiscard]] double timeOf(const TimeByModule& times, StringId module);
/// The modules with the most time, at most `count` of them, largest first.
[[nodiscard]] std::vector<std::pair<StringId, double>> largestOf(const TimeByModule& times,
                                                                 std::size_t count);

} // namespace stallview::cmssw
