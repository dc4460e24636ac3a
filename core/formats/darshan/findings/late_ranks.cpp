#include "core/base/interval_set.h"
#include "core/base/totals_by.h"
#include "core/formats/darshan/findings/rules.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostNamedRanks = 4;

/// What the collective calls lost to the ranks that entered them last.
struct Lateness {
    TotalsBy<std::int64_t> byRank; ///< a call's delay counts for each rank that had half of it
    std::map<std::int64_t, std::vector<TimeRange>> delays; ///< by the last rank
    Nanos total = 0;
    std::uint64_t calls = 0;
};

/// Returns the rank's part in the collective call that is the `number`th of the pivot's.
TimeRange matchingCall(const RankTrace& trace, IndexRange own, IndexRange pivot, std::size_t number,
                       TimeRange call) {
    if (own.size() == pivot.size())
        return trace.at(own.first + number).range();
    // This rank made independent calls as well. The ranks leave a collective call together.
    std::size_t low = own.first;
    for (std::size_t high = own.last - 1; low < high;) {
        const std::size_t middle = low + (high - low) / 2;
        if (trace.at(middle).range().end < call.end)
            low = middle + 1;
        else
            high = middle;
    }
    const TimeRange after = trace.at(low).range();
    const TimeRange before = trace.at(std::max(low, own.first + 1) - 1).range();
    return std::abs(before.end - call.end) < std::abs(after.end - call.end) ? before : after;
}

/// Replays each call with the late ranks arriving when the median rank did, and returns the time
/// saved.
Nanos measureLateness(const Review& review, const FileUse& file, Direction direction,
                      Lateness& lateness) {
    std::vector<const RankTrace*> traces;
    for (const RankTrace& trace : file.mpi.traces)
        if (trace.record->segmentsOf(direction).size() > 0)
            traces.push_back(&trace);
    if (traces.size() < 2)
        return 0;
    const RankTrace& pivot = **std::ranges::min_element(traces, [&](const RankTrace* a,
                                                                    const RankTrace* b) {
        return a->record->segmentsOf(direction).size() < b->record->segmentsOf(direction).size();
    });
    const IndexRange pivotCalls = pivot.record->segmentsOf(direction);
    const Nanos before = lateness.total;
    std::vector<std::pair<TimeRange, std::size_t>> calls(traces.size()); // with the trace's index
    std::vector<Nanos> leftPrevious(traces.size(), INT64_MIN);
    const auto byArrival = [](const auto& a, const auto& b) {
        return a.first.begin < b.first.begin;
    };
    for (std::size_t number = 0; number < pivotCalls.size(); ++number) {
        review.job.checkpoint();
        const TimeRange call = pivot.at(pivotCalls.first + number).range();
        if (number > 0)
            for (const auto& [previous, trace] : calls)
                leftPrevious[trace] = previous.end;
        for (std::size_t i = 0; i < traces.size(); ++i)
            calls[i] = {matchingCall(*traces[i], traces[i]->record->segmentsOf(direction),
                                     pivotCalls, number, call),
                        i};
        const auto median = calls.begin() + (std::ssize(calls) - 1) / 2;
        std::nth_element(calls.begin(), median, calls.end(), byArrival);
        const auto last = std::max_element(median, calls.end(), byArrival);
        // An aggregator that is still in the previous call is held up by the storage, not late.
        const Nanos due =
            std::clamp(leftPrevious[last->second], median->first.begin, last->first.begin);
        const TimeRange delay = TimeRange{due, last->first.begin}.clipped(review.run.range);
        // A rank that left before the last one came did not wait for it.
        if (delay.length() <= 0 || median->first.end < last->first.begin)
            continue;
        lateness.total = saturatingAdd(lateness.total, delay.length());
        ++lateness.calls;
        lateness.delays[traces[last->second]->rank].push_back(delay);
        for (auto late = median + 1; late != calls.end(); ++late)
            if (late->first.begin - delay.begin > delay.length() / 2)
                lateness.byRank.add(traces[late->second]->rank, delay.length(), delay);
    }
    return lateness.total - before;
}

/// Returns the file that kept a rank busy while the others waited for it, if one did.
std::optional<std::string> fileBusyWith(const Review& review, std::int64_t rank,
                                        const IntervalSet& delays) {
    TotalsBy<std::string_view> byFile;
    for (const FileUse& file : review.run.files)
        for (const RankTrace& trace : file.chiefLayer().traces)
            for (const Direction direction : kDirections)
                if (trace.rank == rank)
                    trace.forEach(direction, review.run.range, review.job,
                                  [&](const Segment& one, std::size_t) {
                                      if (const Nanos time = delays.within(one.range()); time > 0)
                                          byFile.add(file.name, time);
                                  });
    if (byFile.total() > delays.total() / 2)
        return baseName(byFile.ranked().front().key);
    return {};
}

