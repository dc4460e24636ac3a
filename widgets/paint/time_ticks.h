#pragma once

#include "core/base/time.h"

#include <string>
#include <vector>

namespace stallview {

/// The ticks of a time axis: on 1, 2, 5 steps, in one unit, with just enough digits to differ.
struct TimeTicks {
    struct Tick {
        Nanos time = 0;
        std::string label;
    };

    std::vector<Tick> ticks;
    Nanos step = 1;
    std::string unit;
    /// What the labels count from, deep in a long run or on the wall clock: "1:23:45.12". Or empty.
    std::string offset;

    /// "Time (ms)", "Time (µs) after 1:23:45.12"
    [[nodiscard]] std::string title() const;
};

struct TickOptions {
    Nanos origin = 0;       ///< the time that is labelled zero
    bool wallClock = false; ///< in place of the origin
    Nanos unit = 0;         ///< 0: chosen to suit the range
};

/// About `count` ticks in `range`.
[[nodiscard]] TimeTicks timeTicks(TimeRange range, double count, const TickOptions& options);

/// The least of 1, 2 or 5 times a power of ten that is at least `value`, which is positive.
[[nodiscard]] double roundedUp(double value);

} // namespace stallview
