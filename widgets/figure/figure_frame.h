#pragma once

#include "widgets/figure/timeline_figure.h"
#include "widgets/paint/legend.h"
#include "widgets/paint/stack_painter.h"
#include "widgets/paint/time_ticks.h"

namespace stallview {

/// The options' range, or the whole run if that is empty.
[[nodiscard]] TimeRange figureRange(const Trace& trace, const FigureOptions& options);

[[nodiscard]] double naturalFigureHeight(const Trace& trace, const FigureOptions& options,
                                         double width);

/// Where everything goes on a figure's page. Rectangles are in logical pixels.
struct FigureFrame {
    static constexpr double kMargin = 5;
    static constexpr double kTickLength = 3;
    static constexpr int kCaptionFlags = Qt::AlignLeft | Qt::TextWordWrap;

    FigureFrame(AnalysedPtr analysed, FigureOptions chosen, const Page& page, const Job& job);

    [[nodiscard]] Scene scene() const;

    AnalysedPtr data;
    FigureOptions options;
    Theme theme;
    QFont font;
    QFont titleFont;
    QFont sliceFont;
    double scale = 1; ///< device pixels for each logical one
    PixelGrid grid{{}, 1};
    QRectF title;
    QRectF legendArea;
    QRectF lanes;
    QRectF stack;
    QRectF caption;
    QSizeF pageSize;
    TrackLayout layout;
    TimeTicks ticks;
    std::optional<Legend> legend;
    std::optional<StackSample> sample;
    StackScale stackAxis;
    std::optional<StallMarks> highlighted;

    /// The left, right and bottom of the plot.
    [[nodiscard]] QRectF plot() const { return options.showStack ? stack : lanes; }
};

/// Takes out the lanes that are one slice summing up others, if they are so many that they would
/// leave no room for the rest. Returns how many went.
std::size_t dropCrowdingSummaries(const Trace& trace, std::vector<FigureLane>& lanes);

} // namespace stallview
