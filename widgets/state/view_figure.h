#pragma once

#include "widgets/state/view_state.h"

namespace stallview {

/// The lanes that the window would show, for a figure.
[[nodiscard]] std::vector<FigureLane> figureLanes(const AnalysedTrace& data,
                                                  const Arrangement& arrangement);

/// Makes a figure be about `selection`, which is blamed on `blamed`. With `trimLanes` it also
/// leaves out the lanes that are empty in the figure's range, and of a great many those far from
/// the two.
void focusFigure(FigureOptions& options, const AnalysedTrace& data, const Selection& selection,
                 const std::vector<SliceRef>& blamed, bool trimLanes);

/// As focusFigure(), but explains a selected stall itself. Call it on a worker.
void explainInFigure(FigureOptions& options, const AnalysedTrace& data, const Selection& selection,
                     bool trimLanes, const Job& job);

/// Makes a figure show a finding's best example. For one that has none on the timeline, it outlines
/// the culprit's calls on the lane where they take longest. False, with `options` as they were, if
/// there are none either. Call it on a worker.
[[nodiscard]] bool showFindingInFigure(FigureOptions& options, const AnalysedTrace& data,
                                       const Finding& finding, bool trimLanes, const Job& job);

/// What the window shows now, as the options of a figure. The verdict is its caption.
[[nodiscard]] FigureOptions figureOfView(const ViewState& state, bool withSelection = true);

} // namespace stallview