CauseText lateRankCause(std::string title, std::string detail, const std::string& name, Link link) {
    return {.key = "late_rank",
            .title = std::move(title),
            .detail = std::move(detail),
            .advice = fmt::format("The file system is not the cause. Balance the work that comes "
                                  "before the call, starting with a profile of {}. "
                                  "If it cannot be balanced, let the others go on with a "
                                  "non-blocking call such as `MPI_File_iwrite_all`.",
                                  name),
            .remedy = "Balancing the work before those calls",
            .link = std::move(link),
            .name = name};
}

void findLateRanksInTrace(Review& review) {
    Lateness lateness;
    Saving saving;
    for (const FileUse& file : review.run.files)
        for (const Direction direction : kDirections)
            if (file.usesMpiIo() &&
                (file.mpi.traffic[indexOf(direction)].isCollective() || isDxt(file.mpi.module->id)))
                review.offerWallTime(saving, file, indexOf(direction),
                                     secondsOf(measureLateness(review, file, direction, lateness)));
    if (!review.matters(saving.time) || lateness.byRank.empty())
        return;
    const auto ranked = lateness.byRank.ranked();
    const auto usual = std::ranges::count_if(
        ranked, [&](const auto& one) { return one.total > lateness.total / 2; });
    std::vector<std::int64_t> ranks;
    for (std::size_t i = 0;
         i < std::min(usual > 0 ? static_cast<std::size_t>(usual) : ranked.size(), kMostNamedRanks);
         ++i)
        ranks.push_back(ranked[i].key);
    const std::string who =
        usual == 0   ? "Changing ranks are"
        : usual == 1 ? fmt::format("Rank {} is", ranks[0])
                     : fmt::format("Rank {} and {} are", ranks[0],
                                   formatCount(static_cast<std::uint64_t>(usual - 1), "other"));
    const auto last = std::ranges::max_element(lateness.delays, [&](const auto& a, const auto& b) {
        return lateness.byRank.totalOf(a.first) < lateness.byRank.totalOf(b.first);
    });
    const auto busyWith = fileBusyWith(review, last->first, IntervalSet(last->second));
    CauseText cause = lateRankCause(
        fmt::format("{} late to the collective calls on {}", who, saving.label()),
        fmt::format(
            "The others wait for the last rank in {}, for up to {}. Rank {} is late for {} of that "
            "time. Meanwhile rank {} {}.",
            formatCount(lateness.calls, "call"), formatDuration(ranked[0].longest), ranks[0],
            formatShare(static_cast<double>(ranked[0].total) / static_cast<double>(lateness.total)),
            last->first,
            busyWith ? "is busy with I/O on " + *busyWith
                     : "does little traced I/O, so it computes or communicates"),
        fmt::format("rank {}", fmt::join(ranks, ", rank ")), {.range = ranked[0].example});
    if (busyWith) {
        cause.advice = fmt::format("Make the I/O of rank {} on {} quicker, spread it over the "
                                   "ranks, or move it to the background.",
                                   last->first, *busyWith);
        cause.remedy = fmt::format("Shortening the I/O on {} before those calls", *busyWith);
    }
    // Without counters the log does not say that the calls were collective.
    cause.bound = isDxt(saving.worst().file->mpi.module->id);
    cause.evidence = cause.bound ? Evidence::Coincident : Evidence::Proven;
    review.report(saving, std::move(cause));
}

/// Without DXT, the late rank shows as the one that hardly waits in calls where all others do.
void findLateRanksInCounters(Review& review) {
    constexpr double kFarBelow = 0.5;
    const Saving saving = review.savingOf([](const FileUse& file) {
        const LayerUse& mpi = file.mpi;
        if (!file.hasBothLayers() || !mpi.isCollective() || !mpi.shared || !mpi.traces.empty())
            return ByTimer{};
        const double mean = sumOf(mpi.seconds) / mpi.ranks;
        const double waited = mean - mpi.shared->fastestSeconds;
        // A rank that is no aggregator may leave early too, but then the aggregators are busy.
        if (mpi.shared->fastestSeconds <= 0 || waited < kFarBelow * mean ||
            file.system.slowest(kAllTimers) > kFarBelow * waited)
            return ByTimer{};
        const double share = 1 - mpi.shared->fastestSeconds / mpi.slowest(kAllTimers);
        return ByTimer{share, share, share};
    });
    if (!review.matters(saving.time))
        return;
    const FileUse& file = *saving.worst().file;
    const LayerUse::Extremes& extremes = *file.mpi.shared;
    CauseText cause = lateRankCause(
        fmt::format("Rank {} seems late to the collective calls on {}", extremes.fastestRank,
                    baseName(file.name)),
        fmt::format("It spends {} in them and the average rank {}, while no rank spends over {} in "
                    "the layer below. A DXT trace would show each delay.",
                    secondsText(extremes.fastestSeconds),
                    secondsText(sumOf(file.mpi.seconds) / file.mpi.ranks),
                    secondsText(file.system.slowest(kAllTimers))),
        fmt::format("rank {}", extremes.fastestRank), file.link("(FASTEST|SLOWEST)_RANK"));
    cause.evidence = Evidence::Coincident;
    review.report(saving, std::move(cause));
}

} // namespace

void findLateRanks(Review& review) {
    findLateRanksInTrace(review);
    findLateRanksInCounters(review);
}

} // namespace stallview::darshan
