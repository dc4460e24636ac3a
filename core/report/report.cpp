#include "core/report/report.h"

#include "core/analysis/stall_set.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/version.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr std::size_t kTopStalls = 10;

Value countValue(std::uint64_t count) {
    return static_cast<std::int64_t>(count);
}

Facts traceFacts(const Trace& trace, const std::string& formatTitle, const StallSet& stalls) {
    Facts facts;
    const auto add = [&facts](const char* key, const char* title, ColumnKind kind, Value value) {
        facts.entries.emplace_back(Column{key, title, kind}, std::move(value));
    };
    const bool dated =
        !trace.sources.empty() && trace.sources.front().wallClock && trace.totals.extent;
    add("format_title", "Format", ColumnKind::Text, formatTitle);
    add("files", "Files", ColumnKind::Integer, countValue(trace.sources.size()));
    if (dated)
        add("started", "Started", ColumnKind::Text, formatWallClock(trace.start()));
    add("length_ns", "Length", ColumnKind::Duration, trace.extent().length());
    add("lanes", "Lanes", ColumnKind::Integer,
        countValue(static_cast<std::uint64_t>(
            std::count_if(trace.lanes.begin(), trace.lanes.end(),
                          [](const Lane& lane) { return !lane.isSeries(); }))));
    add("slices", "Slices", ColumnKind::Integer, countValue(trace.totals.slices));
    add("stalls", "Stalls", ColumnKind::Integer, countValue(stalls.stalls.size()));
    add("stalled_ns", "Stalled, over all lanes", ColumnKind::Duration, stalls.total);
    return facts;
}

Table topStallTable(const Trace& trace, const StallSet& stalls) {
    Table table;
    table.columns = {{"name", "Name"},
                     {"count", "Stalls", ColumnKind::Integer},
                     {"total_ns", "Total", ColumnKind::Duration},
                     {"max_ns", "Longest", ColumnKind::Duration},
                     {"share", "Of all stalled time", ColumnKind::Share}};
    for (const StallGroup& group : stalls.groups) {
        if (table.rows.size() == kTopStalls)
            break;
        table.rows.push_back({std::string(trace.strings[group.name]),
                              countValue(group.members.size()), group.total, stalls.longest(group),
                              static_cast<double>(group.total) /
                                  static_cast<double>(std::max<Nanos>(1, stalls.total))});
    }
    return table;
}

Findings readingFindings(const Trace& trace) {
    Findings findings;
    for (const Diagnostic& entry : trace.diagnostics.all()) {
        const bool isWarning = entry.severity == Diagnostic::Severity::Warning;
        findings.entries.push_back(
            {isWarning ? "warning" : "note",
             isWarning ? Finding::Severity::Warning : Finding::Severity::Information,
             entry.summary()});
    }
    return findings;
}

const Control* findControl(const std::vector<Control>& controls, std::string_view key) {
    const auto found = std::find_if(controls.begin(), controls.end(),
                                    [key](const Control& control) { return control.key == key; });
    return found == controls.end() ? nullptr : &*found;
}

} // namespace

Panel tracePanel(const TracePtr& trace, std::string formatTitle, Nanos threshold) {
    return {
        "trace", "Trace",
        [trace, formatTitle = std::move(formatTitle), threshold](const PanelSettings&,
                                                                 const Job& job) {
            const StallSet stalls = findStalls(*trace, threshold, TimeRange::all(), job);
            PanelContent content;
            content.sections.push_back({"summary", "", traceFacts(*trace, formatTitle, stalls)});
            if (!trace->diagnostics.all().empty())
                content.sections.push_back({"reading", "While reading", readingFindings(*trace)});
            content.sections.push_back({"top_stalls", "Top stalls", topStallTable(*trace, stalls)});
            content.sections.push_back(
                {"rule", "", Paragraph{describeRule(trace->rule, threshold)}});
            return content;
        }};
}

