#pragma once

#include "core/formats/spinnaker/panels/panels.h"

namespace stallview::spinnaker {

/// A counter's name in one scope, whatever its phase and reset.
struct Quantity {
    std::string label; ///< the name, with the scope after it if an earlier scope has it too
    Scope scope = Scope::Router;
    std::string name;
};

/// Routers first, then monitors and cores; each in order of name.
[[nodiscard]] std::vector<Quantity> quantitiesOf(const Script& script);

/// A counter in one reset.
struct ResetCounter {
    ProvenancePtr file;
    const Counter* counter = nullptr;
};

/// What the counter, phase and reset controls select.
struct CounterChoice {
    Quantity quantity;
    std::vector<ResetCounter> resets; ///< never empty
};

/// Adds the three controls. The counter is a whole name, with or without its phase in front, or
/// else a part that only one name has; case is ignored. Throws UsageError that lists the
/// candidates. Empty, with the reason in the panel, if there is nothing to show.
[[nodiscard]] std::optional<CounterChoice> chooseCounter(PanelBuilder& panel,
                                                         const ScriptView& view);

/// If a cell of the map led to this panel, adds that map's value for `chip`.
void addMapCell(PanelBuilder& panel, const ScriptView& view, Place chip);

[[nodiscard]] inline Value phaseValue(const Counter& counter) {
    return counter.phase.empty() ? Value() : Value(counter.phase);
}
/// An integer if it is one.
[[nodiscard]] Value numberValue(double number);

} // namespace stallview::spinnaker
