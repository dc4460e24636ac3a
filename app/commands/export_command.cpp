#include "app/commands/common_options.h"
#include "app/commands/export_map.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/pattern.h"
#include "core/base/units.h"
#include "core/io/output_file.h"
#include "core/write/table_writer.h"
#include "widgets/common/qt_text.h"
#include "widgets/figure/figure_frame.h"
#include "widgets/state/view_figure.h"
#include "widgets/state/view_file.h"

namespace stallview {
namespace {

/// The look of the figure: the view's, changed by what the command line says.
FigureOptions figureStyle(const Arguments& arguments, const SavedView& view) {
    constexpr std::array<Nanos, 5> kUnits{0, 1, kMicrosecond, kMillisecond, kSecond};
    FigureOptions options;
    options.title = toQt(arguments.value("title").value_or(""));
    options.showLanes = view.display.showLanes;
    options.showStack = view.display.showStack && !arguments.has("no-stack");
    options.showLegend = !arguments.has("no-legend");
    options.showOffloaded = view.display.showOffloaded;
    options.axisUnit = kUnits[choiceOf(arguments, "unit", {"auto", "ns", "us", "ms", "s"})];
    options.palette = static_cast<Palette>(choiceOf(arguments, "palette", {"default", "grapher"},
                                                    static_cast<std::size_t>(view.palette)));
    options.colourMode =
        static_cast<ColourMode>(choiceOf(arguments, "colour-by", {"state", "name"},
                                         static_cast<std::size_t>(view.display.colourMode)));
    return options;
}

LoadRequest requestWithView(const Arguments& arguments, const SavedView& view) {
    LoadRequest request = requestOf(arguments);
    if (request.paths.empty()) {
        request.paths = view.request.paths;
        request.clockOffsets.insert(view.request.clockOffsets.begin(),
                                    view.request.clockOffsets.end());
    }
    if (!request.options.timeUnit)
        request.options.timeUnit = view.request.options.timeUnit;
    if (!request.options.waitNames)
        request.options.waitNames = view.request.options.waitNames;
    return request;
}

int runExport(const Arguments& arguments) {
    if (arguments.has("map"))
        return exportMaps(arguments, loadOperands(arguments));
    const std::optional<std::string> output = arguments.value("output");
    if (!output)
        throw UsageError("export needs -o OUT.pdf, OUT.svg or OUT.png");
    checkFigureOptions(arguments, *output);
    const Pattern lanePattern(arguments.value("lanes").value_or(""), Pattern::Syntax::Regex);
    const SavedView view =
        arguments.has("view") ? readViewFile(*arguments.value("view")) : SavedView{};
    FigureOptions options = figureStyle(arguments, view);

    const Job job = jobOf(arguments);
    const LoadRequest request = requestWithView(arguments, view);
    const TracePtr trace = loadWithMessages(arguments, request);
    options.threshold = view.threshold && !arguments.has("threshold")
                            ? *view.threshold
                            : thresholdOf(arguments, *trace);
    options.range =
        rangeOf(arguments, *trace, view.rangeFor(*trace).value_or(figureRange(*trace, {})));
    if (options.range.length() == 0)
        throw UsageError("the range has no length");
    options.markers = view.markersFor(*trace);
    const AnalysedPtr data = analyse(trace, options.threshold, options.showOffloaded, job);
    Arrangement arrangement = view.arrangementFor(*trace);
    if (arguments.has("expand") || arguments.has("collapse"))
        arrangement.allLanesExpanded = arguments.has("expand");
    options.lanes = figureLanes(*data, arrangement);
    std::erase_if(*options.lanes, [&](FigureLane lane) {
        return !lanePattern.foundIn(trace->lanePath(lane.lane)) &&
               !lanePattern.foundIn(trace->lanes[lane.lane].name);
    });
    if (options.lanes->empty() && arguments.has("lanes"))
        throw UsageError("--lanes matches no lane" +
                         (trace->lanes.empty()
                              ? ""
                              : "; they have names such as \"" + trace->lanePath(0) + "\""));
    if (!arguments.has("lanes") && arrangement.filter.empty()) {
        if (const std::size_t dropped = dropCrowdingSummaries(*trace, *options.lanes))
            printMessage("note: left out " + formatCount(dropped, "lane") +
                         " that only sum up others; --lanes . draws every lane");
    }

    std::vector<std::string> inputs = inputPaths(arguments, *trace);
    inputs.insert(inputs.end(), request.paths.begin(), request.paths.end());
    startHeadlessQt();
    const Page page = pageOf(arguments, *output, figurePage(*trace, options));
    writePage(*output, page, timelineFigure(data, options, page, job), inputs);
    if (const std::optional<std::string> path = arguments.value("numbers")) {
        OutputFile file(*path, inputs);
        file.write(toCsv(figureNumbers(*data, options, kFigureNumberRows, job)));
        file.commit();
    }
    return ExitDone;
}

} // namespace

Command exportCommand() {
    const std::vector<Option> own = {
        {"output", "OUT", "The figure: a .pdf, .svg or .png", 'o'},
        {"size", "WxH", "In pixels (1600x900), or ending in mm or in (175x90mm)"},
        {"dpi", "N",
         "Resolution of a PNG, and the finest detail of a vector figure (default: 300, or 96 with "
         "a size in pixels)"},
        {"lanes", "RE", "Only lanes whose name, or \"group / name\", matches"},
        {"view", "FILE", "Files, range, lanes, threshold and markers from a saved view"},
        {"title", "TEXT", "A title above the figure"},
        {"unit", "UNIT", "Of the time axis: auto, ns, us, ms or s"},
        {"colour-by", "WHAT", "state or name"},
        {"palette", "NAME", "default, or grapher for edmStreamStallGrapher.py's colours"},
        {"expand", "", "Show every row of every lane"},
        {"collapse", "", "Show each lane as one band"},
        {"no-legend", "", "Leave out the legend"},
        {"no-stack", "", "Leave out the stack plot"},
        {"numbers", "FILE", "Also write the stack plot's numbers as CSV"},
    };
    return {
        .name = "export",
        .summary = "Draw a figure as PDF, SVG or PNG",
        .options = own + rangeOptions() + thresholdOption() + mapOptions() + loadOptions(),
        .footer =
            "Example: stallview export run.log --from 12s --to 13s --size 175x90mm -o stall.pdf",
        .run = runExport};
}

} // namespace stallview
