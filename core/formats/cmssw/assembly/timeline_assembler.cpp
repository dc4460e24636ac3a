#include "core/formats/cmssw/assembly/timeline_assembler.h"

#include "core/base/units.h"

#include <fmt/format.h>
#include <utility>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kStepsPerCheckpoint = 4096;
constexpr std::size_t kMaxEarlyFinishes = 64;
/// The source reads for one module at a time, so more open reads than this have lost their ends.
constexpr std::size_t kMaxOpenReadsOfAModule = 32;
/// Streams that did nothing get a lane, unless a damaged count would make that absurd.
constexpr std::uint32_t kMaxIdleStreams = 4096;

bool isSameCall(const Step& a, const Step& b) noexcept {
    return a.action == b.action && a.phase == b.phase && a.slot == b.slot &&
           (a.subject == b.subject || a.action == Action::Span);
}

/// Reads, EventSetup modules and whatever is global can be open several times at once.
bool isOpenOnlyOnce(const Step& step) noexcept {
    return (step.flags & (Step::Global | Step::EsModule)) == 0 && step.action != Action::Read &&
           step.action != Action::Get;
}

} // namespace

TimelineAssembler::TimelineAssembler(const LogInfo& log, const Input& input)
    : m_log(&log), m_keepsCalls(!input.options.onlyWaits),
      m_builder(std::string(kFormatId), traceStates()),
      m_group(m_builder.addGroup({.name = "Streams"})) {
    m_builder.source().path = input.path;
    m_builder.rule() = {"a ready module waiting to start", kStallThreshold, false, false};
    m_builder.setStackTitle("# modules");
}

void TimelineAssembler::add(std::span<const Step> steps, std::span<const EventId> events,
                            const Job& job) {
    while (!steps.empty()) {
        const std::size_t count = std::min(steps.size(), kStepsPerCheckpoint);
        job.checkpoint();
        addSome(steps.first(count), events);
        if (job.threads == 1 || m_queue->isFull())
            static_cast<void>(m_queue->storeAndLock(m_builder));
        steps = steps.subspan(count);
    }
}

void TimelineAssembler::addSome(std::span<const Step> steps, std::span<const EventId> events) {
    const Nanos origin = m_log->origin.value_or(0);
    for (const Step& step : steps) {
        const Nanos waitingSince = m_waits.advance(step, origin);
        if (step.action == Action::Ready)
            continue;
        if (step.action == Action::StreamCount) {
            addStreams(step.row);
            continue;
        }
        const LaneId lane = laneOf(step);
        LaneState& state = m_lanes[lane];
        m_latest = std::max(m_latest, step.time);
        if (!state.parked.empty()) [[unlikely]]
            state.parked.fetchFor(step, state.open);
        if (step.has(Step::Finish))
            finishCall(lane, step);
        else
            start(lane, step, events, waitingSince);
        if (ParkedCalls::isCrowded(state.open)) [[unlikely]]
            state.parked.parkOldest(state.open);
        if (step.action <= Action::Source || step.phase != Phase::Event) [[unlikely]]
            noteStepBetweenCalls(lane, step, events);
    }
    m_stepsSinceFlush += steps.size();
    if (m_stepsSinceFlush > m_lanes.size())
        flush();
}

/// Takes the steps of events, transitions and the source, and marks a stream's idle time between
/// lumis.
void TimelineAssembler::noteStepBetweenCalls(LaneId lane, const Step& step,
                                             std::span<const EventId> events) {
    LaneState& state = m_lanes[lane];
    const bool isEvent = step.action == Action::Span && step.phase == Phase::Event;
    if (isEvent && step.has(Step::Finish))
        state.lastEventEnd = step.time;
    // Tracer text has an estimated source call in every gap between events.
    if (step.has(Step::Global) || m_log->kind == LogKind::Tracer)
        return;
    state.lumiGaps.note(step);
    if (!isEvent || step.has(Step::Finish))
        return;
    if (const std::optional<TimeRange> gap = state.lumiGaps.gapBefore(events[step.subject]))
        state.newSlices.push_back(
            {gap->begin, gap->length(),
             m_builder.label(kIdleName, "idle", TransitionSpan, Label::Estimated),
             m_builder.newSliceIds(), m_transitions.current(lane)});
}

