#pragma once

#include "core/model/finding.h"
#include "core/model/roles.h"
#include "core/model/slice_directory.h"

#include <map>
#include <span>

namespace stallview {

/// The moment on another lane that let a waiting thread go on.
struct WakeUp {
    SliceRef slice;
    Nanos time = 0;
    Evidence evidence = Evidence::Coincident;
};

/// Finds what ended a wait. Only lanes of one node are compared, since the clocks of hosts differ.
class WakeUps {
public:
    /// The trace must outlive it.
    WakeUps(const Trace& trace, const Job& job);

    /// Returns the end of the last slice from which a flow leads into the wait.
    [[nodiscard]] std::optional<WakeUp> flowInto(LaneId lane, const Wait& wait) const;
    /// Returns another thread's last slice in `role`, if `range` ends soon after it.
    [[nodiscard]] std::optional<WakeUp> signalFor(LaneId lane, TimeRange range,
                                                  SliceRole role) const;
    /// Returns another thread's work, or with `orThread` its last slice, that ends just before
    /// `range` does.
    [[nodiscard]] std::optional<WakeUp> workEndingWith(LaneId lane, TimeRange range,
                                                       bool orThread) const;

    [[nodiscard]] std::size_t nodeOf(LaneId lane) const { return m_nodeOf[lane]; }
    /// The threads that the lane is compared with, and the lane itself.
    [[nodiscard]] std::span<const LaneId> neighboursOf(LaneId lane) const;
    /// The most neighbours that any lane has.
    [[nodiscard]] std::size_t lanesCompared() const noexcept;

private:
    struct Node {
        std::vector<LaneId> threads;
        /// The slices that can end a wait, by their role and in order of time.
        std::map<SliceRole, std::vector<WakeUp>> signals;
    };

    void indexSignals(const Job& job);

    const Trace& m_trace;
    std::vector<Node> m_nodes;
    std::vector<std::size_t> m_nodeOf; // by lane
    std::vector<Flow> m_flows;
    std::optional<SliceDirectory> m_directory; // only if there are flows to follow
};

} // namespace stallview
