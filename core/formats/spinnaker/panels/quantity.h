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

/// What the counter, phase and reset controls select.
struct CounterChoice {
    Quantity quantity;
    ProvenancePtr file;
    const Counter* counter = nullptr;
};

/// Adds the three controls. The counter is a whole name, with or without its phase in front, or
/// else a part that only one name has; case is ignored. Throws UsageError that lists the
/// candidates. Empty, with the reason in the panel, if there is nothing to show.
[[nodiscard]] std::optional<CounterChoice> chooseCounter(PanelBuilder& panel,
                                                         const ScriptView& view);

/// "Run phase, reset 2": whichever of the two tell the counter from others in the script.
[[nodiscard]] std::string occasionOf(const Script& script, const Provenance& file,
                                     const Counter& counter);
[[nodiscard]] inline Value phaseValue(const Counter& counter) {
    return counter.phase.empty() ? Value() : Value(counter.phase);
}
/// The value of the phase control that selects the counter.
[[nodiscard]] inline std::string phaseChoice(const Counter& counter) {
    return counter.phase.empty() ? "none" : counter.phase;
}
/// An integer if it is one.
[[nodiscard]] Value numberValue(double number);

} // namespace stallview::spinnaker
