#include "core/analysis/lane_identity.h"

#include <algorithm>
#include <map>

namespace stallview {
namespace {

using LaneMatches = std::vector<std::optional<LaneId>>;

std::vector<std::vector<LaneId>> lanesBySource(const Trace& trace) {
    std::vector<std::vector<LaneId>> lanes(trace.sources.size());
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane)
        lanes[trace.lanes[lane].source].push_back(lane);
    return lanes;
}

auto threadOf(const Lane& lane, bool withName) {
    return std::tuple(std::string_view(lane.pid), std::string_view(lane.tid), lane.isSeries(),
                      withName ? std::string_view(lane.name) : "");
}

/// Matches the lanes `before` and `now` of one file: by place, then by name, then by thread alone,
/// since a thread's name may come later than its first events.
void matchLanesOfFile(const Trace& earlier, std::vector<LaneId> before, const Trace& later,
                      std::vector<LaneId> now, LaneMatches& matches) {
    std::size_t kept = 0;
    for (; kept < std::min(before.size(), now.size()) &&
           threadOf(earlier.lanes[before[kept]], true) == threadOf(later.lanes[now[kept]], true);
         ++kept)
        matches[before[kept]] = now[kept];
    before.erase(before.begin(), before.begin() + static_cast<std::ptrdiff_t>(kept));
    now.erase(now.begin(), now.begin() + static_cast<std::ptrdiff_t>(kept));
    for (const bool withName : {true, false}) {
        std::multimap<decltype(threadOf(Lane(), true)), LaneId> waiting;
        for (const LaneId old : before) {
            if (!matches[old])
                waiting.emplace(threadOf(earlier.lanes[old], withName), old);
        }
        std::erase_if(now, [&](LaneId lane) {
            const auto thread = threadOf(later.lanes[lane], withName);
            const auto first = waiting.lower_bound(thread);
            if (first == waiting.end() || first->first != thread)
                return false;
            matches[waiting.extract(first).mapped()] = lane;
            return true;
        });
    }
}

} // namespace

std::string recordedGroupOf(const Trace& trace, LaneId id) {
    const Lane& lane = trace.lanes[id];
    return lane.recordedGroup.empty() ? trace.groups[lane.group].name : lane.recordedGroup;
}

std::vector<LaneKey> laneKeys(const Trace& trace) {
    std::vector<LaneKey> keys;
    keys.reserve(trace.lanes.size());
    std::map<LaneKey, int> seen;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        LaneKey key{trace.lanePath(lane), trace.lanes[lane].tid};
        key.repeat = seen[key]++;
        keys.push_back(std::move(key));
    }
    return keys;
}

LaneMatches findLanes(const Trace& trace, const std::vector<LaneKey>& keys) {
    if (keys.empty())
        return {};
    std::map<LaneKey, LaneId> ids;
    for (LaneKey& key : laneKeys(trace))
        ids.emplace(std::move(key), static_cast<LaneId>(ids.size()));
    // A key may hold the names in the file, where the trace says "GPU 0" or the like.
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        const std::string group = recordedGroupOf(trace, id) + " / ";
        // Whether an unnamed lane is a thread or a stream is no fact of the file.
        for (const std::string& name : {lane.name, "Thread " + lane.tid, "Stream " + lane.tid})
            ids.try_emplace({group + name, lane.tid}, id);
    }
    LaneMatches lanes(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (const auto found = ids.find(keys[i]); found != ids.end())
            lanes[i] = found->second;
    }
    return lanes;
}

LaneMatches matchLanes(const Trace& earlier, const Trace& later) {
    std::multimap<std::string_view, SourceId> sources;
    for (SourceId source = 0; source < later.sources.size(); ++source)
        sources.emplace(later.sources[source].path, source);
    std::vector<std::vector<LaneId>> oldLanes = lanesBySource(earlier);
    std::vector<std::vector<LaneId>> lanes = lanesBySource(later);
    const bool isOneFile = oldLanes.size() == 1 && lanes.size() == 1; // it may have been renamed
    LaneMatches matches(earlier.lanes.size());
    for (SourceId old = 0; old < earlier.sources.size(); ++old) {
        if (const auto source = isOneFile ? sources.extract(sources.begin())
                                          : sources.extract(earlier.sources[old].path))
            matchLanesOfFile(earlier, std::move(oldLanes[old]), later,
                             std::move(lanes[source.mapped()]), matches);
    }
    return matches;
}

} // namespace stallview
