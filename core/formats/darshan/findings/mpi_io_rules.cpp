#include "core/base/interval_set.h"
#include "core/formats/darshan/findings/rules.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// A layer moves more than it was asked for from this ratio on.
constexpr double kInflated = 1.5;
constexpr double kFewestRanksInTurns = 3;
/// The aggregators to advise where the file system gives no hint.
constexpr double kUsualAggregators = 16;

/// True if the application only writes, and yet many of its writes come with a read.
bool readsToWrite(const FileUse& file) {
    const Traffic& asked = file.mpi.traffic[ReadTimer];
    const Traffic& done = file.system.traffic[ReadTimer];
    return asked.calls == 0 && file.mpi.traffic[WriteTimer].calls > 0 &&
           done.calls >= 0.1 * file.system.traffic[WriteTimer].calls;
}

/// Returns the share of the bytes below MPI-IO that the application did not ask for.
double surplusShare(const FileUse& file, Timer timer) {
    const double asked = file.mpi.traffic[timer].bytes;
    const double done = file.system.traffic[timer].bytes;
    return done > kInflated * asked ? 1 - asked / done : 0;
}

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

double advisedAggregators(const FileUse& file) {
    const double stripes = file.stripeCount();
    return std::floor(std::min(stripes > 0 ? stripes : kUsualAggregators, file.mpi.ranks / 2));
}

std::string collectiveAdvice(const FileUse& file) {
    const std::string_view library = file.library.module ? layerName(file.library) : "";
    if (library == "HDF5" || file.name.ends_with(".h5"))
        return "Make the transfers collective with `H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE)`, "
               "and the metadata with `H5Pset_coll_metadata_write` and "
               "`H5Pset_all_coll_metadata_ops`.";
    if (library == "PnetCDF")
        return "Use the `_all` calls of PnetCDF, or post `ncmpi_iput` requests and finish them "
               "with `ncmpi_wait_all`.";
    return "Use `MPI_File_write_at_all` and `MPI_File_read_at_all`, with the hints "
           "`romio_cb_write=enable` and `romio_cb_read=enable`.";
}

} // namespace

