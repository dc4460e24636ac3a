#include "core/base/interval_set.h"
#include "core/formats/darshan/findings/rules.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// Data counts as moved again from this many passes over it.
constexpr double kFewestPasses = 1.9;
/// Fewer ranks than this that each read the same data once cost about what a broadcast would.
constexpr double kFewestReadersToBroadcast = 8;

/// Returns the bytes that the ranks would move if each moved its data once.
double distinctBytes(const Review& review, const FileUse& file, Direction direction) {
    const Traffic& traffic = file.system.traffic[indexOf(direction)];
    if (traffic.bytes < kFewestPasses * traffic.extent || traffic.distinctBytes <= traffic.extent ||
        !file.system.isFullyTraced())
        return traffic.distinctBytes;
    double distinct = 0;
    for (const RankTrace& trace : file.system.traces) {
        std::vector<TimeRange> offsets;
        trace.forEach(
            direction, review.run.range, review.job, [&](const Segment& one, std::size_t) {
                if (one.offset >= 0 && one.length > 0)
                    offsets.push_back({one.offset, saturatingAdd(one.offset, one.length)});
            });
        distinct += static_cast<double>(IntervalSet(std::move(offsets)).total());
    }
    return distinct > 0 ? std::min(distinct, traffic.distinctBytes) : traffic.distinctBytes;
}

/// Returns how many times each rank moves its own part of the file.
double passesOf(const Review& review, const FileUse& file, Direction direction) {
    const double distinct = distinctBytes(review, file, direction);
    return distinct > 0 ? file.system.traffic[indexOf(direction)].bytes / distinct : 1;
}

ByTimer savedByOnePass(const FileUse& file, Timer timer, double passes) {
    return only(timer, shareInMainLayer(file, only(timer), 1 - 1 / passes));
}

/// What was written in between has to be read anew.
bool changesBetweenReads(const FileUse& file) {
    return file.system.traffic[WriteTimer].bytes > file.system.traffic[ReadTimer].bytes / 2;
}

void findDataReadByAll(Review& review) {
    const auto copiesOf = [](const FileUse& file) {
        const Traffic& reads = file.system.traffic[ReadTimer];
        return reads.extent > 0 ? reads.bytes / reads.extent : 1;
    };
    const Saving saving = review.savingOf([&](const FileUse& file) {
        return copiesOf(file) >= kFewestReadersToBroadcast && file.system.ranks > 1 &&
                       !changesBetweenReads(file)
                   ? savedByOnePass(file, ReadTimer, copiesOf(file))
                   : ByTimer{};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const Traffic& reads = file.system.traffic[ReadTimer];
    review.report(
        saving, {.key = "redundant_reads",
                 .title = fmt::format("The ranks read the same data of {} {} times", saving.label(),
                                      countText(copiesOf(file))),
                 .detail = fmt::format("{} read {} from the first {} of {}.",
                                       countText(file.system.ranks, "rank"), bytesText(reads.bytes),
                                       bytesText(reads.extent), baseName(file.name)),
                 .advice = "Read it on one rank and send it on with `MPI_Bcast`, or copy it to "
                           "each node's local storage first (`sbcast`).",
                 .remedy = "Reading it once and broadcasting it",
                 .link = file.linkToOffsets("BYTES?_READ")});
}

} // namespace

void findEmptyReads(Review& review) {
    // A read that is not empty returns at least a byte.
    const auto emptyReads = [](const FileUse& file) {
        return std::max(0.0, file.system.traffic[ReadTimer].calls -
                                 file.system.traffic[ReadTimer].bytes);
    };
    const Saving saving = review.savingOf([&](const FileUse& file) {
        const double calls = file.system.traffic[ReadTimer].calls;
        return emptyReads(file) > calls / 2
                   ? only(ReadTimer,
                          shareInMainLayer(file, only(ReadTimer), emptyReads(file) / calls))
                   : ByTimer{};
    });
    if (!review.matters(saving.time) || saving.sum(emptyReads) < kFewestCalls)
        return;
    const FileUse& file = *saving.worst().file;
    review.report(saving,
                  {.key = "empty_reads",
                   .title = fmt::format("Reads of {} return no bytes", saving.label()),
                   .detail = fmt::format(
                       "At least {} return nothing, as reads at or past the end of a file do.",
                       countText(saving.sum(emptyReads), "read")),
                   .advice = "Stop at the end of the file. If the program waits for another to "
                             "write, have that one signal it instead of polling.",
                   .remedy = "Leaving out those reads",
                   .link = file.link("_(READS|BYTES_READ|F_READ_TIME)$", &file.system)});
}

void findRepeatedReads(Review& review) {
    const Saving saving = review.savingOf([&](const FileUse& file) {
        const double passes =
            changesBetweenReads(file) ? 1 : passesOf(review, file, Direction::Read);
        return passes >= kFewestPasses ? savedByOnePass(file, ReadTimer, passes) : ByTimer{};
    });
    if (review.matters(saving.time)) {
        const FileUse& file = *saving.worst().file;
        const double passes = passesOf(review, file, Direction::Read);
        const double bytes =
            saving.sum([](const FileUse& one) { return one.system.traffic[ReadTimer].bytes; });
        const double distinct = saving.sum(
            [&](const FileUse& one) { return distinctBytes(review, one, Direction::Read); });
        review.report(saving,
                      {.key = "repeated_reads",
                       .title = fmt::format("The same data of {} is read {} times", saving.label(),
                                            countText(passes)),
                       .detail = fmt::format(
                           "The job reads {}, where {} would do if each rank read its data once.",
                           bytesText(bytes), bytesText(distinct)),
                       .advice = "Read the data once and keep it in memory. If it does not fit, "
                                 "copy it to each node's local storage first.",
                       .remedy = "Keeping it in memory",
                       .link = file.linkToOffsets("BYTES?_READ"),
                       .bound = false});
    }
    findDataReadByAll(review);
}

void findRepeatedWrites(Review& review) {
    const Saving saving = review.savingOf([&](const FileUse& file) {
        // Offsets start again from 0 when a file is opened anew, even if it is appended to.
        if (file.isStdio() || file.system.opens > 2 * file.system.ranks)
            return ByTimer{};
        const double passes = passesOf(review, file, Direction::Write);
        return passes >= kFewestPasses ? savedByOnePass(file, WriteTimer, passes) : ByTimer{};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const Traffic& writes = file.system.traffic[WriteTimer];
    review.report(
        saving,
        {.key = "repeated_writes",
         .title = fmt::format("The same part of {} is written {} times", saving.label(),
                              countText(passesOf(review, file, Direction::Write))),
         .detail = fmt::format("The job writes {} to the first {} of {}.", bytesText(writes.bytes),
                               bytesText(writes.extent), baseName(file.name)),
         .advice = "Keep the data in memory and write it once. If these are checkpoints, write "
                   "them less often or to each node's local storage.",
         .remedy = "Writing it once",
         .link = file.linkToOffsets("BYTES?_WRITTEN")});
}

} // namespace stallview::darshan
