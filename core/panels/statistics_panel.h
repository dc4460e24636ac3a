#pragma once

#include "core/analysis/drawing/analysed_trace.h"
#include "core/model/panel.h"

namespace stallview {

/// Time by name, a histogram of durations and each lane's busy share, for the slices of the scope's
/// lanes, clipped to its range. Its key is "statistics". `analysed` saves work where the caller has
/// analysed this trace at the scope's threshold already.
[[nodiscard]] Panel statisticsPanel(TracePtr trace, PanelScope scope, AnalysedPtr analysed = {});

/// Returns the durations that a bar of that histogram stands for. Empty for any other link.
[[nodiscard]] std::optional<TimeRange> linkedDurations(const Link& link);

} // namespace stallview
