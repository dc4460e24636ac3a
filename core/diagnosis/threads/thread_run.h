#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/threads/wait_attribution.h"

namespace stallview {

/// Time in which a worker did no work, and why.
struct Pause {
    enum class Place : std::uint8_t { BeforeFirstSlice, Between, AfterLastSlice };

    LaneId lane = 0;
    TimeRange range; ///< inside the run's span
    WaitReason reason;
    Place place = Place::Between;
    bool neverEnded = false;

    /// The part of `range` for which the reason's kind and name hold.
    [[nodiscard]] TimeRange explained() const noexcept {
        return {range.begin, std::clamp(reason.until, range.begin, range.end)};
    }
    [[nodiscard]] Link link() const { return {.range = range, .lane = lane}; }
};

struct WorkerTime {
    LaneId lane = 0;
    TimeRange life; ///< from its first slice to its last, inside the run's span
    Nanos working = 0;
};

/// The workers of one run over some range, with their pauses and the budget that those make up.
struct ThreadRun {
    const Trace& trace;
    const WaitAttribution& attribution;
    TimeRange span;
    bool isBuild = false;
    std::vector<WorkerTime> workers; ///< in order of lane
    /// In order of end. Of very many only the longest are here, though the budget has them all.
    std::vector<Pause> pauses;
    Budget budget;
    Nanos shortestSearched = 0; ///< waits under this are not among the pauses
    Nanos unsearched = 0;       ///< their time, summed over the workers

    /// Null for a lane that is none of the workers.
    [[nodiscard]] const WorkerTime* worker(LaneId lane) const noexcept;
};

/// The budget's kinds for time that is neither a wait nor idle.
namespace kind {
inline constexpr std::string_view kWorking = "working";
inline constexpr std::string_view kUntraced = "untraced";
inline constexpr std::string_view kAbsent = "absent"; ///< the worker had not started, or had ended
} // namespace kind

/// The trace and the attribution must outlive the result.
[[nodiscard]] ThreadRun accountForThreads(const Trace& trace, const WaitAttribution& attribution,
                                          TimeRange range, const Job& job);

/// Returns a stretch of the span amid its waits, with few enough of them for all to be searched.
[[nodiscard]] TimeRange excerptOf(const ThreadRun& run);

} // namespace stallview
