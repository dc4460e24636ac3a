#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/figure_output.h"
#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/compare/compare_table.h"
#include "core/compare/compare_text.h"
#include "core/compare/gate.h"
#include "core/io/number_text.h"
#include "core/report/report.h"
#include "core/write/table_writer.h"
#include "widgets/compare/compare_figure.h"

#include <array>
#include <cmath>
#include <fmt/format.h>
#include <limits>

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
    const double percent = numberFrom<double>(text).value_or(-1);
    if (!std::isfinite(percent) || percent < 0)
        throw UsageError(fmt::format("give a percentage, such as 10, not \"{}\"", given));
    return percent;
}

/// The columns that scripts rely on come first.
Table comparisonForScripts(const Comparison& comparison) {
    static constexpr std::string_view kFirst[] = {"name", "a_total_ns", "b_total_ns",
                                                  "a_stalled_ns", "b_stalled_ns"};
    return withColumns(comparisonTable(comparison), kFirst, true);
}

void writeHeadline(JsonWriter& json, const Comparison& comparison) {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    json.beginObject().key("metric").text(comparison.unit);
    json.key("a").integer(comparison.a.timePerUnit).key("b").integer(comparison.b.timePerUnit);
    json.key("change").real(comparison.headline().ratio().value_or(kNone));
    json.key("a_bytes_per_second").real(comparison.a.bytesPerSecond.value_or(kNone));
    json.key("b_bytes_per_second").real(comparison.b.bytesPerSecond.value_or(kNone));
    json.endObject();
}

void writeExplanation(JsonWriter& json, const Comparison& comparison) {
    json.key("summary").text(describeHeadline(comparison) + ' ' + describeCauses(comparison));
    writeJson(json.key("budget"), budgetChangeTable(comparison));
    json.key("apart").beginObject();
    for (const ApartKind& kind : kApartKinds) {
        json.key(kind.key).beginObject().key("a_ns").integer(comparison.a.apart.*kind.time);
        json.key("b_ns").integer(comparison.b.apart.*kind.time).endObject();
    }
    json.endObject();
    writeJson(json.key("new_findings"), comparison.b.ownFindings);
    writeJson(json.key("gone_findings"), comparison.a.ownFindings);
    json.key("b_incomplete").value(comparison.b.earlyEnd ? comparison.b.earlyEnd->key : Value());
}

std::string comparisonJson(const Comparison& comparison, Nanos threshold, const GateResult& gate) {
    std::string text;
    JsonWriter json(text);
    writeHeadline(json.beginObject().key("headline"), comparison);
    writeExplanation(json, comparison);
    writeJson(json.key("rows"), comparisonForScripts(comparison));
    json.key("a_length_ns").integer(comparison.a.length);
    json.key("b_length_ns").integer(comparison.b.length);
    json.key("length_change").real(comparison.length.ratio().value_or(std::nan("")));
    json.key("threshold_ns").integer(threshold).key("normalised");
    if (comparison.isScaled()) {
        json.beginObject().key("unit").text(comparison.unit);
        json.key("a").integer(static_cast<std::int64_t>(comparison.a.units));
        json.key("b").integer(static_cast<std::int64_t>(comparison.b.units)).endObject();
    } else {
        json.null();
    }
    json.key("regressions").texts(gate.regressions).key("doubts").texts(gate.doubts).endObject();
    return text + '\n';
}

std::string comparisonText(const Comparison& comparison, const Trace& a, const Trace& b) {
    std::vector<Section> sections;
    for (std::string sentences :
         {describeHeadline(comparison), describeCauses(comparison), describeScope(comparison)}) {
        if (!sentences.empty())
            sections.push_back({"", "", Paragraph{std::move(sentences)}});
    }
    if (!comparison.budget.empty()) {
        Table budget = budgetChangeTable(comparison);
        budget.rows.push_back({std::string("all"), comparison.a.timePerUnit,
                               comparison.b.timePerUnit,
                               comparison.b.timePerUnit - comparison.a.timePerUnit});
        sections.push_back(
            {"", "The " + metricOf(comparison), withSignedChanges(std::move(budget))});
    }
    // The name comes last, where a long one pushes nothing aside.
    std::vector<std::string_view> shown = tellingColumns(comparison);
    std::rotate(shown.begin(), shown.begin() + 1, shown.end());
    const auto titles = runTitles(a, b);
    return fmt::format(
        "{}\n{}\n\n{}\n{}", titles[0].toStdString(), titles[1].toStdString(),
        toText(sections, 0, 0),
        comparison.rows.empty()
            ? "Neither run has a finished slice.\n"
            : toText(withSignedChanges(withColumns(comparisonTable(comparison), shown))));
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
    const Nanos threshold = options.thresholdFor(*a);
    const Comparison comparison =
        compareTraces(a, b, {threshold, !options.noNormalise}, options.job);
    const GateResult gate =
        options.failAbove ? applyGate(comparison, *options.failAbove) : GateResult();

    if (figure)
        writeComparisonFigure(options, *figure, wholeTimelines(a, b, threshold), comparison);
    printResult(style == OutputStyle::Json  ? comparisonJson(comparison, threshold, gate)
                : style == OutputStyle::Csv ? toCsv(comparisonForScripts(comparison))
                                            : comparisonText(comparison, *a, *b));
    for (const std::string& sentence : gate.regressions)
        printMessage(sentence);
    for (const std::string& sentence : gate.doubts)
        printMessage(sentence);
    return gate.regressions.empty() ? ExitDone : ExitRegression;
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
    command.option({"A", "", "The baseline: a trace or a folder", Option::Once}, options.runs[0]);
    command.option({"B", "", "The run to judge against it", Option::Once}, options.runs[1]);
    command.option({"--fail-above", "PCT",
                    "Exit with 3 if B ended early, or if a step or a name\ngrew by over PCT "
                    "percent and beyond the noise"},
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
