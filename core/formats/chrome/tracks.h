#pragma once

#include "core/formats/chrome/flows.h"
#include "core/formats/chrome/metadata.h"
#include "core/model/trace_builder.h"

#include <unordered_map>

namespace stallview::chrome {

/// A file's processes and tracks, and the groups and lanes that stand for them.
class Tracks {
public:
    struct Track : TrackKey {
        LaneId lane = kNoLane;
        bool hasDeviceWork = false;
    };

    TrackId idOf(const TrackKey& key);
    [[nodiscard]] Track& operator[](TrackId id) noexcept { return m_tracks[id]; }
    [[nodiscard]] const std::vector<Track>& all() const noexcept { return m_tracks; }

    /// Adds the lane when it is first needed, so that none is empty.
    LaneId laneOf(TrackId id, TraceBuilder& builder) {
        return m_tracks[id].lane != kNoLane ? m_tracks[id].lane : addLane(id, builder);
    }

    /// Names and orders the groups and lanes, which have been laid out. Returns the threads that
    /// only repeat or sum up others, in ascending order.
    std::vector<LaneId> describe(const Metadata& metadata, TraceBuilder& builder) const;

private:
    LaneId addLane(TrackId id, TraceBuilder& builder);
    void describeGroups(const Metadata& metadata, TraceBuilder& builder) const;

    std::vector<Track> m_tracks;
    std::unordered_map<std::string, TrackId> m_ids;
    std::unordered_map<std::string, GroupId> m_groups; // by pid
};

} // namespace stallview::chrome
