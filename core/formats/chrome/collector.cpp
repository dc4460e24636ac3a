#include "core/formats/chrome/collector.h"

#include "core/base/units.h"
#include "core/formats/chrome/waits.h"

#include <algorithm>
#include <bit>

namespace stallview::chrome {
namespace {

/// September 2001. Clocks that count from boot or from the profile's start stay far below it.
constexpr Nanos kEarliestWallClock = 1'000'000'000 * kSecond;

void reportUnpaired(TraceBuilder& builder, const Unpaired& unpaired, std::string_view message) {
    for (const Mark& begin : unpaired.begins)
        builder.addUnfinished(begin.lane, {begin.time, 0, begin.label, begin.id, begin.arguments});
    if (unpaired.ends.empty())
        return;
    const Mark& end = unpaired.ends.front();
    const std::string name(builder.strings()[builder.labels()[end.label].name]);
    builder.diagnostics().warn(
        message, "ts " + formatScaled(end.time, 3) + (name.empty() ? "" : ": " + name),
        unpaired.ends.size());
}

std::shared_ptr<const FlowBinder> binderFor(const FlowPoints& points, const Tracks& tracks,
                                            const TraceBuilder& builder) {
    std::vector<LaneId> laneOfTrack;
    std::vector<std::vector<Row>> rowsOfLane;
    if (!points.empty()) {
        for (const Tracks::Track& track : tracks.all())
            laneOfTrack.push_back(track.lane);
        for (LaneId lane = 0; lane < builder.laneCount(); ++lane)
            rowsOfLane.push_back(builder.rows(lane));
    }
    return std::make_shared<FlowBinder>(points, std::move(laneOfTrack), std::move(rowsOfLane));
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
            m_threadMarks[track].push_back({event.time, label, 0, arguments});
            break;
        case Event::Kind::AsyncBegin:
            m_asyncMarks.push_back(
                {{event.time, label, nextId++, arguments, m_tracks.laneOf(track, m_builder)},
                 event.key});
            break;
        case Event::Kind::AsyncEnd:
            m_asyncMarks.push_back({{event.time, label, 0, arguments}, event.key});
            break;
        case Event::Kind::Instant:
            m_builder.addInstant(m_tracks.laneOf(track, m_builder), event.time, label, arguments);
            break;
        default:
            flowPoints.push_back({event.time, event.key, track, label,
                                  event.onLastSlice ? nextId - 1 : 0, event.kind});
        }
    }
    if (!flowPoints.empty())
        m_flowPoints.push_back(std::make_shared<std::vector<FlowPoint>>(flowPoints));
}

void Collector::addSlice(const Event& event, const BatchLabel& label, TrackId track,
                         const Slice& slice) {
    const LaneId lane = m_tracks.laneOf(track, m_builder);
    if (event.kind == Event::Kind::Complete)
        m_builder.addSlice(lane, slice);
    else if (event.kind == Event::Kind::Unfinished)
        m_builder.addUnfinished(lane, slice);
    else
        m_threadMarks[track].push_back({slice.start, slice.label, slice.id, slice.arguments, lane});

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
    m_builder.layOut(job);
    return assemble(m_builder, Ending::MoreMayCome, job);
}

Trace Collector::finish(const Job& job) {
    return assemble(std::move(m_builder), Ending::Final, job);
}

