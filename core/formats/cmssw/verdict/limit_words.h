#pragma once

#include "core/formats/cmssw/limits/what_if.h"
#include "core/model/finding.h"

namespace stallview::cmssw {

/// What to tell the job's owner about one limit.
struct LimitWords {
    Finding finding;    ///< without its gain
    std::string remedy; ///< the start of a sentence that goes on "... would make the job faster"
};

[[nodiscard]] LimitWords describeLimit(const Trace& run, const JobModel& model,
                                       const WhatIf& whatIf, Limit limit);

/// "a", "a and b", "a, b, c and 2 more"
[[nodiscard]] std::string proseList(const std::vector<std::string>& names);
/// The resource's modules, joined by commas. A long list ends with an ellipsis.
[[nodiscard]] std::string resourceName(const Trace& run, const SerialResource& resource);
/// Three significant digits, and no exponent: "12.5", "0.0431", "1204".
[[nodiscard]] std::string formatRate(double rate);
/// 0.314 as "31%".
[[nodiscard]] std::string formatPercent(double share);

} // namespace stallview::cmssw
