#include "core/panels/threads/build_panels.h"

#include "core/diagnosis/threads/builds.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

#include <fmt/format.h>

namespace stallview {
namespace {

/// Returns the run that the setting "run" chooses among those that have one of the roles.
TracePtr chosenBuild(PanelBuilder& panel, const std::vector<Run>& runs,
                     const std::vector<SliceRole>& roles) {
    std::vector<TracePtr> builds;
    std::vector<std::string> choices;
    for (const Run& run : runs) {
        if (std::none_of(roles.begin(), roles.end(),
                         [&run](SliceRole role) { return hasRole(*run.trace, role); }))
            continue;
        builds.push_back(run.trace);
        choices.push_back(fmt::format("{}: {}", builds.size(), run.trace->sources.front().path));
    }
    if (builds.size() < 2)
        return builds.empty() ? runs.front().trace : builds.front();
    return builds[panel.choiceIndex("run", "Run", choices)];
}

void fillCriticalPath(PanelBuilder& panel, const Trace& run, TimeRange range) {
    const BuildSchedule schedule(run, range, panel.job());
    const bool isRecorded = !schedule.recordedPath().empty();
    const std::vector<BuildStep> path =
        isRecorded ? schedule.recordedPath() : schedule.inferredPath();
    const Nanos span = run.extent().clipped(range).length();
    Table table{{{"name", "Step"},
                 {"start_ns", "Start", ColumnKind::Time},
                 durationColumn("dur_ns", "Duration"),
                 shareColumn("share", "Share of the build"),
                 {"running", "Slots in use", ColumnKind::Real}}};
    std::vector<Link> links;
    links.reserve(path.size());
    table.rows.reserve(path.size());
    for (const BuildStep& step : path) {
        table.rows.push_back({std::string(run.name(step.slice.label)), step.range.begin,
                              step.range.length(), shareValue(step.range.length(), span),
                              schedule.runningIn(step.range)});
        links.push_back({.slice = step.slice.id});
    }
    table.link = linksTo(std::move(links));
    panel.addParagraph(
        "about", fmt::format("{} Up to {} steps ran at once.",
                             isRecorded ? "The build tool recorded this path."
                                        : "The trace has no dependencies, so each step follows the "
                                          "one that ended last before it started.",
                             schedule.slots()));
    panel.addTable("steps", {}, std::move(table), "No step runs in this range.");
}

void addCosts(PanelBuilder& panel, const Trace& run, TimeRange range, SliceRole role,
              const std::string& key, const std::string& title) {
    if (!hasRole(run, role))
        return;
    Table table{{{"name", "Name"},
                 countColumn("count", "Count"),
                 durationColumn("total_ns", "Total"),
                 durationColumn("max_ns", "Longest")}};
    std::vector<Link> links;
    for (const auto& cost : compileCosts(run, role, range, panel.job()).ranked()) {
        table.rows.push_back({cost.key, countValue(cost.count), cost.total, cost.longest});
        links.push_back({.slice = run.slice(cost.example).id});
    }
    table.link = linksTo(std::move(links));
    panel.addTable(key, title, std::move(table), "There are none in this range.");
}

} // namespace

std::vector<Panel> buildPanels(const Trace& trace, const std::function<std::vector<Run>()>& runs,
                               const PanelScope& scope) {
    using enum SliceRole;
    const TimeRange range = scope.range;
    std::vector<Panel> panels;
    if (hasRole(trace, SliceRole::BuildStep)) {
        panels.push_back(
            makePanel("critical_path", "Critical path", [runs, range](PanelBuilder& panel) {
                fillCriticalPath(panel, *chosenBuild(panel, runs(), {SliceRole::BuildStep}), range);
            }));
    }
    if (hasRole(trace, Header) || hasRole(trace, Template) || hasRole(trace, BuildCommand)) {
        panels.push_back(
            makePanel("build_costs", "Build costs", [runs, range](PanelBuilder& panel) {
                const TracePtr run = chosenBuild(panel, runs(), {Header, Template, BuildCommand});
                addCosts(panel, *run, range, Header, "headers",
                         "Headers, with all that they include");
                addCosts(panel, *run, range, Template, "templates",
                         "Templates, with all that they instantiate");
                addCosts(panel, *run, range, BuildCommand, "commands",
                         "Commands, with all that they call");
            }));
    }
    return panels;
}

} // namespace stallview
