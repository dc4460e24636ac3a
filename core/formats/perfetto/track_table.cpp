#include "core/formats/perfetto/track_table.h"

#include "core/base/text.h"
#include "core/formats/perfetto/amd_tools.h"
#include "core/formats/perfetto/schema.h"
#include "core/formats/perfetto/text_references.h"

#include <array>
#include <fmt/format.h>

namespace stallview::perfetto {
namespace {

/// A parent's name is copied into each of its children's.
constexpr std::size_t kLongestTrackName = 1000;

std::string trackNameOf(std::string_view text) {
    return elided(validUtf8(text), kLongestTrackName);
}

/// Some processes are named by their whole command, or by a path with the user's name in it.
std::string programOf(std::string_view name) {
    name = name.substr(0, name.find(name.starts_with('/') || name.starts_with("./") ? " " : " -"));
    return trackNameOf(name.substr(name.rfind('/') + 1));
}

void readCounter(std::string_view bytes, Track& track) {
    using namespace counter_field;
    constexpr std::array<std::string_view, 4> kUnits = {"", "ns", "", "bytes"};
    for (Message counter(bytes); counter.next();) {
        if (counter.field() == kUnit) {
            const std::uint64_t unit = counter.number();
            if (unit < kUnits.size() && !kUnits[unit].empty())
                track.unit = kUnits[unit];
        } else if (counter.field() == kUnitName) {
            track.unit = trackNameOf(counter.bytes());
        } else if (counter.field() == kMultiplier) {
            const std::int64_t multiplier = counter.number<std::int64_t>();
            track.multiplier = multiplier != 0 ? static_cast<double>(multiplier) : 1;
        } else if (counter.field() == kIsIncremental) {
            track.isIncremental = counter.flag();
        } else {
            counter.skip();
        }
    }
}

} // namespace

[[gnu::noinline]] Track& TrackTable::find(std::uint64_t uuid) {
    m_last = &m_tracks[uuid];
    m_last->uuid = uuid;
    return *m_last;
}

std::uint64_t TrackTable::describeTrack(std::string_view bytes) {
    using namespace track_field;
    const std::uint64_t uuid = varintField(bytes, kUuid).value_or(0);
    Track& track = (*this)[uuid];
    for (Message message(bytes); message.next();) {
        switch (message.field()) {
        case kParent:
            track.parent = message.number();
            break;
        case kName:
        case kStaticName:
            track.name = trackNameOf(message.bytes());
            break;
        case kRank:
            track.rank = message.number<std::int32_t>();
            break;
        case kProcess:
            track.pid = readProcess(message.bytes());
            break;
        case kThread:
            readThread(message.bytes(), track);
            break;
        case kCounter:
            readCounter(message.bytes(), track);
            break;
        default:
            message.skip();
        }
    }
    track.isDescribed = true;
    if (track.name.empty())
        return uuid;
    if (track.pid && track.tid) {
        Naming& thread = m_facts.threads[{std::to_string(*track.pid), std::to_string(*track.tid)}];
        if (thread.name.empty())
            thread.name = track.name;
    } else if (track.slices != nullptr && track.slices->name == std::to_string(uuid)) {
        m_facts.threads[{track.process, track.slices->name}].name = track.name;
    }
    return uuid;
}

void TrackTable::describeProcess(std::string_view bytes) {
    readProcess(bytes);
}

TrackTable::ThreadDescription TrackTable::describeThread(std::string_view bytes) {
    Track described;
    const std::int64_t reference = readThread(bytes, described);
    return {threadTrack(described.pid.value_or(0), described.tid.value_or(0)).uuid, reference};
}

std::int64_t TrackTable::readProcess(std::string_view bytes) {
    std::int64_t pid = 0;
    std::string_view name;
    for (Message process(bytes); process.next();) {
        if (process.field() == process_field::kPid)
            pid = process.number<std::int64_t>();
        else if (process.field() == process_field::kName)
            name = process.bytes();
        else
            process.skip();
    }
    if (!name.empty())
        m_facts.processes[std::to_string(pid)].name = programOf(name);
    return pid;
}

/// Returns the time from which the thread's events count their deltas.
std::int64_t TrackTable::readThread(std::string_view bytes, Track& track) {
    using namespace thread_field;
    std::int64_t pid = track.pid.value_or(0);
    std::int64_t tid = track.tid.value_or(0);
    std::int64_t reference = 0;
    std::string_view name;
    for (Message thread(bytes); thread.next();) {
        if (thread.field() == kPid)
            pid = thread.number<std::int64_t>();
        else if (thread.field() == kTid)
            tid = thread.number<std::int64_t>();
        else if (thread.field() == kName)
            name = thread.bytes();
        else if (thread.field() == kReferenceTime)
            reference = thread.number<std::int64_t>();
        else
            thread.skip();
    }
    track.pid = pid;
    track.tid = tid;
    m_hasThreads = true;
    if (!name.empty())
        m_facts.threads[{std::to_string(pid), std::to_string(tid)}].name = trackNameOf(name);
    return reference;
}

[[gnu::noinline]] Track& TrackTable::threadTrack(std::int64_t pid, std::int64_t tid) {
    const std::array ids = {pid, tid};
    Track& track = (*this)[hashed(bytesOf(ids.data(), ids.size()), 0)];
    if (!track.isPlaced) {
        track.isDescribed = track.isPlaced = true;
        track.pid = pid;
        track.tid = tid;
        track.process = std::to_string(pid);
    }
    return track;
}

const std::string& TrackTable::globalProcess() {
    const auto [global, isNew] = m_facts.processes.try_emplace("global");
    if (isNew)
        global->second = {.name = "Global", .sortIndex = INT64_MAX};
    return global->first;
}

[[gnu::noinline]] std::optional<std::uint64_t> TrackTable::place(Track& track, bool mayWait) {
    // Parents can form a loop.
    constexpr int kMostAncestors = 64;
    const Track* owner = &track;
    for (int depth = 0; depth < kMostAncestors && !owner->pid && owner->uuid != 0; ++depth) {
        if (!owner->isDescribed && mayWait)
            return owner->uuid;
        owner = &(*this)[owner->parent];
    }
    track.isPlaced = true;
    track.process = owner->pid ? std::to_string(*owner->pid) : globalProcess();
    // A writer that describes no threads has only plain tracks to show its workers with. Beside
    // threads, those hold requests, frames and the like, and are idle by design.
    track.isAsync = m_hasThreads && !track.tid && !amd::tidInTrackName(track.name);
    return {};
}

[[gnu::noinline]] LaneKey& TrackTable::addSliceLane(Track& track, const std::string& firstSlice) {
    if (track.tid)
        return *(track.slices =
                     &lane(TrackKey::Kind::Thread, track.process, std::to_string(*track.tid)));
    const std::string name = !track.name.empty() ? track.name
                             : track.isDescribed ? trackNameOf(firstSlice)
                                                 : fmt::format("Track {}", track.uuid);
    if (track.isAsync)
        return *(track.slices = &lane(TrackKey::Kind::Async, track.process, name));
    const std::optional<std::string_view> tid = amd::tidInTrackName(track.name);
    track.slices = &lane(TrackKey::Kind::Thread, track.process,
                         tid ? std::string(*tid) : std::to_string(track.uuid));
    if (!tid)
        m_facts.threads[{track.process, track.slices->name}] = {.name = name,
                                                                .sortIndex = track.rank};
    return *track.slices;
}

[[gnu::noinline]] LaneKey& TrackTable::counterLane(Track& track) {
    if (track.counter != nullptr)
        return *track.counter;
    std::string name = track.name.empty() ? "Counter" : track.name;
    if (const Track& parent = (*this)[track.parent]; parent.tid) {
        const std::string tid = std::to_string(*parent.tid);
        const std::string& thread = m_facts.thread(track.process, tid).name;
        name = fmt::format("{}: {}", thread.empty() ? "Thread " + tid : thread, name);
    } else if (!parent.pid && !parent.name.empty()) {
        name = fmt::format("{}: {}", parent.name, name);
    }
    std::string pid = track.process;
    // These are over a hundred, among which the process's threads would be lost.
    if (amd::isSampledCounter(track.name)) {
        pid += "/samples";
        m_facts.processes[pid] = {.name = "Sampled counters", .sortIndex = 2};
    }
    // Two series of one name must not become one.
    if (const std::size_t uses = ++m_counterNames[{pid, name}]; uses > 1)
        name += fmt::format(" ({})", uses);
    track.counter = &lane(TrackKey::Kind::Counter, pid, name);
    track.counter->unit = track.unit;
    return *track.counter;
}

[[gnu::noinline]] LaneKey& TrackTable::deviceLane(Track& track, std::uint32_t gpu) {
    if (track.device != nullptr && track.gpu == gpu)
        return *track.device;
    // A pid of this form tells the diagnosis which process drives the GPU.
    const std::string pid = fmt::format("{}/gpu{}", track.process, gpu);
    const std::string tid = std::to_string(track.uuid);
    m_facts.processes[pid] = {.name = fmt::format("GPU (agent {})", gpu), .sortIndex = 1};
    m_facts.threads[{pid, tid}].name = amd::streamName(track.name);
    track.gpu = gpu;
    return *(track.device = &lane(TrackKey::Kind::Thread, pid, tid));
}

[[gnu::noinline]] LaneKey& TrackTable::lane(TrackKey::Kind kind, const std::string& pid,
                                            const std::string& name) {
    const auto [found, isNew] = m_lanes.try_emplace({kind, pid, name});
    if (isNew)
        found->second = {{kind, pid, name}};
    return found->second;
}

[[gnu::noinline]] LaneKey& TrackTable::globalInstants() {
    return lane(TrackKey::Kind::ProcessInstants, globalProcess(), {});
}

} // namespace stallview::perfetto
