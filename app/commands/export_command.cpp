#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/export_map.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/pattern.h"
#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/io/output_file.h"
#include "core/report/panel_list.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"
#include "widgets/common/qt_text.h"
#include "widgets/figure/figure_frame.h"
#include "widgets/print/section_figure.h"
#include "widgets/state/view_figure.h"
#include "widgets/state/view_file.h"

#include <filesystem>

namespace stallview {
namespace {

struct ExportOptions : MapOptions {
    std::optional<Pattern> lanes;
    std::optional<std::string> view;
    std::optional<std::string> numbers;
    std::optional<std::size_t> finding;
    bool caption = false;
    Nanos axisUnit = 0;
    std::optional<ColourMode> colourMode;
    std::optional<Palette> palette;
    bool expand = false;
    bool collapse = false;
    bool noLegend = false;
    bool noStack = false;
};

Nanos parseAxisUnit(const std::string& text) {
    constexpr std::array<Nanos, 5> kUnits{0, 1, kMicrosecond, kMillisecond, kSecond};
    return kUnits[placeAmong({"auto", "ns", "us", "ms", "s"}, text)];
}

std::size_t parseFindingNumber(const std::string& text) {
    const std::int64_t number = parseScaled(text, 0).value_or(0);
    if (number < 1 || text.find_first_not_of("0123456789") != std::string::npos)
        throw UsageError("\"" + text + "\" is not a finding's number, which counts from 1");
    return static_cast<std::size_t>(number);
}

/// Makes the figure be about the finding that was asked for, or else the view's selection.
/// Returns a chart to draw in place of the timeline, if that is the finding's example.
std::optional<Section> tellTheStory(FigureOptions& look, const ExportOptions& options,
                                    const SavedView& view, const AnalysedTrace& data) {
    const Diagnosis diagnosis =
        options.finding || options.caption
            ? std::move(diagnoseRuns(data.trace, TimeRange::all(), options.job).front())
            : Diagnosis();
    if (options.caption)
        look.caption = displayName(diagnosis.verdict);
    const bool trimLanes = !options.lanes && view.arrangement.filter.empty();
    if (!options.finding) {
        look.highlight = view.highlight();
        explainInFigure(look, data, view.selectionFor(data), trimLanes, options.job);
        return {};
    }
    if (*options.finding > diagnosis.findings.size())
        throw UsageError("--finding: the run has " +
                         formatCount(diagnosis.findings.size(), "finding") +
                         "; stallview why lists them");
    const Finding& finding = diagnosis.findings[*options.finding - 1];
    if (!options.title)
        look.title = displayName(finding.title);
    if (std::optional<Section> chart =
            chartOfFinding(finding, data.trace, look.threshold, options.job)) {
        printMessage(
            "note: that finding's example is a chart, which has no lanes, range or caption");
        if (!look.title.isEmpty())
            chart->title = look.title.toStdString() + ". " + chart->title;
        return chart;
    }
    if (!showFindingInFigure(look, data, finding, trimLanes, options.job))
        printMessage("note: that finding has no example on the timeline, so this is the whole run");
    look.range = options.rangeIn(*data.trace, look.range);
    return {};
}

/// The look of the figure: the view's, changed by what the command line says.
FigureOptions figureStyle(const ExportOptions& options, const SavedView& view) {
    FigureOptions look;
    look.title = toQt(options.title.value_or(""));
    look.showLanes = view.display.showLanes;
    look.showStack = view.display.showStack && !options.noStack;
    look.showLegend = !options.noLegend;
    look.showOffloaded = view.display.showOffloaded;
    look.axisUnit = options.axisUnit;
    look.palette = options.palette.value_or(view.palette);
    look.colourMode = options.colourMode.value_or(view.display.colourMode);
    look.foldFrames = view.arrangement.foldFrames && !options.expand;
    return look;
}

LoadRequest requestWithView(const ExportOptions& options, const SavedView& view) {
    LoadRequest request = options.request;
    if (request.paths.empty()) {
        request.paths = view.request.paths;
        request.clockOffsets.insert(view.request.clockOffsets.begin(),
                                    view.request.clockOffsets.end());
    }
    if (!request.options.timeUnit)
        request.options.timeUnit = view.request.options.timeUnit;
    if (!request.options.waitNames)
        request.options.waitNames = view.request.options.waitNames;
    if (request.options.communicationNames.empty())
        request.options.communicationNames = view.request.options.communicationNames;
    if (options.request.paths.empty() && view.request.options.ignoreChecksums)
        request.options.ignoreChecksums = true;
    return request;
}

int runExport(const ExportOptions& options) {
    if (options.map) {
        exportMaps(options, loadOperands(options));
        return ExitDone;
    }
    const std::optional<std::string>& output = options.figure.path;
    if (!output)
        throw UsageError("export needs -o OUT.pdf, OUT.svg or OUT.png");
    const auto placeOf = [](const std::string& path) {
        return (std::filesystem::current_path() / path).lexically_normal();
    };
    if (options.numbers && placeOf(*options.numbers) == placeOf(*output))
        throw UsageError("--numbers and -o name the same file");
    options.figure.check();
    const SavedView view = options.view ? readViewFile(*options.view) : SavedView{};
    FigureOptions look = figureStyle(options, view);

    const Job& job = options.job;
    const LoadRequest request = requestWithView(options, view);
    std::vector<std::string> inputs = request.paths;
    if (options.view)
        inputs.push_back(*options.view);
    guardOutput(options, *output, inputs);
    if (options.numbers)
        guardOutput(options, *options.numbers, inputs);
    const TracePtr trace = loadWithMessages(options, request);
    look.threshold = options.threshold.value_or(view.threshold.value_or(trace->rule.threshold));
    look.range = options.rangeIn(*trace, view.rangeFor(*trace).value_or(figureRange(*trace, {})));
    if (look.range.length() == 0)
        throw UsageError("the range has no length");
    look.markers = view.markersFor(*trace);
    const AnalysedPtr data = analyse(trace, look.threshold, look.showOffloaded, job);
    Arrangement arrangement = view.arrangementFor(*trace);
    if (options.expand || options.collapse)
        arrangement.allLanesExpanded = options.expand;
    look.lanes = figureLanes(*data, arrangement);
    std::erase_if(*look.lanes, [&](FigureLane lane) {
        return options.lanes && !options.lanes->foundIn(trace->lanePath(lane.lane)) &&
               !options.lanes->foundIn(trace->lanes[lane.lane].name);
    });
    if (look.lanes->empty() && options.lanes)
        throw UsageError("--lanes matches no lane" +
                         (trace->lanes.empty()
                              ? ""
                              : "; they have names such as \"" + trace->lanePath(0) + "\""));
    if (!options.lanes && arrangement.filter.empty()) {
        if (const std::size_t dropped = dropCrowdingSummaries(*trace, *look.lanes))
            printMessage("note: left out " + formatCount(dropped, "lane") +
                         " that only sum up others; --lanes . draws every lane");
    }

    const std::optional<Section> chart = tellTheStory(look, options, view, *data);

    startHeadlessQt();
    const Page page =
        options.figure.page(*output, chart ? sectionPage(*chart) : figurePage(*trace, look), job);
    writePage(*output, page,
              chart ? sectionFigure(*chart, page) : timelineFigure(data, look, page, job));
    if (options.numbers)
        writeWholeFile(
            *options.numbers,
            toCsv(chart ? numbersOf(*chart) : figureNumbers(*data, look, kFigureNumberRows, job)));
    return ExitDone;
}

} // namespace

void addExportCommand(Command& program) {
    Command command = program.subcommand(
        "export", "Draw a figure as PDF, SVG or PNG",
        "Example: stallview export run.log --from 12s --to 13s --size 175x90mm -o stall.pdf");
    ExportOptions& options = command.runs(runExport);
    options.figure.addTo(command, "The figure: a .pdf, .svg or .png");
    command.option({"--lanes", "RE", "Only lanes whose name, or \"group / name\", matches"},
                   options.lanes,
                   [](const std::string& text) { return Pattern(text, Pattern::Syntax::Regex); });
    command.option({"--view", "FILE",
                    "Files, range, lanes, threshold, markers and selection\nfrom a saved view"},
                   options.view);
    command.option(
        {"--finding", "N",
         "The best example of the Nth finding of why, with its\nstall and cause labelled"},
        options.finding, parseFindingNumber);
    command.flag("--caption", "Put the verdict under the figure", options.caption);
    command.option({"--title", "TEXT", "A title above the figure"}, options.title);
    command.option({"--unit", "UNIT", "Of the time axis: auto, ns, us, ms or s"}, options.axisUnit,
                   parseAxisUnit);
    command.option({"--colour-by", "WHAT", "state or name"}, options.colourMode,
                   oneOf<ColourMode>({"state", "name"}));
    command.option({"--palette", "NAME", "default, or grapher for the CMSSW script's colours"},
                   options.palette, oneOf<Palette>({"default", "grapher"}));
    command.flag("--expand", "Show every row of every lane", options.expand);
    command.flag("--collapse", "Show each lane as one band", options.collapse);
    command.flag("--no-legend", "Leave out the legend", options.noLegend);
    command.flag("--no-stack", "Leave out the stack plot", options.noStack);
    command.option({"--numbers", "FILE", "Also write the stack plot's numbers as CSV"},
                   options.numbers);
    addForceOption(command, options);
    addRangeOptions(command, options);
    addThresholdOption(command, options);
    addMapOptions(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
