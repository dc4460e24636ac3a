#pragma once

#include "core/model/panel.h"

#include <QString>
#include <cmath>

namespace stallview {

/// The least and greatest of some numbers, NaN aside.
struct PlotRange {
    double lower = HUGE_VAL;
    double upper = -HUGE_VAL;

    void include(double value) noexcept {
        lower = value < lower ? value : lower;
        upper = value > upper ? value : upper;
    }
    [[nodiscard]] bool empty() const noexcept { return lower > upper; }
    [[nodiscard]] double length() const noexcept { return upper - lower; }
    /// Never empty and never a single point, so that it can be divided by.
    [[nodiscard]] PlotRange drawable() const noexcept;
};

/// An axis as it is drawn.
struct PlotAxis {
    QString title;
    PlotRange range;
    std::vector<std::pair<double, QString>> ticks;
    bool grid = false;
    bool tickMarks = true;
    int labelAngle = 0; ///< degrees, clockwise
};

/// About `tickCount` ticks on 1, 2, 5 steps, in one unit that joins the title: "Total (ms)".
[[nodiscard]] PlotAxis numberAxis(const Axis& axis, PlotRange range, double tickCount);

} // namespace stallview
