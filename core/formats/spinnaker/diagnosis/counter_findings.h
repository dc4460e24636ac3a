#pragma once

#include "core/base/job.h"
#include "core/formats/spinnaker/script_view.h"
#include "core/model/finding.h"

namespace stallview::spinnaker {

/// A chip or core where a trouble counter was high. It points into the script's files.
struct TroubleSpot {
    const Provenance* file = nullptr;
    Scope scope = Scope::Router;
    const Counter* counter = nullptr;
    Place place;
    double amount = 0;
};

struct CounterFindings {
    std::vector<Finding> trouble;    ///< one for each counter past its limit, worst first
    std::vector<Finding> coverage;   ///< which counters were clear, and which not gathered
    std::vector<TroubleSpot> spots;  ///< the worst few for each warning and problem
    std::uint64_t clearCounters = 0; ///< how many were gathered and are within their limits
};

/// Checks the trouble counters in `files`, which are some of the script's data files.
[[nodiscard]] CounterFindings
checkCounters(const ScriptView& view, const std::vector<ProvenancePtr>& files, const Job& job);

} // namespace stallview::spinnaker
