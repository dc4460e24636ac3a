#include "app/commands/command.h"
#include "app/commands/common_options.h"
#include "app/commands/headless_qt.h"
#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/registry.h"
#include "core/io/output_file.h"
#include "core/report/report.h"
#include "widgets/print/report_document.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

enum class ReportStyle : std::uint8_t { Text, Json, Html, Pdf };

ReportStyle reportStyleOf(const Arguments& arguments) {
    const auto output = arguments.value("output");
    if (!output)
        return arguments.has("json") ? ReportStyle::Json : ReportStyle::Text;
    if (arguments.has("list"))
        throw UsageError("--list prints to standard output, so it takes no -o.");
    const std::string extension = asciiLower(std::filesystem::path(*output).extension().string());
    if (extension == ".html" || extension == ".htm")
        return ReportStyle::Html;
    if (extension == ".pdf")
        return ReportStyle::Pdf;
    throw UsageError(fmt::format("{}: a report's name must end in .html or .pdf.", *output));
}

PanelSettings reportSettingsOf(const Arguments& arguments) {
    PanelSettings settings;
    for (const std::string& setting : arguments.values("set")) {
        const std::size_t equals = setting.find('=');
        if (equals == 0 || equals == std::string::npos)
            throw UsageError(fmt::format("--set takes KEY=VALUE, not \"{}\".", setting));
        settings[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    return settings;
}

std::optional<std::size_t> reportRowsOf(const Arguments& arguments) {
    const auto text = arguments.value("rows");
    if (!text)
        return {};
    std::size_t rows = 0;
    const auto result = std::from_chars(text->data(), text->data() + text->size(), rows);
    if (result.ec != std::errc() || result.ptr != text->data() + text->size())
        throw UsageError(fmt::format("--rows takes a number, or 0 for all, not \"{}\".", *text));
    return rows;
}

std::vector<Panel> reportPanelsOf(const Arguments& arguments, const TracePtr& trace,
                                  Nanos threshold) {
    const Format& format = formatOf(*trace);
    std::vector<Panel> all = format.panels(trace, {threshold});
    all.insert(all.begin(), tracePanel(trace, std::string(format.title()), threshold));
    if (!arguments.has("panel")) {
        if (!arguments.has("list"))
            std::erase_if(all, [](const Panel& panel) { return !panel.inReport; });
        return all;
    }
    std::vector<Panel> chosen;
    for (const std::string& key : arguments.values("panel")) {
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

int runReport(const Arguments& arguments) {
    const ReportStyle style = reportStyleOf(arguments);
    const PanelSettings settings = reportSettingsOf(arguments);
    const std::optional<std::size_t> rows = reportRowsOf(arguments);
    const TracePtr trace = loadOperands(arguments);
    const Nanos threshold = thresholdOf(arguments, *trace);
    std::optional<OutputFile> file;
    if (const auto output = arguments.value("output"))
        file.emplace(*output, inputPaths(arguments, *trace));

    Report report = makeReport(*trace, threshold, reportPanelsOf(arguments, trace, threshold),
                               settings, jobOf(arguments));
    if (arguments.has("list")) {
        printResult(style == ReportStyle::Json ? panelListJson(report) : panelListText(report));
        return ExitDone;
    }
    for (const ReportPanel& panel : report.panels) {
        if (!panel.error.empty() && arguments.has("strict"))
            throw Error(fmt::format("panel {}: {}", panel.key, panel.error));
    }

    const std::string json = arguments.has("json") ? toJson(report) : "";
    // Someone who names a panel wants all of it, unless that would print a book.
    const std::size_t usualRows = style == ReportStyle::Html  ? 200
                                  : style == ReportStyle::Pdf ? 40
                                                              : 25;
    const std::size_t shown = rows.value_or(!arguments.has("panel") ? usualRows : file ? 2000 : 0);
    if (shown > 0)
        limitRows(report, shown);
    if (file) {
        startHeadlessQt();
        file->write(style == ReportStyle::Html ? reportAsHtml(report)
                                               : reportAsPdf(report).toStdString());
        file->commit();
    }
    printResult(style == ReportStyle::Text ? toText(report, shown) : json);
    return ExitDone;
}

} // namespace

Command reportCommand() {
    return {
        .name = "report",
        .summary = "Summarise a trace, with its format's own findings, tables and charts",
        .options =
            std::vector<Option>{
                {"output", "OUT", "Write the report to OUT.html or OUT.pdf", 'o'},
                {"list", "", "List the panels, with their settings and choices"},
                {"panel", "KEY", "Only this panel, in full; may be repeated", 0, true},
                {"set", "KEY=VALUE", "Change a panel's setting; may be repeated", 0, true},
                {"rows", "N", "Rows of each table to show, or 0 for all; JSON always has all"},
            } +
            jsonOption() + thresholdOption() + loadOptions(),
        .footer = "Examples:\n"
                  "  stallview report run.log\n"
                  "  stallview report job.darshan -o job.html\n"
                  "  stallview report job.darshan --list\n"
                  "  stallview report run.log --panel trace --json",
        .run = runReport,
    };
}

} // namespace stallview
