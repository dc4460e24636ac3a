#include "core/formats/darshan/findings/rules.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// Returns the first of the run's logs that passes the test, or null.
template <class Test>
const LogRef* firstLogWhere(const RunIo& run, Test test) {
    const auto found = std::find_if(run.logs.begin(), run.logs.end(),
                                    [&](const LogRef& ref) { return test(*ref.log); });
    return found == run.logs.end() ? nullptr : &*found;
}

void describeHealth(Review& review) {
    if (const LogRef* killed =
            firstLogWhere(review.run, [](const Log& log) { return log.health.unfinished; }))
        review.add({.key = "unfinished_job",
                    .severity = Finding::Severity::Problem,
                    .title = "The job did not finish",
                    .detail = fmt::format(
                        "Darshan recorded no end, so the job was killed, crashed or still runs. "
                        "Its last recorded call ended after {}, and its output may be incomplete.",
                        formatDuration(killed->log->health.window.length())),
                    .link = Link{"job", {{"log", killed->linkName()}}},
                    .name = fmt::format("job {}", killed->log->job.id),
                    .advice = "Look for a time limit, lack of memory or a crash in the scheduler's "
                              "record and the job's output.",
                    .evidence = Evidence::Proven,
                    .resultsInDoubt = true});
    if (const LogRef* odd =
            firstLogWhere(review.run, [](const Log& log) { return log.health.timersSetAside > 0; }))
        review.add(
            {.key = "unusable_timers",
             .severity = Finding::Severity::Warning,
             .title = "Some timers cannot be time that the job waited",
             .detail = fmt::format("The answer leaves out {} that cannot be true or cannot have "
                                   "held the job up. Threads that block while they open a named "
                                   "pipe give such timers, and so does a faulty clock.",
                                   formatCount(odd->log->health.timersSetAside, "timer")),
             .link = Link{"files", {{"log", odd->linkName()}}},
             .name = odd->log->health.exampleSetAside,
             .advice = "Leave pipes and sockets out with NAME_EXCLUDE in Darshan's configuration "
                       "file, and record with a current release.",
             .evidence = Evidence::None});
}

void describePartialModules(Review& review) {
    for (const ModuleSpec& spec : moduleSpecs()) {
        const LogRef* ref =
            firstLogWhere(review.run, [&](const Log& log) { return log.module(spec.id).partial; });
        if (!ref)
            continue;
        const Module& module = ref->log->module(spec.id);
        review.add(
            {.key = "partial_data",
             .severity = Finding::Severity::Warning,
             .title = fmt::format("{} data is partial", spec.name),
             .detail = fmt::format("Darshan ran out of memory for this module, which has {}, so "
                                   "its totals are lower bounds.",
                                   formatCount(module.recordCount(), "record")),
             .link =
                 module.entries.empty() ? std::nullopt : std::optional(linkToRecords(*ref, module)),
             .name = std::string(spec.name),
             .advice = "Raise DARSHAN_MODMEM, and MAX_RECORDS in Darshan's configuration file.",
             .evidence = Evidence::Proven});
    }
}

/// Estimates the rate as `darshan-parser --perf` does, but from the usable timers in the range.
void describeRate(Review& review, ModuleId id) {
    const RunIo& run = review.run;
    std::array<double, 2> bytes{};
    std::array<RankSeconds, 3> time; // reading, writing, and all three timers
    const LayerUse* first = nullptr;
    for (const FileUse& file : run.files) {
        const LayerUse& use = id == ModuleId::MpiIo ? file.mpi : file.system;
        if (!use.module || use.module->id != id)
            continue;
        first = first ? first : &use;
        for (const Timer timer : {ReadTimer, WriteTimer}) {
            bytes[timer] += use.traffic[timer].bytes;
            time[timer].add(use, only(timer));
        }
        time.back().add(use, kAllTimers);
    }
    const double seconds = run.wallSeconds(time.back());
    if (!first || bytes[0] + bytes[1] <= 0 || seconds <= 0)
        return;
    std::string detail = fmt::format("{} in {} on the slowest rank, metadata included.",
                                     bytesText(bytes[0] + bytes[1]), secondsText(seconds));
    for (const Timer timer : {ReadTimer, WriteTimer})
        if (bytes[timer] > 0)
            detail +=
                fmt::format(" The {}s move {} at {}.", kTimerNames[timer], bytesText(bytes[timer]),
                            rateText(bytes[timer], run.wallSeconds(time[timer])));
    review.add(
        {.key = "io_rate",
         .title = fmt::format("{} I/O rate: {}", specOf(id).name,
                              rateText(bytes[0] + bytes[1], seconds)),
         .detail = std::move(detail),
         .link = linkToRecords(
             *first->log, *first->module,
             {{"counter", "_BYTES_(READ|WRITTEN)"}, {"layout", "long"}, {"order", "largest"}}),
         .name = std::string(specOf(id).name),
         .evidence = Evidence::Proven});
}

} // namespace

void describeLogs(Review& review) {
    describeHealth(review);
    describePartialModules(review);
    for (const ModuleId id : kRatedModules)
        describeRate(review, id);
    if (!firstLogWhere(review.run, [](const Log& log) { return log.segmentCount() > 0; }))
        review.add({.key = "no_dxt",
                    .title = "No DXT trace",
                    .detail = adviceOnDxt(*review.run.logs.front().log),
                    .evidence = Evidence::Proven});
}

} // namespace stallview::darshan
