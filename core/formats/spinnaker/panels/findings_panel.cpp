#include "core/formats/spinnaker/diagnosis/examination.h"
#include "core/formats/spinnaker/panels/quantity.h"

namespace stallview::spinnaker {
namespace {

Table spotTable(const ScriptView& view, const std::vector<TroubleSpot>& spots, Scope scope) {
    Table table = placeTable(scope, {kCounterColumn, countColumn("value", "Value")});
    if (scope == Scope::Router)
        table.columns.insert(table.columns.end() - 2, kPhaseColumn);
    for (const TroubleSpot& spot : spots) {
        if (spot.scope != scope)
            continue;
        addPlaceRow(table, *spot.file, scope, spot.place,
                    {spot.counter->name, numberValue(spot.amount)});
        if (std::vector<Value>& row = table.rows.back(); scope == Scope::Router)
            row.insert(row.end() - 2, phaseValue(*spot.counter));
    }
    view.linkRowsToChips(table);
    return table;
}

} // namespace

void fillFindings(PanelBuilder& panel, const ScriptView& view) {
    const Examination found = examine(view, chooseResets(panel, view), panel.job());
    panel.add("findings", "", Findings{found.findings()});
    if (Table chips = spotTable(view, found.counters.spots, Scope::Router); !chips.rows.empty())
        panel.add("worst_chips", "Worst chips for each counter", std::move(chips));
    if (Table cores = spotTable(view, found.counters.spots, Scope::Core); !cores.rows.empty())
        panel.add("worst_cores", "Worst cores for each counter", std::move(cores));
}

} // namespace stallview::spinnaker
