#pragma once

#include "core/formats/cmssw/assembly/contention.h"
#include "core/formats/cmssw/assembly/lumi_gaps.h"
#include "core/formats/cmssw/assembly/parked_calls.h"
#include "core/formats/cmssw/assembly/record_queue.h"
#include "core/formats/cmssw/assembly/step_labels.h"
#include "core/formats/cmssw/assembly/transitions.h"
#include "core/formats/cmssw/log/step_reader.h"
#include "core/formats/cmssw/log/wait_tracker.h"

namespace stallview::cmssw {

/// Pairs a log's starts with their finishes, and makes lanes, slices and waits of them.
class TimelineAssembler {
public:
    /// `log` must outlive this and its copies.
    TimelineAssembler(const LogInfo& log, const Input& input);

    void add(std::span<const Step> steps, std::span<const EventId> events, const Job& job);
    /// Takes some work off add(). Any thread may call it, at any time before finish().
    void storeRecords() { m_queue->tryToStore(m_builder); }
    [[nodiscard]] bool empty() const noexcept { return m_lanes.empty(); }

    /// The trace so far. Calls that are still running are unfinished in it.
    [[nodiscard]] Trace snapshot(const Job& job);
    [[nodiscard]] Trace finish(const Job& job) &&;

private:
    struct LaneState {
        std::vector<OpenCall> open;      // oldest first
        std::vector<Step> earlyFinishes; // finishes whose start may still come
        ParkedCalls parked;
        LumiGaps lumiGaps;
        Nanos lastEventEnd = -kTimeLimit;
        std::uint32_t externalWork = 0;
        std::vector<Slice> newSlices; // not yet in the queue
        std::vector<Wait> newWaits;
    };
    static constexpr LaneId kNoLane = UINT32_MAX;

    void addSome(std::span<const Step> steps, std::span<const EventId> events);
    void flush();

    LaneId laneOf(const Step& step);
    LaneId addLane(std::optional<std::uint32_t> stream);
    void addStreams(std::uint32_t count);

    void start(LaneId lane, const Step& step, std::span<const EventId> events, Nanos waitingSince);
    bool settleEarlierCalls(LaneId lane, const Step& step);
    ArgumentRef argumentsOf(LaneId lane, const Step& step, std::span<const EventId> events);
    void finishCall(LaneId lane, const Step& step);
    void close(LaneId lane, std::size_t index, Nanos time);
    void abandon(LaneId lane, std::size_t index);
    void abandonExternalWork(LaneId lane);
    void dropEarlyFinishes(LaneId lane);
    void pairWithEarlyFinish(LaneId lane, const Step& step);
    [[nodiscard]] std::string describe(const Step& step) const;

    void noteStepBetweenCalls(LaneId lane, const Step& step, std::span<const EventId> events);
    void fetchParkedCalls(LaneId lane);
    void addOpenWaits();
    void listOpenCalls();
    [[nodiscard]] Trace build(const Job& job) &&;

    const LogInfo* m_log;
    bool m_keepsCalls;
    TraceBuilder m_builder;
    std::shared_ptr<RecordQueue> m_queue = std::make_shared<RecordQueue>();
    GroupId m_group = 0;
    std::vector<LaneState> m_lanes;
    std::vector<LaneId> m_streamLanes;
    LaneId m_globalLane = kNoLane;
    std::uint32_t m_declaredStreams = 0;
    std::size_t m_stepsSinceFlush = 0;
    Nanos m_latest = -kTimeLimit; // of all starts and finishes
    WaitTracker m_waits;
    Contention m_contention;
    Transitions m_transitions;
    StepLabels m_labels;
    Diagnostics m_diagnostics;
};

} // namespace stallview::cmssw