std::string traceTitle(const Trace& trace) {
    if (trace.sources.empty())
        return "Trace";
    const std::string& path = trace.sources.front().path;
    std::string title =
        path == "-" ? "standard input" : validUtf8(std::filesystem::path(path).filename().string());
    if (trace.sources.size() > 1)
        title += " and " + formatCount(std::uint64_t{trace.sources.size() - 1}, "more file");
    return title;
}

Report makeReport(const Trace& trace, Nanos threshold, const std::vector<Panel>& panels,
                  const PanelSettings& settings, const Job& job) {
    Report report{traceTitle(trace), fmt::format("Report by Stallview {}", version()), trace.format,
                  threshold, trace.start()};
    bool anyFailed = false;
    for (const Panel& panel : panels) {
        job.checkpoint();
        ReportPanel& result = report.panels.emplace_back();
        result.key = panel.key;
        result.title = panel.title;
        try {
            static_cast<PanelContent&>(result) = panel.compute(settings, job);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("panel {}: {}", panel.key, error.what()));
        } catch (const Error& error) {
            result.error = error.what();
            anyFailed = true;
        }
    }
    for (const auto& [key, value] : settings) {
        bool known = false;
        for (const ReportPanel& panel : report.panels)
            known = known || findControl(panel.controls, key);
        if (!known && !anyFailed) {
            throw UsageError(fmt::format(
                "no panel in this report has a setting \"{}\". --list shows the settings.", key));
        }
    }
    return report;
}

const Section* verdictFindings(const Report& report) {
    for (const ReportPanel& panel : report.panels) {
        for (const Section& section : panel.sections) {
            if (panel.key == "verdict" && std::holds_alternative<Findings>(section.content))
                return &section;
        }
    }
    return nullptr;
}

void dropRepeatedFindings(Report& report) {
    const Section* first = verdictFindings(report);
    if (first == nullptr)
        return;
    const std::vector<Finding>& known = std::get<Findings>(first->content).entries;
    const auto repeats = [&known](const Section& section) {
        const auto* findings = std::get_if<Findings>(&section.content);
        return findings != nullptr && !known.empty() &&
               std::equal(known.begin(), known.end(), findings->entries.begin(),
                          findings->entries.end(), [](const Finding& a, const Finding& b) {
                              return a.title == b.title && a.detail == b.detail;
                          });
    };
    std::vector<std::string> emptied;
    for (ReportPanel& panel : report.panels) {
        if (panel.key != "verdict" && std::erase_if(panel.sections, repeats) > 0 &&
            panel.sections.empty())
            emptied.push_back(panel.key);
    }
    std::erase_if(report.panels, [&emptied](const ReportPanel& panel) {
        return std::find(emptied.begin(), emptied.end(), panel.key) != emptied.end();
    });
}

void limitRows(Report& report, std::size_t rows) {
    for (ReportPanel& panel : report.panels) {
        std::vector<Section> sections;
        for (Section& section : panel.sections) {
            std::size_t total = 0;
            const auto cut = [&](auto& entries) {
                total = entries.size();
                entries.resize(std::min(total, rows));
            };
            if (auto* table = std::get_if<Table>(&section.content))
                cut(table->rows);
            else if (auto* findings = std::get_if<Findings>(&section.content))
                cut(findings->entries);
            std::string noteKey = section.key + "_cut";
            sections.push_back(std::move(section));
            if (total > rows)
                sections.push_back({std::move(noteKey), "", Paragraph{describeCut(rows, total)}});
        }
        panel.sections = std::move(sections);
    }
}

std::string describeCut(std::size_t shown, std::size_t total) {
    return fmt::format("The first {} of {}. --rows 0 gives all.",
                       formatCount(static_cast<std::int64_t>(shown)),
                       formatCount(std::uint64_t{total}, "row"));
}

std::string describeSettings(const std::vector<Control>& controls) {
    std::string text;
    for (const Control& control : controls) {
        const bool isToggle = control.kind == Control::Kind::Toggle;
        if (isToggle ? control.value != "true" : control.value.empty())
            continue;
        text +=
            (text.empty() ? "" : " · ") + control.title + (isToggle ? "" : ": " + control.value);
    }
    return text;
}

} // namespace stallview
