#include "core/formats/chrome/collector.h"

#include "core/base/units.h"

#include <algorithm>
#include <bit>

namespace stallview::chrome {
namespace {

/// September 2001. Clocks that count from boot or from the profile's start stay far below it.
constexpr Nanos kEarliestWallClock = 1'000'000'000 * kSecond;

void reportDropped(TraceBuilder& builder, const std::vector<PlacedMark>& ends,
                   std::string_view message) {
    if (ends.empty())
        return;
    const Mark& end = ends.front();
    const std::string name(builder.strings()[builder.labels()[end.label].name]);
    builder.diagnostics().warn(
        message, "ts " + formatScaled(end.time, 3) + (name.empty() ? "" : ": " + name),
        ends.size());
}

} // namespace

Collector::Collector(const std::string& path)
    : m_builder("chrome", chromeStates()), m_metadata(originOf(path)) {
    m_builder.source().path = path;
}

void Collector::addEvents(EventBatch& batch) {
    for (const Diagnostic& diagnostic : batch.diagnostics.all())
        diagnostics().add(diagnostic);
    for (const MetadataEvent& event : batch.metadata)
        m_metadata.addEvent(event);
    std::vector<LabelId> labels;
    for (const BatchLabel& label : batch.labels)
        labels.push_back(m_builder.label(label.name, label.category, label.state, label.flags));
    std::vector<TrackId> tracks;
    for (const TrackKey& key : batch.tracks)
        tracks.push_back(m_tracks.idOf(key));
    const ArgumentRef argumentBase = m_arguments.append(batch.arguments);
    SliceId nextId = batch.sliceCount > 0 ? m_builder.newSliceIds(batch.sliceCount) : 0;

    std::vector<FlowPoint> flowPoints;
    for (const Event& event : batch.events) {
        const TrackId track = tracks[event.track];
        if (event.kind == Event::Kind::Counter) {
            m_builder.addCounterPoint(m_tracks.laneOf(track, m_builder),
                                      {event.time, std::bit_cast<double>(event.duration)});
            continue;
        }
        const LabelId label = labels[event.label];
        const ArgumentRef arguments = event.arguments != 0 ? event.arguments + argumentBase : 0;
        switch (event.kind) {
        case Event::Kind::Complete:
        case Event::Kind::Unfinished:
        case Event::Kind::Begin:
            addSlice(event, batch.labels[event.label], track,
                     {event.time, event.duration, label, nextId++, arguments});
            break;
        case Event::Kind::End:
            m_threadPairs[track].add({event.time, label, 0, arguments});
            break;
        case Event::Kind::AsyncBegin:
            m_asyncPairs.add(
                {{event.time, label, nextId++, arguments, m_tracks.laneOf(track, m_builder)},
                 event.key});
            break;
        case Event::Kind::AsyncEnd:
            m_asyncPairs.add({{event.time, label, 0, arguments}, event.key});
            break;
        case Event::Kind::Instant:
            m_builder.addInstant(m_tracks.laneOf(track, m_builder), event.time, label, arguments);
            break;
        default:
            flowPoints.push_back({event.time, event.key, track, label,
                                  event.onLastSlice ? nextId - 1 : 0, event.kind});
        }
    }
    m_flows.add(flowPoints);
}

void Collector::addSlice(const Event& event, const BatchLabel& label, TrackId track,
                         const Slice& slice) {
    const LaneId lane = m_tracks.laneOf(track, m_builder);
    if (event.kind == Event::Kind::Complete)
        m_builder.addSlice(lane, slice);
    else if (event.kind == Event::Kind::Unfinished)
        m_builder.addUnfinished(lane, slice);
    else
        m_threadPairs[track].add({slice.start, slice.label, slice.id, slice.arguments, lane});

    if (isDeviceWork(label.state)) {
        m_tracks[track].hasDeviceWork = true;
        m_hasCompute = m_hasCompute || label.state == state::Compute;
        if (event.key != 0)
            m_launches.addKernel(event.key, slice.id);
    } else if (label.isRuntime && event.key != 0) {
        m_launches.addLaunch(event.key, {slice.start, lane, slice.id});
    }
}

void Collector::addMember(const std::string& key, std::string_view json) {
    m_metadata.addMember(key, json, diagnostics());
}

Trace Collector::snapshot(const Job& job) {
    update(Ending::MoreMayCome, job);
    m_builder.layOut(job);
    return assemble(m_builder, job);
}

Trace Collector::finish(const Job& job) {
    update(Ending::Final, job);
    return assemble(std::move(m_builder), job);
}

void Collector::update(Ending ending, const Job& job) {
    updatePairs(ending, job);
    Changes changes{m_builder.layOut(job)};
    std::vector<LaneId> laneOfTrack;
    for (const Tracks::Track& track : m_tracks.all())
        laneOfTrack.push_back(track.lane);
    changes.flowPoints = m_flows.attachTo(m_builder, std::move(laneOfTrack));
    updateWaits(std::move(changes), ending, job);
}

void Collector::updatePairs(Ending ending, const Job& job) {
    std::vector<Pairing<Mark>*> threads;
    for (auto& entry : m_threadPairs)
        threads.push_back(&entry.second);
    const auto updateOne = [&](auto& pairing) {
        pairing.update(m_builder, job);
        if (ending == Ending::Final)
            pairing.release();
    };
    // The async marks are one more piece of work, and the first since it may be the largest.
    parallelFor(job, threads.size() + 1, [&](std::size_t i) {
        if (i == 0)
            updateOne(m_asyncPairs);
        else
            updateOne(*threads[i - 1]);
    });

    std::vector<std::vector<Slice>> open(m_builder.laneCount());
    const auto listOpen = [&open](const auto& pairing) {
        for (const Mark& begin : pairing.openBegins())
            open[begin.link].push_back({begin.time, 0, begin.label, begin.id, begin.arguments});
    };
    listOpen(m_asyncPairs);
    for (const Pairing<Mark>* thread : threads)
        listOpen(*thread);
    for (LaneId lane = 0; lane < open.size(); ++lane)
        m_builder.setOpen(lane, std::move(open[lane]));
}

void Collector::updateWaits(Changes changes, Ending ending, const Job& job) {
    std::vector<LaneId> summaries = m_tracks.describe(m_metadata, m_builder);
    if (summaries != m_summaries || m_hasCompute != m_gpuWaits.has_value()) {
        // Another rule, or other lanes under it: no wait stands.
        m_summaries = std::move(summaries);
        m_gpuWaits = m_hasCompute ? std::optional(GpuWaits()) : std::nullopt;
        m_workerWaits = {};
        for (LaneId lane = 0; lane < m_builder.laneCount(); ++lane)
            m_builder.withdrawWaits(lane, changes.lanes[lane] = -kTimeLimit);
        m_builder.layOut(job);
    }

    std::vector<LaneId> workers;
    std::map<GroupId, GpuWaits::Device> streams;
    Nanos changedFrom = changes.flowPoints;
    for (const Tracks::Track& track : m_tracks.all()) {
        if (track.lane == kNoLane || track.kind != TrackKey::Kind::Thread)
            continue;
        changedFrom = std::min(changedFrom, changes.lanes[track.lane]);
        if (std::binary_search(m_summaries.begin(), m_summaries.end(), track.lane)) {
            // It has no waits, but a flow may start on it.
            changes.flowPoints = std::min(changes.flowPoints, changes.lanes[track.lane]);
            continue;
        }
        workers.push_back(track.lane);
        if (track.hasDeviceWork)
            streams[m_builder.lane(track.lane).group].push_back(track.lane);
    }
    m_builder.rule() = m_gpuWaits ? GpuWaits::rule() : WorkerWaits::rule();
    if (!m_gpuWaits)
        return m_workerWaits.update(m_builder, workers, m_flows, std::move(changes), job);

    std::vector<GpuWaits::Device> devices;
    for (auto& [group, lanes] : streams) {
        std::sort(lanes.begin(), lanes.end());
        devices.push_back(std::move(lanes));
    }
    m_gpuWaits->update(m_builder, devices, m_launches, m_flows, changedFrom,
                       ending == Ending::Final, job);
}

Trace Collector::assemble(TraceBuilder builder, const Job& job) const {
    ArgumentStore arguments = m_arguments;
    if (!m_metadata.samples().empty())
        addSamples(builder, arguments);
    reportDropped(builder, m_asyncPairs.droppedEnds(), "async ends with no begin were dropped");
    for (const auto& [track, pairing] : m_threadPairs)
        reportDropped(builder, pairing.droppedEnds(), kDroppedEnds);

    Source& source = builder.source();
    source.node = m_metadata.node();
    source.meta = m_metadata.facts();
    source.arguments = presentedArguments(std::move(arguments), m_metadata.frames());
    if (std::vector<LooseEnd> ends = looseEnds(builder); !ends.empty())
        source.data = looseEndData(std::move(ends));
    source.flows = m_flows.finder();
    builder.setTimeBase(m_metadata.timeBase());

    Trace trace = std::move(builder).build(job);
    for (const LaneId lane : m_summaries)
        trace.lanes[lane].kind = LaneKind::Outline;
    trace.sources.front().wallClock = trace.extent().begin >= kEarliestWallClock;
    if (trace.totals.unfinished > 0)
        trace.diagnostics.note(kUnfinishedSlices, {}, trace.totals.unfinished);
    return trace;
}

std::vector<LooseEnd> Collector::looseEnds(const TraceBuilder& builder) const {
    if (!m_metadata.isSmdebug())
        return {};
    std::vector<LooseEnd> ends;
    const std::unique_ptr<ArgumentReader> arguments = m_arguments.reader();
    for (const auto& [track, pairing] : m_threadPairs) {
        const TrackKey& thread = m_tracks.all()[track];
        for (const Mark& end : pairing.droppedEnds()) {
            ends.push_back({saturatingAdd(end.time, m_metadata.timeBase()),
                            m_metadata.phase(thread.pid), thread.name,
                            std::string(builder.strings()[builder.labels()[end.label].name])});
            if (end.arguments != 0)
                appendMinified(ends.back().arguments, arguments->json(end.arguments));
        }
    }
    return ends;
}

void Collector::addSamples(TraceBuilder& builder, ArgumentStore& arguments) const {
    Tracks tracks = m_tracks;
    // A sample seldom names its process, so it goes to the first thread with its tid.
    std::unordered_map<std::string, std::string> pidOfThread;
    for (const Tracks::Track& track : tracks.all()) {
        if (track.kind == TrackKey::Kind::Thread)
            pidOfThread.try_emplace(track.name, track.pid);
    }
    for (const Sample& sample : m_metadata.samples()) {
        const std::string pid =
            sample.pid.value_or(pidOfThread.try_emplace(sample.tid, "0").first->second);
        const LaneId lane =
            tracks.laneOf(tracks.idOf({TrackKey::Kind::Thread, pid, sample.tid}), builder);
        builder.addInstant(lane, sample.time,
                           builder.label(sample.name, {}, state::Running, Label::Sample),
                           sample.arguments.empty() ? 0 : arguments.add(sample.arguments));
    }
    tracks.describe(m_metadata, builder);
}

} // namespace stallview::chrome
