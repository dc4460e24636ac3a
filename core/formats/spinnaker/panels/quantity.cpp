#include "core/formats/spinnaker/panels/quantity.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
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

/// Offers the phases in which any of the files has the counter, and returns the chosen one.
std::string choosePhase(PanelBuilder& panel, const std::vector<ProvenancePtr>& files,
                        const Quantity& quantity, const std::string& gluedPhase) {
    std::vector<std::string> phases;
    for (const std::string& phase : kPhaseChoices)
        if (std::any_of(files.begin(), files.end(), [&](const ProvenancePtr& file) {
                return file->counters(quantity.scope).find(quantity.name, storedPhase(phase));
            }))
            phases.push_back(phase);
    if (phases.empty() || phases == std::vector<std::string>{"none"})
        return "none";
    // A phase chosen for another counter or reset stays on offer, and explains itself.
    for (const std::string& other : kPhaseChoices)
        if (asciiLower(panel.given("phase").value_or(gluedPhase)) == asciiLower(other) &&
            std::count(phases.begin(), phases.end(), other) == 0)
            phases.push_back(other);
    return chooseIfSeveral(panel, "phase", "Phase", phases, gluedPhase);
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

    const std::vector<ProvenancePtr> files = chooseResets(panel, view);
    const std::string phase = choosePhase(panel, files, quantity, gluedPhase);
    CounterChoice choice{quantity};
    for (const ProvenancePtr& file : files) {
        const CounterSet& set = file->counters(quantity.scope);
        const Counter* counter = set.find(quantity.name, storedPhase(phase));
        // A reset that failed in its first run has that run's reading only under the bare name.
        if (!counter && phase == "Run" && files.size() > 1)
            counter = set.find(quantity.name);
        if (counter)
            choice.resets.push_back({file, counter});
    }
    if (!choice.resets.empty())
        return choice;
    panel.addParagraph(
        "note",
        fmt::format("{} was not gathered in {}{}.", quantity.name,
                    files.size() > 1 ? "any reset" : fmt::format("reset {}", files[0]->reset()),
                    phase == "none" ? "" : " with phase " + phase));
    return {};
}

Value numberValue(double number) {
    if (std::abs(number) < 0x1p62 && number == std::floor(number))
        return static_cast<std::int64_t>(number);
    return number;
}

} // namespace stallview::spinnaker
