#include "core/base/interval_set.h"
#include "core/formats/darshan/findings/rules.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr double kFewestRanksInTurns = 3;

struct Concurrency {
    double busySeconds = 0; ///< in which any rank was in a write
    double writers = 0;     ///< the mean number of ranks in a write during that time
    TimeRange extent;
    std::size_t calls = 0;
};

Concurrency writeConcurrency(const Review& review, const LayerUse& layer) {
    std::vector<TimeRange> calls;
    double sum = 0;
    for (const RankTrace& trace : layer.traces)
        trace.forEach(Direction::Write, review.run.range, review.job,
                      [&](const Segment& one, std::size_t) {
                          calls.push_back(one.range().clipped(review.run.range));
                          sum += secondsOf(calls.back().length());
                      });
    const std::size_t count = calls.size();
    const IntervalSet busy(std::move(calls));
    if (busy.total() == 0)
        return {};
    return {secondsOf(busy.total()),
            sum / secondsOf(busy.total()),
            {busy.ranges().front().begin, busy.ranges().back().end},
            count};
}

/// Returns the wall time in which a file's writers went one at a time, or 0 if they did not.
double secondsInTurns(const Review& review, const FileUse& file) {
    constexpr double kOneAtATime = 1.02;
    constexpr double kQueue = 2;
    constexpr double kMostlyWaiting = 4;
    if (file.system.activeRanks() < kFewestRanksInTurns ||
        file.mpi.traffic[WriteTimer].isCollective())
        return 0;
    // MPI-IO locks each write on NFS, which shows without a trace as time outside POSIX.
    if (!file.system.isFullyTraced())
        return file.hasBothLayers() && file.fsType.starts_with("nfs") &&
                       file.mpi.seconds[WriteTimer] >
                           kMostlyWaiting * file.system.seconds[WriteTimer]
                   ? file.mpi.slowest(only(WriteTimer))
                   : 0;
    const Concurrency below = writeConcurrency(review, file.system);
    if (below.calls == 0 || below.writers > kOneAtATime)
        return 0;
    if (const Concurrency above = writeConcurrency(review, file.mpi); above.writers >= kQueue)
        return above.busySeconds;
    // No queue is in sight, but one write follows another as when ranks pass a token.
    return below.busySeconds >= secondsOf(below.extent.length()) / 2 ? below.busySeconds : 0;
}

} // namespace

void findWritesInTurns(Review& review) {
    Saving saving;
    for (const FileUse& file : review.run.files)
        if (const double seconds = secondsInTurns(review, file); seconds > 0)
            review.offerWallTime(saving, file, WriteTimer,
                                 seconds * (1 - 1 / file.system.activeRanks()));
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const bool isTraced = file.system.isFullyTraced();
    const bool isNfs = file.fsType.starts_with("nfs");
    CauseText cause{
        .key = "serialised_writes",
        .title = fmt::format("The writes to {} take turns, one rank at a time", saving.label()),
        .detail = fmt::format(fmt::runtime(isTraced ? "The {} of {} hardly ever overlap."
                                                    : "The {} of {} seem to wait for each other."),
                              countText(file.system.traffic[WriteTimer].calls, "POSIX write"),
                              countText(file.system.ranks, "rank")),
        .advice =
            isNfs ? "MPI-IO locks a file on NFS for each write. Write to a parallel file system, "
                    "or give each rank a file of its own."
                  : "Remove the lock or token that orders the ranks (`MPI_File_set_atomicity`, a "
                    "shared file pointer, `fcntl`), and let each write at an offset of its own. " +
                        collectiveAdvice(file),
        .remedy = isNfs ? "Writing to a parallel file system instead of NFS"
                        : "Letting the ranks write at the same time",
        .link = isTraced ? Link{.range = writeConcurrency(review, file.system).extent}
                         : file.link("F_WRITE_TIME"),
        .evidence = Evidence::Coincident};
    if (file.usesMpiIo())
        cause.detail += fmt::format(" A rank spends {} in MPI-IO writes and {} of that in POSIX.",
                                    secondsText(file.mpi.seconds[WriteTimer] / file.mpi.ranks),
                                    secondsText(file.system.seconds[WriteTimer] / file.mpi.ranks));
    if (isTraced && file.usesMpiIo())
        cause.detail += fmt::format(" From rank to rank, the waiting goes on for {}.",
                                    secondsText(writeConcurrency(review, file.mpi).busySeconds));
    if (isNfs)
        cause.detail += " NFS sends the data when a lock is released, so part of that wait is the "
                        "transfer itself.";
    review.report(saving, std::move(cause));
}

} // namespace stallview::darshan
