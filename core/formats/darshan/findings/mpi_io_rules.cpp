#include "core/formats/darshan/findings/rules.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// A layer moves more than it was asked for from this ratio on.
constexpr double kInflated = 1.5;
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

double advisedAggregators(const FileUse& file) {
    const double stripes = file.stripeCount();
    return std::floor(std::min(stripes > 0 ? stripes : kUsualAggregators, file.mpi.ranks / 2));
}

/// Returns the slowest rank's time in the layer below MPI-IO's reads and writes. Its seeks count as
/// metadata there, although they are part of a read or write above.
double secondsBelowMpiIo(const FileUse& file) {
    const ByTimer metadata = only(MetadataTimer);
    return file.system.slowest(kDataTimers) +
           std::max(0.0, file.system.slowest(metadata) - file.mpi.slowest(metadata));
}

} // namespace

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
        .title = fmt::format("The ranks share {} but call MPI-IO independently", saving.label()),
        .detail =
            fmt::format("{} of the {} MPI-IO reads and writes are independent, so MPI-IO cannot "
                        "merge those of different ranks.{}",
                        countText(file.mpi.calls() - collective), countText(file.mpi.calls()),
                        isSecondRemedy ? " Their time is also counted in another finding." : ""),
        .advice = collectiveAdvice(file),
        .remedy = "Collective calls",
        .link = saving.linkToCalls("counts", file.mpi)};
    if (isSecondRemedy)
        review.mention(saving, std::move(cause));
    else
        review.report(saving, std::move(cause));
}

void findMpiIoOverhead(Review& review) {
    constexpr double kLeastOutside = 0.4;
    const Saving saving = review.savingOf([&](const FileUse& file) {
        const double above = file.hasBothLayers() ? file.mpi.slowest(kDataTimers) : 0;
        if (above <= 0)
            return ByTimer{};
        const double left = file.mpi.slowest(
            {review.unexplained(file)[ReadTimer], review.unexplained(file)[WriteTimer], 0});
        const double outside = (left - secondsBelowMpiIo(file)) / above;
        return outside >= kLeastOutside ? ByTimer{outside, outside, 0} : ByTimer{};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const bool collective = file.mpi.isCollective();
    CauseText cause{
        .key = "mpiio_overhead",
        .title = fmt::format("MPI-IO spends much of its time on {} outside the file system",
                             saving.label()),
        .detail = fmt::format("The slowest rank spends {} in MPI-IO reads and writes, but none "
                              "spends over {} in {}. The log does not say whether the rest is {}.",
                              secondsText(file.mpi.slowest(kDataTimers)),
                              secondsText(secondsBelowMpiIo(file)), layerName(file.system),
                              collective ? "the exchange of data or waiting for other ranks"
                                         : "waiting for locks or packing data"),
        .advice = collective
                      ? "Raise the hint `cb_buffer_size`, so that a call takes fewer rounds of "
                        "exchange. A barrier before each call would show how much is waiting."
                      : "Try the hint `romio_ds_write=disable`, which avoids locks. " +
                            collectiveAdvice(file),
        .remedy = "Removing that time",
        .link = file.link("F_(READ|WRITE)_TIME"),
        .evidence = Evidence::None};
    if (collective && file.system.activeRanks() < file.mpi.ranks / 2)
        cause.detail += fmt::format(
            " The data goes through about {} for {}, and each round waits for the slowest of them.",
            countText(file.system.activeRanks(), "aggregator"), countText(file.mpi.ranks, "rank"));
    if (collective && file.mpi.bytes() >= kMebibyte * file.mpi.calls())
        cause.advice += " If each call is one contiguous piece, calls this large need no "
                        "aggregation: try `romio_cb_read=disable` and `romio_cb_write=disable`.";
    if (file.mpi.traces.empty())
        cause.advice += " Record with DXT_ENABLE_IO_TRACE=1 to see which rank the others wait for.";
    review.report(saving, std::move(cause));
}

void findLibraryOverhead(Review& review) {
    constexpr double kMostlyAbove = 2;
    Saving saving;
    for (const FileUse& file : review.run.files) {
        const double above = sumOf(file.library.seconds);
        const double below = sumOf(file.chiefLayer().seconds);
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
         .detail =
             fmt::format("Over all ranks it takes {}, and {} {}. Compression, type "
                         "conversion and selections take such time.",
                         secondsText(sumOf(file.library.seconds)), layerName(file.chiefLayer()),
                         secondsText(sumOf(file.chiefLayer().seconds))),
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
