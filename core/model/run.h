#pragma once

#include "core/model/table.h"
#include "core/model/trace.h"

namespace stallview {

/// One job among those that share a timeline, as a trace of its own. Its times and slice ids are
/// those of the whole; its lanes, sources and labels are numbered anew.
struct Run {
    TracePtr trace;
    std::vector<LaneId> lanes; ///< for each of its lanes, the id in the whole; ascending

    /// Makes a link that was made for `trace` lead to the same place in the whole.
    void widen(std::optional<Link>& link) const;
};

/// Splits by `runOfSources`, which has a number for each source. The runs are in order of their
/// first source, and share the trace's slices. A trace of one run is returned as it is.
[[nodiscard]] std::vector<Run> splitIntoRuns(const TracePtr& trace,
                                             const std::vector<std::uint32_t>& runOfSources);

} // namespace stallview
