#include "widgets/state/arrangement.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"

#include <numeric>
#include <unordered_map>

namespace stallview {
namespace {

Nanos sortWeight(const AnalysedTrace& data, LaneOrder order, LaneId lane) {
    return order == LaneOrder::MostStalled ? data.marks.lanes[lane].time
                                           : data.activity->lanes[lane].busy;
}

std::vector<LaneId> orderedLanes(const AnalysedTrace& data, const Arrangement& arrangement,
                                 GroupId group) {
    const Trace& trace = *data.trace;
    std::vector<LaneId> lanes = trace.groups[group].lanes;
    const LaneOrder order = arrangement.order;
    if (order != LaneOrder::AsInFile) {
        stableSort(lanes, [&](LaneId a, LaneId b) {
            return order == LaneOrder::ByName
                       ? naturalLess(trace.lanes[a].name, trace.lanes[b].name)
                       : sortWeight(data, order, a) > sortWeight(data, order, b);
        });
    }
    std::unordered_map<LaneId, std::size_t> places;
    for (const LaneId lane : arrangement.moved) {
        if (lane < trace.lanes.size() && trace.lanes[lane].group == group)
            places.emplace(lane, places.size());
    }
    if (!places.empty()) {
        const auto placeOf = [&](LaneId lane) {
            return places.contains(lane) ? places.at(lane) : SIZE_MAX;
        };
        stableSort(lanes, [&](LaneId a, LaneId b) { return placeOf(a) < placeOf(b); });
    }
    return lanes;
}

std::vector<GroupId> orderedGroups(const AnalysedTrace& data, LaneOrder order) {
    const Trace& trace = *data.trace;
    std::vector<GroupId> groups(trace.groups.size());
    std::iota(groups.begin(), groups.end(), 0);
    if (order == LaneOrder::AsInFile)
        return groups;
    std::vector<Nanos> weights(groups.size());
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane)
        weights[trace.lanes[lane].group] =
            saturatingAdd(weights[trace.lanes[lane].group], sortWeight(data, order, lane));
    stableSort(groups, [&](GroupId a, GroupId b) {
        return order == LaneOrder::ByName ? naturalLess(trace.groups[a].name, trace.groups[b].name)
                                          : weights[a] > weights[b];
    });
    return groups;
}

} // namespace

bool Arrangement::isExpanded(const Trace& trace, LaneId lane) const {
    if (const auto chosen = laneExpanded.find(lane); chosen != laneExpanded.end())
        return chosen->second;
    return allLanesExpanded.value_or(trace.lanes[lane].kind != LaneKind::Concurrent &&
                                     !isMinorLane(trace.lanes[lane]));
}

bool Arrangement::isGroupExpanded(const Trace& trace, GroupId group) const {
    constexpr std::size_t kLargeGroup = 64;
    if (const auto chosen = groupExpanded.find(trace.groups[group].name);
        chosen != groupExpanded.end())
        return chosen->second;
    const bool small = trace.groups.size() == 1 || trace.groups[group].lanes.size() <= kLargeGroup;
    return allGroupsExpanded.value_or(small || !filter.empty());
}

void Arrangement::moveLane(const AnalysedTrace& data, LaneId lane, LaneId target) {
    const std::vector<Lane>& all = data.trace->lanes;
    const GroupId group = all[lane].group;
    if (all[target].group != group || lane == target)
        return;
    std::vector<LaneId> lanes = orderedLanes(data, *this, group);
    const auto place = std::find(lanes.begin(), lanes.end(), target) - lanes.begin();
    std::erase(lanes, lane);
    lanes.insert(lanes.begin() + place, lane);
    std::erase_if(moved,
                  [&](LaneId other) { return other >= all.size() || all[other].group == group; });
    moved.insert(moved.end(), lanes.begin(), lanes.end());
}

Arrangement renumbered(const Arrangement& from,
                       const std::function<std::optional<LaneId>(LaneId)>& newId) {
    const auto listOf = [&](const auto& lanes) {
        std::vector<LaneId> ids;
        for (const LaneId lane : lanes) {
            if (const std::optional<LaneId> id = newId(lane))
                ids.push_back(*id);
        }
        return ids;
    };
    Arrangement to = from;
    to.pinned = listOf(from.pinned);
    to.moved = listOf(from.moved);
    const std::vector<LaneId> hidden = listOf(from.hidden);
    to.hidden = {hidden.begin(), hidden.end()};
    to.laneExpanded.clear();
    for (const auto& [lane, expanded] : from.laneExpanded) {
        if (const std::optional<LaneId> id = newId(lane))
            to.laneExpanded[*id] = expanded;
    }
    return to;
}

bool passesFilter(const Trace& trace, LaneId lane, const std::string& filter) {
    return filter.empty() ||
           asciiLower(trace.lanePath(lane)).find(asciiLower(filter)) != std::string::npos;
}

std::vector<Track> scrollingTracks(const AnalysedTrace& data, const Arrangement& arrangement) {
    const Trace& trace = *data.trace;
    const std::set<LaneId> pinned(arrangement.pinned.begin(), arrangement.pinned.end());
    std::vector<Track> tracks;
    for (const GroupId group : orderedGroups(data, arrangement.order)) {
        std::vector<LaneId> lanes = orderedLanes(data, arrangement, group);
        std::erase_if(lanes, [&](LaneId lane) {
            return trace.lanes[lane].kind == LaneKind::PlotCounter ||
                   arrangement.hidden.contains(lane) || pinned.contains(lane) ||
                   !passesFilter(trace, lane, arrangement.filter);
        });
        if (lanes.empty())
            continue;
        const bool expanded = arrangement.fitAll || arrangement.isGroupExpanded(trace, group);
        tracks.push_back({Track::Kind::Group, expanded, group});
        for (std::size_t i = 0; expanded && i < lanes.size(); ++i)
            tracks.push_back({Track::Kind::Lane,
                              !arrangement.fitAll && arrangement.isExpanded(trace, lanes[i]),
                              lanes[i]});
    }
    return tracks;
}

std::vector<Track> pinnedTracks(const Trace& trace, const Arrangement& arrangement) {
    std::vector<Track> tracks;
    for (const LaneId lane : arrangement.pinned) {
        if (lane < trace.lanes.size())
            tracks.push_back({Track::Kind::Lane, arrangement.isExpanded(trace, lane), lane});
    }
    return tracks;
}

} // namespace stallview
