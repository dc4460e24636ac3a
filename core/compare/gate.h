#pragma once

#include "core/compare/compare.h"

namespace stallview {

struct GateResult {
    /// A sentence for each reason to fail, the most telling first. Empty if B passes.
    std::vector<std::string> regressions;
    /// A sentence for each large growth that passed only because the runs are too noisy to tell.
    std::vector<std::string> doubts;
};

/// Fails B if it ended early, or if the headline or a name with 1% of the time grew by over
/// `percent` and beyond the noise.
[[nodiscard]] GateResult applyGate(const Comparison& comparison, double percent);

/// Returns whether noise alone would often move the headline as far as it moved.
[[nodiscard]] bool isHeadlineWithinNoise(const Comparison& comparison);

} // namespace stallview