void findUnrequestedReads(Review& review) {
    const Saving saving = review.savingOf([](const FileUse& file) {
        const ByTimer& below = file.system.seconds;
        if (!file.hasBothLayers() || weighted(below, kDataTimers) <= 0)
            return ByTimer{};
        const double unaskedReading = readsToWrite(file) ? 1 : surplusShare(file, ReadTimer);
        if (unaskedReading == 0)
            return ByTimer{};
        const double wasted =
            below[ReadTimer] * unaskedReading + below[WriteTimer] * surplusShare(file, WriteTimer);
        const double share =
            shareInMainLayer(file, kDataTimers, wasted / weighted(below, kDataTimers));
        return ByTimer{share, share, 0};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const Traffic& reads = file.system.traffic[ReadTimer];
    const bool modifies = readsToWrite(file) || surplusShare(file, WriteTimer) > 0;
    CauseText cause{
        .key = "unrequested_reads",
        .title =
            modifies
                ? fmt::format("MPI-IO reads {} in order to write it (read-modify-write)",
                              saving.label())
                : fmt::format(
                      "MPI-IO reads far more of {} than the application asks for (data sieving)",
                      saving.label()),
        .detail = fmt::format(
            "The application reads {}, but MPI-IO makes {} that return {} and take {} over all "
            "ranks, against {} for the writes.",
            file.mpi.traffic[ReadTimer].calls > 0 ? bytesText(file.mpi.traffic[ReadTimer].bytes)
                                                  : "nothing",
            countText(reads.calls, "read"), reads.bytes > 0 ? bytesText(reads.bytes) : "no bytes",
            secondsText(file.system.seconds[ReadTimer]),
            secondsText(file.system.seconds[WriteTimer])),
        .advice =
            modifies
                ? "The writes leave holes, which MPI-IO fills by reading first. Write each region "
                  "without holes, for example by combining variables or records in one call. "
                  "Or try the hint `romio_ds_write=disable`, with "
                  "`romio_lustre_ds_in_coll=disable` for collective calls on Lustre."
                : "The reads leave holes, which MPI-IO reads too. Read larger contiguous pieces, "
                  "or try the hint `romio_ds_read=disable`.",
        .remedy = modifies ? "Writing without holes, or the hint `romio_ds_write=disable`,"
                           : "Reading without holes, or the hint `romio_ds_read=disable`,",
        .link = file.link("_(READS|WRITES|BYTES_READ|BYTES_WRITTEN|F_READ_TIME|F_WRITE_TIME)$",
                          &file.system)};
    if (surplusShare(file, WriteTimer) > 0)
        cause.detail += fmt::format(" It writes {} for the application's {}.",
                                    bytesText(file.system.traffic[WriteTimer].bytes),
                                    bytesText(file.mpi.traffic[WriteTimer].bytes));
    if (!file.mpi.isCollective() && file.mpi.ranks > 1)
        cause.advice += " " + collectiveAdvice(file);
    review.report(saving, std::move(cause));
}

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
    if (isNfs)
        cause.detail += " NFS sends the data when a lock is released, so part of that wait is the "
                        "transfer itself.";
    review.report(saving, std::move(cause));
}

void findFewAggregators(Review& review) {
    constexpr double kWorthAdding = 2;
    constexpr double kLeastBytes = 64 * kMebibyte;
    constexpr double kBusy = 0.25;
    const Saving saving = review.savingOf([](const FileUse& file) {
        const double aggregators = std::max(1.0, std::round(file.system.activeRanks()));
        if (!file.hasBothLayers() || !file.mpi.isCollective() ||
            file.mpi.bytes() < kLeastBytes * aggregators ||
            advisedAggregators(file) < kWorthAdding * aggregators ||
            file.system.slowest(kDataTimers) < kBusy * file.mpi.slowest(kDataTimers))
            return ByTimer{};
        const double share = 1 - aggregators / advisedAggregators(file);
        return ByTimer{share, share, 0};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const std::string hint = fmt::format("`cb_nodes={:.0f}`", advisedAggregators(file));
    review.report(
        saving,
        {.key = "few_aggregators",
         .title = fmt::format("{} wait for {} on {}", countText(file.mpi.ranks, "rank"),
                              countText(file.system.activeRanks(), "aggregator"), saving.label()),
         .detail = fmt::format("Collective calls send all {} through so few ranks, the busiest of "
                               "which spends {} in the file system.",
                               bytesText(file.mpi.bytes()),
                               secondsText(file.system.slowest(kDataTimers))),
         .advice = fmt::format(
             "Set the MPI-IO hint {}, with `cb_config_list=*:*` if that is more than the job's "
             "nodes. That helps only while the storage has bandwidth to spare.",
             hint),
         .remedy = "The MPI-IO hint " + hint,
         .link = file.link("_BYTES_(READ|WRITTEN)|RANK_BYTES", &file.system)});
}

void findIndependentCalls(Review& review) {
    const auto sharesOf = [](const FileUse& file) {
        ByTimer shares{};
        for (const Timer timer : {ReadTimer, WriteTimer}) {
            const Traffic& asked = file.mpi.traffic[timer];
            const Traffic& done = file.hasBothLayers() ? file.system.traffic[timer] : asked;
            if (file.usesMpiIo() && !isDxt(file.mpi.module->id) &&
                file.mpi.activeRanks() >= kInflated && asked.collectiveCalls < asked.calls / 2 &&
                !asked.isCollective() && done.calls >= kFewestCalls && done.meanSize() < kMebibyte)
                shares[timer] = fixedCostShare(done, done.calls);
        }
        return shares;
    };
    Saving saving = review.savingOf(sharesOf);
    // Where the calls are small too, this is a second remedy for time that has its finding.
    const bool isSecondRemedy = !review.matters(saving.time);
    if (isSecondRemedy) {
        saving = Review(review.run, review.job).savingOf(sharesOf);
        if (!review.matters(saving.time))
            return;
    }
    const FileUse& file = *saving.worst().file;
    const double collective =
        file.mpi.traffic[ReadTimer].collectiveCalls + file.mpi.traffic[WriteTimer].collectiveCalls;
    CauseText cause{
        .key = "independent_mpiio",
        .title = fmt::format("Independent MPI-IO on the shared file {}", saving.label()),
        .detail =
            fmt::format("{} of the {} MPI-IO reads and writes are independent, so MPI-IO cannot "
                        "merge those of different ranks.{}",
                        countText(file.mpi.calls() - collective), countText(file.mpi.calls()),
                        isSecondRemedy ? " Their time is also counted in another finding." : ""),
        .advice = collectiveAdvice(file),
        .remedy = "Collective calls",
        .link = file.link("(INDEP|COLL)_(READS|WRITES)")};
    if (isSecondRemedy)
        review.mention(saving, std::move(cause));
    else
        review.report(saving, std::move(cause));
}

void findMpiIoOverhead(Review& review) {
    const Saving saving = review.savingOf([&](const FileUse& file) {
        ByTimer shares{};
        for (const Timer timer : {ReadTimer, WriteTimer}) {
            const double above = file.hasBothLayers() ? file.mpi.slowest(only(timer)) : 0;
            const double outside = above > 0 ? review.unexplained(file)[timer] -
                                                   file.system.slowest(only(timer)) / above
                                             : 0;
            shares[timer] = outside >= 0.5 ? outside : 0;
        }
        return shares;
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const bool collective = file.mpi.isCollective();
    CauseText cause{
        .key = "mpiio_overhead",
        .title = fmt::format("MPI-IO spends most of its time on {} outside the file system",
                             saving.label()),
        .detail = fmt::format("The slowest rank spends {} in MPI-IO reads and writes, but none "
                              "spends over {} in {}. The log does not say whether the rest is {}.",
                              secondsText(file.mpi.slowest(kDataTimers)),
                              secondsText(file.system.slowest(kDataTimers)), layerName(file.system),
                              collective ? "the exchange of data or waiting for other ranks"
                                         : "waiting for locks or packing data"),
        .advice = collective ? "Make fewer and larger collective calls, and raise the hint "
                               "`cb_buffer_size` so that each takes fewer rounds."
                             : "Make fewer and larger calls, and try the hint "
                               "`romio_ds_write=disable`, which avoids locks.",
        .remedy = "Fewer and larger MPI-IO calls",
        .link = file.link("F_(READ|WRITE)_TIME"),
        .evidence = Evidence::None};
    if (file.mpi.traces.empty())
        cause.advice += " Record with DXT_ENABLE_IO_TRACE=1 to see which rank the others wait for.";
    review.report(saving, std::move(cause));
}

void findLibraryOverhead(Review& review) {
    constexpr double kMostlyAbove = 2;
    Saving saving;
    for (const FileUse& file : review.run.files) {
        const double above = sumOf(file.library.seconds);
        const double below = sumOf(file.main().seconds);
        if (above <= kMostlyAbove * below)
            continue;
        const double share = 1 - below / above;
        saving.time.add(file.library, {share, share, share});
        saving.files.push_back({&file, {}, file.library.slowest({share, share, share})});
    }
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const std::string_view library = layerName(file.library);
    review.report(
        saving,
        {.key = "library_overhead",
         .title = fmt::format("{} spends most of its time on {} outside the layers below it",
                              library, saving.label()),
         .detail = fmt::format("Over all ranks it takes {}, and {} {}. Compression, type "
                               "conversion and selections take such time.",
                               secondsText(sumOf(file.library.seconds)), layerName(file.main()),
                               secondsText(sumOf(file.main().seconds))),
         .advice = library == "HDF5"
                       ? "Match the chunks to the accesses (`H5Pset_chunk`), make the chunk cache "
                         "hold those in use (`H5Pset_chunk_cache`), use the file's data type in "
                         "memory, and try a faster filter."
                       : "Use the variable's data type in memory, and leave define mode only once.",
         .remedy = fmt::format("Removing that work in {}", library),
         .link = linkToRecords(*file.library.log, *file.library.module,
                               {{"counter", "_TIME$"}, {"layout", "long"}, {"order", "largest"}}),
         .evidence = Evidence::None});
}

} // namespace stallview::darshan
