#include "core/formats/darshan/findings/rules.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// A file that a rank opens or stats this often is worth keeping open.
constexpr double kOften = 4;

/// Returns `shareOf(traffic)` of the lowest layer for both directions, as shares of the main layer.
/// STDIO buffers its calls, so their pattern is not the one that reaches the file system.
template <class ShareOf>
ByTimer sharesOfCalls(const FileUse& file, ShareOf shareOf) {
    ByTimer shares{};
    for (const Timer timer : {ReadTimer, WriteTimer})
        if (!file.isStdio() && file.system.traffic[timer].calls > 0)
            shares[timer] =
                shareInMainLayer(file, only(timer), shareOf(file.system.traffic[timer]));
    return shares;
}

/// Returns the sum of one member of Traffic over the files and directions that a saving is on.
double callsBehind(const Saving& saving, double Traffic::*member) {
    double calls = 0;
    for (const Saving::OnFile& one : saving.files)
        for (const Timer timer : {ReadTimer, WriteTimer})
            calls += one.shares[timer] > 0 ? one.file->system.traffic[timer].*member : 0;
    return calls;
}

/// Returns "reads" or "writes", whichever costs more on the worst file.
std::string_view costlierCalls(const Saving& saving) {
    const Saving::OnFile& worst = saving.worst();
    const ByTimer& seconds = worst.file->chiefLayer().seconds;
    return seconds[ReadTimer] * worst.shares[ReadTimer] >
                   seconds[WriteTimer] * worst.shares[WriteTimer]
               ? "reads"
               : "writes";
}

std::string adviceOnSmallCalls(const FileUse& file) {
    if (file.system.calls() <= kOften * file.system.ranks && file.system.ranks == 1)
        return "The files themselves are small. Pack them into a few large ones, such as tar "
               "shards, HDF5 or a SquashFS image.";
    if (file.mpi.isCollective())
        return "The calls are collective already, so give each more data, or force buffering with "
               "the hints `romio_cb_write=enable` and `romio_cb_read=enable`.";
    std::string advice = "Buffer the data, and move 1 MiB or more in a call.";
    if (file.library.module && layerName(file.library) == "HDF5")
        advice += " In HDF5, select larger hyperslabs and choose chunks that match them "
                  "(`H5Pset_chunk`).";
    if (file.system.ranks > 1)
        advice += " Collective MPI-IO can merge the pieces of different ranks.";
    return advice;
}

double metadataCalls(const LayerUse& layer) {
    return layer.opens + layer.stats;
}

CauseText metadataCause(const Saving& saving) {
    const FileUse& file = *saving.worst().file;
    const LayerUse& use = file.chiefLayer();
    const double opens = saving.sum([](const FileUse& one) { return one.chiefLayer().opens; });
    const double stats = saving.sum([](const FileUse& one) { return one.chiefLayer().stats; });
    const double seeks = saving.sum([](const FileUse& one) { return one.chiefLayer().seeks; });
    const auto files = static_cast<double>(saving.files.size());
    CauseText cause{.key = "metadata_time",
                    .detail = fmt::format("The job makes {}, {} and {} on {}.",
                                          countText(opens, "open"), countText(stats, "stat"),
                                          countText(seeks, "seek"), countText(files, "file")),
                    .link = file.link("F_META_TIME|OPENS|STATS|SEEKS")};
    // Where the calls are few, their time is the evidence, and only the table has that.
    if (opens + stats + seeks >= kFewestCalls)
        cause.link = saving.linkToCalls("counts", use);
    const auto say = [&](std::string title, std::string advice, std::string remedy) {
        cause.title = std::move(title);
        cause.advice = std::move(advice);
        cause.remedy = std::move(remedy);
    };
    if (file.name.find("/site-packages/") != std::string::npos || file.name.ends_with(".pyc") ||
        file.name.ends_with(".py"))
        say("Python's imports spend their time opening files",
            "Put the Python environment in a container or SquashFS image, or on each node's local "
            "storage.",
            "A local copy of the environment");
    else if (seeks > kFewestCalls * (opens + stats))
        say(fmt::format("The job keeps seeking in {}", saving.label()),
            "Use `pread` and `pwrite`, which need no seek, and move more data in each call.",
            "Leaving out the seeks");
    else if (metadataCalls(use) >= kOften * use.ranks)
        say(fmt::format("The job {} {} {} times", opens >= stats ? "opens" : "stats",
                        saving.label(), countText(std::max(opens, stats))),
            "Open the file once and keep it open, or keep what it holds in memory. If all ranks "
            "need the same, let one read it and broadcast it.",
            "Opening it once");
    else if (files >= kFewestCalls)
        say(fmt::format("Opening and closing {} is slow", countText(files, "file")),
            "Use fewer and larger files: a shared file or one for each node for output, and tar "
            "shards or a SquashFS image for input.",
            "Using fewer files");
    else {
        say(fmt::format("Opening and closing {} is slow", saving.label()),
            file.usesMpiIo()
                ? "A collective open or close also waits for the last rank, and a close may flush "
                  "data. Keep the file open between phases, or let only the aggregators open it "
                  "with the hint `romio_no_indep_rw=true`."
                : "The calls are few but slow, and a close may flush data. Check the load on the "
                  "metadata server, and keep temporary files on each node's local storage.",
            "Quicker opens and closes");
        cause.evidence = Evidence::Coincident;
    }
    return cause;
}

