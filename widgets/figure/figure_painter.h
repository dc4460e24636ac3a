#pragma once

#include "widgets/figure/figure_frame.h"

namespace stallview {

void paintFigure(QPainter& painter, const FigureFrame& frame, const Job& job);

} // namespace stallview
