#pragma once

#include "widgets/state/view_state.h"

// The ways from a diagnosis to the timeline.
namespace stallview {

/// What a link of a diagnosis stands for on the timeline: a stall where it points at one, or else a
/// slice or a range. Empty if it leads elsewhere. The link must be for the trace of `data`.
[[nodiscard]] Selection exampleOf(const AnalysedTrace& data, const Link& link);
/// As exampleOf() for the finding's link, but a stall wherever one belongs to the finding.
[[nodiscard]] Selection exampleOf(const AnalysedTrace& data, const Finding& finding);

// These need the state to have a diagnosis.

/// A link of the state's diagnosis, for the snapshot that is on show now.
[[nodiscard]] Link currentLink(const ViewState& state, const Link& link);
/// Each lands on the best example, and sets the topic. A link to a panel is left to the caller.
void goToFinding(ViewState& state, std::size_t number);
void goToBudgetPart(ViewState& state, std::size_t number);
/// The run's repeated work with a little margin, and the example of its top finding.
[[nodiscard]] TimeRange openingRange(const ViewState& state);
/// The lane of the top finding's example.
[[nodiscard]] std::optional<LaneId> openingLane(const ViewState& state);

/// To the top finding's longest stall, or without one to goToWorstStall(). The topic says which.
void goToTopStall(ViewState& state);

/// "host: aten::linear"
[[nodiscard]] std::string titleOfPart(const BudgetPart& part);
/// "12.3% of the time of 8 threads over 14.6 s"
[[nodiscard]] std::string describeShare(const Budget& budget, Nanos time);

} // namespace stallview