Trace Collector::assemble(TraceBuilder builder, Ending ending, const Job& job) {
    ArgumentStore arguments = m_arguments;
    std::optional<Tracks> sampled;
    if (!m_metadata.samples().empty())
        addSamples(builder, sampled.emplace(m_tracks), arguments);
    const Tracks& tracks = sampled ? *sampled : m_tracks;
    const std::vector<LooseEnd> looseEnds = addPairs(builder, ending, job);
    builder.layOutAll(job);

    const std::vector<LaneId> summaries = tracks.describe(m_metadata, builder);
    const std::shared_ptr<const FlowBinder> binder = binderFor(m_flowPoints, tracks, builder);
    addWaits(builder, tracks, summaries, *binder, job);

    Source& source = builder.source();
    source.node = m_metadata.node();
    source.meta = m_metadata.facts();
    source.arguments = presentedArguments(std::move(arguments), m_metadata.frames());
    if (!looseEnds.empty())
        source.data = looseEndData(looseEnds);
    if (!m_flowPoints.empty()) {
        source.flows = [binder] {
            std::vector<Flow> flows;
            binder->bind({}, {}, [&](const Flow& flow) { flows.push_back(flow); });
            return flows;
        };
    }
    builder.setTimeBase(m_metadata.timeBase());

    Trace trace = std::move(builder).build(job);
    for (const LaneId lane : summaries)
        trace.lanes[lane].kind = LaneKind::Outline;
    trace.sources.front().wallClock = trace.extent().begin >= kEarliestWallClock;
    if (trace.totals.unfinished > 0)
        trace.diagnostics.note(kUnfinishedSlices, {}, trace.totals.unfinished);
    return trace;
}

std::vector<LooseEnd> Collector::addPairs(TraceBuilder& builder, Ending ending, const Job& job) {
    std::vector<TrackId> threads;
    for (const auto& entry : m_threadMarks)
        threads.push_back(entry.first);
    // The async marks are one more piece of work, and the first since it may be the largest.
    std::vector<Unpaired> unpaired(threads.size() + 1);
    parallelFor(job, unpaired.size(), [&](std::size_t i) {
        if (i == 0) {
            unpaired[i] = pairAsyncMarks(m_asyncMarks, builder, job);
            if (ending == Ending::Final)
                m_asyncMarks.clear();
        } else {
            std::deque<Mark>& marks = m_threadMarks.at(threads[i - 1]);
            unpaired[i] = pairThreadMarks(marks, builder, job);
            if (ending == Ending::Final)
                marks.clear();
        }
    });
    for (std::size_t i = 0; i < unpaired.size(); ++i)
        reportUnpaired(builder, unpaired[i],
                       i == 0 ? "async ends with no begin were dropped" : kDroppedEnds);

    std::vector<LooseEnd> looseEnds;
    const std::unique_ptr<ArgumentReader> arguments = m_arguments.reader();
    for (std::size_t i = 1; i < unpaired.size() && m_metadata.isSmdebug(); ++i) {
        const TrackKey& thread = m_tracks[threads[i - 1]];
        for (const Mark& end : unpaired[i].ends) {
            looseEnds.push_back({saturatingAdd(end.time, m_metadata.timeBase()),
                                 m_metadata.phase(thread.pid), thread.name,
                                 std::string(builder.strings()[builder.labels()[end.label].name])});
            if (end.arguments != 0)
                appendMinified(looseEnds.back().arguments, arguments->json(end.arguments));
        }
    }
    return looseEnds;
}

void Collector::addSamples(TraceBuilder& builder, Tracks& tracks, ArgumentStore& arguments) const {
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
}

void Collector::addWaits(TraceBuilder& builder, const Tracks& tracks,
                         const std::vector<LaneId>& summaries, const FlowBinder& flows,
                         const Job& job) {
    std::vector<LaneId> workers;
    std::map<GroupId, std::vector<LaneId>> streams;
    for (const Tracks::Track& track : tracks.all()) {
        if (track.lane == kNoLane || track.kind != TrackKey::Kind::Thread ||
            std::binary_search(summaries.begin(), summaries.end(), track.lane))
            continue;
        workers.push_back(track.lane);
        if (track.hasDeviceWork)
            streams[builder.lane(track.lane).group].push_back(track.lane);
    }
    builder.rule() = m_hasCompute ? gpuRule() : workerRule();
    if (!m_hasCompute)
        return addWorkerWaits(builder, workers, flows, job);

    std::vector<std::vector<LaneId>> devices;
    for (auto& [group, lanes] : streams) {
        std::sort(lanes.begin(), lanes.end());
        devices.push_back(std::move(lanes));
    }
    m_launches.sort(job);
    addGpuWaits(builder, devices, m_launches, flows, job);
}

} // namespace stallview::chrome
