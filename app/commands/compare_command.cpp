#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compare/compare_table.h"
#include "core/write/table_writer.h"
#include "widgets/compare/compare_figure.h"

#include <array>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

struct CompareOptions : CommonOptions {
    std::array<std::string, 2> runs;
    std::optional<double> failAbove; ///< in percent
    bool noNormalise = false;
    FigureOutput figure;
};

double parsePercent(const std::string& given) {
    std::string_view text = given;
    text.remove_suffix(text.ends_with('%') ? 1 : 0);
    double percent = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), percent);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size() ||
        !std::isfinite(percent) || percent < 0)
        throw UsageError(fmt::format("give a percentage, such as 10, not \"{}\"", given));
    return percent;
}

/// The columns that scripts rely on come first.
Table comparisonForScripts(const Comparison& comparison) {
    static constexpr std::string_view kFirst[] = {"name", "a_total_ns", "b_total_ns",
                                                  "a_stalled_ns", "b_stalled_ns"};
    return withColumns(comparisonTable(comparison), kFirst, true);
}

std::string comparisonJson(const Comparison& comparison, Nanos threshold,
                           const std::vector<std::string>& regressions) {
    std::string text;
    JsonWriter json(text);
    json.beginObject().key("rows");
    writeJson(json, comparisonForScripts(comparison));
    json.key("a_length_ns")
        .integer(comparison.lengthA)
        .key("b_length_ns")
        .integer(comparison.lengthB);
    json.key("length_change").real(comparison.length.ratio().value_or(std::nan("")));
    json.key("threshold_ns").integer(threshold).key("normalised");
    if (const auto& work = comparison.work) {
        json.beginObject()
            .key("unit")
            .text(work->unit)
            .key("a")
            .integer(static_cast<std::int64_t>(work->a));
        json.key("b").integer(static_cast<std::int64_t>(work->b)).endObject();
    } else {
        json.null();
    }
    json.key("regressions").beginArray();
    for (const std::string& sentence : regressions)
        json.text(sentence);
    json.endArray().endObject();
    return text + '\n';
}

std::string comparisonText(const Comparison& comparison, const Trace& a, const Trace& b) {
    // The name comes last, where a long one pushes nothing aside.
    static constexpr std::string_view kShown[] = {
        "a_total_ns",  "b_total_ns",  "total_change_ns", "total_change", "a_count", "b_count",
        "a_median_ns", "b_median_ns", "a_stalled_ns",    "b_stalled_ns", "verdict", "name"};
    const auto titles = runTitles(a, b);
    return fmt::format(
        "{}\n{}\n{}\n\n{}", titles[0].toStdString(), titles[1].toStdString(),
        printable(describeComparison(comparison)),
        comparison.rows.empty()
            ? "Neither run has a finished slice.\n"
            : toText(withColumns(withSignedChanges(comparisonTable(comparison)), kShown)));
}

void writeComparisonFigure(const CompareOptions& options, const std::string& path,
                           const ComparedTimelines& runs, const Comparison& comparison) {
    startHeadlessQt();
    const Page page = options.figure.page(path, comparisonPage(runs, comparison), options.job);
    writePage(path, page, comparisonFigure(runs, comparison, page, options.job));
}

int runCompare(const CompareOptions& options) {
    const OutputStyle style = options.style;
    const std::optional<std::string>& figure = options.figure.path;
    if (figure) {
        options.figure.check();
        guardOutput(options, *figure, {options.runs[0], options.runs[1]});
    } else if (options.figure.size || options.figure.dpi) {
        throw UsageError("--size and --dpi apply to a figure: add -o FIGURE.");
    }
    if (options.runs[0] == "-" && options.runs[1] == "-")
        throw UsageError("only one of the runs can come from standard input.");

    const auto load = [&](const std::string& path) {
        LoadRequest request = options.request;
        request.paths = {path};
        return loadWithMessages(options, std::move(request));
    };
    const TracePtr a = load(options.runs[0]);
    const TracePtr b = load(options.runs[1]);
    requireComparable(*a, *b);
    const Nanos threshold = options.thresholdFor(*a);
    const Job& job = options.job;
    const Comparison comparison =
        compareRuns(profileRun(*a, threshold, job), profileRun(*b, threshold, job),
                    options.noNormalise ? std::nullopt : differingWork(*a, *b));
    const auto regressions = options.failAbove ? regressionsOver(comparison, *options.failAbove)
                                               : std::vector<std::string>();

    if (figure)
        writeComparisonFigure(options, *figure, wholeTimelines(a, b, threshold), comparison);
    printResult(style == OutputStyle::Json  ? comparisonJson(comparison, threshold, regressions)
                : style == OutputStyle::Csv ? toCsv(comparisonForScripts(comparison))
                                            : comparisonText(comparison, *a, *b));
    for (const std::string& sentence : regressions)
        printMessage(sentence);
    return regressions.empty() ? ExitDone : ExitRegression;
}

} // namespace

void addCompareCommand(Command& program) {
    Command command =
        program.subcommand("compare", "Show what got slower from one run to another",
                           "Examples:\n"
                           "  stallview compare before.log after.log\n"
                           "  stallview compare main.json branch.json --fail-above 10\n"
                           "  stallview compare before.log after.log -o change.pdf");
    CompareOptions& options = command.runs(runCompare);
    command.option({"A", "", "The baseline: a trace or a folder", Option::Once}, options.runs[0],
                   std::identity());
    command.option({"B", "", "The run to judge, in the same format", Option::Once}, options.runs[1],
                   std::identity());
    command.option(
        {"--fail-above", "PCT",
         "Exit with 3 if the length, or a name with 1% of\nthe time, grew by over PCT percent"},
        options.failAbove, parsePercent);
    command.flag("--no-normalise", "Do not scale B to A's number of events or steps",
                 options.noNormalise);
    options.figure.addTo(command, "Also draw both runs and the changes, as .pdf, .svg\nor .png");
    addForceOption(command, options);
    addStyleOptions(command, options);
    addThresholdOption(command, options);
    addLoadOptions(command, options);
    addStrictOption(command, options);
}

} // namespace stallview
