#pragma once

#include "core/formats/darshan/findings/file_use.h"

#include <deque>

namespace stallview::darshan {

/// Seconds that ranks spend on something, kept so that they can be turned into wall time.
struct RankSeconds {
    std::map<std::int64_t, double> own; ///< by rank
    double shared = 0;                  ///< wall time for which all ranks wait

    void add(std::int64_t rank, double seconds) {
        (rank == kAllRanks ? shared : own[rank]) += seconds;
    }
    void add(const RankSeconds& other) {
        shared += other.shared;
        for (const auto& [rank, seconds] : other.own)
            own[rank] += seconds;
    }
    void add(const LayerUse& layer, const ByTimer& weights) {
        for (const RankUse& user : layer.users)
            add(user.rank, weighted(user.seconds, weights));
    }
};

/// The I/O of one run within a range of time. It points into the trace, and into itself.
class RunIo {
public:
    RunIo(std::vector<LogRef> ofRun, TimeRange wanted, const Job& job);
    RunIo(const RunIo&) = delete;
    RunIo& operator=(const RunIo&) = delete;

    std::vector<LogRef> logs;
    TimeRange range; ///< as it was asked for
    TimeRange span;  ///< the part of the run that lies in `range`
    bool isWhole = true;
    std::int64_t ranks = 0;
    double rankSeconds = 0; ///< the sum over the ranks of the time in which each was running
    std::deque<FileUse> files;
    RankSeconds io;             ///< in the highest layer of each file
    double summedIoSeconds = 0; ///< the time in those layers, summed over the ranks

    [[nodiscard]] double seconds() const noexcept { return secondsOf(span.length()); }
    /// Returns the share of the run that `wallSeconds` are, at most 1.
    [[nodiscard]] double shareOf(double wallSeconds) const noexcept {
        return seconds() > 0 ? std::min(1.0, wallSeconds / seconds()) : 0;
    }
    /// Returns how long the job waits for this time, if ranks wait for the slowest among them. That
    /// is the model of `darshan-parser --perf`. It can exceed the length of the run.
    [[nodiscard]] double wallSeconds(const RankSeconds& time) const;

private:
    double m_concurrency = 1; // the mean number of ranks that run, while any does
};

} // namespace stallview::darshan
