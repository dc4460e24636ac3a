#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/result_printer.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/load/assembly.h"
#include "core/survey/survey.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

struct SurveyOptions : CommonOptions {
    Shard shard;
};

/// The source comes last, where a long one pushes nothing aside.
void printSurveyText(const Survey& survey) {
    constexpr std::size_t kTitleWidth = 60;
    ResultPrinter printer(OutputStyle::Text, {{"lost_ns", "Lost", ColumnKind::Duration},
                                              {"lost_share", "Share", ColumnKind::Share},
                                              {"length_ns", "Length", ColumnKind::Duration},
                                              {"resources", "Resources", ColumnKind::Integer},
                                              {"finding", "First finding"},
                                              {"gain", "If fixed"},
                                              {"source", "Source"}});
    for (const SurveyRow& row : survey.rows) {
        if (!row.error.empty())
            continue;
        printer.add(std::vector<Value>{
            row.ifBudgeted(row.lost), row.ifBudgeted(row.lostShare), row.length,
            row.ifBudgeted(static_cast<std::int64_t>(row.resources)),
            elided(row.title, kTitleWidth),
            describeGain({.speedup = row.speedup, .bound = row.bound}), row.source});
    }
    printer.finish();
}

void printSurvey(const Survey& survey, OutputStyle style) {
    if (style == OutputStyle::Text)
        return printSurveyText(survey);
    ResultPrinter printer(style, surveyColumns());
    for (const SurveyRow& row : survey.rows)
        printer.add(surveyCells(row));
    printer.finish();
}

/// Returns whether any of it is a warning.
bool reportSurveyTrouble(const Survey& survey) {
    const auto isWarned = [](const SurveyRow& row) { return row.warned; };
    const auto firstWarned = std::find_if(survey.rows.begin(), survey.rows.end(), isWarned);
    bool anyWarning = firstWarned != survey.rows.end();
    if (anyWarning)
        printMessage(
            fmt::format("warning: {} had warnings, which `stallview info` shows; the first is {}",
                        formatCount(static_cast<std::uint64_t>(
                                        std::count_if(firstWarned, survey.rows.end(), isWarned)),
                                    "run"),
                        firstWarned->source));
    for (const SurveyRow& row : survey.rows) {
        if (!row.error.empty())
            printMessage(fmt::format("warning: {}: {}", displayPath(row.source), row.error));
        anyWarning = anyWarning || !row.error.empty();
    }
    if (!survey.passedOver.empty())
        printMessage(fmt::format("note: passed over {} with no trace, such as {}",
                                 formatCount(survey.passedOver.size(), "file"),
                                 survey.passedOver.front()));
    return anyWarning;
}

Survey surveyWithProgress(const SurveyOptions& options) {
    ProgressBar bar;
    const auto show = [&bar](const SurveyProgress& progress) {
        bar.update("Surveying", progress.done, progress.total,
                   [](std::uint64_t files) { return formatCount(files, "file"); });
    };
    return surveyRuns({options.request.paths, options.request.options, options.shard, show},
                      options.job);
}

int runSurvey(const SurveyOptions& options) {
    requireFiles(options.request);
    const Survey survey = surveyWithProgress(options);
    const bool anyWarning = reportSurveyTrouble(survey);
    try {
        printSurvey(survey, options.style);
    } catch (const Cancelled&) {
        // A closed pipe does not change the exit status.
    }
    if (anyWarning && options.strict)
        throw Error("stopped by --strict, as there were warnings");
    // One shard of several may rightly have no run.
    if (options.shard.count == 1 && (survey.rows.empty() || !survey.rows.front().error.empty()))
        throw Error(describePaths(options.request.paths) + ": there is no run that can be read");
    return ExitDone;
}

} // namespace

void addSurveyCommand(Command& program) {
    Command command = program.subcommand("survey", "Rank many runs by the time that they lost",
                                         "Examples:\n"
                                         "  stallview survey logs/\n"
                                         "  stallview survey logs/ traces/ --shard 3/16 --csv");
    SurveyOptions& options = command.runs(runSurvey);
    command.list({"PATH", "", "Traces of any formats, and folders to search"},
                 options.request.paths);
    command.option({"--shard", "I/N", "Only share I of N, counted from 0 or from 1"}, options.shard,
                   parseShard);
    addStyleOptions(command, options);
    addReadOptions(command, options);
    addStrictOption(command, options);
}

} // namespace stallview