void findSlowConsole(Review& review) {
    const Saving saving = review.savingOf([](const FileUse& file) {
        return file.isStandardStream() ? ByTimer{0, 1, 1} : ByTimer{};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const Traffic& writes = file.system.traffic[WriteTimer];
    review.report(saving,
                  {.key = "console_output",
                   .title = fmt::format("Printing to {} takes time", saving.label()),
                   .detail = fmt::format("The job prints {} in {}.", bytesText(writes.bytes),
                                         countText(writes.calls, "call")),
                   .advice = "Print less, from one rank only, and do not flush after each line.",
                   .remedy = "Printing less",
                   .link = file.link("WRITES|FLUSHES|_TIME$")});
}

} // namespace

void findFrequentSyncs(Review& review) {
    constexpr double kMostWritesBetween = 16;
    const auto syncsOf = [](const FileUse& file) { return file.system.syncs; };
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& use = file.system;
        return use.syncs > kOften * use.ranks &&
                       use.syncs * kMostWritesBetween >= use.traffic[WriteTimer].calls
                   ? only(WriteTimer,
                          shareInMainLayer(file, only(WriteTimer), 1 - use.ranks / use.syncs))
                   : ByTimer{};
    });
    if (!review.matters(saving.time) || saving.sum(syncsOf) < kFewestCalls)
        return;
    review.report(
        saving,
        {.key = "frequent_syncs",
         .title = fmt::format("The job syncs {} {} times", saving.label(),
                              countText(saving.sum(syncsOf))),
         .detail =
             fmt::format("The syncs follow {}. Darshan counts the time of a sync as writing, so "
                         "it cannot tell the two apart.",
                         countText(callsBehind(saving, &Traffic::calls), "write")),
         .advice =
             "Call `fsync`, `MPI_File_sync` or `H5Fflush` only when a checkpoint is complete.",
         .remedy = "Syncing once",
         .link = saving.linkToCalls("counts", saving.worst().file->system),
         .evidence = Evidence::Coincident});
}

void findSmallAccesses(Review& review) {
    const Saving saving = review.savingOf([](const FileUse& file) {
        return sharesOfCalls(file, [](const Traffic& calls) {
            return calls.smallCalls > calls.calls / 2 ? fixedCostShare(calls, calls.smallCalls) : 0;
        });
    });
    const double small = callsBehind(saving, &Traffic::smallCalls);
    if (!review.matters(saving.time) || small < kFewestCalls)
        return;
    const FileUse& file = *saving.worst().file;
    const double calls = callsBehind(saving, &Traffic::calls);
    review.report(
        saving,
        {.key = "small_accesses",
         .title = fmt::format("The {} of {} are too small", costlierCalls(saving), saving.label()),
         .detail =
             fmt::format("{} of {} {} calls move 100 KiB or less, and the mean is {}.",
                         countText(small), countText(calls), layerName(file.system),
                         bytesText(callsBehind(saving, &Traffic::bytes) / std::max(calls, small))),
         .advice = adviceOnSmallCalls(file),
         .remedy = "Moving 1 MiB or more in a call",
         .link = saving.linkToCalls("sizes", file.system)});
}

