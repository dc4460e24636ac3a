#pragma once

#include "widgets/timeline/lane_hit.h"

namespace stallview {

/// Rich text, with everything from the trace escaped. Empty if there is nothing to say.
[[nodiscard]] QString describeHit(const ViewState& state, const LaneHit& hit, bool overLabel);

} // namespace stallview
