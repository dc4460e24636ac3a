#pragma once

#include "widgets/paint/track_layout.h"

#include <map>
#include <set>

namespace stallview {

enum class LaneOrder : std::uint8_t { AsInFile, ByName, MostStalled, Busiest };

/// The user's choices of which lanes show, and how. What is not listed has its default.
struct Arrangement {
    std::string filter; ///< part of a lane's path, in any case
    LaneOrder order = LaneOrder::AsInFile;
    std::vector<LaneId> pinned;
    std::set<LaneId> hidden;
    std::vector<LaneId> moved; ///< every lane of each group that was reordered by hand, in order
    std::map<LaneId, bool> laneExpanded;
    std::map<std::string, bool> groupExpanded; ///< by name, since a growing trace renumbers groups
    std::optional<bool> allLanesExpanded;
    std::optional<bool> allGroupsExpanded;
    bool fitAll = false;
    bool foldFrames = true; ///< rows that hold one frame across the whole view are left out

    [[nodiscard]] bool isExpanded(const Trace& trace, LaneId lane) const;
    [[nodiscard]] bool isGroupExpanded(const Trace& trace, GroupId group) const;
    /// Puts `lane` where `target`, of the same group, is now.
    void moveLane(const AnalysedTrace& data, LaneId lane, LaneId target);

    friend bool operator==(const Arrangement&, const Arrangement&) = default;
};

/// With other lane ids. A lane that gets none is left out.
[[nodiscard]] Arrangement renumbered(const Arrangement& from,
                                     const std::function<std::optional<LaneId>(LaneId)>& newId);

[[nodiscard]] bool passesFilter(const Trace& trace, LaneId lane, const std::string& filter);

/// The groups and lanes that scroll, from the top; not yet placed.
[[nodiscard]] std::vector<Track> scrollingTracks(const AnalysedTrace& data,
                                                 const Arrangement& arrangement);
[[nodiscard]] std::vector<Track> pinnedTracks(const Trace& trace, const Arrangement& arrangement);

} // namespace stallview
