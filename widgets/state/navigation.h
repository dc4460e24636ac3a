#pragma once

#include "core/model/table.h"
#include "widgets/state/view_state.h"

// The ways of moving through a trace. Each needs the state to have data.
namespace stallview {

/// A factor under 1 zooms in. `anchor` stays where it is on screen.
void zoomAround(ViewState& state, Nanos anchor, double factor);
/// Around the pointer, or else the selection if it is in view, or else the middle.
void zoomBy(ViewState& state, double factor);
/// By a share of the visible range; positive is later.
void panBy(ViewState& state, double share);
/// Returns `range` with some of what comes before and after. An instant gets a little of `view`.
[[nodiscard]] TimeRange withContext(TimeRange range, TimeRange view);
/// Returns `view`, widened if that is needed to see a good part of `cause`.
[[nodiscard]] TimeRange rangeWithCause(TimeRange view, TimeRange cause);
/// Zooms to `range` with its context.
void zoomTo(ViewState& state, TimeRange range);
void zoomToSelection(ViewState& state);

/// Selects, reveals the lane, and pans if the selection is out of view.
void show(ViewState& state, const Selection& selection);
/// Selects, reveals the lane and zooms.
void landOn(ViewState& state, const Selection& selection);
void clearSelection(ViewState& state);

/// The longest stall of the name that stalled most.
void goToWorstStall(ViewState& state);
/// In order of time among the stalls of the highlighted name, or among all. Wraps round.
void stepStall(ViewState& state, bool forward);
/// Along the selected slice's row. With nothing selected, to the first slice in view.
void stepSlice(ViewState& state, bool forward);
void goToParent(ViewState& state);
void goToChild(ViewState& state);
/// Along a flow of the selected slice, once the relations have arrived.
void followFlow(ViewState& state, bool forward);
void stepHit(ViewState& state, bool forward);
void goToNextMarker(ViewState& state);

/// Follows any link but one to a panel.
void follow(ViewState& state, const Link& link);

} // namespace stallview
