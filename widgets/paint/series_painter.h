#pragma once

#include "widgets/paint/canvas.h"
#include "widgets/paint/scene.h"
#include "widgets/paint/track_layout.h"

// Paints counters.
namespace stallview {

/// The values that a series takes in the whole trace, and zero.
[[nodiscard]] ValueRange scaleOf(const CounterSeries& series);

/// "1.25 G", "0.003 MiB/s"
[[nodiscard]] std::string seriesValueText(double value, const std::string& unit);

/// A step line through the least and greatest value in each column, filled down to zero if
/// `fill` is not 0.
void paintSeries(Canvas& canvas, const Scene& scene, const CounterSeries& series,
                 LaneParts::Part where, ValueRange scale, QRgb line, QRgb fill);

/// The greatest value in each column as intensity.
void paintHeat(Canvas& canvas, const Scene& scene, const CounterSeries& series,
               LaneParts::Part where, double highest);

} // namespace stallview
