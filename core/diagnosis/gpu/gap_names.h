#pragma once

#include "core/base/job.h"
#include "core/model/run.h"

namespace stallview {

enum class GapsToName : std::uint8_t {
    WithStragglers, ///< a file is read alone, so its gaps know nothing of the other ranks
    All,            ///< an earlier version named them by other rules
};

/// Names gaps in the compute of `whole` after their largest parts. `runs` are those of `whole`.
void nameGaps(Trace& whole, const std::vector<Run>& runs, GapsToName which, const Job& job);

} // namespace stallview
