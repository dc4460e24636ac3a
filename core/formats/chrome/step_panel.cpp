#include "core/base/text.h"
#include "core/formats/chrome/panels.h"
#include "core/formats/chrome/sorting.h"
#include "core/formats/chrome/states.h"

#include <array>

namespace stallview::chrome {
namespace {

/// Its slices are steps: PyTorch's on the host, or SageMaker Debugger's.
bool marksStep(const Trace& trace, LabelId label) {
    const std::string_view name = trace.name(label);
    return (isStepName(name) || name.starts_with("Step:ModeKeys.")) &&
           trace.labels[label].state != state::Waiting && !trace.isUnfinished(label) &&
           trace.category(label) != "gpu_user_annotation";
}

struct RankSteps {
    std::string rank;
    std::vector<Slice> steps; // in order of start
};

std::vector<RankSteps> findSteps(const Trace& trace, const Job& job) {
    std::vector<bool> isStep(trace.labels.size());
    for (LabelId label = 0; label < isStep.size(); ++label)
        isStep[label] = marksStep(trace, label);
    std::map<std::string, std::vector<Slice>, decltype(&naturalLess)> byRank(&naturalLess);
    Pacer pacer(job);
    for (const Lane& lane : trace.lanes) {
        const std::string& node = trace.sources[lane.source].node;
        for (const Row& row : lane.rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                pacer.step();
                if (isStep[slice.label])
                    byRank[node.empty() ? trace.groups[lane.group].name : node].push_back(slice);
            });
        }
    }
    std::vector<RankSteps> ranks;
    for (auto& [rank, steps] : byRank) {
        sortRecords(steps, job, [](const Slice& a, const Slice& b) { return a.start < b.start; });
        ranks.push_back({rank, std::move(steps)});
    }
    return ranks;
}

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
            times = {*std::min_element(times.begin(), times.end()),
                     *std::max_element(times.begin(), times.end())};
        for (std::size_t i = 0; i < times.size(); ++i)
            chart.series[i].values.push_back(times[i]);
    }
    return chart;
}

PanelContent stepTimes(const Trace& trace, const Job& job) {
    const std::vector<RankSteps> ranks = findSteps(trace, job);
    if (ranks.empty())
        return {{}, {{"about", {}, Paragraph{"No step ends within the trace."}}}};
    Table table{{{"rank", "Rank", ColumnKind::Text},
                 {"steps", "Steps", ColumnKind::Integer},
                 {"mean_ns", "Mean", ColumnKind::Duration},
                 {"median_ns", "Median", ColumnKind::Duration},
                 {"min_ns", "Shortest", ColumnKind::Duration},
                 {"max_ns", "Longest", ColumnKind::Duration},
                 {"longest_step", "Longest step", ColumnKind::Text}}};
    std::vector<Link> links;
    for (const RankSteps& rank : ranks) {
        std::vector<Slice> steps = rank.steps;
        sortRecords(steps, job,
                    [](const Slice& a, const Slice& b) { return a.duration < b.duration; });
        Nanos total = 0;
        for (const Slice& step : steps)
            total = saturatingAdd(total, step.duration);
        const auto count = static_cast<std::int64_t>(steps.size());
        const Nanos low = steps[(steps.size() - 1) / 2].duration;
        table.rows.push_back({rank.rank, count, total / count,
                              low + (steps[steps.size() / 2].duration - low) / 2,
                              steps.front().duration, steps.back().duration,
                              std::string(trace.name(steps.back().label))});
        links.push_back({.slice = steps.back().id});
    }
    table.link = linksTo(std::move(links));
    PanelContent content{{}, {{"steps", {}, std::move(table)}}};
    if (LineChart chart = stepChart(ranks); chart.x.size() > 1)
        content.sections.push_back({"steps_chart", "Each step", std::move(chart)});
    return content;
}

} // namespace

bool hasSteps(const Trace& trace) {
    for (LabelId label = 0; label < trace.labels.size(); ++label) {
        if (marksStep(trace, label))
            return true;
    }
    return false;
}

std::uint64_t countSteps(const Trace& trace) {
    std::size_t most = 0;
    if (hasSteps(trace)) {
        for (const RankSteps& rank : findSteps(trace, {}))
            most = std::max(most, rank.steps.size());
    }
    return most;
}

Panel stepPanel(const TracePtr& trace) {
    return {"steps", "Time per step",
            [trace](const auto&, const Job& job) { return stepTimes(*trace, job); }};
}

} // namespace stallview::chrome
