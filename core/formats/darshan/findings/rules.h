#pragma once

#include "core/formats/darshan/findings/review.h"

// Each rule looks for one cause of slow I/O, and reports it if it costs time.
namespace stallview::darshan {

/// A call of any size takes about as long as moving this many more bytes: 100 µs at 1.3 GB/s.
inline constexpr double kCallCostInBytes = 128 << 10;
/// Fewer calls than this in all make no pattern.
inline constexpr double kFewestCalls = 100;

/// Returns the share of the traffic's time that is the fixed cost of `calls` of its calls.
[[nodiscard]] inline double fixedCostShare(const Traffic& traffic, double calls) {
    return calls > 0 ? calls * kCallCostInBytes /
                           (traffic.bytes + std::max(calls, traffic.calls) * kCallCostInBytes)
                     : 0;
}

/// Says how to make calls collective in the library through which the file is used.
[[nodiscard]] std::string collectiveAdvice(const FileUse& file);

// The rules about storage.
void findSlowTargets(Review& review);
void findFewStripes(Review& review);

// The rules about MPI-IO and the libraries above it.
void findLateRanks(Review& review);
void findUnrequestedReads(Review& review);
void findWritesInTurns(Review& review);
void findFewAggregators(Review& review);
void findIndependentCalls(Review& review);
void findMpiIoOverhead(Review& review);
void findLibraryOverhead(Review& review);

// The rules about data that need not have been moved.
void findEmptyReads(Review& review);
void findRepeatedReads(Review& review);
void findRepeatedWrites(Review& review);

// The rules about the pattern of calls.
void findFrequentSyncs(Review& review);
void findSmallAccesses(Review& review);
void findRandomAccess(Review& review);
void findMisalignedWrites(Review& review);
void findMetadataStorms(Review& review);
void findSlowStdio(Review& review);

// The rules about ranks.
void findStragglers(Review& review);

/// Adds what the logs lack, what is wrong with them, and their rates.
void describeLogs(Review& review);

} // namespace stallview::darshan
