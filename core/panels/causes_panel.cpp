#include "core/panels/causes_panel.h"

#include "core/base/units.h"
#include "core/diagnosis/causes.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

namespace stallview {
namespace {

void fillCauses(PanelBuilder& panel, const Trace& trace, const PanelScope& scope,
                const ExplainerSource& explainer) {
    // The groups are left behind, since they would index stalls that are erased here.
    StallSet set{scope.threshold,
                 findStalls(trace, scope.threshold, scope.range, panel.job()).stalls};
    std::erase_if(set.stalls, [&](const Stall& stall) {
        return !isInScope(scope, stall.lane) || scope.range.overlap(stall.range()) == 0;
    });
    if (set.stalls.empty()) {
        const bool isWhole = scope.lanes.empty() && scope.range == TimeRange::all();
        panel.addParagraph("empty", isWhole ? "There are no stalls at this threshold."
                                            : "There are no stalls here at this threshold.");
        return;
    }
    const CauseTotals totals =
        totalCauses(set, explainer(panel.job()).get(), scope.range, panel.job());
    panel.add("causes",
              "Why lanes were stalled, for " + formatDuration(totals.stalled) + " over all lanes",
              causeTable(totals));
}

} // namespace

Panel causesPanel(TracePtr trace, PanelScope scope, ExplainerSource explainer) {
    return makePanel("causes", "Causes",
                     [whole = std::move(trace), part = std::move(scope),
                      source = std::move(explainer)](PanelBuilder& panel) {
                         fillCauses(panel, *whole, part, source);
                     });
}

} // namespace stallview
