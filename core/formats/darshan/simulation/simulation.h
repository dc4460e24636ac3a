#pragma once

#include "core/formats/darshan/simulation/log_writer.h"

namespace stallview::darshan {

/// A made-up MPI job. In each step every rank reads input, computes, adds to a shared file of
/// results and takes part in a collective checkpoint.
struct Simulation {
    std::uint64_t seed = 1;
    int ranks = 8;
    int ranksPerHost = 4;
    int steps = 6;
    int readsPerStep = 8;
    bool sharedInput = false; ///< otherwise each rank has an input file of its own

    // The share of the steps that have each kind of trouble.
    double contention = 0; ///< all ranks write their results at once, and slow each other down
    double stragglers = 0; ///< one rank comes late to the checkpoint
    double slowReads = 0;  ///< a few reads take many times as long as the others

    bool dxt = true;
    LogEncoding encoding;

    /// In both layers together, if `dxt` is set.
    [[nodiscard]] std::uint64_t segmentCount() const noexcept {
        return static_cast<std::uint64_t>(ranks) * steps * (readsPerStep + 3);
    }
};

inline constexpr const char* kSimulatedResults = "/scratch/run/results.dat";
inline constexpr const char* kSimulatedCheckpoint = "/scratch/run/checkpoint.dat";

/// The bytes of its log, which depend only on the settings.
[[nodiscard]] std::string simulateLog(const Simulation& simulation, const Job& job = {});

} // namespace stallview::darshan