/// The builder's buffers for all lanes together outgrow the cache, so they are filled in turn.
void TimelineAssembler::flush() {
    for (const auto& [lane, span] : m_transitions.takeClosedSpans())
        m_lanes[lane].newSlices.push_back(span);
    for (LaneId lane = 0; lane < m_lanes.size(); ++lane) {
        LaneState& state = m_lanes[lane];
        if (!m_keepsCalls)
            state.newSlices.clear();
        if (!state.newSlices.empty() || !state.newWaits.empty())
            m_queue->push({lane, state.newSlices, state.newWaits});
        state.newSlices.clear();
        state.newWaits.clear();
    }
    m_stepsSinceFlush = 0;
}

inline LaneId TimelineAssembler::laneOf(const Step& step) {
    if (step.has(Step::Global)) {
        addStreams(step.row);
        return m_globalLane != kNoLane ? m_globalLane : addLane({});
    }
    if (step.row < m_streamLanes.size() && m_streamLanes[step.row] != kNoLane)
        return m_streamLanes[step.row];
    addStreams(step.row);
    return addLane(step.row);
}

void TimelineAssembler::addStreams(std::uint32_t count) {
    for (; m_declaredStreams < count && count <= kMaxIdleStreams; ++m_declaredStreams) {
        if (m_declaredStreams >= m_streamLanes.size() ||
            m_streamLanes[m_declaredStreams] == kNoLane)
            addLane(m_declaredStreams);
    }
}

LaneId TimelineAssembler::addLane(std::optional<std::uint32_t> stream) {
    LaneInfo info{.group = m_group, .kind = LaneKind::Concurrent};
    info.name = stream ? fmt::format("Stream {}", *stream) : "Global";
    info.tid = stream ? std::to_string(*stream) : std::string(kGlobalTid);
    info.role = stream ? LaneRole::Worker : LaneRole::Background;
    info.sortIndex = stream.value_or(UINT32_MAX);
    const auto lock = m_queue->storeAndLock(m_builder);
    const LaneId lane = m_builder.addLane(std::move(info));
    m_lanes.emplace_back();
    m_transitions.addLane(!stream);
    if (!stream)
        return m_globalLane = lane;
    m_streamLanes.resize(std::max<std::size_t>(m_streamLanes.size(), *stream + 1), kNoLane);
    return m_streamLanes[*stream] = lane;
}

inline void TimelineAssembler::start(LaneId lane, const Step& step, std::span<const EventId> events,
                                     Nanos waitingSince) {
    LaneState& state = m_lanes[lane];
    const bool insideModule = settleEarlierCalls(lane, step);
    const ArgumentRef arguments = argumentsOf(lane, step, events);
    OpenCall& call = state.open.emplace_back();
    call.step = step;
    call.label = m_labels.ofSlice(m_builder, m_log->modules, step, insideModule);
    if (step.phase == Phase::StartUp && step.action == Action::Span) [[unlikely]] {
        if (const auto name = m_log->startUpNames.find(step.slot);
            name != m_log->startUpNames.end())
            call.label = m_builder.label(name->second, phaseName(step.phase), TransitionSpan);
    }
    call.id = m_builder.newSliceIds();
    call.arguments = arguments;
    call.holdsThread = step.action != Action::Span && step.action != Action::Get &&
                       !step.has(Step::Estimated) && !insideModule;
    if (call.holdsThread)
        m_contention.changeRunning(step.time, 1);
    if (waitingSince < step.time) {
        const auto guess = m_contention.guess(step, waitingSince, state.externalWork > 0);
        Wait& wait = state.newWaits.emplace_back();
        wait.start = waitingSince;
        wait.duration = step.time - waitingSince;
        wait.label = m_labels.ofWait(m_builder, m_log->modules, step, guess.kind);
        wait.slice = call.id;
        wait.cause = guess.cause;
    }
    if (call.holdsThread)
        m_contention.started(step);
    if (!state.earlyFinishes.empty())
        pairWithEarlyFinish(lane, step);
}

