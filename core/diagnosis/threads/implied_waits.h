#pragma once

#include "core/model/building/trace_builder.h"

#include <map>

namespace stallview {

/// Finds the waits that leave no slice. Each is a stretch in which no slice of a thread begins or
/// ends, and which another thread of the process brings to an end:
///
/// - Python's `with lock:` records only the release. The wait ends as another thread releases.
/// - A collective runs on a helper thread, and the caller goes on when it has ended.
class ImpliedWaits {
public:
    /// Takes the earliest change to each lane's slices, and lowers it to the earliest change to its
    /// implied waits. Only slices from the earliest change in a process onward are read.
    void update(TraceBuilder& builder, std::vector<Nanos>& changes, const Job& job);

    /// A wait's `slice` is the one that encloses it, if any. A collective's is also its `cause`.
    [[nodiscard]] std::vector<Wait> startingFrom(LaneId lane, Nanos time) const;

private:
    /// A wait, and the end of the release or collective that it was derived from.
    struct Derived {
        Nanos anchor = 0;
        Wait wait;
    };
    struct Release {
        Nanos time = 0;
        LaneId lane = 0;
        StringId name = 0;
        StringId caller = 0;
    };
    using Releases = std::vector<Release>;

    void updateProcess(TraceBuilder& builder, const std::vector<LaneId>& lanes, Nanos from,
                       std::vector<Nanos>& changes, const Job& job);
    [[nodiscard]] static std::optional<TimeRange>
    lockWaitBefore(const Trace& trace, SliceRef release, const Releases& releases);

    std::vector<std::vector<Derived>> m_waits; // by lane, in order of anchor
    std::map<GroupId, Releases> m_releases;    // in order of time
};

} // namespace stallview
