#pragma once

#include "core/base/job.h"
#include "core/formats/spinnaker/provenance.h"

// Measures what the tools spend on top of a simulation, within a range of the script's own clock.
namespace stallview::spinnaker {

/// The tools commit each timer and each log line to their database.
struct ProvenanceWrites {
    std::uint64_t count = 0;
    Nanos each = 0; ///< 0 if the log cannot tell
    Nanos total = 0;
    Nanos untimed = 0; ///< the part of `total` that is unaccounted, since it is in no algorithm
};

[[nodiscard]] ProvenanceWrites provenanceWrites(const Provenance& file, TimeRange range,
                                                const Job& job);

struct Repetition {
    std::uint64_t count = 0;
    Nanos overhead = 0; ///< the time that doing it only once could save
    TimeRange example;  ///< the longest stage among the repeats
};

/// Finds the calls of run() that only carry on from the one before, with no reset between.
[[nodiscard]] Repetition continuedRuns(const Provenance& file, TimeRange range, const Job& job);
/// Finds the mapping and loading of the runs that follow a reset.
[[nodiscard]] Repetition repeatedLoading(const Provenance& file, TimeRange range, const Job& job);

} // namespace stallview::spinnaker
