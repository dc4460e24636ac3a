#include "core/panels/step_panel.h"

#include "core/base/quantile.h"
#include "core/base/text.h"
#include "core/diagnosis/steps.h"
#include "core/panels/cells.h"
#include "core/panels/panel_builder.h"

#include <array>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

/// A line for each of a few ranks; of many, the shortest and longest. Only steps that all have.
LineChart stepChart(const std::vector<RankSteps>& ranks) {
    constexpr std::array kHues = {Hue::Blue,    Hue::Orange, Hue::Green,  Hue::Pink,
                                  Hue::SkyBlue, Hue::Brown,  Hue::Violet, Hue::Olive};
    const bool eachRank = ranks.size() <= kHues.size();
    LineChart chart{.xAxis = {"Step in the trace", ColumnKind::Integer},
                    .yAxis = {"Time", ColumnKind::Duration}};
    std::size_t count = SIZE_MAX;
    for (const RankSteps& rank : ranks) {
        count = std::min(count, rank.steps.size());
        if (eachRank)
            chart.series.push_back({rank.rank, kHues[chart.series.size()]});
    }
    if (!eachRank)
        chart.series = {{"Fastest rank", Hue::Blue}, {"Slowest rank", Hue::Orange}};
    for (std::size_t step = 0; step < count; ++step) {
        chart.x.push_back(static_cast<double>(step + 1));
        std::vector<double> times;
        times.reserve(ranks.size());
        for (const RankSteps& rank : ranks)
            times.push_back(static_cast<double>(rank.steps[step].duration));
        if (!eachRank)
            times = {*std::ranges::min_element(times), *std::ranges::max_element(times)};
        for (std::size_t i = 0; i < times.size(); ++i)
            chart.series[i].values.push_back(times[i]);
    }
    return chart;
}

/// Adds the rank's row, and returns its longest step.
SliceId addStepRow(Table& table, const Trace& run, const RankSteps& rank) {
    std::vector<Nanos> durations;
    Nanos total = 0;
    for (const Slice& step : rank.steps) {
        durations.push_back(step.duration);
        total = saturatingAdd(total, step.duration);
    }
    const auto [shortest, longest] =
        std::minmax_element(rank.steps.begin(), rank.steps.end(),
                            [](const Slice& a, const Slice& b) { return a.duration < b.duration; });
    table.rows.push_back({rank.rank, countValue(durations.size()),
                          total / static_cast<Nanos>(durations.size()), medianOf(durations),
                          shortest->duration, longest->duration,
                          std::string(run.name(longest->label))});
    return longest->id;
}

void fillSteps(const std::vector<Run>& runs, TimeRange range, PanelBuilder& panel) {
    Table table{{{"rank", "Rank"},
                 countColumn("steps", "Steps"),
                 durationColumn("mean_ns", "Mean"),
                 durationColumn("median_ns", "Median"),
                 durationColumn("min_ns", "Shortest"),
                 durationColumn("max_ns", "Longest"),
                 {"longest_step", "Longest step"}}};
    std::vector<Link> links;
    std::vector<RankSteps> all;
    for (const Run& run : runs) {
        const std::filesystem::path path = run.trace->sources.front().path;
        for (RankSteps& rank : findSteps(*run.trace, panel.job())) {
            std::erase_if(rank.steps,
                          [range](const Slice& step) { return !range.touches(step.range()); });
            if (rank.steps.empty())
                continue;
            if (runs.size() > 1)
                rank.rank = fmt::format("{}: {}", validUtf8(path.filename().string()), rank.rank);
            links.push_back({.slice = addStepRow(table, *run.trace, rank)});
            all.push_back(std::move(rank));
        }
    }
    if (all.empty())
        return panel.addParagraph("about", "No step ends within the trace.");
    table.link = linksTo(std::move(links));
    panel.add("steps", {}, std::move(table));
    if (LineChart chart = stepChart(all); chart.x.size() > 1)
        panel.add("steps_chart", "Each step", std::move(chart));
}

} // namespace

Panel stepPanel(std::function<std::vector<Run>()> runs, const PanelScope& scope) {
    return makePanel("steps", "Time per step",
                     [source = std::move(runs), range = scope.range](PanelBuilder& panel) {
                         fillSteps(source(), range, panel);
                     });
}

} // namespace stallview
