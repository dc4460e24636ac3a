#pragma once

#include "core/formats/spinnaker/script_view.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

namespace stallview::spinnaker {

/// Each panel is about one script, and offers the choice if several are open.
[[nodiscard]] std::vector<Panel> scriptPanels(const TracePtr& trace, const PanelScope& scope);

// Each of these fills one panel.
void fillFindings(PanelBuilder& panel, const ScriptView& view);
void fillTime(PanelBuilder& panel, const ScriptView& view);
void fillRuns(PanelBuilder& panel, const ScriptView& view);
void fillTimers(PanelBuilder& panel, const ScriptView& view);
void fillMap(PanelBuilder& panel, const ScriptView& view);
void fillCounters(PanelBuilder& panel, const ScriptView& view);
void fillValues(PanelBuilder& panel, const ScriptView& view);
void fillChip(PanelBuilder& panel, const ScriptView& view);
void fillCores(PanelBuilder& panel, const ScriptView& view);
void fillPower(PanelBuilder& panel, const ScriptView& view);
void fillLog(PanelBuilder& panel, const ScriptView& view);
void fillVersions(PanelBuilder& panel, const ScriptView& view);

/// Works as PanelBuilder::choice(), but shows no control for a single choice that nobody has set.
std::string chooseIfSeveral(PanelBuilder& panel, std::string key, std::string title,
                            std::vector<std::string> choices, const std::string& usual = {});
/// Returns the chosen reset's data file, by default the last with counters. Null if none is open.
ProvenancePtr chooseReset(PanelBuilder& panel, const ScriptView& view);
/// Returns the chosen reset's data file, or by default all of them.
std::vector<ProvenancePtr> chooseResets(PanelBuilder& panel, const ScriptView& view);

inline const Column kResetColumn{"n_reset", "Reset", ColumnKind::Id};
inline const Column kXColumn{"x", "x", ColumnKind::Id};
inline const Column kYColumn{"y", "y", ColumnKind::Id};
inline const Column kCoreColumn{"p", "p", ColumnKind::Id};
inline const Column kCoreNameColumn{"core_name", "Core"};
inline const Column kCounterColumn{"name", "Counter"};
inline const Column kPhaseColumn{"phase", "Phase"};

/// Returns a table whose first columns say where a counter was read, and whose others are `more`.
[[nodiscard]] Table placeTable(Scope scope, const std::vector<Column>& more);
void addPlaceRow(Table& table, const Provenance& file, Scope scope, Place place,
                 std::initializer_list<Value> more);

} // namespace stallview::spinnaker
