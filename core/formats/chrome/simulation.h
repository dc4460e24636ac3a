#pragma once

#include "core/base/time.h"

#include <string>
#include <vector>

namespace stallview::chrome {

/// A simulated data-parallel PyTorch run. With no fault set, its GPUs never stall.
struct TrainingPlan {
    std::uint64_t seed = 1;
    int ranks = 4;
    int steps = 6;
    Nanos clockError = 0; ///< each rank's clock is off by up to this much

    // Each of these strikes in about every third step, on every rank.
    bool slowLoader = false;
    bool slowPython = false;
    bool synchronises = false;
    bool largeCopies = false;

    bool slowNetwork = false;
    int slowRank = -1; ///< its kernels take longer
};

/// One Kineto trace for each rank. The same plan gives the same bytes.
[[nodiscard]] std::vector<std::string> simulateTraining(const TrainingPlan& plan);

} // namespace stallview::chrome
