#include "core/formats/spinnaker/diagnosis/examination.h"
#include "core/formats/spinnaker/panels/quantity.h"

namespace stallview::spinnaker {
namespace {

Table spotTable(const ScriptView& view, const std::vector<TroubleSpot>& spots, Scope scope) {
    Table table{{kResetColumn, kXColumn, kYColumn}};
    if (scope == Scope::Core)
        table.columns.insert(table.columns.end(), {kCoreColumn, {"core_name", "Core"}});
    else
        table.columns.push_back({"phase", "Phase"});
    table.columns.insert(table.columns.end(), {{"name", "Counter"}, countColumn("value", "Value")});
    for (const TroubleSpot& spot : spots) {
        if (spot.scope != scope)
            continue;
        const Place place = spot.place;
        std::vector<Value> row{spot.file->reset(), std::int64_t{place.x}, std::int64_t{place.y}};
        if (scope == Scope::Core)
            row.insert(row.end(), {std::int64_t{place.p}, spot.file->coreName(place)});
        else
            row.push_back(phaseValue(*spot.counter));
        row.insert(row.end(), {spot.counter->name, numberValue(spot.amount)});
        table.rows.push_back(std::move(row));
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
