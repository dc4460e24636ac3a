#include "core/report/panel_list.h"

#include "core/base/error.h"
#include "core/formats/answers.h"
#include "core/formats/registry.h"
#include "core/panels/flame_panel.h"
#include "core/panels/statistics_panel.h"
#include "core/panels/verdict_panel.h"
#include "core/report/section_table.h"

#include <algorithm>

namespace stallview {

std::vector<Panel> panelsOf(const TracePtr& trace, const PanelScope& scope,
                            const KnownAnalysis& known) {
    const Format& format = formatOf(*trace);
    const ExplainerSource newExplainer = [trace](const Job& job) {
        return explainerOf(trace, job);
    };
    std::vector<Panel> panels = format.panels(trace, scope);
    const auto diagnose = [trace, range = scope.range](const Job& job) {
        return diagnoseRuns(trace, range, job);
    };
    panels.insert(
        panels.begin(),
        {verdictPanel(diagnose), tracePanel(trace, std::string(format.title()), scope.threshold)});
    const ExplainerSource& explainer = known.explainer ? known.explainer : newExplainer;
    panels.push_back(causesPanel(trace, scope, explainer));
    panels.push_back(statisticsPanel(trace, scope, known.analysed));
    panels.push_back(flamePanel(trace, scope, explainer));
    return panels;
}

std::optional<Section> chartOfFinding(const Finding& finding, const TracePtr& trace,
                                      Nanos threshold, const Job& job) {
    if (!finding.link || finding.link->panel.empty())
        return {};
    const std::vector<Panel> panels = panelsOf(trace, {threshold});
    const auto panel = std::ranges::find(panels, finding.link->panel, &Panel::key);
    if (panel == panels.end())
        return {};
    const PanelContent content = panel->compute(finding.link->settings, job);
    const auto chart = std::ranges::find_if(content.sections, isChart);
    return chart == content.sections.end() ? std::nullopt : std::optional(*chart);
}

void addExampleChart(Report& report, const TracePtr& trace, const Job& job) {
    const Section* section = verdictFindings(report);
    if (section == nullptr || std::get<Findings>(section->content).entries.empty())
        return;
    try {
        report.exampleChart = chartOfFinding(std::get<Findings>(section->content).entries.front(),
                                             trace, report.threshold, job);
    } catch (const Error&) {
        // A panel whose data is unusable must not cost the whole report.
        report.exampleChart.reset();
    }
}

} // namespace stallview
