#pragma once

#include "widgets/paint/canvas.h"
#include "widgets/paint/scene.h"
#include "widgets/paint/track_layout.h"

namespace stallview {

/// The layers of a stack plot in each column of a grid.
struct StackSample {
    Coverage work;
    Coverage stalled; ///< in state 0
    bool exact = true;
    std::vector<float> peaks; ///< from peakActivity(), or empty

    /// Takes as long as it needs to be exact.
    [[nodiscard]] static StackSample of(const AnalysedTrace& data, const PixelGrid& grid,
                                        const Job& job = {});
    /// Quick enough for a frame, and coarser than the grid if it has to be.
    [[nodiscard]] static StackSample quickly(const AnalysedTrace& data, const PixelGrid& grid);
};

struct StackScale {
    /// With a second axis, the series take this much of the height, above the layers.
    static constexpr double kSeriesShare = 0.33;

    double top = 1;
    double lastTick = 1;
    double step = 1;      ///< between ticks
    double seriesTop = 0; ///< of the second axis; 0 if there is none
    std::string seriesUnit;
};

/// A round scale that holds the sample, with at most `ticks` steps.
[[nodiscard]] StackScale stackScale(const Scene& scene, const StackSample& sample, int ticks);

/// The layers, and the trace's PlotCounter lanes above them.
void paintStack(Canvas& canvas, const Scene& scene, const StackSample& sample,
                const StackScale& scale, LaneParts::Part where);

/// Stacks the states in `coverage` from the bottom of `where`, whose height stands for `top`.
/// Returns the height reached in each column.
std::vector<float> paintLayers(Canvas& canvas, const Coverage& coverage,
                               const SliceColours& colours, LaneParts::Part where, double top);

/// The greatest sum of all states in any column.
[[nodiscard]] double highestColumn(const Coverage& coverage);

[[nodiscard]] QRgb peakColour(const Theme& theme);
/// By its place in AnalysedTrace::plotCounters.
[[nodiscard]] QRgb plotCounterColour(const Theme& theme, std::size_t number);

} // namespace stallview
