#pragma once

#include "core/import/event_batch.h"
#include "core/import/file_facts.h"

#include <map>
#include <tuple>
#include <unordered_map>

namespace stallview::perfetto {

/// A lane's key, and its number in the batch that last used it.
struct LaneKey : TrackKey {
    std::uint64_t batch = 0;
    std::uint32_t number = 0;
};

struct Track {
    /// Device work that has begun. Its end names neither its GPU nor itself.
    struct OpenWork {
        LaneKey* lane = nullptr; ///< null for another slice inside such work
        BatchLabel label;
        std::uint64_t batch = 0;
        std::uint32_t number = 0; ///< of the label in that batch
    };

    // What its descriptors say.
    bool isDescribed = false;
    std::uint64_t uuid = 0;
    std::uint64_t parent = 0;
    std::string name;
    std::optional<std::int64_t> pid; ///< of a process or a thread
    std::optional<std::int64_t> tid;
    std::int32_t rank = 0;
    std::string unit;
    double multiplier = 1;
    bool isIncremental = false;

    // What its first event settles.
    bool isPlaced = false;
    bool isAsync = false;
    std::string process; ///< the pid of its lanes
    LaneKey* slices = nullptr;
    LaneKey* counter = nullptr;
    LaneKey* device = nullptr; ///< of its latest device work
    std::uint32_t gpu = 0;     ///< the same
    std::vector<OpenWork> openWork;
};

/// A file's tracks, and the lanes that stand for them. It keeps their names in the FileFacts.
/// Descriptors throw protozero::exception if they are damaged.
class TrackTable {
public:
    struct ThreadDescription {
        std::uint64_t uuid = 0;
        std::int64_t referenceMicroseconds = 0;
    };

    explicit TrackTable(FileFacts& facts) : m_facts(facts) {}

    /// Returns the track's uuid.
    std::uint64_t describeTrack(std::string_view bytes);
    // Older writers describe the process and the thread of a sequence without a track.
    void describeProcess(std::string_view bytes);
    ThreadDescription describeThread(std::string_view bytes);

    Track& operator[](std::uint64_t uuid) {
        return m_last != nullptr && m_last->uuid == uuid ? *m_last : find(uuid);
    }
    /// The track of a thread that may have no descriptor.
    Track& threadTrack(std::int64_t pid, std::int64_t tid);

    /// Settles the track's process. If it or an ancestor has no descriptor yet and `mayWait` is
    /// set, it returns that one's uuid instead.
    [[nodiscard]] std::optional<std::uint64_t> place(Track& track, bool mayWait);

    // These take tracks that have been placed.
    LaneKey& sliceLane(Track& track, const std::string& firstSlice) {
        return track.slices != nullptr ? *track.slices : addSliceLane(track, firstSlice);
    }
    LaneKey& counterLane(Track& track);
    LaneKey& deviceLane(Track& track, std::uint32_t gpu);
    LaneKey& lane(TrackKey::Kind kind, const std::string& pid, const std::string& name);
    LaneKey& globalInstants();

private:
    LaneKey& addSliceLane(Track& track, const std::string& firstSlice);
    Track& find(std::uint64_t uuid);
    std::int64_t readProcess(std::string_view bytes);
    std::int64_t readThread(std::string_view bytes, Track& track);
    const std::string& globalProcess();

    FileFacts& m_facts;
    std::unordered_map<std::uint64_t, Track> m_tracks;
    Track* m_last = nullptr;
    std::map<std::tuple<TrackKey::Kind, std::string, std::string>, LaneKey> m_lanes;
    std::map<std::pair<std::string, std::string>, std::size_t> m_counterNames; // by pid and name
    bool m_hasThreads = false;
};

} // namespace stallview::perfetto
