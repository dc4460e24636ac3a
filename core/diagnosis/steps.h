#pragma once

#include "core/base/job.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

namespace stallview {

struct RankSteps {
    std::string rank;         ///< its node or, for a file that names none, its process
    std::vector<Slice> steps; ///< in order of start
};

/// Returns the finished steps of each rank, in natural order of rank. A step that is marked on both
/// host and device, or twice on the host, is there once.
[[nodiscard]] std::vector<RankSteps> findSteps(const Trace& trace, const Job& job);
/// O(labels).
[[nodiscard]] bool hasSteps(const Trace& trace);

/// Returns how many of the first steps are warm-up: far slower than those that follow.
[[nodiscard]] std::size_t warmUpSteps(const std::vector<Slice>& steps);

/// Returns the pace of the steps that lie within `range`, on the slowest rank of those that have
/// most, without the warm-up. A run with no such steps is one job that lasts for `work`.
[[nodiscard]] Pace paceOf(const std::vector<RankSteps>& ranks, TimeRange work, TimeRange range);

} // namespace stallview
