#pragma once

#include "core/analysis/search.h"
#include "core/analysis/stall_set.h"
#include "core/model/table.h"

#include <variant>

namespace stallview {

/// A measured range.
struct Area {
    TimeRange range;
    std::vector<LaneId> lanes; ///< empty: all
    bool isExample = false;    ///< a link led here, so it does not become the scope of the panels
    friend bool operator==(const Area&, const Area&) = default;
};

/// An instant across all lanes.
struct Moment {
    Nanos time = 0;
    friend bool operator==(Moment, Moment) = default;
};

/// A SliceRef may be an instant: see kInstantRow.
using Selection = std::variant<std::monostate, SliceRef, Stall, Area, Moment>;

[[nodiscard]] inline bool isNothing(const Selection& selection) noexcept {
    return std::holds_alternative<std::monostate>(selection);
}

/// An Area, or a Moment if the range has no length.
[[nodiscard]] Selection selectionOf(TimeRange range, std::vector<LaneId> lanes = {},
                                    bool isExample = false);

[[nodiscard]] std::optional<TimeRange> rangeOf(const Trace& trace, const Selection& selection);
[[nodiscard]] std::optional<LaneId> laneOf(const Selection& selection);
/// The selected slice, or the slice of the selected stall.
[[nodiscard]] std::optional<SliceRef> sliceOf(const Trace& trace, const Selection& selection);
/// As sliceOf(), but empty for an instant.
[[nodiscard]] std::optional<SliceRef> lastingSliceOf(const Trace& trace,
                                                     const Selection& selection);

/// Finds a lane, slice or selection of one snapshot in a later one. What is gone maps to nothing.
class SnapshotMap {
public:
    /// All three must outlive this. `stalls` are those of `to`.
    SnapshotMap(const Trace& from, const Trace& to, const StallSet& stalls);

    [[nodiscard]] std::optional<LaneId> lane(LaneId old) const;
    [[nodiscard]] std::optional<SliceRef> slice(SliceRef old) const;
    [[nodiscard]] Selection selection(const Selection& old) const;
    [[nodiscard]] Link link(Link old) const;

private:
    const Trace& m_from;
    const Trace& m_to;
    const StallSet& m_stalls;
    std::vector<std::optional<LaneId>> m_lanes;
};

/// The index of a stall in a set, if it is there.
[[nodiscard]] std::optional<std::uint32_t> indexOf(const StallSet& set, const Stall& stall);
/// The set's own stall of that lane and time, if it has one.
[[nodiscard]] std::optional<Stall> stallAt(const StallSet& set, LaneId lane, TimeRange range);

} // namespace stallview
