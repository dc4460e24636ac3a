#include "core/analysis/lane_identity.h"

#include <map>
#include <set>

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

/// Returns the file or rank that starts the names of a merged trace's groups, or "".
std::string_view mergedFileIn(std::string_view path) {
    const std::size_t end = path.find(" · ");
    return path.substr(0, end == std::string_view::npos ? 0 : end);
}

std::string_view lastNumberIn(std::string_view text) {
    constexpr std::string_view kDigits = "0123456789";
    text = text.substr(0, text.find_last_of(kDigits) + 1);
    return text.substr(text.find_last_not_of(kDigits) + 1);
}

/// Tells whether `path` can be a device's lane under the names in its file, such as
/// "python3 (GPU 0) / stream 7" or "Process 9 / Thread 3".
bool namesDeviceLane(std::string_view path, const Trace& trace, const Lane& lane) {
    path.remove_prefix(mergedFileIn(path).size());
    std::string_view device = trace.groups[lane.group].name;
    device.remove_prefix(mergedFileIn(device).size());
    for (const std::string& ending : {" / " + lane.name, " / Thread " + lane.tid}) {
        if (!path.ends_with(ending))
            continue;
        const std::string_view group = path.substr(0, path.size() - ending.size());
        const std::string_view number = lastNumberIn(group);
        return number.empty() || number == lastNumberIn(device) ||
               group.ends_with("Process " + lane.pid);
    }
    return false;
}

/// Fills in the keys that fit exactly one free lane of a device. Views of version 1 may hold the
/// names in the file, where the trace now says "GPU 0".
void findRenamedDeviceLanes(const Trace& trace, const std::vector<LaneKey>& keys,
                            LaneMatches& found) {
    std::set<std::optional<LaneId>> taken(found.begin(), found.end());
    std::map<std::pair<std::string_view, std::string_view>, std::vector<LaneId>> byFileAndTid;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        if (lane.role == LaneRole::Device)
            byFileAndTid[{mergedFileIn(trace.groups[lane.group].name), lane.tid}].push_back(id);
    }
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (found[i])
            continue;
        std::vector<LaneId> fitting = byFileAndTid[{mergedFileIn(keys[i].path), keys[i].tid}];
        std::erase_if(fitting, [&](LaneId id) {
            return taken.contains(id) || !namesDeviceLane(keys[i].path, trace, trace.lanes[id]);
        });
        if (fitting.size() == 1) {
            found[i] = fitting.front();
            taken.insert(found[i]);
        }
    }
}

} // namespace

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
    std::map<LaneKey, LaneId> ids;
    for (LaneKey& key : keys.empty() ? std::vector<LaneKey>{} : laneKeys(trace))
        ids.emplace(std::move(key), static_cast<LaneId>(ids.size()));
    LaneMatches lanes(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (const auto found = ids.find(keys[i]); found != ids.end())
            lanes[i] = found->second;
    }
    findRenamedDeviceLanes(trace, keys, lanes);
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
