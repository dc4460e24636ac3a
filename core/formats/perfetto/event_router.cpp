#include "core/formats/perfetto/event_router.h"

#include <bit>
#include <cmath>
#include <fmt/format.h>

namespace stallview::perfetto {

[[gnu::cold, gnu::noinline]] void warnAt(Diagnostics& diagnostics, Trouble trouble,
                                         std::uint64_t offset) {
    diagnostics.warn(trouble, fmt::format("byte {}", offset));
}

void EventRouter::add(const ResolvedEvent& event, EventLabel& label,
                      std::span<const FlowMention> flows) {
    Nanos time = event.time;
    const bool isOnClock = m_clock.convert(event.clock, time);
    if (!isOnClock && m_mayWait && event.clock != 0)
        return wait(m_awaitingClock, event.clock, event, label, flows);
    Track* track = &m_tracks[event.track];
    if (event.pid != 0 && event.tid != 0)
        track = &m_tracks.threadTrack(event.pid, event.tid);
    if (!track->isPlaced) {
        if (const std::optional<std::uint64_t> missing = m_tracks.place(*track, m_mayWait))
            return wait(m_awaitingTrack, *missing, event, label, flows);
    }
    if (event.pid != 0 || event.tid != 0)
        track = &m_tracks.threadTrack(event.pid != 0 ? event.pid : track->pid.value_or(0),
                                      event.tid != 0 ? event.tid : track->tid.value_or(0));
    if (!isValidTime(time))
        return warnAt(m_diagnostics, kNoTime, event.offset);
    if (!isOnClock)
        warnAt(m_diagnostics,
               {"unknown_clock",
                "events are on a clock that nothing ties to the trace's, and may be out of place"},
               event.offset);
    route(event, time, *track, label, flows);
}

[[gnu::noinline]] void EventRouter::wait(Queues& queues, std::uint64_t key,
                                         const ResolvedEvent& event, EventLabel& label,
                                         std::span<const FlowMention> flows) {
    queues[key].push_back({event, label.shared_from_this(), {flows.begin(), flows.end()}});
    ++m_waitingCount;
}

void EventRouter::addSnapshot(const ClockSnapshot& snapshot) {
    const std::uint32_t before = m_clock.id();
    const bool hadJumped = m_clock.hasJumped();
    m_clock.add(snapshot);
    if (m_clock.hasJumped() && !hadJumped)
        m_diagnostics.warn(
            {"clock_jumps",
             "the file's clock jumps against the real time, so later events may be out of place; "
             "if it joins the traces of several hosts, open those as separate files"});
    std::vector<std::uint64_t> known;
    if (m_clock.id() != before) {
        for (const auto& entry : m_awaitingClock)
            known.push_back(entry.first);
    } else if (snapshot.find(before) != nullptr) {
        for (const ClockSnapshot::Reading& reading : snapshot.readings)
            known.push_back(reading.clock);
    }
    for (const std::uint64_t clock : known)
        release(m_awaitingClock, clock);
}

void EventRouter::trackWasDescribed(std::uint64_t uuid) {
    release(m_awaitingTrack, uuid);
}

void EventRouter::stopWaiting(const Job& job) {
    m_mayWait = false;
    for (Queues* queues : {&m_awaitingClock, &m_awaitingTrack}) {
        while (!queues->empty()) {
            job.checkpoint();
            release(*queues, queues->begin()->first);
        }
    }
    flush();
}

void EventRouter::release(Queues& queues, std::uint64_t key) {
    constexpr std::size_t kEventsPerBatch = 1 << 16;
    const Queues::node_type node = queues.extract(key);
    if (!node)
        return;
    m_waitingCount -= node.mapped().size();
    for (std::deque<WaitingEvent>& queue = node.mapped(); !queue.empty(); queue.pop_front()) {
        add(queue.front().event, *queue.front().label, queue.front().flows);
        if (m_batch.events.size() >= kEventsPerBatch)
            flush();
    }
}

void EventRouter::flush() {
    m_sink.add(m_batch);
    m_batch.events.clear();
    m_batch.labels.clear();
    m_batch.tracks.clear();
    m_batch.sliceCount = 0;
    ++m_batchNumber;
}

void EventRouter::route(const ResolvedEvent& event, Nanos time, Track& track, EventLabel& label,
                        std::span<const FlowMention> flows) {
    const std::size_t first = m_batch.events.size();
    const std::size_t slicesBefore = m_batch.sliceCount;
    switch (event.phase) {
    case 'B':
        addBegin(event, time, track, label);
        break;
    case 'E':
        addEnd(time, track, label);
        break;
    case 'X':
        if (!addComplete(event, time, track, label))
            return warnAt(m_diagnostics,
                          {"no_duration", "slices with no usable duration were skipped"},
                          event.offset);
        break;
    case 'i':
    case 'I':
    case 'R':
        addInstant(event, time, track, label);
        break;
    case 'C':
    case TrackEvent::kCounterPoint:
        return addCounterPoint(event, time, track, label);
    case 'b':
    case 'e':
    case 'n':
    case 'S':
    case 'F':
    case 's':
    case 't':
    case 'f':
        if (!addWithId(event, time, track, label))
            return warnAt(m_diagnostics,
                          {"event_without_id", "async and flow events with no id were skipped"},
                          event.offset);
        break;
    default:
        return m_diagnostics.note({"events_not_shown", "states, objects, async steps and events of "
                                                       "unknown types are not shown"});
    }
    m_batch.events[first].arguments = event.arguments;
    for (const FlowMention& flow : flows) {
        Event& point = m_batch.events.emplace_back();
        // At an end's own time, the slice around it is already the next or the outer one.
        point.time = event.phase == 'E' ? std::max(time - 1, -kTimeLimit) : time;
        point.key = flow.key;
        point.label = m_batch.events[first].label;
        point.track = m_batch.events[first].track;
        // The kernels of a graph share their launch's id, and all follow from it.
        point.kind = event.device.work != amd::Work::None ? Event::Kind::FlowFinish : flow.kind;
        point.onLastSlice = m_batch.sliceCount > slicesBefore;
    }
}

void EventRouter::addBegin(const ResolvedEvent& event, Nanos time, Track& track,
                           EventLabel& label) {
    ++m_batch.sliceCount;
    if ((event.device.work != amd::Work::None || !track.openWork.empty()) &&
        beginsWork(event, time, track, label))
        return;
    append(track.isAsync ? Event::Kind::AsyncBegin : Event::Kind::Begin, time,
           numberOf(label, track.isAsync), m_tracks.sliceLane(track, label.name))
        .key = track.isAsync ? track.uuid : 0;
}

[[gnu::noinline]] bool EventRouter::beginsWork(const ResolvedEvent& event, Nanos time, Track& track,
                                               EventLabel& label) {
    Track::OpenWork& work = track.openWork.emplace_back();
    if (event.device.work == amd::Work::None)
        return false;
    LaneKey& lane = m_tracks.deviceLane(track, event.device.gpu);
    const std::uint32_t number = numberOf(label, false, event.device.work);
    append(Event::Kind::Begin, time, number, lane);
    work = {&lane, m_batch.labels[number], m_batchNumber, number};
    return true;
}

/// With its name, the end closes this work even if other work on the stream overlaps it.
[[gnu::noinline]] bool EventRouter::endsWork(Nanos time, Track& track) {
    Track::OpenWork work = std::move(track.openWork.back());
    track.openWork.pop_back();
    if (work.lane == nullptr)
        return false;
    if (work.batch != m_batchNumber) {
        work.number = static_cast<std::uint32_t>(m_batch.labels.size());
        m_batch.labels.push_back(std::move(work.label));
    }
    append(Event::Kind::End, time, work.number, *work.lane);
    return true;
}

void EventRouter::addEnd(Nanos time, Track& track, EventLabel& label) {
    if (!track.openWork.empty() && endsWork(time, track))
        return;
    if (!track.isAsync) {
        append(Event::Kind::End, time, numberOf(label, false),
               m_tracks.sliceLane(track, label.name));
        return;
    }
    // The sink drops an async end of another name than its begin's, and asks it for no lane.
    append(Event::Kind::AsyncEnd, time, numberOf(m_nameless, true),
           track.slices != nullptr ? *track.slices
                                   : m_tracks.lane(TrackKey::Kind::Async, track.process, {}))
        .key = track.uuid;
}

[[gnu::noinline]] bool EventRouter::addComplete(const ResolvedEvent& event, Nanos time,
                                                Track& track, EventLabel& label) {
    const bool isFinished = event.hasValue && event.value >= 0;
    const Nanos duration = isFinished ? scaledTime(event.value, kMicrosecond) : 0;
    if (duration > kTimeLimit - time)
        return false;
    ++m_batch.sliceCount;
    append(isFinished ? Event::Kind::Complete : Event::Kind::Unfinished, time,
           numberOf(label, track.isAsync), m_tracks.sliceLane(track, label.name))
        .duration = duration;
    return true;
}

void EventRouter::addInstant(const ResolvedEvent& event, Nanos time, Track& track,
                             EventLabel& label) {
    const bool isOfProcess = event.isOfProcess || (track.isAsync && track.pid);
    LaneKey& lane = event.isGlobal || (track.isAsync && track.uuid == 0) ? m_tracks.globalInstants()
                    : isOfProcess
                        ? m_tracks.lane(TrackKey::Kind::ProcessInstants, track.process, {})
                        : m_tracks.sliceLane(track, label.name);
    append(Event::Kind::Instant, time, numberOf(label, lane.kind == TrackKey::Kind::Async), lane);
}

[[gnu::noinline]] void EventRouter::addCounterPoint(const ResolvedEvent& event, Nanos time,
                                                    Track& track, const EventLabel& label) {
    auto value = std::bit_cast<double>(event.value);
    if (!event.isLegacy) {
        value *= track.multiplier;
        if (track.isIncremental && std::isfinite(value))
            value = m_sums[{event.era, track.uuid}] += value;
    }
    if (!event.hasValue || !std::isfinite(value))
        return m_diagnostics.note(
            {"counter_not_a_number", "counter values that are not numbers were skipped"});
    append(Event::Kind::Counter, time, 0,
           event.isLegacy ? m_tracks.lane(TrackKey::Kind::Counter, track.process, label.name)
                          : m_tracks.counterLane(track))
        .duration = std::bit_cast<Nanos>(value);
}

[[gnu::noinline]] bool EventRouter::addWithId(const ResolvedEvent& event, Nanos time, Track& track,
                                              EventLabel& label) {
    if (!event.hasId)
        return false;
    const std::uint64_t id =
        hashed(label.category, event.isIdLocal ? hashed(track.process, event.id) : event.id);
    const char phase = event.phase;
    if (phase == 's' || phase == 't' || phase == 'f') {
        const Event::Kind kind = phase == 's'             ? Event::Kind::FlowStart
                                 : phase == 't'           ? Event::Kind::FlowStep
                                 : event.bindsToEnclosing ? Event::Kind::FlowFinish
                                                          : Event::Kind::FlowFinishAtNext;
        append(kind, time, numberOf(label, false), m_tracks.sliceLane(track, label.name)).key =
            hashed(label.name, id);
        return true;
    }
    const Event::Kind kind = phase == 'n'                   ? Event::Kind::Instant
                             : phase == 'b' || phase == 'S' ? Event::Kind::AsyncBegin
                                                            : Event::Kind::AsyncEnd;
    m_batch.sliceCount += kind == Event::Kind::AsyncBegin ? 1 : 0;
    // The older S and F never pair with b and e.
    append(kind, time, numberOf(label, true),
           m_tracks.lane(TrackKey::Kind::Async, track.process, label.category))
        .key = hashed(phase < 'a' ? "S" : "b", id);
    return true;
}

inline Event& EventRouter::append(Event::Kind kind, Nanos time, std::uint32_t label,
                                  LaneKey& lane) {
    if (lane.batch != m_batchNumber) [[unlikely]]
        addToBatch(lane);
    Event& event = m_batch.events.emplace_back();
    event.kind = kind;
    event.time = time;
    event.label = label;
    event.track = lane.number;
    return event;
}

std::uint32_t EventRouter::numberOf(EventLabel& label, bool isAsync, amd::Work work) {
    if (label.batch != m_batchNumber) {
        label.batch = m_batchNumber;
        label.numbers = {};
    }
    std::uint32_t& number = label.numbers[isAsync ? 0 : 1 + static_cast<std::size_t>(work)];
    if (number == 0) [[unlikely]]
        number = addToBatch(label, isAsync, work);
    return number - 1;
}

[[gnu::noinline]] void EventRouter::addToBatch(LaneKey& lane) {
    lane.batch = m_batchNumber;
    lane.number = static_cast<std::uint32_t>(m_batch.tracks.size());
    m_batch.tracks.push_back(lane);
}

[[gnu::noinline]] std::uint32_t EventRouter::addToBatch(const EventLabel& label, bool isAsync,
                                                        amd::Work work) {
    m_batch.labels.push_back(
        {label.name, work == amd::Work::None ? label.category : std::string(categoryOf(work)),
         isAsync ? BatchLabel::Use::Async : BatchLabel::Use::Slice});
    return static_cast<std::uint32_t>(m_batch.labels.size());
}

} // namespace stallview::perfetto
