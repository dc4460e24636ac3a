#include "core/formats/spinnaker/panels/quantity.h"

#include "core/base/stable_sort.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <tuple>

namespace stallview::spinnaker {
namespace {

const Column kLatestColumn{"latest", "Latest", ColumnKind::Integer};
const Column kCombinedColumn{"total", "Total", ColumnKind::Integer};
const Column kReadingsColumn{"readings", "Readings", ColumnKind::Integer};

/// In byte order of the stored name, as the tools list them.
std::vector<const Counter*> countersByName(const CounterSet& set) {
    std::vector<const Counter*> counters;
    for (const Counter& counter : set.all())
        counters.push_back(&counter);
    std::ranges::sort(counters, {}, &Counter::storedName);
    return counters;
}

/// The cores that have any counter, with how many each has.
std::vector<std::pair<Place, std::int64_t>> coresWithCounters(const Provenance& file,
                                                              const Job& job) {
    std::map<Place, std::int64_t> cores;
    for (const Counter& counter : file.counters(Scope::Core).all()) {
        job.checkpoint();
        auto hint = cores.begin();
        for (const Tally& tally : counter.tallies()) {
            hint = cores.try_emplace(hint, tally.place());
            ++(hint++)->second;
        }
    }
    return {cores.begin(), cores.end()};
}

Table everyReading(const CounterChoice& choice, const Job& job) {
    const Scope scope = choice.quantity.scope;
    Table table = placeTable(scope, {countColumn("value", "Value")});
    for (const ResetCounter& reset : choice.resets) {
        for (const Reading& reading : reset.counter->readings) {
            job.checkpoint();
            addPlaceRow(table, *reset.file, scope, reading.place,
                        {reset.file->counters(scope).valueOf(reading)});
        }
    }
    return table;
}

Table talliesLargestFirst(const CounterChoice& choice, const Job& job) {
    const Scope scope = choice.quantity.scope;
    Table table = placeTable(scope, {kLatestColumn, kCombinedColumn, kReadingsColumn});
    std::vector<std::pair<const Provenance*, Tally>> tallies;
    for (const ResetCounter& reset : choice.resets)
        for (const Tally& tally : reset.counter->tallies())
            tallies.emplace_back(reset.file.get(), tally);
    stableSort(tallies, [](const auto& a, const auto& b) {
        return a.second.total.number() > b.second.total.number();
    });
    for (const auto& [file, tally] : tallies) {
        job.checkpoint();
        const CounterSet& set = file->counters(scope);
        addPlaceRow(
            table, *file, scope, tally.place(),
            {set.valueOf(tally.latest), set.valueOf(tally.total), countValue(tally.readings)});
    }
    return table;
}

} // namespace

void fillCounters(PanelBuilder& panel, const ScriptView& view) {
    Table table{{kCounterColumn,
                 {"scope", "Scope"},
                 kPhaseColumn,
                 kResetColumn,
                 {"places", "Chips or cores", ColumnKind::Integer},
                 {"sum", "Sum", ColumnKind::Integer},
                 {"max", "Largest", ColumnKind::Integer}}};
    std::vector<Link> links;
    const std::vector<ProvenancePtr> files = chooseResets(panel, view);
    for (const Quantity& quantity : quantitiesOf(view.script()))
        for (const ProvenancePtr& file : files)
            for (const std::string_view phase : {"Load", "Run", "Extract", ""}) {
                const Counter* counter = file->counters(quantity.scope).find(quantity.name, phase);
                if (!counter)
                    continue;
                panel.job().checkpoint();
                const std::vector<Tally> tallies = counter->tallies();
                double sum = 0;
                std::optional<double> largest;
                for (const Tally& tally : tallies) {
                    sum += tally.total.number().value_or(0);
                    largest = std::max(largest, tally.total.number());
                }
                // The status is a bit field, so its sum means nothing.
                const bool sums = largest && quantity.name != "Error status";
                table.rows.push_back({quantity.label, scopeName(quantity.scope),
                                      phaseValue(*counter), file->reset(),
                                      countValue(tallies.size()), sums ? numberValue(sum) : Value(),
                                      largest ? numberValue(*largest) : Value()});
                links.push_back(view.linkTo("map", {{"counter", quantity.label},
                                                    {"phase", phaseChoice(*counter)},
                                                    {"reset", std::to_string(file->reset())}}));
            }
    table.link = linksTo(std::move(links));
    panel.addTable("counters", "", std::move(table), view.whyNoCounters(Scope::Router));
}

void fillValues(PanelBuilder& panel, const ScriptView& view) {
    const std::optional<CounterChoice> choice = chooseCounter(panel, view);
    if (!choice)
        return;
    Table table = panel.toggle("readings", "Every reading")
                      ? everyReading(*choice, panel.job())
                      : talliesLargestFirst(*choice, panel.job());
    view.linkRowsToChips(table);
    panel.add("values", choice->resets.front().counter->storedName, std::move(table));
}

void fillChip(PanelBuilder& panel, const ScriptView& view) {
    const std::int64_t x = panel.number("x", "x", 0, 0, Place::kSideLimit - 1);
    const std::int64_t y = panel.number("y", "y", 0, 0, Place::kSideLimit - 1);
    const Place chip = Place::at(x, y).value_or(Place{});
    const ProvenancePtr file = chooseReset(panel, view);
    if (!file)
        return panel.addParagraph("note", view.whyNoCounters(Scope::Router));
    addMapCell(panel, view, chip);
    for (const Scope scope : {Scope::Core, Scope::Router, Scope::Monitor}) {
        const CounterSet& set = file->counters(scope);
        Table table{{kCounterColumn, kLatestColumn, kCombinedColumn, kReadingsColumn}};
        if (scope == Scope::Core)
            table.columns.insert(table.columns.begin(), {kCoreColumn, kCoreNameColumn});
        else if (scope == Scope::Router)
            table.columns.insert(table.columns.begin(), kPhaseColumn);
        for (const Counter* counter : countersByName(set)) {
            panel.job().checkpoint();
            for (const Tally& tally : counter->talliesOn(chip)) {
                std::vector<Value>& row = table.rows.emplace_back();
                if (scope == Scope::Core)
                    row = {std::int64_t{tally.place().p}, file->coreName(tally.place())};
                else if (scope == Scope::Router)
                    row = {phaseValue(*counter)};
                row.insert(row.end(), {counter->name, set.valueOf(tally.latest),
                                       set.valueOf(tally.total), countValue(tally.readings)});
            }
        }
        if (scope == Scope::Core)
            stableSort(table.rows,
                       [](const auto& a, const auto& b) { return a.front() < b.front(); });
        const char* noun = scope == Scope::Core     ? "Cores"
                           : scope == Scope::Router ? "Router"
                                                    : "Monitor";
        panel.addTable(scopeName(scope), fmt::format("{} of chip {},{}", noun, x, y),
                       std::move(table),
                       set.all().empty() ? view.whyNoCounters(scope)
                                         : "None were read here. The chip may be off the board, "
                                           "dead, unreadable or unused.");
    }
}

void fillCores(PanelBuilder& panel, const ScriptView& view) {
    Table late = placeTable(Scope::Core, {countColumn("late_spikes", "Late spikes")});
    Table cores = placeTable(Scope::Core, {countColumn("counters", "Counters")});
    bool counted = false;
    for (const ProvenancePtr& file : chooseResets(panel, view)) {
        for (const auto& [core, count] : coresWithCounters(*file, panel.job())) {
            panel.job().checkpoint();
            addPlaceRow(cores, *file, Scope::Core, core, {count});
        }
        const CounterSet& set = file->counters(Scope::Core);
        const Counter* spikes = set.find("Number_of_late_spikes");
        if (!spikes)
            continue;
        counted = true;
        for (const Tally& tally : spikes->tallies())
            if (tally.latest.number() > 0)
                addPlaceRow(late, *file, Scope::Core, tally.place(), {set.valueOf(tally.latest)});
    }
    if (cores.rows.empty())
        return panel.addParagraph("note", view.whyNoCounters(Scope::Core));
    stableSort(late.rows, [](const auto& a, const auto& b) { return a.back() > b.back(); });
    view.linkRowsToChips(late);
    view.linkRowsToChips(cores);
    panel.addTable("late_spikes", "Cores with late spikes", std::move(late),
                   counted ? "No core that counts late spikes had any."
                           : "Number_of_late_spikes was not gathered.");
    panel.add("cores", "Cores with provenance", std::move(cores));
}

} // namespace stallview::spinnaker
