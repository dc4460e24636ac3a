#pragma once

#include "widgets/figure/figure_frame.h"

namespace stallview {

/// Outlines and labels the focus and its cause over a figure's lanes, with an arrow between them.
void paintFocus(QPainter& painter, const FigureFrame& frame, const FigureFocus& focus);

} // namespace stallview
