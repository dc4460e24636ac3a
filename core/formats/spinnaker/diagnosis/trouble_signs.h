#pragma once

#include "core/formats/spinnaker/counters.h"
#include "core/model/finding.h"

#include <span>

namespace stallview::spinnaker {

/// A counter that means trouble once it is above `limit`. A Problem means that spikes or time steps
/// were lost, so that the results are in doubt.
struct TroubleSign {
    Scope scope;
    std::string_view counter; ///< its case varies between versions of the tools
    Finding::Severity severity;
    std::string_view title;
    std::string_view meaning; ///< a sentence, or empty where the title says it all
    std::string_view advice;  ///< one sentence
    bool sums = true;         ///< false for maxima and bit fields
    double limit = 0;
};

/// Worst first within each severity.
[[nodiscard]] std::span<const TroubleSign> troubleSigns();

} // namespace stallview::spinnaker
