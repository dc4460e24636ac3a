#include "core/model/run.h"

#include "core/model/building/finishing.h"

#include <cassert>
#include <map>
#include <set>

namespace stallview {
namespace {

/// Copies the sources and lanes of one run out of the whole trace.
class RunExtractor {
public:
    RunExtractor(const Trace& whole, const std::set<LabelId>& labelBases)
        : m_whole(whole), m_labelBases(labelBases) {
        m_run.format = whole.format;
        m_run.states = whole.states;
        m_run.rule = whole.rule;
        m_run.stackTitle = whole.stackTitle;
        m_run.lastSliceId = whole.lastSliceId;
        m_run.partial = whole.partial;
    }

    void addSource(SourceId id) {
        m_sourceIds[id] = static_cast<SourceId>(m_run.sources.size());
        Source& source = m_run.sources.emplace_back(m_whole.sources[id]);
        source.labelBase = copyLabels(source.labelBase);
    }

    void addLane(LaneId id) {
        m_lanes.push_back(id);
        Lane& lane = m_run.lanes.emplace_back(m_whole.lanes[id]);
        const LabelId oldBase = m_whole.sources[lane.source].labelBase;
        lane.source = m_sourceIds.at(lane.source);
        // Label ids are unsigned, so adding this difference wraps round to the new id.
        shiftLane(lane, {.label = m_run.sources[lane.source].labelBase - oldBase});
        const auto [group, isNew] =
            m_groupIds.try_emplace(lane.group, static_cast<GroupId>(m_run.groups.size()));
        if (isNew)
            m_run.groups.push_back({m_whole.groups[lane.group], {}});
        lane.group = group->second;
        count(lane);
    }

    Run finish() {
        listLanes(m_run);
        return {std::make_shared<const Trace>(std::move(m_run)), std::move(m_lanes)};
    }

private:
    /// A source's labels run from its base to the next base. Sources may share one such stretch.
    LabelId copyLabels(LabelId base) {
        const auto [copy, isNew] =
            m_labelCopies.try_emplace(base, static_cast<LabelId>(m_run.labels.size()));
        const auto next = m_labelBases.upper_bound(base);
        const std::size_t end = next == m_labelBases.end() ? m_whole.labels.size() : *next;
        for (std::size_t id = base; isNew && id < end; ++id) {
            Label& label = m_run.labels.emplace_back(m_whole.labels[id]);
            label.name = m_run.strings.intern(m_whole.strings[label.name]);
            label.category = m_run.strings.intern(m_whole.strings[label.category]);
        }
        return copy->second;
    }

    void count(const Lane& lane) {
        Totals& totals = m_run.totals;
        includeLane(totals, m_run, lane);
        totals.instants += lane.instants.size();
        totals.counterPoints += lane.role == LaneRole::Derived ? 0 : lane.counter.size();
        for (const Row& row : lane.rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                const bool isOpen = m_run.isUnfinished(slice.label);
                ++(isOpen ? totals.unfinished : totals.slices);
                totals.duration = saturatingAdd(totals.duration, isOpen ? 0 : slice.duration);
            });
        }
    }

    const Trace& m_whole;
    const std::set<LabelId>& m_labelBases;
    Trace m_run;
    std::vector<LaneId> m_lanes;
    std::map<SourceId, SourceId> m_sourceIds;
    std::map<GroupId, GroupId> m_groupIds;
    std::map<LabelId, LabelId> m_labelCopies;
};

} // namespace

void Run::widen(std::optional<Link>& link) const {
    if (link && link->lane)
        link->lane = lanes[*link->lane];
}

std::vector<Run> splitIntoRuns(const TracePtr& trace,
                               const std::vector<std::uint32_t>& runOfSources) {
    assert(runOfSources.size() == trace->sources.size());
    std::map<std::uint32_t, std::size_t> places;
    std::set<LabelId> labelBases;
    for (SourceId source = 0; source < runOfSources.size(); ++source) {
        places.try_emplace(runOfSources[source], places.size());
        labelBases.insert(trace->sources[source].labelBase);
    }
    if (places.size() <= 1) {
        Run whole{trace};
        for (LaneId lane = 0; lane < trace->lanes.size(); ++lane)
            whole.lanes.push_back(lane);
        return {whole};
    }

    std::vector<RunExtractor> extractors(places.size(), RunExtractor(*trace, labelBases));
    for (SourceId source = 0; source < runOfSources.size(); ++source)
        extractors[places[runOfSources[source]]].addSource(source);
    for (LaneId lane = 0; lane < trace->lanes.size(); ++lane)
        extractors[places[runOfSources[trace->lanes[lane].source]]].addLane(lane);
    std::vector<Run> runs;
    runs.reserve(extractors.size());
    for (RunExtractor& extractor : extractors)
        runs.push_back(extractor.finish());
    return runs;
}

} // namespace stallview
