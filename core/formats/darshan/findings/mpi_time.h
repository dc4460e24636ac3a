#pragma once

#include "core/formats/darshan/findings/review.h"

namespace stallview::darshan {

/// The time in one MPI function, summed over the ranks.
struct MpiCall {
    std::string name; ///< "MPI_Allreduce"
    double seconds = 0;
    double calls = 0;
    double bytes = 0;
};

/// Returns the time that APMPI recorded outside MPI-IO, most first. APMPI has no timestamps, so
/// the result is empty for a part of a run.
[[nodiscard]] std::vector<MpiCall> mpiCallsOf(const RunIo& run);
[[nodiscard]] double secondsIn(const std::vector<MpiCall>& calls);

void findMpiWaits(Review& review, const std::vector<MpiCall>& calls);

} // namespace stallview::darshan
