#include "core/formats/chrome/tracks.h"

#include <algorithm>

namespace stallview::chrome {
namespace {

// Within a process, threads come first and clang's sums last, largest first.
constexpr std::int64_t kAsyncOrder = INT64_MAX / 2;
constexpr std::int64_t kCounterOrder = kAsyncOrder + 1;

/// "Thread 7" for a number; other ids, such as "stream 7", are names already.
std::string nameFromId(const std::string& noun, const std::string& id) {
    if (id.empty())
        return noun;
    return id.find_first_not_of("-0123456789") == std::string::npos ? noun + " " + id : id;
}

/// The name of a lane's only slice if that is one of clang's sums, else empty.
std::string_view totalOn(const TraceBuilder& builder, LaneId lane) {
    const std::vector<Row>& rows = builder.rows(lane);
    if (rows.size() != 1 || rows[0].size() != 1 || rows[0].start(0) != 0)
        return {};
    const std::string_view name = builder.strings()[builder.labels()[rows[0].label(0)].name];
    return name.starts_with("Total ") ? name : std::string_view();
}

bool isSummary(const TrackKey& thread, const std::string& process, const std::string& name) {
    return name == "Critical Path" || name == "Garbage Collector" || thread.pid == "Spans" ||
           thread.name == "PyTorch Profiler" || process.find("stream:all") != std::string::npos;
}

} // namespace

TrackId Tracks::idOf(const TrackKey& key) {
    std::string text = std::to_string(key.pid.size());
    text.append(1, static_cast<char>(key.kind)).append(key.pid).append(key.name);
    const auto [entry, isNew] =
        m_ids.try_emplace(std::move(text), static_cast<TrackId>(m_tracks.size()));
    if (isNew)
        m_tracks.push_back({key});
    return entry->second;
}

LaneId Tracks::addLane(TrackId id, TraceBuilder& builder) {
    Track& track = m_tracks[id];
    LaneInfo lane{.pid = track.pid};
    switch (track.kind) {
    case TrackKey::Kind::Thread:
        lane.tid = track.name;
        break;
    case TrackKey::Kind::Async:
        lane.name = track.name.empty() ? "Async" : track.name + " (async)";
        lane.kind = LaneKind::Outline;
        lane.sortIndex = kAsyncOrder;
        break;
    case TrackKey::Kind::Counter:
        lane.name = track.name.empty() ? "Counter" : track.name;
        lane.kind = LaneKind::Counter;
        lane.sortIndex = kCounterOrder;
        break;
    case TrackKey::Kind::ProcessInstants:
    case TrackKey::Kind::GlobalInstants:
        lane.name = "Instants";
        lane.kind = LaneKind::Outline;
        lane.sortIndex = INT64_MIN;
        break;
    }
    if (track.kind == TrackKey::Kind::GlobalInstants) {
        lane.group = builder.addGroup({"Global", INT64_MAX});
    } else {
        const auto [group, isNew] = m_groups.try_emplace(track.pid);
        if (isNew)
            group->second = builder.addGroup({});
        lane.group = group->second;
    }
    return track.lane = builder.addLane(std::move(lane));
}

void Tracks::describeGroups(const Metadata& metadata, TraceBuilder& builder) const {
    std::unordered_map<std::string, std::size_t> uses;
    for (const auto& [pid, id] : m_groups) {
        const Naming& naming = metadata.process(pid);
        GroupInfo& group = builder.group(id);
        group.sortIndex = naming.sortIndex;
        if (metadata.isSmdebug()) {
            group.name = metadata.phase(pid);
            group.mergeKey = "smdebug phase " + group.name;
            continue;
        }
        group.name = naming.name.empty() ? nameFromId("Process", pid) : naming.name;
        if (!naming.labels.empty())
            group.name += " (" + naming.labels + ")";
        ++uses[group.name];
    }
    for (const auto& [pid, id] : m_groups) {
        if (std::string& name = builder.group(id).name; uses[name] > 1)
            name += ", pid " + pid;
    }
}

std::vector<LaneId> Tracks::describe(const Metadata& metadata, TraceBuilder& builder) const {
    describeGroups(metadata, builder);
    const std::string node = metadata.isSmdebug() ? metadata.node() : "";
    std::vector<LaneId> summaries;
    for (const Track& track : m_tracks) {
        if (track.lane == kNoLane || track.kind != TrackKey::Kind::Thread)
            continue;
        const Naming& naming = metadata.thread(track.pid, track.name);
        const std::string_view total = totalOn(builder, track.lane);
        LaneInfo& lane = builder.lane(track.lane);
        lane.sortIndex =
            total.empty() ? naming.sortIndex : INT64_MAX - builder.rows(track.lane)[0].duration(0);
        if (!node.empty())
            lane.name = node + "_" + (naming.name.empty() ? track.name : naming.name);
        else if (!naming.name.empty())
            lane.name = naming.name;
        else if (!total.empty())
            lane.name = total;
        else
            lane.name = nameFromId(track.hasDeviceWork ? "Stream" : "Thread", track.name);
        if (!total.empty() || isSummary(track, metadata.process(track.pid).name, naming.name))
            summaries.push_back(track.lane);
    }
    std::sort(summaries.begin(), summaries.end());
    return summaries;
}

} // namespace stallview::chrome
