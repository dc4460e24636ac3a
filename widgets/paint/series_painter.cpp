#include "widgets/paint/series_painter.h"

#include "core/base/units.h"
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

/// Calls `visit(column, ValueRange)` for each column from the series' first point to the trace's
/// end.
template <class Visit>
void forEachSeriesColumn(const Scene& scene, const CounterSeries& series, Visit visit) {
    const PixelGrid& grid = scene.grid;
    const int columns =
        std::min(grid.width(), static_cast<int>(grid.clampedX(scene.data.trace->extent().end)) + 1);
    std::size_t next = series.firstAfter(grid.range().begin);
    double changesAt = next < series.size() ? grid.x(series.at(next).time) : columns;
    for (int x = 0; x < columns; ++x) {
        const std::size_t first = next > 0 ? next - 1 : 0;
        if (changesAt < x + 1) {
            next = std::max(next + 1, series.firstAfter(grid.timeAt(x + 1) - 1));
            changesAt = next < series.size() ? grid.x(series.at(next).time) : columns;
        }
        if (next > 0)
            visit(x, series.extremes({first, next}));
    }
}

} // namespace

ValueRange scaleOf(const CounterSeries& series) {
    const ValueRange values = series.empty() ? ValueRange{} : series.extremes({0, series.size()});
    const ValueRange scale{std::min(0.0, values.low), std::max(0.0, values.high)};
    return scale.low == scale.high ? ValueRange{0, 1} : scale;
}

std::string seriesValueText(double value, const std::string& unit) {
    if (unit == "MiB" && value >= 0 && value < 1)
        return formatBytes(static_cast<std::uint64_t>(std::llround(value * 0x1p20)));
    if ((unit == "bytes" || unit == "B") && value >= 0 && value < 9e18)
        return formatBytes(static_cast<std::uint64_t>(std::llround(value)));
    if (unit.starts_with("MiB") && std::abs(value) >= 10'000)
        return fmt::format("{:.4g} G{}", value / 1024, unit.substr(1));
    if (!unit.empty())
        return fmt::format(fmt::runtime(std::abs(value) >= 1000 && std::abs(value) < 1e9
                                            ? "{:.0f} {}"
                                            : "{:.3g} {}"),
                           value, unit);
    const char* prefix = " kMGTP";
    for (; std::abs(value) >= 10'000 && prefix[1] != 0; ++prefix)
        value /= 1000;
    return *prefix == ' ' ? fmt::format("{:.4g}", value) : fmt::format("{:.4g} {}", value, *prefix);
}

void paintSeries(Canvas& canvas, const Scene& scene, const CounterSeries& series,
                 LaneParts::Part where, ValueRange scale, QRgb line, QRgb fill) {
    const auto thickness =
        static_cast<float>(std::min(where.height, canvas.pixels(fill != 0 ? 1 : 1.5)));
    const auto heightOf = [&](double value) {
        // Halved, since the difference of two finite values may not be finite.
        const double share = std::clamp((value / 2 - scale.low / 2) /
                                            std::max(1e-300, scale.high / 2 - scale.low / 2),
                                        0.0, 1.0);
        return std::round(static_cast<float>(share) *
                          (static_cast<float>(where.height) - thickness));
    };
    const auto width = static_cast<std::size_t>(scene.grid.width());
    std::vector<float> lineFrom(width);
    std::vector<float> lineTo(width);
    std::vector<float> fillFrom(width);
    std::vector<float> fillTo(width);
    const float zero = heightOf(0);
    forEachSeriesColumn(scene, series, [&](int x, ValueRange values) {
        lineFrom[x] = heightOf(values.low);
        lineTo[x] = heightOf(values.high) + thickness;
        fillFrom[x] = std::min(zero, lineFrom[x]);
        fillTo[x] = std::max(zero, lineTo[x]);
    });
    if (fill != 0)
        canvas.area(where.bottom(), fillFrom, fillTo, fill);
    canvas.area(where.bottom(), lineFrom, lineTo, line);
}

void paintHeat(Canvas& canvas, const Scene& scene, const CounterSeries& series,
               LaneParts::Part where, double highest) {
    const QRgb background = scene.theme.background.rgb();
    const QRgb hot = scene.theme.colour(Hue::Violet).rgb();
    std::vector<QRgb> colours(scene.grid.width());
    forEachSeriesColumn(scene, series, [&](int x, ValueRange values) {
        // The square root keeps small values visible beside a large one.
        if (values.high > 0)
            colours[x] = mixed(
                background, hot,
                0.15 +
                    0.85 * std::round(std::sqrt(std::min(1.0, values.high / highest)) * 16) / 16);
    });
    canvas.strip(where.top, where.height, colours);
}

} // namespace stallview
