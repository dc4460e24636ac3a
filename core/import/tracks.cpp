#include "core/import/tracks.h"

#include <algorithm>
#include <unordered_set>

namespace stallview {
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

bool isThread(const Tracks::Track& track) {
    return track.lane != kNoLane && track.kind == TrackKey::Kind::Thread;
}

const std::string& nameOr(const Naming& naming, const std::string& id) {
    return naming.name.empty() ? id : naming.name;
}

/// Operating-system tracers use the category "kernel" too, on threads that also run the program.
bool isDeviceStream(const ThreadSigns& signs, bool processHasHostWork) {
    return signs.deviceWork &&
           (signs.correlated || (!signs.hostWork && (signs.unmistakable || !processHasHostWork)));
}

GroupId groupIn(std::unordered_map<std::string, GroupId>& groups, const std::string& key,
                TraceBuilder& builder) {
    const auto [group, isNew] = groups.try_emplace(key);
    if (isNew)
        group->second = builder.addGroup({});
    return group->second;
}

} // namespace

void ThreadSigns::include(const ThreadSigns& other) noexcept {
    deviceWork |= other.deviceWork;
    compute |= other.compute;
    hostWork |= other.hostWork;
    drivesDevice |= other.drivesDevice;
    unmistakable |= other.unmistakable;
    role = std::max(role, other.role);
}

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
        lane.role = LaneRole::Summary;
        lane.sortIndex = kAsyncOrder;
        break;
    case TrackKey::Kind::Derived:
        lane.role = LaneRole::Derived;
        [[fallthrough]];
    case TrackKey::Kind::Counter:
        lane.name = track.name.empty() ? "Counter" : track.name;
        lane.kind = LaneKind::Counter;
        lane.unit = track.unit;
        lane.sortIndex = kCounterOrder;
        break;
    case TrackKey::Kind::ProcessInstants:
    case TrackKey::Kind::GlobalInstants:
        lane.name = "Instants";
        lane.kind = LaneKind::Outline;
        lane.role = LaneRole::Summary;
        lane.sortIndex = INT64_MIN;
        break;
    }
    lane.group = track.kind == TrackKey::Kind::GlobalInstants
                     ? builder.addGroup({"Global", INT64_MAX})
                     : groupIn(m_processes, track.pid, builder);
    return track.lane = builder.addLane(std::move(lane));
}

void Tracks::findMeanings(const FileFacts& facts, const TraceBuilder& builder) {
    std::unordered_set<std::string_view> hostProcesses;
    for (const Track& track : m_tracks) {
        if (track.signs.hostWork)
            hostProcesses.insert(track.pid);
    }
    std::vector<LaneMeaning> meanings(m_tracks.size());
    bool hasCompute = false;
    bool hasDriver = false;
    for (std::size_t i = 0; i < m_tracks.size(); ++i) {
        const Track& track = m_tracks[i];
        if (!isThread(track))
            continue;
        const Naming& process = facts.process(track.pid);
        const Naming& thread = facts.thread(track.pid, track.name);
        const std::optional<LaneMeaning> byName =
            thread.role ? LaneMeaning{*thread.role}
                        : meaningOfLane(nameOr(process, track.pid), nameOr(thread, track.name));
        LaneMeaning& meaning = meanings[i];
        if (byName) {
            meaning = *byName;
        } else if (!totalOn(builder, track.lane).empty()) {
            meaning.role = LaneRole::Summary;
        } else if (isDeviceStream(track.signs, hostProcesses.contains(track.pid))) {
            meaning.role = LaneRole::Device;
            // ONNX Runtime has its kernels in the process -1, or in the host's.
            meaning.device = track.pid == "-1" || hostProcesses.contains(track.pid) ? "GPU 0" : "";
        } else {
            meaning.role = track.signs.role.value_or(LaneRole::Worker);
        }
        hasCompute |= meaning.role == LaneRole::Device &&
                      (byName ? byName->work == state::Compute : track.signs.compute);
        hasDriver |= meaning.role == LaneRole::Worker && track.signs.drivesDevice;
    }
    for (std::size_t i = 0; i < m_tracks.size(); ++i) {
        Track& track = m_tracks[i];
        if (isThread(track) && hasCompute && meanings[i].role == LaneRole::Worker)
            meanings[i].role =
                track.signs.drivesDevice || !hasDriver ? LaneRole::Host : LaneRole::Background;
        meanings[i].holdsDeviceWork = meanings[i].role == LaneRole::Device;
        // Without a device that computes, a name such as "COPY" is only a name.
        if (!hasCompute && meanings[i].role == LaneRole::Device)
            meanings[i] = {.holdsDeviceWork = track.signs.deviceWork};
        track.isChanged = track.meaning != meanings[i];
        track.meaning = std::move(meanings[i]);
    }
}