/// Ends what cannot still be open once `step` starts. True if it is a read by a running module.
inline bool TimelineAssembler::settleEarlierCalls(LaneId lane, const Step& step) {
    std::vector<OpenCall>& open = m_lanes[lane].open;
    if (step.action == Action::Span) {
        if (step.phase == Phase::Event && m_lanes[lane].externalWork > 0 &&
            m_log->kind != LogKind::Tracer)
            abandonExternalWork(lane);
        return false;
    }
    bool insideModule = false;
    std::size_t openReads = 1;
    for (std::size_t i = open.size(); i-- > 0;) {
        const Step& earlier = open[i].step;
        if (earlier.subject != step.subject || earlier.slot != step.slot ||
            earlier.phase != step.phase)
            continue;
        if (earlier.action == step.action) {
            if (isOpenOnlyOnce(step) ||
                (step.action == Action::Read && ++openReads > kMaxOpenReadsOfAModule))
                abandon(lane, i);
        } else if (step.action == Action::Call) {
            if (earlier.action == Action::External)
                close(lane, i, step.time);
            else if (earlier.action == Action::Acquire)
                open[i].overtaken = true;
        } else if (step.action == Action::Read) {
            insideModule |= earlier.action == Action::Call || earlier.action == Action::Acquire;
        }
    }
    return insideModule;
}

/// External work has no end when its module is skipped, as after an exception.
void TimelineAssembler::abandonExternalWork(LaneId lane) {
    fetchParkedCalls(lane);
    for (std::size_t i = m_lanes[lane].open.size(); i-- > 0;) {
        if (m_lanes[lane].open[i].step.action == Action::External)
            abandon(lane, i);
    }
}

inline ArgumentRef TimelineAssembler::argumentsOf(LaneId lane, const Step& step,
                                                  std::span<const EventId> events) {
    if (step.action == Action::Span)
        return m_transitions.startSpan(lane, step, events[step.subject]);
    if (step.action == Action::Source)
        return step.has(Step::Global) ? 0 : m_transitions.startSource(lane);
    const ArgumentRef shared = step.phase == Phase::Event
                                   ? m_transitions.current(lane)
                                   : m_transitions.startCall(m_builder, lane, step);
    const bool needsId = step.has(Step::SharesLabel) && !step.has(Step::EsModule);
    if (!needsId && step.action != Action::Read)
        return shared;
    EventTable::Entry entry{m_transitions.table()[shared].id};
    if (needsId)
        entry.moduleId = m_log->modules[step.subject].id;
    if (step.action == Action::Read)
        entry.requester = step.subject;
    return m_transitions.table().add(entry);
}

inline void TimelineAssembler::finishCall(LaneId lane, const Step& step) {
    LaneState& state = m_lanes[lane];
    // The newest first: an older one that is alike lost its finish, or encloses this one.
    std::size_t index = state.open.size();
    while (index > 0 && !isSameCall(state.open[index - 1].step, step))
        --index;
    if (index-- == 0) {
        if (step.has(Step::Estimated))
            return;
        if (state.earlyFinishes.size() == kMaxEarlyFinishes)
            dropEarlyFinishes(lane);
        return state.earlyFinishes.push_back(step);
    }
    if (step.action != Action::Acquire || step.has(Step::EsModule) || state.open[index].overtaken)
        return close(lane, index, step.time);

    OpenCall external{state.open[index].step, 0, m_builder.newSliceIds(),
                      state.open[index].arguments};
    external.step.action = Action::External;
    external.step.time = step.time;
    external.label = m_labels.ofSlice(m_builder, m_log->modules, external.step, false);
    close(lane, index, step.time);
    state.open.push_back(external);
    ++state.externalWork;
}

