#include "core/import/event_sink.h"

#include "core/base/units.h"
#include "core/import/argument_facts.h"

#include <bit>
#include <utility>

namespace stallview {
namespace {

bool drivesDevice(const SliceMeaning& meaning) {
    return meaning.state == state::Runtime || meaning.role == SliceRole::Synchronisation ||
           meaning.role == SliceRole::Step || meaning.role == SliceRole::Operator;
}

} // namespace

EventSink::EventSink(std::string format, const std::string& path, NameOverrides overrides,
                     std::unique_ptr<WaitRules> rules)
    : m_builder(std::move(format), eventStates()), m_classifier(std::move(overrides)),
      m_rules(std::move(rules)) {
    m_builder.source().path = path;
}

EventSink::KnownLabel EventSink::labelOf(const BatchLabel& label) {
    using Use = BatchLabel::Use;
    const StringId name = m_builder.intern(label.name);
    const StringId category = m_builder.intern(label.category);
    if (label.use == Use::Wait || label.use == Use::UnfinishedWait) {
        const std::uint8_t flags = label.use == Use::Wait ? 0 : Label::Unfinished;
        return {m_builder.label({name, category, state::Waiting, flags})};
    }
    const auto [place, isNew] = m_labels[static_cast<std::size_t>(label.use)].try_emplace(
        std::uint64_t{name} << 32 | category);
    if (!isNew)
        return place->second;
    m_categories.insert(category);
    const SliceMeaning meaning = m_classifier.slice(label.name, label.category, label.use);
    const std::uint8_t flags = label.use == Use::Sample ? Label::Sample : 0;
    const bool onDevice = isDeviceWork(meaning.state);
    return place->second = {m_builder.label({name, category, meaning.state, flags, meaning.role}),
                            meaning.role,
                            {.deviceWork = onDevice,
                             .compute = meaning.state == state::Compute,
                             .hostWork = isHostWork(meaning.state),
                             .drivesDevice = drivesDevice(meaning),
                             .unmistakable = onDevice && isDeviceCategory(label.category),
                             .role = meaning.lane}};
}

void EventSink::add(EventBatch& batch) {
    diagnostics().add(batch.diagnostics);
    std::vector<KnownLabel> labels;
    labels.reserve(batch.labels.size());
    for (const BatchLabel& label : batch.labels)
        labels.push_back(labelOf(label));
    std::vector<TrackId> tracks;
    tracks.reserve(batch.tracks.size());
    for (const TrackKey& key : batch.tracks)
        tracks.push_back(m_tracks.idOf(key));
    const ArgumentRef argumentBase = m_arguments.append(batch.arguments);
    const std::unique_ptr<ArgumentReader> stored = m_arguments.reader();
    SliceId nextId = m_builder.newSliceIds(batch.sliceCount);

    m_newFlowPoints.clear();
    for (const Event& event : batch.events) {
        const TrackId track = tracks[event.track];
        if (event.kind == Event::Kind::Counter) {
            m_builder.addCounterPoint(m_tracks.laneOf(track, m_builder),
                                      {event.time, std::bit_cast<double>(event.duration)});
            continue;
        }
        const KnownLabel& known = labels[event.label];
        const LabelId label = known.id;
        const ArgumentRef arguments = event.arguments != 0 ? event.arguments + argumentBase : 0;
        switch (event.kind) {
        case Event::Kind::Complete:
        case Event::Kind::Unfinished:
        case Event::Kind::Begin:
            addSlice(event, known, track, {event.time, event.duration, label, nextId++, arguments});
            break;
        case Event::Kind::End:
            pairsOf(track).add({event.time, label, 0, arguments});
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
            if (known.role == SliceRole::MemoryEvent && arguments != 0)
                addMemoryPoint(track, event.time, stored->json(arguments));
            break;
        case Event::Kind::RecordedWait:
            m_builder.addWait(m_tracks.laneOf(track, m_builder),
                              {event.time, event.duration, label,
                               event.key < nextId ? static_cast<SliceId>(event.key) : 0,
                               event.arguments < nextId ? event.arguments : 0});
            break;
        default:
            m_newFlowPoints.push_back({event.time, event.key, track, label,
                                       event.onLastSlice ? nextId - 1 : 0, event.kind});
        }
    }
    m_flows.add(m_newFlowPoints);
}

inline Pairing<Mark>& EventSink::pairsOf(TrackId track) {
    if (track != m_lastPairedTrack) {
        m_lastPairs = &m_threadPairs[track];
        m_lastPairedTrack = track;
    }
    return *m_lastPairs;
}

[[gnu::always_inline]] inline void EventSink::addSlice(const Event& event, const KnownLabel& label,
                                                       TrackId track, const Slice& slice) {
    const LaneId lane = m_tracks.laneOf(track, m_builder);
    const bool isComplete = event.kind == Event::Kind::Complete;
    if (isComplete && slice.start == 0 && label.signs.deviceWork)
        m_atTimeZero.emplace_back(lane, slice);
    else if (isComplete)
        m_builder.addSlice(lane, slice);
    else if (event.kind == Event::Kind::Unfinished)
        m_builder.addUnfinished(lane, slice);
    else
        pairsOf(track).add({slice.start, slice.label, slice.id, slice.arguments, lane});

    ThreadSigns& signs = m_tracks[track].signs;
    signs.include(label.signs);
    if (event.key != 0 && mayHaveCorrelation(label.role)) {
        signs.correlated |= label.signs.deviceWork;
        signs.drivesDevice = true;
        m_launches.add(event.key, {slice.start, isComplete ? slice.duration : -1, lane, slice.id},
                       label.role);
    }
}

void EventSink::addMemoryPoint(TrackId thread, Nanos time, std::string_view arguments) {
    constexpr double kMebibyte = 1 << 20;
    const std::optional<MemoryInUse> memory = memoryIn(arguments);
    if (!memory)
        return;
    const auto [lane, isNew] = m_memoryLanes.try_emplace({thread, memory->device});
    if (isNew) {
        const TrackId track =
            m_tracks.idOf({TrackKey::Kind::Derived, m_tracks[thread].pid,
                           memory->device < 0 ? "Memory on CPU"
                                              : "Memory on GPU " + std::to_string(memory->device)});
        lane->second = m_tracks.laneOf(track, m_builder);
        m_builder.lane(lane->second).unit = "MiB";
    }
    m_builder.addCounterPoint(lane->second, {time, memory->bytes / kMebibyte});
}

Trace EventSink::snapshot(const FileFacts& facts, const Job& job) {
    update(facts, false, job);
    m_builder.layOut(job);
    return assemble(m_builder, facts, job);
}

Trace EventSink::finish(const FileFacts& facts, const Job& job) {
    update(facts, true, job);
    if (!facts.recordedRule)
        m_rules->checkHealth({m_builder, m_flows, m_launches});
    m_flows.finish();
    m_graphFlows = m_launches.flows(!facts.hasFlowForEachLaunch);
    auto correlated = std::make_shared<const std::vector<CorrelatedSlice>>(
        std::exchange(m_launches, {}).slices());
    Trace trace = assemble(std::move(m_builder), facts, job);
    std::shared_ptr<const ArgumentSource>& arguments = trace.sources.front().arguments;
    arguments = std::make_shared<CorrelatedArguments>(arguments, std::move(correlated));
    return trace;
}

void EventSink::update(const FileFacts& facts, bool isLast, const Job& job) {
    // A device's clock counts from boot or from the epoch, or else its trace starts within this.
    constexpr Nanos kLatestStartNearZero = 600 * kSecond;
    updatePairs(isLast, job);
    if (const std::optional<TimeRange> rest = m_builder.totals().extent;
        !rest || rest->begin < kLatestStartNearZero) {
        for (const auto& [lane, slice] : std::exchange(m_atTimeZero, {}))
            m_builder.addSlice(lane, slice);
    }
    Changes changes{m_builder.layOut(job)};
    m_tracks.describe(facts, m_builder);
    std::vector<LaneId> laneOfTrack;
    for (TrackId id = 0; id < m_tracks.all().size(); ++id) {
        const Tracks::Track& track = m_tracks[id];
        laneOfTrack.push_back(track.lane);
        if (track.lane == kNoLane)
            continue;
        changes.roles |= track.isChanged;
        if (track.isChanged)
            changes.lanes[track.lane] = -kTimeLimit;
        // Most lanes' slices have had the right states all along, from their categories.
        if (track.isRelabelled ||
            (track.meaning.holdsDeviceWork ? track.signs.hostWork : track.signs.deviceWork))
            relabel(m_tracks[id], changes.lanes[track.lane]);
    }
    m_builder.layOut(job);
    changes.flowPoints = m_flows.attachTo(m_builder, std::move(laneOfTrack));
    if (facts.recordedRule)
        m_builder.rule() = *facts.recordedRule;
    else
        m_rules->update({m_builder, m_flows, m_launches}, std::move(changes), job);
}

void EventSink::updatePairs(bool isLast, const Job& job) {
    std::vector<Pairing<Mark>*> threads;
    threads.reserve(m_threadPairs.size());
    for (auto& entry : m_threadPairs)
        threads.push_back(&entry.second);
    const auto updateOne = [&](auto& pairing) {
        pairing.update(m_builder, job);
        if (isLast)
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

void EventSink::relabel(Tracks::Track& track, Nanos from) {
    track.isRelabelled = true;
    std::unordered_map<LabelId, LabelId> fitting;
    const auto fittingLabel = [&](LabelId id) {
        Label label = m_builder.labels()[id];
        if (label.has(Label::Unfinished) || label.state == state::Async)
            return id;
        const std::string_view name = m_builder.strings()[label.name];
        SliceMeaning meaning = m_classifier.slice(name, m_builder.strings()[label.category]);
        const bool isDevice = track.meaning.holdsDeviceWork;
        // A label that its name does not explain got its state from the slice's arguments.
        if (isDevice ? isDeviceWork(meaning.state) && isDeviceWork(label.state)
                     : label.role == SliceRole::Step)
            return id;
        if (isDevice && isHostWork(meaning.state))
            meaning = m_classifier.deviceWork(name, track.meaning.work);
        else if (!isDevice && isDeviceWork(meaning.state))
            meaning = {};
        label.state = meaning.state;
        label.role = meaning.role;
        return m_builder.label(label);
    };
    for (const Row& row : m_builder.rows(track.lane)) {
        row.forEach({row.firstStartingFrom(from), row.size()}, [&](Slice slice, std::size_t) {
            const auto [known, isNew] = fitting.try_emplace(slice.label);
            if (isNew)
                known->second = fittingLabel(slice.label);
            if (known->second == slice.label)
                return;
            m_builder.withdrawSlice(track.lane, slice);
            slice.label = known->second;
            m_builder.addSlice(track.lane, slice);
        });
    }
}

} // namespace stallview
