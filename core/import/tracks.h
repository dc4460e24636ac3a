#pragma once

#include "core/import/classifier.h"
#include "core/import/file_facts.h"
#include "core/import/flows.h"

#include <functional>
#include <unordered_map>

namespace stallview {

/// What the slices of a thread show about its role.
struct ThreadSigns {
    bool deviceWork = false;
    bool compute = false;
    bool hostWork = false;
    bool drivesDevice = false;    ///< it has calls of a runtime, operators or steps
    bool correlated = false;      ///< some of its device work has a correlation id
    bool unmistakable = false;    ///< some has a category that only the profilers of devices use
    std::optional<LaneRole> role; ///< from a SliceRule

    void include(const ThreadSigns& other) noexcept;
};

/// A file's processes and tracks, and the groups and lanes that stand for them.
class Tracks {
public:
    struct Track : TrackKey {
        LaneId lane = kNoLane;
        ThreadSigns signs;
        LaneMeaning meaning; ///< as of the last describe()

        bool isRelabelled = false; ///< the states of its slices have had to follow its meaning
        bool isChanged = false;    ///< the last describe() gave it another meaning
    };

    TrackId idOf(const TrackKey& key);
    [[nodiscard]] Track& operator[](TrackId id) noexcept { return m_tracks[id]; }
    [[nodiscard]] const std::vector<Track>& all() const noexcept { return m_tracks; }

    /// Adds the lane when it is first needed, so that none is empty.
    LaneId laneOf(TrackId id, TraceBuilder& builder) {
        return m_tracks[id].lane != kNoLane ? m_tracks[id].lane : addLane(id, builder);
    }

    /// Gives the lanes, which have been laid out, their roles, groups, names and order.
    void describe(const FileFacts& facts, TraceBuilder& builder);

private:
    LaneId addLane(TrackId id, TraceBuilder& builder);
    void findMeanings(const FileFacts& facts, const TraceBuilder& builder);
    using ProcessNames = std::unordered_map<std::string_view, std::string>; // by pid
    /// Returns the names that `nameOf` gives, each with its pid where several are equal.
    [[nodiscard]] ProcessNames
    nameProcesses(const std::function<std::string(const std::string& pid)>& nameOf) const;
    /// Returns what the file calls the processes, or nothing if their groups are called the same.
    ProcessNames describeGroups(const FileFacts& facts, TraceBuilder& builder) const;

    std::vector<Track> m_tracks;
    std::unordered_map<std::string, TrackId> m_ids;
    std::unordered_map<std::string, GroupId> m_processes; // by pid
    std::unordered_map<std::string, GroupId> m_devices;   // by name, where that is no process's
};

} // namespace stallview
