#pragma once

#include "core/compare/compare.h"
#include "widgets/figure/timeline_figure.h"

#include <array>

namespace stallview {

/// One run in a figure of two.
struct ComparedTimeline {
    TracePtr trace;
    FigureOptions options; ///< its title is set by the figure
};
using ComparedTimelines = std::array<ComparedTimeline, 2>;

/// "A: run.log". Runs whose files have the same name get their folders too.
[[nodiscard]] std::array<QString, 2> runTitles(const Trace& a, const Trace& b);

/// Both runs whole, from their starts and on one scale.
[[nodiscard]] ComparedTimelines wholeTimelines(const TracePtr& a, const TracePtr& b,
                                               Nanos threshold);

/// A page as high as suits the figure, with its metadata.
[[nodiscard]] Page comparisonPage(const ComparedTimelines& runs, const Comparison& comparison,
                                  double width = 960);

/// The two timelines over the names that changed most. Any thread.
[[nodiscard]] PagePainter comparisonFigure(const ComparedTimelines& runs,
                                           const Comparison& comparison, const Page& page,
                                           const Job& job = {});

} // namespace stallview
