#pragma once

#include "core/base/job.h"
#include "core/formats/cmssw/vocabulary.h"

namespace stallview::cmssw {

/// An event, with what its stream did just before it.
struct LoopEvent {
    TimeRange range;
    /// The source's call for it. Where the log has none, it is empty and at the event's start.
    TimeRange read;
    Nanos previousEnd = 0; ///< of the stream's previous event, or else the start of the event loop
    Nanos streamFree = 0;  ///< the same, but after the stream's run and lumi calls
    LaneId lane = 0;
    std::uint32_t lumi = 0; ///< a place in JobOutline::lumis
    bool finished = true;
};

/// A module's call for a run or lumi transition, or an EventSetup module's call.
struct TransitionCall {
    TimeRange range;
    StringId module = 0;
    Phase phase = Phase::Unknown;
    LaneId lane = 0;
    SliceId slice = 0;
};

struct Lumi {
    bool opensRun = false;
    std::size_t firstEvent = 0;
    /// From this time on, the earlier lumis and this one's global begin let its events start.
    Nanos released = 0;
    std::vector<TransitionCall> beginCalls;  ///< the global ones before its first event
    std::vector<TransitionCall> streamCalls; ///< those that streams make on their way into it
    std::vector<TransitionCall> endCalls;    ///< the global ones after its last event
};

/// One job's events and lumis. It holds no event calls, so it is small even for the largest log.
struct JobOutline {
    TimeRange span; ///< the whole job
    TimeRange loop; ///< from the first event to the last; the span if there is none
    std::int64_t streams = 0;
    std::vector<LoopEvent> events;                        ///< in the order that they were read
    std::vector<std::vector<std::uint32_t>> eventsOfLane; ///< places in `events`, in order of time
    std::vector<Lumi> lumis;
    std::vector<TransitionCall> globalCalls; ///< in order of end
    std::int64_t concurrentLumis = 1;        ///< the most that were open at once
    bool runsOverlap = false;
    bool lumiEndsOverlap = false; ///< the global ends of two lumis ran side by side

    /// The longest of the last few global calls that end inside `range`, or null.
    [[nodiscard]] const TransitionCall* globalCallEndingIn(TimeRange range) const;
};

[[nodiscard]] JobOutline outlineOf(const Trace& run, const Job& job);

} // namespace stallview::cmssw
