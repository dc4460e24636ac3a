#pragma once

#include "core/formats/cmssw/assembly/event_table.h"
#include "core/model/building/trace_builder.h"

#include <set>

namespace stallview::cmssw {

/// Knows which run, lumi and event each lane is in. Most StallMonitor logs give no more of a run
/// or lumi transition than its module calls: for those it adds an estimated span around the calls,
/// numbered from the events before or after it.
class Transitions {
public:
    void addLane(bool global);

    // Each returns the arguments of the slice that `step` starts.
    ArgumentRef startSpan(LaneId lane, const Step& step, EventId id);
    ArgumentRef startSource(LaneId lane);
    /// Of a call that is not part of an event.
    ArgumentRef startCall(TraceBuilder& builder, LaneId lane, const Step& step);
    [[nodiscard]] ArgumentRef current(LaneId lane) const { return m_lanes[lane].current; }

    void finishCall(LaneId lane, Phase phase, Nanos time);
    /// The estimated spans that have ended since the last call, each with its lane.
    [[nodiscard]] std::vector<std::pair<LaneId, Slice>> takeClosedSpans();
    /// Adds the estimated spans that are still open.
    void finish(TraceBuilder& builder);

    [[nodiscard]] EventTable& table() noexcept { return m_table; }

private:
    struct OpenSpan {
        Slice slice;
        Phase phase = Phase::Event;
        std::uint32_t slot = 0;
        int runningCalls = 0;
    };
    struct Unnumbered {
        ArgumentRef ref = 0;
        Phase phase = Phase::Event;
    };
    struct LaneState {
        ArgumentRef current = 0;
        EventId lastEvent;
        std::vector<OpenSpan> estimated;
        std::vector<Unnumbered> unnumbered; // wait for the lane's next event
    };

    void closeEstimated(LaneId lane, Phase except);
    OpenSpan& estimatedSpan(TraceBuilder& builder, LaneId lane, const Step& step);
    void number(LaneState& lane, EventId id);

    EventTable m_table;
    std::vector<LaneState> m_lanes;
    std::optional<LaneId> m_globalLane;
    std::vector<OpenSpan> m_globalSpans; // the latest few that the log gave, newest last
    std::set<std::pair<std::uint32_t, std::uint32_t>> m_recentLumis;
    std::vector<std::pair<LaneId, Slice>> m_closedSpans;
    EventId m_lastEnded;
    bool m_logHasSpans = false;
};

} // namespace stallview::cmssw
