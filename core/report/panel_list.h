#pragma once

#include "core/analysis/drawing/analysed_trace.h"
#include "core/panels/causes_panel.h"
#include "core/report/report.h"

namespace stallview {

/// What a caller has worked out already, so that no panel does it again. Each may be empty.
struct KnownAnalysis {
    AnalysedPtr analysed; ///< of the same trace, at the scope's threshold
    ExplainerSource explainer;
};

/// Every panel of a trace, in the order to show them: the verdict, Trace, the format's own, Causes
/// and Statistics. Returns at once, since the work is in each panel's compute().
[[nodiscard]] std::vector<Panel> panelsOf(const TracePtr& trace, const PanelScope& scope,
                                          const KnownAnalysis& known = {});

/// Returns the first chart of the panel that a finding leads to, if it leads to one that has any.
[[nodiscard]] std::optional<Section> chartOfFinding(const Finding& finding, const TracePtr& trace,
                                                    Nanos threshold, const Job& job);
/// Sets the report's `exampleChart`, which its HTML and PDF forms draw.
void addExampleChart(Report& report, const TracePtr& trace, const Job& job);

} // namespace stallview
