#pragma once

#include "widgets/state/view_state.h"

namespace stallview {

/// The lanes that the window would show, for a figure.
[[nodiscard]] std::vector<FigureLane> figureLanes(const AnalysedTrace& data,
                                                  const Arrangement& arrangement);

/// What the window shows now, as the options of a figure.
[[nodiscard]] FigureOptions figureOfView(const ViewState& state);

} // namespace stallview
