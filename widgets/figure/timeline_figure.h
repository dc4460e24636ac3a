#pragma once

#include "core/model/table.h"
#include "widgets/figure/page.h"
#include "widgets/paint/slice_colours.h"

namespace stallview {

/// A noted instant or range.
struct Marker {
    TimeRange range;
    std::string note;
    friend bool operator==(const Marker&, const Marker&) = default;
};

struct FigureLane {
    LaneId lane = 0;
    bool expanded = false; ///< every row, and not only what the lane is doing
};

/// What a figure outlines and labels: a stall, a slice or a range, and what that is blamed on.
struct FigureFocus {
    TimeRange range;
    std::optional<LaneId> lane;    ///< empty: across all lanes
    std::optional<SliceRef> slice; ///< empty: the lane's whole height
    QString label;
    std::vector<SliceRef> blamed; ///< most to blame first
    QString causeLabel;           ///< of the first of them
    QString subject;              ///< follows the label, unless it is the figure's title
};

/// What a figure of a timeline shows.
struct FigureOptions {
    TimeRange range; ///< if empty, the whole run
    Nanos threshold = 0;
    std::optional<std::vector<FigureLane>> lanes; ///< from the top; by default all
    QString title;
    bool showLanes = true;
    bool showStack = true;
    bool showLegend = true;
    bool showStalls = true;    ///< the hatched waits
    bool showOffloaded = true; ///< states with StateRole::Offloaded
    Nanos axisUnit = 0;        ///< 0: chosen to suit the range
    Palette palette = Palette::ColourBlindSafe;
    ColourMode colourMode = ColourMode::ByState;
    std::vector<Marker> markers;
    bool foldFrames = true; ///< see rowsToFold()
    bool showPeaks = false; ///< behind the stack plot's means, the most that ran at once
    std::optional<FigureFocus> focus;
    std::optional<std::string> highlight; ///< the stalls of other names are dimmed
    QString caption;                      ///< sentences under the figure
};

/// A page `width` logical pixels wide and as high as suits the lanes, with its metadata.
[[nodiscard]] Page figurePage(const Trace& trace, const FigureOptions& options, double width = 960);

/// Does the analysis and returns what paints the figure on `page`. Any thread.
[[nodiscard]] PagePainter timelineFigure(const TracePtr& trace, const FigureOptions& options,
                                         const Page& page, const Job& job = {});

/// The same for a trace already analysed with the options' threshold.
[[nodiscard]] PagePainter timelineFigure(const AnalysedPtr& data, const FigureOptions& options,
                                         const Page& page, const Job& job = {});

inline constexpr int kFigureNumberRows = 1000;

/// The stack plot's numbers: the mean of each layer in `columns` equal parts of the range.
[[nodiscard]] Table figureNumbers(const AnalysedTrace& data, const FigureOptions& options,
                                  int columns, const Job& job = {});

} // namespace stallview
