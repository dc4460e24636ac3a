#pragma once

#include "core/base/interval_set.h"
#include "core/formats/cmssw/limits/job_outline.h"

namespace stallview::cmssw {

enum class CallKind : std::uint8_t {
    Run,      ///< a module's call for an event
    Acquire,  ///< the call that starts a module's external work
    External, ///< from the acquire to the module's call; it needs no thread
    Read,     ///< a delayed read
    Other,    ///< the source's other calls, transitions and EventSetup modules
};

struct Call {
    static constexpr std::uint32_t kNoEvent = UINT32_MAX;

    TimeRange range;
    Nanos ready = 0;     ///< when its logged wait began; its start if it has none
    StringId module = 0; ///< of a read, the module that asked, if the trace says
    SliceId slice = 0;
    LaneId lane = 0;
    std::uint32_t event = kNoEvent; ///< a place in JobOutline::events
    CallKind kind = CallKind::Other;

    [[nodiscard]] bool runsModule() const noexcept {
        return kind == CallKind::Run || kind == CallKind::Acquire;
    }
};

/// The calls in one stretch of the event loop.
struct Excerpt {
    TimeRange measured; ///< the stretch that it stands for
    /// The events that were read in `measured` are those from `firstEvent` up to `lastEvent`.
    std::size_t firstEvent = 0;
    std::size_t lastEvent = 0;
    std::vector<Call> calls; ///< in order of start; they include the rest of those events' calls
    IntervalSet sourceBusy;  ///< the source's logged calls, delayed reads included

    /// The times at which at least `count` calls held a thread.
    [[nodiscard]] IntervalSet timesAtLeast(std::int64_t count) const;
};

/// One excerpt of all of `range` if it holds few enough calls, or else a few from across it. So the
/// work that follows has a limit, however long the log is. `range` lies within the event loop.
[[nodiscard]] std::vector<Excerpt> excerptsOf(const Trace& run, const JobOutline& outline,
                                              TimeRange range, const Job& job);

/// The times that at least `count` of the ranges cover.
[[nodiscard]] IntervalSet timesCovered(const std::vector<TimeRange>& ranges, std::int64_t count);

/// The end of the last of the set's ranges that begin before `range` ends, kept within `range`.
[[nodiscard]] Nanos lastEndWithin(const IntervalSet& set, TimeRange range) noexcept;

} // namespace stallview::cmssw
