#include "core/formats/darshan/findings/mpi_time.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/diagnosis/diagnosis.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::darshan {
namespace {

/// Some MPI libraries make their own MPI calls inside collective MPI-IO, and APMPI counts those.
/// This takes them out, starting with the barriers that are most of them.
void removeCallsInsideMpiIo(const RunIo& run, std::vector<MpiCall>& calls) {
    const double io = run.summedIoSeconds;
    double inside = 0;
    double collectiveCalls = 0;
    for (const FileUse& file : run.files) {
        inside += std::max(0.0, sumOf(file.mpi.seconds) - sumOf(file.system.seconds));
        collectiveCalls +=
            file.mpi.traffic[0].collectiveCalls + file.mpi.traffic[1].collectiveCalls;
    }
    std::stable_partition(calls.begin(), calls.end(),
                          [](const MpiCall& call) { return call.name == "MPI_Barrier"; });
    const bool hasBarrierInEach = collectiveCalls > 0 && calls.front().name == "MPI_Barrier" &&
                                  calls.front().calls >= collectiveCalls;
    if (!hasBarrierInEach && io + secondsIn(calls) <= run.rankSeconds)
        return;
    const double fromFirst = std::min(inside, calls.front().seconds);
    calls.front().seconds -= fromFirst;
    const double left = secondsIn(calls);
    const double kept = std::min(left - (inside - fromFirst), run.rankSeconds - io);
    for (MpiCall& call : calls)
        call.seconds *= kept > 0 ? kept / left : 0;
}

std::string adviceOnMpi(const MpiCall& call) {
    constexpr double kSmallMessage = 1024;
    const std::string_view name = call.name;
    if (name == "MPI_Barrier")
        return "A barrier only waits for the slowest rank. Balance the work before it, and remove "
               "barriers that the results do not need.";
    if (name.starts_with("MPI_Wait") || name.starts_with("MPI_Test") || name.ends_with("ecv") ||
        name.ends_with("end") || name.ends_with("robe"))
        return "Post receives early and compute while messages travel, send fewer and larger "
               "messages, and put ranks that talk to each other on one node.";
    if (call.bytes < kSmallMessage * call.calls)
        return fmt::format(
            "The calls of {} carry {} each, so their time is latency and waiting for the slowest "
            "rank. Combine several into one, overlap them with computing by their non-blocking "
            "form, and balance the work between them.",
            name, bytesText(call.bytes / call.calls));
    return fmt::format("Send less data through {}, overlap it with computing by its non-blocking "
                       "form, and balance the work before it.",
                       name);
}

} // namespace

double secondsIn(const std::vector<MpiCall>& calls) {
    double seconds = 0;
    for (const MpiCall& call : calls)
        seconds += call.seconds;
    return seconds;
}

std::vector<MpiCall> mpiCallsOf(const RunIo& run) {
    constexpr std::string_view kPrefix = "MPI_";
    constexpr std::string_view kSuffix = "_TOTAL_TIME";
    const Module& module = run.logs.front().log->module(ModuleId::Apmpi);
    std::vector<MpiCall> calls;
    for (CounterId id = 1; run.isWhole && run.logs.size() == 1 && id < module.counterNames.size();
         ++id) {
        const std::string_view counter = module.counterNames[id];
        if (!counter.starts_with(kPrefix) || !counter.ends_with(kSuffix) ||
            counter.size() <= kPrefix.size() + kSuffix.size())
            continue;
        const std::string function(
            counter.substr(kPrefix.size(), counter.size() - kPrefix.size() - kSuffix.size()));
        const double seconds = totalOf(module, {&id, 1});
        if (seconds > 0 && seconds <= 2 * run.rankSeconds)
            calls.push_back(
                {fmt::format("MPI_{}{}", function[0], asciiLower(function.substr(1))), seconds,
                 totalOf(module, std::array{module.counter(function + "_CALL_COUNT")}),
                 totalOf(module, std::array{module.counter(function + "_TOTAL_BYTES")})});
    }
    if (!calls.empty())
        removeCallsInsideMpiIo(run, calls);
    std::erase_if(calls, [](const MpiCall& call) { return call.seconds <= 0; });
    stableSort(calls, std::greater(), &MpiCall::seconds);
    return calls;
}

void findMpiWaits(Review& review, const std::vector<MpiCall>& calls) {
    constexpr double kLeastMpiShare = 0.05;
    constexpr std::size_t kMostNamedCalls = 3;
    const RunIo& run = review.run;
    const auto ranks = static_cast<double>(run.ranks);
    const double mean = secondsIn(calls) / ranks;
    // Ranks that finish their I/O early wait in MPI for the slowest, which is a cost of the I/O.
    const double waitingForIo = review.ioSeconds() - run.summedIoSeconds / ranks;
    const double cost = mean - std::max(0.0, waitingForIo);
    if (calls.empty() || run.shareOf(cost) < kLeastMpiShare)
        return;
    std::vector<std::string> largest;
    for (const MpiCall& call : std::span(calls).first(std::min(calls.size(), kMostNamedCalls)))
        largest.push_back(fmt::format("{} in {} of {}", secondsText(call.seconds / ranks),
                                      countText(call.calls / ranks, "call"), call.name));
    const LogRef& log = run.logs.front();
    review.add({.key = "mpi_wait",
                .title = fmt::format("Ranks spend {} of the run in MPI, most of all in {}",
                                     formatShare(run.shareOf(mean)), calls.front().name),
                .detail = fmt::format("The average rank spends {} in MPI: {}. Apart from waiting "
                                      "for other ranks' I/O, this costs {}, {} of the run.",
                                      secondsText(mean), fmt::join(largest, "; "),
                                      secondsText(cost), formatShare(run.shareOf(cost))),
                .link = linkToRecords(
                    log, log.log->module(ModuleId::Apmpi),
                    {{"counter", "_TOTAL_TIME$"}, {"group", "counter"}, {"order", "largest"}}),
                .name = calls.front().name,
                .advice = adviceOnMpi(calls.front()),
                .cost = clampedNanos(cost),
                .speedup = speedupFrom(run.span.length(), clampedNanos(cost)),
                .bound = true,
                .evidence = Evidence::Proven},
               "Less communication and better balance");
}

} // namespace stallview::darshan
