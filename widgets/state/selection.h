#pragma once

#include "core/analysis/search.h"
#include "core/analysis/stall_set.h"

#include <variant>

namespace stallview {

/// A measured range.
struct Area {
    TimeRange range;
    std::vector<LaneId> lanes; ///< empty: all
    friend bool operator==(const Area&, const Area&) = default;
};

/// An instant across all lanes.
struct Moment {
    Nanos time = 0;
    friend bool operator==(Moment, Moment) = default;
};

/// A SliceRef may be an instant: see kInstantRow.
using Selection = std::variant<std::monostate, SliceRef, Stall, Area, Moment>;

/// An Area, or a Moment if the range has no length.
[[nodiscard]] Selection selectionOf(TimeRange range, std::vector<LaneId> lanes = {});

[[nodiscard]] std::optional<TimeRange> rangeOf(const Trace& trace, const Selection& selection);
[[nodiscard]] std::optional<LaneId> laneOf(const Selection& selection);
/// The selected slice, or the slice of the selected stall.
[[nodiscard]] std::optional<SliceRef> sliceOf(const Trace& trace, const Selection& selection);

/// The same thing in a later snapshot, or nothing if it is gone.
[[nodiscard]] Selection carriedOver(const Selection& selection, const Trace& from, const Trace& to,
                                    const StallSet& stalls);

/// The index of a stall in a set, if it is there.
[[nodiscard]] std::optional<std::uint32_t> indexOf(const StallSet& set, const Stall& stall);

} // namespace stallview
