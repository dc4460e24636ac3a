#include "core/report/panel_list.h"

#include "core/formats/answers.h"
#include "core/formats/registry.h"
#include "core/panels/flame_panel.h"
#include "core/panels/statistics_panel.h"
#include "core/panels/verdict_panel.h"
#include "core/report/report.h"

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

} // namespace stallview
