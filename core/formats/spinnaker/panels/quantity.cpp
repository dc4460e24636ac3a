#include "core/formats/spinnaker/panels/quantity.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace stallview::spinnaker {
namespace {

/// In order of preference. A name with no phase is from before 7.4, or was read after a failure.
const std::vector<std::string> kPhaseChoices{"Run", "none", "Load", "Extract"};

std::string storedPhase(const std::string& choice) {
    return choice == "none" ? "" : choice;
}

/// Titles show underscores as spaces, so people type either.
std::string folded(std::string_view name) {
    std::string text = asciiLower(name);
    std::replace(text.begin(), text.end(), ' ', '_');
    return text;
}

/// The quantity, and the phase if `wanted` has one in front.
std::pair<Quantity, std::string> resolve(const std::vector<Quantity>& quantities,
                                         const std::string& wanted) {
    const std::string key = folded(wanted);
    for (const Quantity& quantity : quantities)
        if (quantity.label == wanted)
            return {quantity, ""};
    for (const std::string phase : {"", "Load", "Run", "Extract"})
        for (const Quantity& quantity : quantities)
            if (folded(phase + quantity.label) == key &&
                (phase.empty() || quantity.scope == Scope::Router))
                return {quantity, phase};

    const Quantity* match = nullptr;
    std::vector<std::string> candidates;
    for (const Quantity& quantity : quantities)
        if (folded(quantity.label).find(key) != std::string::npos) {
            match = &quantity;
            candidates.push_back(quantity.label);
        }
    if (!match)
        throw UsageError(
            fmt::format("no such counter: \"{}\"; `export --map list` lists them", wanted));
    if (candidates.size() > 1)
        throw UsageError(fmt::format("\"{}\" is part of several counters' names: {}", wanted,
                                     fmt::join(candidates, ", ")));
    return {*match, ""};
}

} // namespace

std::vector<Quantity> quantitiesOf(const Script& script) {
    std::vector<Quantity> quantities;
    std::set<std::string> labels;
    for (const Scope scope : kScopes) {
        std::set<std::pair<std::string, std::string>> names;
        for (const ProvenancePtr& file : script.data)
            for (const Counter& counter : file->counters(scope).all())
                names.emplace(asciiLower(counter.name), counter.name);
        for (const auto& [lower, name] : names)
            quantities.push_back(
                {labels.insert(name).second ? name : fmt::format("{} ({})", name, scopeName(scope)),
                 scope, name});
    }
    return quantities;
}

std::optional<CounterChoice> chooseCounter(PanelBuilder& panel, const ScriptView& view) {
    const std::vector<Quantity> quantities = quantitiesOf(view.script());
    if (quantities.empty()) {
        panel.addParagraph("note", view.whyNoCounters(Scope::Router));
        return {};
    }
    std::vector<std::string> labels;
    labels.reserve(quantities.size());
    for (const Quantity& quantity : quantities)
        labels.push_back(quantity.label);
    const auto drops = std::find(labels.begin(), labels.end(), "Dropped_Multicast_Packets");
    const auto [quantity, gluedPhase] = resolve(
        quantities, panel.given("counter").value_or(drops == labels.end() ? labels[0] : *drops));
    panel.addControl({"counter", "Counter", Control::Kind::Choice, quantity.label, labels});

    CounterChoice choice{quantity, chooseReset(panel, view)};
    const CounterSet& set = choice.file->counters(quantity.scope);
    std::vector<std::string> phases;
    for (const std::string& phase : kPhaseChoices)
        if (set.find(quantity.name, storedPhase(phase)))
            phases.push_back(phase);
    std::string phase = "none";
    if (!phases.empty() && phases != std::vector<std::string>{"none"}) {
        // A phase chosen for another counter or reset stays on offer, and explains itself.
        for (const std::string& other : kPhaseChoices)
            if (asciiLower(panel.given("phase").value_or(gluedPhase)) == asciiLower(other) &&
                std::count(phases.begin(), phases.end(), other) == 0)
                phases.push_back(other);
        phase = chooseIfSeveral(panel, "phase", "Phase", phases,
                                gluedPhase.empty() ? phases[0] : gluedPhase);
    }
    choice.counter = set.find(quantity.name, storedPhase(phase));
    if (choice.counter)
        return choice;
    panel.addParagraph("note", fmt::format("{} was not gathered in reset {}{}.", quantity.name,
                                           choice.file->reset(),
                                           phases.empty() ? "" : " with phase " + phase));
    return {};
}

std::string occasionOf(const Script& script, const Provenance& file, const Counter& counter) {
    std::vector<std::string> parts;
    if (!counter.phase.empty())
        parts.push_back(counter.phase + " phase");
    else if (file.counters(Scope::Router).find(counter.name, "Run"))
        parts.emplace_back("read after a failure");
    if (script.data.size() > 1 || file.reset() > 0)
        parts.push_back(fmt::format("reset {}", file.reset()));
    return fmt::format("{}", fmt::join(parts, ", "));
}

Value numberValue(double number) {
    if (std::abs(number) < 0x1p62 && number == std::floor(number))
        return static_cast<std::int64_t>(number);
    return number;
}

} // namespace stallview::spinnaker
