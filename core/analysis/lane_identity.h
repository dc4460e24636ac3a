#pragma once

#include "core/model/trace.h"

#include <tuple>

// Recognises a lane in another reading of the same files. Its id is of no use for that: ids move
// when an earlier file gains a lane, when a folder gains a file, and when a file is written again.
namespace stallview {

/// A lane by what its file calls it. Saved views store these members.
struct LaneKey {
    std::string path; ///< Trace::lanePath()
    std::string tid;
    int repeat = 0; ///< how many lanes before it have the same path and tid

    friend bool operator<(const LaneKey& a, const LaneKey& b) {
        return std::tie(a.path, a.tid, a.repeat) < std::tie(b.path, b.tid, b.repeat);
    }
};

/// Returns the name of the lane's group as its file has it, which a saved view may hold.
[[nodiscard]] std::string recordedGroupOf(const Trace& trace, LaneId id);

/// Returns the key of every lane, by id.
[[nodiscard]] std::vector<LaneKey> laneKeys(const Trace& trace);

/// Returns the lane that has each of `keys`, where there is one.
[[nodiscard]] std::vector<std::optional<LaneId>> findLanes(const Trace& trace,
                                                           const std::vector<LaneKey>& keys);

/// Returns, for each lane of `earlier`, the lane of the same file that it is in `later`. It is
/// linear for a file that has only grown, whose lanes keep their places.
[[nodiscard]] std::vector<std::optional<LaneId>> matchLanes(const Trace& earlier,
                                                            const Trace& later);

} // namespace stallview
