#include "core/report/report.h"

#include "core/analysis/stall_set.h"
#include "core/analysis/stall_tables.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr std::size_t kTopStalls = 10;

Facts traceFacts(const Trace& trace, const std::string& formatTitle, const StallSet& stalls) {
    Facts facts;
    const bool dated =
        !trace.sources.empty() && trace.sources.front().wallClock && trace.totals.extent;
    addFact(facts, {"format_title", "Format"}, formatTitle);
    addFact(facts, countColumn("files", "Files"), countValue(trace.sources.size()));
    if (dated)
        addFact(facts, {"started", "Started"}, formatWallClock(trace.start()));
    addFact(facts, durationColumn("length_ns", "Length"), trace.extent().length());
    addFact(facts, countColumn("lanes", "Lanes"),
            std::ranges::count_if(trace.lanes, std::not_fn(&Lane::isSeries)));
    addFact(facts, countColumn("slices", "Slices"), countValue(trace.totals.slices));
    addFact(facts, countColumn("stalls", "Stalls"), countValue(stalls.stalls.size()));
    addFact(facts, durationColumn("stalled_ns", "Stalled, over all lanes"), stalls.total);
    return facts;
}

Table topStallTable(const Trace& trace, const StallSet& stalls) {
    Table table = stallSummaryTable(trace, stalls);
    table.rows.resize(std::min(table.rows.size(), kTopStalls));
    table.columns[1].title = "Stalls";
    table.columns.back().title = "Of all stalled time";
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

} // namespace

Panel tracePanel(const TracePtr& trace, std::string formatTitle, Nanos threshold) {
    return makePanel(
        "trace", "Trace", [trace, title = std::move(formatTitle), threshold](PanelBuilder& panel) {
            const StallSet stalls = findStalls(*trace, threshold, TimeRange::all(), panel.job());
            panel.add("summary", "", traceFacts(*trace, title, stalls));
            if (!trace->diagnostics.all().empty())
                panel.add("reading", "While reading", readingFindings(*trace));
            panel.add("top_stalls", "Top stalls", topStallTable(*trace, stalls));
            panel.addParagraph("rule", describeRule(trace->rule, threshold));
        });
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
            known = known || std::ranges::count(panel.controls, key, &Control::key) > 0;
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
