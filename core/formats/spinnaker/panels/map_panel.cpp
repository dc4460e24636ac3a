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
    bool hasReals = false;

    /// Sums the cores of each chip, whose tallies follow one another.
    void add(const ResetCounter& reset, bool total) {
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

} // namespace

void fillMap(PanelBuilder& panel, const ScriptView& view) {
    const std::optional<CounterChoice> choice = chooseCounter(panel, view);
    if (!choice)
        return;
    const bool total = choice->resets.front().counter->adds &&
                       panel.choice("value", "Value", {"total", "latest"}) == "total";
    MapValues values;
    for (const ResetCounter& reset : choice->resets) {
        panel.job().checkpoint();
        values.add(reset, total);
    }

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
    map.link = linksToChips(view.linkTo("chip", {{"reset", lastReset}}), std::move(values.chips));
    panel.add("map", mapTitle(view.script(), *choice), std::move(map));
}

} // namespace stallview::spinnaker
