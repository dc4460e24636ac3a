#pragma once

#include "core/analysis/activity.h"

namespace stallview {

/// The bands of one lane. `stateOfLabel` is each label's state, or kNoActivity.
[[nodiscard]] std::vector<Row> activityBands(const Trace& trace, const Lane& lane,
                                             std::span<const StateId> stateOfLabel, const Job& job);

inline constexpr StateId kNoActivity = 0xFF;

} // namespace stallview
