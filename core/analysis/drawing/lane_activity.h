#pragma once

#include "core/analysis/drawing/activity.h"

namespace stallview {

/// `stateOfLabel` is each label's state, or kNoActivity. What is before `changedFrom` is taken from
/// `earlier`.
[[nodiscard]] LaneActivity laneActivity(const Trace& trace, const Lane& lane,
                                        std::span<const StateId> stateOfLabel,
                                        const LaneActivity& earlier, Nanos changedFrom,
                                        const Job& job);

inline constexpr StateId kNoActivity = 0xFF;

} // namespace stallview
