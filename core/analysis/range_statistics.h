#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

struct NameStatistics {
    StringId name = 0;
    std::uint64_t count = 0;
    Nanos total = 0;
    Nanos self = 0; ///< what no child covers
    Nanos median = 0;
    Nanos p99 = 0;
    Nanos longest = 0;
};

struct DurationBin {
    TimeRange durations; ///< half-open
    std::uint64_t count = 0;
};

struct RangeStatistics {
    std::vector<NameStatistics> names; ///< largest total first
    std::vector<DurationBin>
        histogram; ///< on a 1, 2, 5 ladder, from the first bin in use to the last
};

/// Of the finished slices in `lanes` (empty: all), each clipped to `range`.
[[nodiscard]] RangeStatistics rangeStatistics(const Trace& trace, TimeRange range,
                                              std::span<const LaneId> lanes = {},
                                              const Job& job = {});

} // namespace stallview
