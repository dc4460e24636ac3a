#include "core/base/units.h"
#include "core/import/event_sink.h"

#include <unordered_set>

// The last step of an EventSink, which it takes on a copy of its builder for each snapshot.
namespace stallview {
namespace {

/// September 2001. Clocks that count from boot or from the profile's start stay far below it.
constexpr Nanos kEarliestWallClock = 1'000'000'000 * kSecond;

void reportDropped(TraceBuilder& builder, const std::vector<PlacedMark>& ends, Trouble trouble) {
    if (ends.empty())
        return;
    const Mark& end = ends.front();
    const std::string name(builder.strings()[builder.labels()[end.label].name]);
    builder.diagnostics().warn(
        trouble, "ts " + formatScaled(end.time, 3) + (name.empty() ? "" : ": " + name),
        ends.size());
}

using FlowFinder = std::function<std::vector<Flow>()>;

/// Profilers draw a flow to only some of a graph's kernels, or to none. This adds the rest.
FlowFinder withGraphFlows(FlowFinder recorded, std::vector<Flow> graphs, LabelId label) {
    return [own = std::move(recorded),
            added = std::make_shared<const std::vector<Flow>>(std::move(graphs)), label] {
        std::vector<Flow> flows = own ? own() : std::vector<Flow>();
        std::unordered_set<SliceId> reached;
        for (const Flow& flow : flows)
            reached.insert(flow.to);
        for (const Flow& flow : *added) {
            if (!reached.contains(flow.to))
                flows.push_back({flow.from, flow.to, label});
        }
        return flows;
    };
}

const Producer* recogniseProducer(const FileFacts& facts, const StringTable& strings,
                                  const std::set<StringId>& categories) {
    // A producer's own categories and processes are among the first few of its files.
    constexpr std::size_t kMostSigns = 1000;
    std::vector<std::string_view> signs;
    signs.reserve(facts.meta.size());
    for (const auto& entry : facts.meta)
        signs.emplace_back(entry.first);
    for (auto each = categories.begin(); each != categories.end() && signs.size() < kMostSigns;
         ++each)
        signs.push_back(strings[*each]);
    if (facts.processes.size() < kMostSigns) {
        for (const auto& entry : facts.processes)
            signs.emplace_back(entry.second.name);
    }
    return producerWith(signs);
}

} // namespace

Trace EventSink::assemble(TraceBuilder builder, const FileFacts& facts, const Job& job) const {
    ArgumentStore arguments = m_arguments;
    if (!facts.recordedRule)
        m_rules->addOpenWaits(builder);
    if (!facts.samples.empty())
        addSamples(builder, facts, arguments);
    reportDropped(builder, m_asyncPairs.droppedEnds(),
                  {"async_end_without_begin", "async ends with no begin were dropped"});
    for (const auto& [track, pairing] : m_threadPairs)
        reportDropped(builder, pairing.droppedEnds(), kDroppedEnds);
    if (!m_atTimeZero.empty()) {
        builder.diagnostics().warn(
            {"work_at_time_zero", "kernels and copies at time zero, whose time stamps the profiler "
                                  "lost, were left out"},
            builder.laidOut().name(m_atTimeZero.front().second.label), m_atTimeZero.size());
    }

    Source& source = builder.source();
    source.node = facts.node;
    source.meta = facts.meta;
    if (const Producer* producer = recogniseProducer(facts, builder.strings(), m_categories)) {
        std::erase_if(source.meta, [](const auto& entry) { return entry.first == kProducerKey; });
        source.meta.emplace_back(kProducerKey, std::string(producer->name));
    }
    source.arguments = facts.presentArguments
                           ? facts.presentArguments(std::move(arguments))
                           : std::make_shared<ArgumentStore>(std::move(arguments));
    if (std::vector<LooseEnd> ends = looseEnds(facts, builder); !ends.empty())
        source.data = looseEndData(std::move(ends));
    source.flows =
        m_graphFlows.empty()
            ? m_flows.finder()
            : withGraphFlows(m_flows.finder(), m_graphFlows,
                             builder.label(facts.hasFlowForEachLaunch ? "launch" : "graph launch",
                                           {}, state::Running));
    builder.setTimeBase(facts.timeBase);

    Trace trace = std::move(builder).build(job);
    for (Lane& lane : trace.lanes) {
        if (lane.role == LaneRole::Summary || lane.role == LaneRole::Overhead)
            lane.kind = LaneKind::Outline;
    }
    trace.sources.front().wallClock = trace.extent().begin >= kEarliestWallClock;
    if (trace.totals.unfinished > 0)
        trace.diagnostics.note(kUnfinishedSlices, {}, trace.totals.unfinished);
    return trace;
}

std::vector<LooseEnd> EventSink::looseEnds(const FileFacts& facts,
                                           const TraceBuilder& builder) const {
    if (!facts.hasPhases)
        return {};
    std::vector<LooseEnd> ends;
    const std::shared_ptr<const ArgumentSource> presented =
        facts.presentArguments ? facts.presentArguments(m_arguments) : nullptr;
    const std::unique_ptr<ArgumentReader> arguments =
        presented ? presented->reader() : m_arguments.reader();
    for (const auto& [track, pairing] : m_threadPairs) {
        const TrackKey& thread = m_tracks.all()[track];
        for (const Mark& end : pairing.droppedEnds()) {
            ends.push_back({saturatingAdd(end.time, facts.timeBase), facts.phase(thread.pid),
                            thread.name, std::string(builder.laidOut().name(end.label)),
                            std::string(end.arguments != 0 ? arguments->json(end.arguments) : "")});
        }
    }
    return ends;
}

void EventSink::addSamples(TraceBuilder& builder, const FileFacts& facts,
                           ArgumentStore& arguments) const {
    Tracks tracks = m_tracks;
    std::unordered_map<std::string, std::string> pidOfThread;
    for (const Tracks::Track& track : tracks.all()) {
        if (track.kind == TrackKey::Kind::Thread)
            pidOfThread.try_emplace(track.name, track.pid);
    }
    for (const Sample& sample : facts.samples) {
        const std::string pid =
            sample.pid.value_or(pidOfThread.try_emplace(sample.tid, "0").first->second);
        const LaneId lane =
            tracks.laneOf(tracks.idOf({TrackKey::Kind::Thread, pid, sample.tid}), builder);
        builder.addInstant(lane, sample.time,
                           builder.label(sample.name, {}, state::Running, Label::Sample),
                           sample.arguments.empty() ? 0 : arguments.add(sample.arguments));
    }
    tracks.describe(facts, builder);
}

} // namespace stallview
