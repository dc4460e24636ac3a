#pragma once

#include "core/base/units.h"

namespace stallview {

/// When something starts, with no more digits than its duration makes worth reading.
[[nodiscard]] inline std::string formatStart(Nanos offset, Nanos duration) {
    Nanos step = 1;
    while (step < kMillisecond && step * 1000 <= duration)
        step *= 10;
    return formatExactDuration((offset + (offset < 0 ? -step : step) / 2) / step * step);
}

} // namespace stallview