void findRandomAccess(Review& review) {
    constexpr double kLeastBackwardShare = 0.2;
    const Saving saving = review.savingOf([](const FileUse& file) {
        // About half of all random calls go forward, and Darshan counts those as sequential.
        return sharesOfCalls(file, [](const Traffic& calls) {
            return calls.backwardCalls > kLeastBackwardShare * calls.calls
                       ? fixedCostShare(calls, std::min(calls.calls, 2 * calls.backwardCalls))
                       : 0;
        });
    });
    const double backward = callsBehind(saving, &Traffic::backwardCalls);
    if (!review.matters(saving.time) || backward < kFewestCalls)
        return;
    const FileUse& file = *saving.worst().file;
    review.report(
        saving,
        {.key = "random_access",
         .title =
             fmt::format("The {} of {} are in random order", costlierCalls(saving), saving.label()),
         .detail =
             fmt::format("{} of {} calls go back to an earlier offset, so the file system can "
                         "neither read ahead nor merge writes.",
                         countText(backward), countText(callsBehind(saving, &Traffic::calls))),
         .advice = "Sort the accesses by offset, or read large blocks and shuffle them in memory.",
         .remedy = "Going through the file in order",
         .link = file.linkToOffsets("_(SEQ_)?(READS|WRITES)$"),
         .evidence = Evidence::Coincident});
}

void findMisalignedWrites(Review& review) {
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& use = file.system;
        const Traffic& writes = use.traffic[WriteTimer];
        // A lone writer's partial blocks merge in its cache. Between ranks they are fought over.
        if (use.activeRanks() < 2 || writes.bytes <= 0 || use.misalignedCalls <= use.calls() / 2)
            return ByTimer{};
        const double partialShare = use.alignment / (use.alignment + writes.meanSize());
        return only(WriteTimer,
                    shareInMainLayer(file, only(WriteTimer),
                                     partialShare * std::min(1.0, use.misalignedCalls /
                                                                      std::max(1.0, use.calls()))));
    });
    if (!review.matters(saving.time) || callsBehind(saving, &Traffic::calls) < kFewestCalls)
        return;
    const FileUse& file = *saving.worst().file;
    const std::int64_t block = clampedInteger(file.system.alignment);
    review.report(
        saving,
        {.key = "misaligned_access",
         .title = fmt::format("The writes of {} are misaligned", saving.label()),
         .detail = fmt::format("{} of {} calls do not start on a {} block of the file system, so "
                               "ranks share blocks and their locks.",
                               countText(file.system.misalignedCalls),
                               countText(file.system.calls()), bytesText(file.system.alignment)),
         .advice = fmt::format("Pad each rank's part to a multiple of {0} bytes. In HDF5 call "
                               "`H5Pset_alignment(fapl, 0, {0})`, and in PnetCDF set the hint "
                               "`nc_var_align_size={0}`.",
                               block),
         .remedy = "Aligning the writes",
         .link = file.link("FILE_NOT_ALIGNED", &file.system),
         .evidence = Evidence::Coincident});
}

void findMetadataStorms(Review& review) {
    constexpr double kLeastMetadataShare = 0.3;
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& use = file.chiefLayer();
        if (file.isStandardStream())
            return ByTimer{};
        if (metadataCalls(use) >= kOften * use.ranks && use.ranks > 0)
            return only(MetadataTimer, 1 - use.ranks / metadataCalls(use));
        return only(MetadataTimer,
                    use.seconds[MetadataTimer] >= kLeastMetadataShare * sumOf(use.seconds) ? 1 : 0);
    });
    if (review.matters(saving.time))
        review.report(saving, metadataCause({.files = saving.notable()}));
}

void findSlowStdio(Review& review) {
    findSlowConsole(review);
    const auto isStream = [](const FileUse& file) {
        return file.isStdio() && !file.isStandardStream();
    };
    Saving saving = review.savingOf(
        [&](const FileUse& file) { return isStream(file) ? kDataTimers : ByTimer{}; });
    const double bytes = saving.sum([](const FileUse& file) { return file.system.bytes(); });
    const double calls = saving.sum([](const FileUse& file) { return file.system.calls(); });
    if (!review.matters(saving.time) || (calls < kFewestCalls && bytes < kFewestCalls * kMebibyte))
        return;
    const double meanSize = bytes / std::max(calls, 1.0);
    CauseText cause{
        .key = "stdio_data",
        .title = fmt::format("The {} of {} go through STDIO", bytesText(bytes), saving.label()),
        .detail = fmt::format("The job makes {} of {} on average.", countText(calls, "call"),
                              bytesText(meanSize)),
        .advice = "Give each stream a buffer of 1 MiB or more with `setvbuf`, and store numbers in "
                  "binary with `fwrite`, HDF5 or MPI-IO instead of as text.",
        .remedy = "Large binary reads and writes",
        .link = saving.worst().file->link("_BYTES_|_(READS|WRITES)$")};
    if (meanSize < kCallCostInBytes)
        return review.report(saving, std::move(cause));
    cause.advice =
        "Calls this large pass through STDIO's buffer, so another interface would gain little by "
        "itself. Move less data, or move it from more ranks or in the background.";
    review.mention(saving, std::move(cause));
}

} // namespace stallview::darshan