Tracks::ProcessNames
Tracks::nameProcesses(const std::function<std::string(const std::string& pid)>& nameOf) const {
    ProcessNames names;
    std::unordered_map<std::string, std::size_t> uses;
    for (const auto& [pid, id] : m_processes)
        ++uses[names[pid] = nameOf(pid)];
    for (auto& [pid, name] : names) {
        if (uses[name] > 1)
            name.append(", pid ").append(pid);
    }
    return names;
}

Tracks::ProcessNames Tracks::describeGroups(const FileFacts& facts, TraceBuilder& builder) const {
    bool isAnyRenamed = false;
    std::unordered_set<std::string_view> deviceProcesses;
    for (const Track& track : m_tracks) {
        isAnyRenamed |= !track.meaning.device.empty();
        if (track.meaning.role == LaneRole::Device && track.meaning.device.empty())
            deviceProcesses.insert(track.pid);
    }
    const auto nameOf = [&](const std::string& pid, bool asRecorded) {
        const Naming& naming = facts.process(pid);
        const bool isDevice = !asRecorded && deviceProcesses.contains(pid);
        const std::string name = nameOr(naming, nameFromId(isDevice ? "GPU" : "Process", pid));
        const bool repeatsName = !asRecorded && naming.labels == name;
        isAnyRenamed |= isDevice || repeatsName;
        return naming.labels.empty() || repeatsName ? name : name + " (" + naming.labels + ")";
    };
    ProcessNames names = nameProcesses([&](const std::string& pid) { return nameOf(pid, false); });
    for (const auto& [pid, id] : m_processes) {
        GroupInfo& group = builder.group(id);
        group.sortIndex = facts.process(pid).sortIndex;
        group.name = facts.hasPhases ? facts.phase(pid) : std::move(names[pid]);
        if (facts.hasPhases)
            group.mergeKey = "smdebug phase " + group.name;
    }
    if (facts.hasPhases || !isAnyRenamed)
        return {};
    return nameProcesses([&](const std::string& pid) { return nameOf(pid, true); });
}

void Tracks::describe(const FileFacts& facts, TraceBuilder& builder) {
    findMeanings(facts, builder);
    const ProcessNames recorded = describeGroups(facts, builder);
    const std::string node = facts.hasPhases ? facts.node : "";
    for (const Track& track : m_tracks) {
        if (!isThread(track))
            continue;
        const bool movesToDevice = !track.meaning.device.empty();
        const GroupId group = movesToDevice ? groupIn(m_devices, track.meaning.device, builder)
                                            : m_processes.at(track.pid);
        if (movesToDevice)
            builder.group(group) = {track.meaning.device, facts.process(track.pid).sortIndex};
        const Naming& naming = facts.thread(track.pid, track.name);
        const std::string_view total = totalOn(builder, track.lane);
        LaneInfo& lane = builder.lane(track.lane);
        lane.group = group;
        // See findDevices().
        if (!naming.owner.empty())
            lane.pid = naming.owner + "/gpu" + track.pid;
        lane.role = track.meaning.role;
        lane.sortIndex =
            total.empty() ? naming.sortIndex : INT64_MAX - builder.rows(track.lane)[0].duration(0);
        if (!node.empty())
            lane.name = node + "_" + nameOr(naming, track.name);
        else if (!naming.name.empty())
            lane.name = naming.name;
        else if (!total.empty())
            lane.name = total;
        else if (lane.role != LaneRole::Device)
            lane.name = nameFromId("Thread", track.name);
        else
            lane.name =
                nameFromId(track.meaning.work == state::Transfer ? "Copies" : "Stream", track.name);
    }
    for (const Track& track : m_tracks) {
        if (track.lane == kNoLane || track.kind == TrackKey::Kind::GlobalInstants)
            continue;
        LaneInfo& lane = builder.lane(track.lane);
        const auto name = recorded.find(track.pid);
        const bool isSame =
            name == recorded.end() || name->second == builder.group(lane.group).name;
        lane.recordedGroup = isSame ? "" : name->second;
    }
}

} // namespace stallview
