#pragma once

#include "core/base/job.h"
#include "core/model/finding.h"
#include "core/model/state.h"

// How a format describes its summaries. The window, `report` and `export` show these in general
// ways, so that none of them names a format. All text is plain text.
namespace stallview {

struct Paragraph {
    std::string text;
};

/// Single named values. In JSON, an object by each column's key.
struct Facts {
    std::vector<std::pair<Column, Value>> entries;
};

struct Findings {
    std::vector<Finding> entries;
};

struct Axis {
    std::string title;
    ColumnKind kind = ColumnKind::Real; ///< a Time axis holds nanoseconds from the trace's start
};

struct Series {
    std::string name;
    Hue hue = Hue::Blue;
    std::vector<double> values; ///< one for each category or x
};

/// Also a histogram, with bins as its categories.
struct BarChart {
    std::vector<std::string> categories;
    std::vector<Series> series;
    std::string categoryTitle;
    Axis value;
    bool stacked = false;
    bool horizontal = false; ///< for long names
    std::function<Link(std::size_t category)> link;
};

struct LineChart {
    std::vector<double> x;
    std::vector<Series> series;
    Axis xAxis;
    Axis yAxis;
};

/// A straight line between two places of a ScatterChart. One too short to see is drawn as a dot.
struct ChartMark {
    double x0 = 0;
    double y0 = 0;
    double x1 = 0;
    double y1 = 0;
};

struct MarkSeries {
    std::string name;
    Hue hue = Hue::Blue;
    std::vector<ChartMark> marks; ///< in any order
};

/// Points or segments anywhere in a plane, such as the accesses to a file by time and offset.
struct ScatterChart {
    std::vector<MarkSeries> series;
    Axis xAxis;
    Axis yAxis;
    std::function<Link(std::size_t series, std::size_t mark)> link;
};

struct HeatMap {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<double> cells; ///< [y * width + x], y upward; NaN is absent, unlike 0
    Axis xAxis;
    Axis yAxis;
    Axis value;
    /// The width of a column on the x axis. 0: a grid of square cells numbered from 0.
    double columnWidth = 0;
    std::string colourMap = "plasma"; ///< one of kColourMaps
    std::function<Link(std::size_t x, std::size_t y)> link;
    bool logarithmic = false; ///< the colours follow the logarithm of the positive values
    bool edgeTotals = false;  ///< bars along two edges show the sum of each column and row
};

inline constexpr const char* kColourMaps[] = {"plasma", "viridis", "inferno", "cividis", "grey"};

/// A whole and its parts as one bar, such as a run's budget.
struct ShareBar {
    struct Part {
        std::string name;
        Hue hue = Hue::Blue;
        double value = 0;
        bool hatched = false; ///< for lost time, which is drawn like a stall
        Link link;
    };

    std::vector<Part> parts;
    Axis value;
};

/// A tree of merged call stacks, in which each frame is as wide as its weight.
struct FlameGraph {
    struct Frame {
        std::string name;
        std::uint32_t depth = 0; ///< 0 for a root
        Nanos total = 0;         ///< its own weight and that of the frames under it
        bool dimmed = false;     ///< a search is on, and the name does not match it
    };

    std::vector<Frame> frames; ///< depth first: a frame comes directly before those under it
    std::string weightTitle;   ///< "Time", "GPU time launched"
    /// Gives both the slice that adds most to the frame and the name of that slice.
    std::function<Link(std::size_t frame)> link;
};

struct Section {
    std::string key;   ///< in JSON; unique within its panel
    std::string title; ///< may be empty
    std::variant<Paragraph, Facts, Findings, Table, BarChart, LineChart, HeatMap, ScatterChart,
                 ShareBar, FlameGraph>
        content;
};

struct Control {
    enum class Kind : std::uint8_t { Choice, Text, Toggle };

    std::string key;
    std::string title;
    Kind kind = Kind::Text;
    std::string value;                ///< in force; a Toggle is "true" or "false"
    std::vector<std::string> choices; ///< of a Choice
    std::string hint;                 ///< placeholder of a Text
};

/// A panel's answer to some settings. The controls come with it, since their choices can depend
/// on each other.
struct PanelContent {
    std::vector<Control> controls;
    std::vector<Section> sections;
};

/// The part of a trace that panels are asked about.
struct PanelScope {
    Nanos threshold = 0;
    TimeRange range = TimeRange::all();
    std::vector<LaneId> lanes; ///< sorted; empty stands for all
};

struct Panel {
    std::string key; ///< in JSON, in links and for `report --panel`
    std::string title;
    /// Runs on a worker and owns what it needs. A setting that is absent has its default. Throws
    /// UsageError for a bad setting and Error when the data is unusable; that empties only this
    /// panel.
    std::function<PanelContent(const PanelSettings&, const Job&)> compute;
    bool inReport = true; ///< false for one that is only useful when explored
};

} // namespace stallview
