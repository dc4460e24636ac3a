#include "core/formats/spinnaker/panels/quantity.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <limits>
#include <map>

namespace stallview::spinnaker {
namespace {

/// One chip's values in the chosen resets.
struct ChipValues {
    double sum = 0;
    double largest = -std::numeric_limits<double>::infinity();
    std::int64_t worstReset = 0;
};

struct MapValues {
    std::map<Place, ChipValues> chips;
    std::size_t width = 0;
    std::size_t height = 0;
    bool total = false; ///< of all readings, and not only the latest
    bool hasReals = false;

    /// Sums the cores of each chip, whose tallies follow one another.
    void add(const ResetCounter& reset) {
        std::vector<std::pair<Place, double>> sums;
        for (const Tally& tally : reset.counter->tallies()) {
            width = std::max<std::size_t>(width, tally.place().x + 1);
            height = std::max<std::size_t>(height, tally.place().y + 1);
            const Reading& reading = total ? tally.total : tally.latest;
            hasReals = hasReals || reading.type == Reading::Type::Real;
            const std::optional<double> number = reading.number();
            if (!number)
                continue;
            if (sums.empty() || sums.back().first != tally.place().chip())
                sums.emplace_back(tally.place().chip(), 0);
            sums.back().second += *number;
        }
        const std::int64_t resetNumber = reset.file->reset();
        for (const auto& [place, value] : sums) {
            ChipValues& chip = chips[place];
            chip.sum += value;
            chip.worstReset = value >= chip.largest ? resetNumber : chip.worstReset;
            chip.largest = std::max(chip.largest, value);
        }
    }
};

std::string valueTitle(const CounterChoice& choice, bool total) {
    if (total)
        return "Total of all readings";
    const bool ofCores = choice.quantity.scope == Scope::Core;
    if (choice.resets.size() > 1)
        return ofCores ? "Largest reset, summed over cores" : "Largest of the resets";
    return ofCores ? "Latest, summed over cores" : "Latest reading";
}

std::string mapTitle(const Script& script, const CounterChoice& choice) {
    const ResetCounter& first = choice.resets.front();
    std::string title = first.counter->name;
    std::replace(title.begin(), title.end(), '_', ' ');
    std::string occasion = occasionOf(script, *first.file, *first.counter);
    if (choice.resets.size() > 1)
        occasion = first.counter->phase.empty() ? "all resets"
                                                : first.counter->phase + " phase, all resets";
    return occasion.empty() ? title : fmt::format("{} ({})", title, occasion);
}

/// A cell opens its chip in the reset where its value was largest.
decltype(HeatMap::link) linksToChips(const Link& base, std::map<Place, ChipValues> values) {
    return [base, chips = std::move(values)](std::size_t x, std::size_t y) {
        Link link = base;
        link.settings["x"] = std::to_string(x);
        link.settings["y"] = std::to_string(y);
        const auto chip =
            chips.find({static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)});
        if (chip != chips.end())
            link.settings["reset"] = std::to_string(chip->second.worstReset);
        return link;
    };
}

MapValues chooseValues(PanelBuilder& panel, const CounterChoice& choice) {
    MapValues values;
    values.total = choice.resets.front().counter->adds &&
                   panel.choice("value", "Value", {"total", "latest"}) == "total";
    for (const ResetCounter& reset : choice.resets) {
        panel.job().checkpoint();
        values.add(reset);
    }
    return values;
}

/// A map's settings go with the link from a cell to its chip, under keys with this prefix.
constexpr std::string_view kMapPrefix = "map_";
constexpr const char* kMapSettings[] = {"counter", "phase", "reset", "value"};

} // namespace

void fillMap(PanelBuilder& panel, const ScriptView& view) {
    const std::optional<CounterChoice> choice = chooseCounter(panel, view);
    if (!choice)
        return;
    MapValues values = chooseValues(panel, *choice);
    const bool total = values.total;

    HeatMap map{.width = values.width,
                .height = values.height,
                .xAxis = {"Chip x", ColumnKind::Id},
                .yAxis = {"Chip y", ColumnKind::Id},
                .value = {valueTitle(*choice, total),
                          values.hasReals ? ColumnKind::Real : ColumnKind::Integer}};
    map.cells.assign(map.width * map.height, std::numeric_limits<double>::quiet_NaN());
    // Only counts that were cleared between readings add up: the rest are maxima, sizes or totals.
    for (const auto& [place, chip] : values.chips)
        map.cells[place.y * map.width + place.x] = total ? chip.sum : chip.largest;
    map.colourMap = panel.choice("colours", "Colours",
                                 {std::begin(kColourMaps), std::end(kColourMaps)}, map.colourMap);
    const std::string lastReset = std::to_string(choice->resets.back().file->reset());
    PanelSettings toChip{{"reset", lastReset}};
    for (const char* key : kMapSettings)
        toChip[std::string(kMapPrefix) + key] = panel.given(key).value_or("");
    toChip.at(std::string(kMapPrefix) + "counter") =
        panel.given("counter").value_or(choice->quantity.label);
    map.link = linksToChips(view.linkTo("chip", toChip), std::move(values.chips));
    panel.add("map", mapTitle(view.script(), *choice), std::move(map));
}

void addMapCell(PanelBuilder& panel, const ScriptView& view, Place chip) {
    PanelSettings settings;
    for (const char* key : kMapSettings) {
        if (const auto value = panel.given(std::string(kMapPrefix) + key))
            settings[key] = *value;
    }
    PanelBuilder map(settings, panel.job());
    const auto choice = settings.empty() ? std::nullopt : chooseCounter(map, view);
    if (!choice)
        return;
    const MapValues values = chooseValues(map, *choice);
    const auto found = values.chips.find(chip);
    const Value value = found == values.chips.end()
                            ? Value()
                            : numberValue(values.total ? found->second.sum : found->second.largest);
    panel.add("cell", mapTitle(view.script(), *choice),
              Facts{{{{"value", valueTitle(*choice, values.total), ColumnKind::Integer}, value}}});
}

} // namespace stallview::spinnaker
