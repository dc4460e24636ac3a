#pragma once

#include "core/base/job.h"
#include "core/diagnosis/causes.h"
#include "core/diagnosis/diagnosis.h"

namespace stallview {

/// All that `why` says of a trace.
struct WhyAnswer {
    std::vector<Diagnosis> runs; ///< worst first
    Nanos threshold = 0;
    std::string rule;
    CauseTotals stalls;
    std::string worstStall; ///< where the first cause's worst stall is, and its explanation
};

/// The answer over `range`. The threshold bears only on the stalls.
[[nodiscard]] WhyAnswer askWhy(const TracePtr& trace, Nanos threshold, TimeRange range,
                               const Job& job);

[[nodiscard]] std::string toText(const WhyAnswer& answer);
[[nodiscard]] std::string toJson(const WhyAnswer& answer);

} // namespace stallview
