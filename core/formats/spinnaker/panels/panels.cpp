#include "core/formats/spinnaker/panels/panels.h"

#include <algorithm>

namespace stallview::spinnaker {
namespace {

std::vector<std::string> resetNames(const Script& script) {
    std::vector<std::string> names;
    names.reserve(script.data.size());
    for (const ProvenancePtr& file : script.data)
        names.push_back(std::to_string(file->reset()));
    return names;
}

/// The setting is a script's name or, in a link, the path of its first file.
Script chooseScript(PanelBuilder& panel, const Trace& trace) {
    const std::vector<Script> scripts = requireScripts(trace);
    if (scripts.size() == 1)
        return scripts.front();
    std::vector<std::string> names;
    names.reserve(scripts.size());
    for (const Script& script : scripts)
        names.push_back(script.name);
    for (const Script& script : scripts) {
        if (script.files().front()->path == panel.given("script")) {
            panel.addControl({"script", "Script", Control::Kind::Choice, script.name, names});
            return script;
        }
    }
    return scripts[panel.choiceIndex("script", "Script", names, names.back())];
}

} // namespace

std::vector<Panel> scriptPanels(const TracePtr& trace, const PanelScope& scope) {
    const auto ofScript = [&](const char* key, const char* title,
                              void (*fill)(PanelBuilder&, const ScriptView&),
                              bool inReport = true) {
        const auto fillChosen = [trace, fill, range = scope.range](PanelBuilder& panel) {
            fill(panel, ScriptView(trace, chooseScript(panel, *trace), range));
        };
        return makePanel(key, title, fillChosen, inReport);
    };
    return {ofScript("findings", "Findings", fillFindings),
            ofScript("time", "Time", fillTime),
            ofScript("runs", "Runs", fillRuns),
            ofScript("map", "Heat map", fillMap),
            ofScript("chip", "Chip", fillChip, false),
            ofScript("counters", "Counters", fillCounters),
            ofScript("values", "By chip", fillValues),
            ofScript("cores", "Cores", fillCores),
            ofScript("power", "Power and connectors", fillPower),
            ofScript("timers", "Timers", fillTimers),
            ofScript("log", "Log", fillLog),
            ofScript("versions", "Versions", fillVersions)};
}

Table placeTable(Scope scope, const std::vector<Column>& more) {
    Table table{{kResetColumn, kXColumn, kYColumn}};
    if (scope == Scope::Core)
        table.columns.insert(table.columns.end(), {kCoreColumn, kCoreNameColumn});
    table.columns.insert(table.columns.end(), more.begin(), more.end());
    return table;
}

void addPlaceRow(Table& table, const Provenance& file, Scope scope, Place place,
                 std::initializer_list<Value> more) {
    std::vector<Value> row{file.reset(), std::int64_t{place.x}, std::int64_t{place.y}};
    if (scope == Scope::Core)
        row.insert(row.end(), {std::int64_t{place.p}, file.coreName(place)});
    row.insert(row.end(), more);
    table.rows.push_back(std::move(row));
}

std::string chooseIfSeveral(PanelBuilder& panel, std::string key, std::string title,
                            std::vector<std::string> choices, const std::string& usual) {
    if (choices.size() == 1 && !panel.given(key))
        return choices.front();
    return panel.choice(std::move(key), std::move(title), std::move(choices), usual);
}

ProvenancePtr chooseReset(PanelBuilder& panel, const ScriptView& view) {
    const Script& script = view.script();
    if (script.data.empty())
        return nullptr;
    const std::vector<std::string> names = resetNames(script);
    std::size_t fallback = names.size() - 1;
    for (std::size_t i = 0; i < names.size(); ++i)
        for (const CounterSet& set : script.data[i]->counterSets)
            if (!set.all().empty())
                fallback = i;
    const std::string chosen = chooseIfSeveral(panel, "reset", "Reset", names, names[fallback]);
    return script.data[std::find(names.begin(), names.end(), chosen) - names.begin()];
}

std::vector<ProvenancePtr> chooseResets(PanelBuilder& panel, const ScriptView& view) {
    const Script& script = view.script();
    if (script.data.size() < 2 && !panel.given("reset"))
        return script.data;
    std::vector<std::string> names = resetNames(script);
    names.insert(names.begin(), "all");
    const std::size_t chosen = panel.choiceIndex("reset", "Reset", names, "all");
    return chosen == 0 ? script.data : std::vector{script.data[chosen - 1]};
}

} // namespace stallview::spinnaker
