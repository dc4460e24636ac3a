#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/number_text.h"
#include "core/io/output_file.h"
#include "core/report/panel_list.h"
#include "core/report/report.h"
#include "widgets/print/report_document.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

struct ReportOptions : CommonOptions {
    std::optional<std::string> output;
    bool list = false;
    std::vector<std::string> panels;
    PanelSettings settings;
    std::optional<std::size_t> rows;
};

enum class ReportStyle : std::uint8_t { Text, Json, Html, Pdf };

ReportStyle reportStyleOf(const ReportOptions& options) {
    const std::optional<std::string>& output = options.output;
    if (!output)
        return options.style == OutputStyle::Json ? ReportStyle::Json : ReportStyle::Text;
    if (options.list)
        throw UsageError("--list prints to standard output, so it takes no -o.");
    const std::string extension = asciiLower(std::filesystem::path(*output).extension().string());
    if (extension == ".html" || extension == ".htm")
        return ReportStyle::Html;
    if (extension == ".pdf")
        return ReportStyle::Pdf;
    throw UsageError(fmt::format("{}: a report's name must end in .html or .pdf.", *output));
}

void addPanelSetting(PanelSettings& settings, const std::string& pair) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos)
        throw UsageError(fmt::format("give KEY=VALUE, not \"{}\"", pair));
    settings[pair.substr(0, equals)] = pair.substr(equals + 1);
}

std::size_t parseRowCount(const std::string& text) {
    const auto rows = numberFrom<std::size_t>(text);
    if (!rows)
        throw UsageError(fmt::format("give a number, or 0 for all, not \"{}\"", text));
    return *rows;
}

std::vector<Panel> reportPanelsOf(const ReportOptions& options, const TracePtr& trace,
                                  Nanos threshold) {
    std::vector<Panel> all = panelsOf(trace, {threshold});
    if (options.panels.empty()) {
        if (!options.list)
            std::erase_if(all, [](const Panel& panel) { return !panel.inReport; });
        return all;
    }
    std::vector<Panel> chosen;
    for (const std::string& key : options.panels) {
        const auto hasKey = [&key](const Panel& panel) { return panel.key == key; };
        const auto found = std::find_if(all.begin(), all.end(), hasKey);
        if (found == all.end()) {
            std::string keys;
            for (const Panel& panel : all)
                keys += (keys.empty() ? "" : ", ") + panel.key;
            throw UsageError(fmt::format("this trace has no panel \"{}\". It has: {}.", key, keys));
        }
        if (std::none_of(chosen.begin(), chosen.end(), hasKey))
            chosen.push_back(*found);
    }
    return chosen;
}

/// Makes a panel that has the setting "limit" give all of its rows, unless the user sets it.
void liftRowLimits(std::vector<Panel>& panels) {
    for (Panel& panel : panels) {
        panel.compute = [compute = std::move(panel.compute)](const PanelSettings& given,
                                                             const Job& job) {
            PanelSettings settings = given;
            if (!settings["limit"].empty())
                return compute(given, job);
            settings["limit"] = std::to_string(UINT32_MAX);
            PanelContent content = compute(settings, job);
            for (Control& control : content.controls) {
                if (control.key == "limit")
                    control.value.clear();
            }
            return content;
        };
    }
}

int runReport(const ReportOptions& options) {
    const ReportStyle style = reportStyleOf(options);
    std::optional<OutputFile> file;
    if (options.output) {
        guardOutput(options, *options.output);
        file.emplace(*options.output);
    }
    const TracePtr trace = loadOperands(options);
    const Nanos threshold = options.thresholdFor(*trace);

    std::vector<Panel> panels = reportPanelsOf(options, trace, threshold);
    if (!options.list &&
        (options.style == OutputStyle::Json || options.rows || !options.panels.empty()))
        liftRowLimits(panels);
    Report report = makeReport(*trace, threshold, panels, options.settings, options.job);
    if (options.list) {
        printResult(style == ReportStyle::Json ? panelListJson(report) : panelListText(report));
        return ExitDone;
    }
    for (const ReportPanel& panel : report.panels) {
        if (!panel.error.empty() && options.strict)
            throw Error(fmt::format("panel {}: {}", panel.key, panel.error));
    }

    const std::string json = options.style == OutputStyle::Json ? toJson(report) : "";
    if (options.panels.empty())
        dropRepeatedFindings(report);
    // Someone who names a panel wants all of it, unless that would print a book.
    const ReportForm form = style == ReportStyle::Html ? ReportForm::Html : ReportForm::Pdf;
    const std::size_t rowsOfForm = file ? usualRows(form) : 25;
    const std::size_t shown = options.rows.value_or(options.panels.empty() ? rowsOfForm
                                                    : file                 ? 2000
                                                                           : 0);
    if (shown > 0)
        limitRows(report, shown);
    if (file) {
        addExampleChart(report, trace, options.job);
        startHeadlessQt();
        file->write(reportWriter(report, trace, form)(options.job));
        file->commit();
    }
    printResult(style == ReportStyle::Text ? toText(report, shown) : json);
    return ExitDone;
}

} // namespace

void addReportCommand(Command& program) {
    Command command = program.subcommand("report", "Summarise a run in findings, tables and charts",
                                         "Examples:\n"
                                         "  stallview report run.log\n"
                                         "  stallview report job.darshan -o job.html\n"
                                         "  stallview report job.darshan --list\n"
                                         "  stallview report run.log --panel trace --json");
    ReportOptions& options = command.runs(runReport);
    command.option({"-o,--output", "OUT", "Write the report to OUT.html or OUT.pdf"},
                   options.output);
    command.flag("--list", "List the panels, with their settings and choices", options.list);
    command.list({"--panel", "KEY", "Only this panel, in full; may be repeated"}, options.panels);
    command.option(
        {"--set", "KEY=VALUE", "Change a panel's setting; may be repeated", Option::Repeatedly},
        [&options](const std::string& pair) { addPanelSetting(options.settings, pair); });
    command.option(
        {"--rows", "N", "Rows of each table to show, or 0 for all; JSON\nalways has all"},
        options.rows, parseRowCount);
    addForceOption(command, options);
    addJsonOption(command, options);
    addThresholdOption(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
