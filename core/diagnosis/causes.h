#pragma once

#include "core/diagnosis/explanation.h"
#include "core/model/panel.h"

namespace stallview {

inline constexpr std::string_view kUnexplained = "unexplained";

struct CauseTotal {
    std::string kind;
    std::string name;
    Nanos total = 0;
    Nanos proven = 0; ///< the part of `total` that the trace proves
    std::uint64_t stalls = 0;
    Stall worst; ///< the stall that gave it the most time
};

struct CauseTotals {
    /// The time that lanes spent stalled. Stalls that overlap on a lane count once.
    Nanos stalled = 0;
    std::vector<CauseTotal> causes; ///< largest first; their totals add up to `stalled`
};

/// Explains every stall, clipped to `range`. Time that overlapping stalls share goes to the one
/// that began first. With no explainer, all is unexplained.
[[nodiscard]] CauseTotals totalCauses(const StallSet& set, const Explainer* explainer,
                                      TimeRange range = TimeRange::all(), const Job& job = {});

/// A row for each cause; each links to its worst stall's time and lane.
[[nodiscard]] Table causeTable(const CauseTotals& totals);

} // namespace stallview