inline void TimelineAssembler::close(LaneId lane, std::size_t index, Nanos time) {
    LaneState& state = m_lanes[lane];
    OpenCall& call = state.open[index];
    if (time < call.step.time) [[unlikely]]
        m_diagnostics.note(
            {"finish_before_start", "calls that finish before they start were given no duration"},
            describe(call.step));
    Slice& slice = state.newSlices.emplace_back();
    slice.start = call.step.time;
    slice.duration = std::max<Nanos>(0, time - call.step.time);
    slice.label = call.label;
    slice.id = call.id;
    slice.arguments = call.arguments;
    if (call.holdsThread) {
        m_contention.changeRunning(time, -1);
        m_contention.finished(call.step, slice);
    }
    if (call.step.action == Action::External)
        --state.externalWork;
    else if (call.step.phase != Phase::Event && call.step.namesModule())
        m_transitions.finishCall(lane, call.step.phase, time);
    state.open.erase(state.open.begin() + static_cast<std::ptrdiff_t>(index));
}

/// For a call whose finish is not in the log. It stays as a mark where it started.
void TimelineAssembler::abandon(LaneId lane, std::size_t index) {
    OpenCall& call = m_lanes[lane].open[index];
    if (!call.step.has(Step::Estimated))
        m_diagnostics.warn(
            {"missing_finish", "calls whose finish is missing were given no duration"},
            describe(call.step));
    Label label = m_builder.labels()[call.label];
    label.flags |= Label::Estimated;
    call.label = m_builder.label(label);
    close(lane, index, call.step.time);
}

/// Each thread reads the clock and then queues its line, so a finish can be written first.
void TimelineAssembler::pairWithEarlyFinish(LaneId lane, const Step& step) {
    std::vector<Step>& finishes = m_lanes[lane].earlyFinishes;
    const bool onceInEvent =
        step.phase == Phase::Event && step.namesModule() && isOpenOnlyOnce(step);
    const auto found = std::find_if(finishes.begin(), finishes.end(), [&](const Step& finish) {
        return isSameCall(finish, step) && (finish.time >= step.time || onceInEvent);
    });
    if (found == finishes.end()) {
        if (step.action == Action::Span || step.action == Action::Source)
            dropEarlyFinishes(lane);
        return;
    }
    const Step finish = *found;
    finishes.erase(found);
    m_diagnostics.note(
        {"lines_out_of_order", "finishes written before their start were put in order"},
        describe(step));
    finishCall(lane, finish);
}

void TimelineAssembler::dropEarlyFinishes(LaneId lane) {
    for (const Step& step : std::exchange(m_lanes[lane].earlyFinishes, {}))
        m_diagnostics.warn({"missing_start", "finishes without a start were skipped"},
                           describe(step));
}

std::string TimelineAssembler::describe(const Step& step) const {
    const std::string row =
        step.has(Step::Global) ? "the global row" : fmt::format("stream {}", step.row);
    const std::string time = m_log->kind == LogKind::Tracer ? formatWallClock(step.time)
                                                            : formatExactDuration(step.time);
    return fmt::format("{} on {} at {}", StepLabels::nameOf(m_log->modules, step), row, time);
}

void TimelineAssembler::fetchParkedCalls(LaneId lane) {
    LaneState& state = m_lanes[lane];
    state.open = std::exchange(state.parked, {}).togetherWith(std::move(state.open));
}

/// A module that is ready in an event that never ends has waited until the end of the log.
void TimelineAssembler::addOpenWaits() {
    m_waits.forEachReady([&](const Step& ready) {
        if (ready.time >= m_latest)
            return;
        const LaneId lane = laneOf(ready);
        if (ready.time > m_lanes[lane].lastEventEnd)
            m_lanes[lane].newWaits.push_back(
                {ready.time, m_latest - ready.time,
                 m_builder.label(m_log->modules[ready.subject].label,
                                 kindName(m_contention.guessOpen(ready)), RunningEvent,
                                 Label::Unfinished)});
    });
}

} // namespace stallview::cmssw
