#pragma once

#include "core/analysis/drawing/row_sum.h"
#include "core/analysis/stall_set.h"

namespace stallview {

/// Where some stalls are, in a form that draws at the cost of pixels. Every row is in state 0.
struct StallMarks {
    struct OfLane {
        Row covered;                       ///< the union of its stalls
        std::vector<std::uint32_t> stalls; ///< indices into StallSet::stalls, in order of start
        Nanos time = 0;                    ///< the length of the union
    };

    std::vector<OfLane> lanes;
    std::vector<Row> groups; ///< the union over each group
    Row anywhere;
};

/// Marks every stall, or only those of `name`.
[[nodiscard]] StallMarks markStalls(const Trace& trace, const StallSet& set,
                                    std::optional<StringId> name = {}, const Job& job = {});

/// Marks every stall of a set from updateStalls(), given the earlier set's marks.
[[nodiscard]] StallMarks updateMarks(const Trace& trace, const StallSet& set,
                                     const StallMarks& earlier, const TraceChanges& changes,
                                     const Job& job = {});

/// The longest of the lane's stalls that touch `range`, as an index into the set. Where thousands
/// do, it looks at the first thousands only.
[[nodiscard]] std::optional<std::uint32_t>
longestStallIn(const StallSet& set, const StallMarks::OfLane& lane, TimeRange range);

} // namespace stallview
