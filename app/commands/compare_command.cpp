#include "app/commands/command.h"
#include "app/commands/common_options.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/terminal.h"
#include "core/analysis/compare_table.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/write/table_writer.h"
#include "widgets/compare/compare_figure.h"

#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

std::optional<double> compareLimitOf(const Arguments& arguments) {
    const auto given = arguments.value("fail-above");
    if (!given)
        return {};
    std::string_view text = *given;
    text.remove_suffix(text.ends_with('%') ? 1 : 0);
    double percent = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), percent);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size() ||
        !std::isfinite(percent) || percent < 0)
        throw UsageError(
            fmt::format("--fail-above takes a percentage, such as 10, not \"{}\".", *given));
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

void writeComparisonFigure(const Arguments& arguments, const std::string& path,
                           const ComparedTimelines& runs, const Comparison& comparison) {
    std::vector<std::string> inputs;
    for (const ComparedTimeline& run : runs) {
        for (std::string& input : inputPaths(arguments, *run.trace))
            inputs.push_back(std::move(input));
    }
    startHeadlessQt();
    const Page page = pageOf(arguments, path, comparisonPage(runs, comparison));
    writePage(path, page, comparisonFigure(runs, comparison, page, jobOf(arguments)), inputs);
}

int runCompare(const Arguments& arguments) {
    const OutputStyle style = styleOf(arguments);
    const std::optional<double> limit = compareLimitOf(arguments);
    const auto figure = arguments.value("output");
    if (figure)
        checkFigureOptions(arguments, *figure);
    else if (arguments.has("size") || arguments.has("dpi"))
        throw UsageError("--size and --dpi apply to a figure: add -o FIGURE.");
    if (arguments.operands[0] == "-" && arguments.operands[1] == "-")
        throw UsageError("only one of the runs can come from standard input.");

    const auto load = [&](const std::string& path) {
        LoadRequest request = requestOf(arguments);
        request.paths = {path};
        return loadWithMessages(arguments, std::move(request));
    };
    const TracePtr a = load(arguments.operands[0]);
    const TracePtr b = load(arguments.operands[1]);
    requireComparable(*a, *b);
    const Nanos threshold = thresholdOf(arguments, *a);
    const Job job = jobOf(arguments);
    const Comparison comparison =
        compareRuns(profileRun(*a, threshold, job), profileRun(*b, threshold, job),
                    arguments.has("no-normalise") ? std::nullopt : differingWork(*a, *b));
    const auto regressions =
        limit ? regressionsOver(comparison, *limit) : std::vector<std::string>();

    if (figure)
        writeComparisonFigure(arguments, *figure, wholeTimelines(a, b, threshold), comparison);
    printResult(style == OutputStyle::Json  ? comparisonJson(comparison, threshold, regressions)
                : style == OutputStyle::Csv ? toCsv(comparisonForScripts(comparison))
                                            : comparisonText(comparison, *a, *b));
    for (const std::string& sentence : regressions)
        printMessage(sentence);
    return regressions.empty() ? ExitDone : ExitRegression;
}

} // namespace

Command compareCommand() {
    return {
        .name = "compare",
        .summary = "Show what got slower from one run to another",
        .operandName = "RUN",
        .operandHelp = "A, the baseline, then B: each a trace or a folder, in the same format",
        .minOperands = 2,
        .maxOperands = 2,
        .options =
            std::vector<Option>{
                {"fail-above", "PCT",
                 "Exit with 3 if the length, or a name with 1% of the time, grew by over PCT "
                 "percent"},
                {"no-normalise", "", "Do not scale B to A's number of events or steps"},
                {"output", "FIGURE", "Also draw both runs and the changes, as .pdf, .svg or .png",
                 'o'},
                {"size", "WxH", "The figure's size: pixels, or ending in mm or in"},
                {"dpi", "N", "The figure's resolution"},
            } +
            styleOptions() + thresholdOption() + loadOptions(),
        .footer = "Examples:\n"
                  "  stallview compare before.log after.log\n"
                  "  stallview compare main.json branch.json --fail-above 10\n"
                  "  stallview compare before.log after.log -o change.pdf",
        .run = runCompare,
    };
}

} // namespace stallview
