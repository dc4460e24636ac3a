#include "widgets/paint/stack_painter.h"

#include "widgets/paint/series_painter.h"
#include "widgets/paint/time_ticks.h"

#include <cmath>

namespace stallview {
namespace {

std::vector<float> columnTotals(const Coverage& coverage) {
    std::vector<float> totals(coverage.grid().width());
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((coverage.usedStates() >> state & 1U) == 0)
            continue;
        const std::span<const float> shares = coverage.shares(state);
        for (std::size_t x = 0; x < totals.size(); ++x)
            totals[x] += shares[x];
    }
    return totals;
}

void raiseLayer(std::vector<float>& to, const std::vector<float>& from,
                std::span<const float> shares, LaneParts::Part where, double top) {
    const auto height = static_cast<float>(where.height);
    const auto scale = static_cast<float>(height / top);
    for (std::size_t x = 0; x < to.size(); ++x)
        to[x] = std::min(height, from[x] + shares[x] * scale);
}

} // namespace

StackSample StackSample::of(const AnalysedTrace& data, const PixelGrid& grid, const Job& job) {
    StackSample sample{Coverage(grid), Coverage(grid)};
    data.activity->stack.addTo(sample.work, job);
    data.stalledLanes.addTo(sample.stalled, job);
    if (!data.stalledInWork.empty()) {
        Coverage twice(grid);
        data.stalledInWork.addTo(twice, job);
        sample.work.subtract(twice.shares(0));
    }
    return sample;
}

StackSample StackSample::quickly(const AnalysedTrace& data, const PixelGrid& grid) {
    StackSample sample{Coverage(grid), Coverage(grid),
                       data.activity->stack.isQuick(grid) && data.stalledLanes.isQuick(grid)};
    data.activity->stack.addRoughlyTo(sample.work);
    data.stalledLanes.addRoughlyTo(sample.stalled);
    if (!data.stalledInWork.empty()) {
        Coverage twice(grid);
        data.stalledInWork.addRoughlyTo(twice);
        sample.work.subtract(twice.shares(0));
    }
    return sample;
}

double highestColumn(const Coverage& coverage) {
    const std::vector<float> totals = columnTotals(coverage);
    return *std::max_element(totals.begin(), totals.end());
}

QRgb peakColour(const Theme& theme) {
    return mixed(theme.background.rgb(), theme.colour(Hue::Blue).rgb(), 0.4);
}

QRgb plotCounterColour(const Theme& theme, std::size_t number) {
    constexpr std::array kHues = {Hue::Violet, Hue::Brown, Hue::Olive};
    return (number == 0 ? theme.text : theme.colour(kHues[(number - 1) % kHues.size()])).rgb();
}

StackScale stackScale(const Scene& scene, const StackSample& sample, int ticks) {
    const std::vector<float> totals = columnTotals(sample.work);
    double highest = 0;
    for (std::size_t x = 0; x < totals.size(); ++x)
        highest = std::max<double>(
            highest, totals[x] + (scene.showStalls ? sample.stalled.shares(0)[x] : 0));
    for (const float peak : sample.peaks)
        highest = std::max<double>(highest, peak);
    // Rounding in the summaries must not push a full plot up a whole step.
    highest = highest > 0 ? std::max(0.01, highest * 0.995) : 1;
    StackScale scale;
    const double layersShare = scene.data.plotCounters.empty() ? 1 : 0.9 - StackScale::kSeriesShare;
    ticks = static_cast<int>(ticks * layersShare);
    scale.step = std::max(highest > 0.5 ? 1 : 0.0, roundedUp(highest / std::max(1, ticks)));
    scale.lastTick =
        highest > 0.5 ? std::ceil(highest) : std::ceil(highest / scale.step) * scale.step;
    scale.step = std::min(scale.step, scale.lastTick);
    scale.top = scale.lastTick / layersShare;

    const Trace& trace = *scene.data.trace;
    for (const LaneId lane : scene.data.plotCounters) {
        const CounterSeries& series = trace.lanes[lane].counter;
        const std::size_t first =
            std::max<std::size_t>(1, series.firstAfter(scene.grid.range().begin)) - 1;
        const double high =
            series.extremes({first, std::max(first + 1, series.firstAfter(scene.grid.range().end))})
                .high;
        scale.seriesTop = std::max(scale.seriesTop, high > 0 ? roundedUp(high) : 1e-3);
        scale.seriesUnit = trace.lanes[lane].unit;
    }
    return scale;
}

std::vector<float> paintLayers(Canvas& canvas, const Coverage& coverage,
                               const SliceColours& colours, LaneParts::Part where, double top) {
    std::vector<float> from(coverage.grid().width());
    std::vector<float> to(from.size());
    for (StateId state = 0; state < kMaxStates; ++state) {
        if ((coverage.usedStates() >> state & 1U) == 0)
            continue;
        raiseLayer(to, from, coverage.shares(state), where, top);
        canvas.area(where.bottom(), from, to, colours.ofState(state));
        from.swap(to);
    }
    return from;
}

void paintStack(Canvas& canvas, const Scene& scene, const StackSample& sample,
                const StackScale& scale, LaneParts::Part where) {
    if (!sample.peaks.empty()) {
        const std::vector<float> ground(sample.peaks.size());
        std::vector<float> tops(sample.peaks.size());
        raiseLayer(tops, ground, sample.peaks, where, scale.top);
        canvas.area(where.bottom(), ground, tops, peakColour(scene.theme));
    }
    const std::vector<float> from =
        paintLayers(canvas, sample.work, SliceColours(scene.data, scene.theme, ColourMode::ByState),
                    where, scale.top);
    if (scene.showStalls && sample.stalled.usedStates() != 0) {
        std::vector<float> to(from.size());
        raiseLayer(to, from, sample.stalled.shares(0), where, scale.top);
        const StallColours colours = StallColours::make(scene.theme);
        canvas.area(where.bottom(), from, to, mixed(colours.tint, colours.lines, 0.15),
                    colours.lines);
    }
    where.height = static_cast<int>(where.height * StackScale::kSeriesShare);
    const std::vector<LaneId>& lanes = scene.data.plotCounters;
    for (std::size_t i = 0; i < lanes.size(); ++i)
        paintSeries(canvas, scene, scene.data.trace->lanes[lanes[i]].counter, where,
                    {0, scale.seriesTop}, plotCounterColour(scene.theme, i), 0);
}

} // namespace stallview
