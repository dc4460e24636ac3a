#pragma once

#include "core/import/launches.h"
#include "core/model/slice_directory.h"

#include <mutex>

namespace stallview {

/// Finds the launch of any device work in a finished trace, from its arguments and flows. Any
/// thread may call it. The trace must outlive it.
class LaunchIndex {
public:
    LaunchIndex(const Trace& trace, const Job& job);

    [[nodiscard]] std::optional<SliceRef> find(SliceId id) const { return m_directory.find(id); }
    [[nodiscard]] const Launches& launchesOf(SourceId source) const { return m_launches[source]; }
    /// Returns the call with the work's correlation id, or else byFlow().
    [[nodiscard]] std::optional<SliceRef> launchOf(SliceRef work) const;
    /// Returns the source of a flow into the work: the last to start, of those on no device.
    /// See outermostCall().
    [[nodiscard]] std::optional<Launch> byFlow(SliceId work) const;

private:
    const Trace& m_trace;
    SliceDirectory m_directory;
    std::vector<Launches> m_launches; // by source
    mutable std::once_flag m_flowsFound;
    mutable std::vector<Flow> m_flows; // found only once a correlation is missing
};

/// Returns every flow of the trace, ordered by `to`.
[[nodiscard]] std::vector<Flow> flowsByTarget(const Trace& trace);
/// Returns the flows that end in `slice`, from a list in the order of flowsByTarget().
[[nodiscard]] std::span<const Flow> flowsInto(const std::vector<Flow>& flows, SliceId slice);

} // namespace stallview
