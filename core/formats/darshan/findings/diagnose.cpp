#include "core/formats/darshan/findings/diagnose.h"

#include "core/formats/darshan/findings/budget.h"
#include "core/formats/darshan/findings/rules.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

/// From the most specific cause to the least, because each explains time that later ones then skip.
constexpr std::array kRules{
    findLateRanks,      findSlowTargets,      findUnrequestedReads, findWritesInTurns,
    findEmptyReads,     findRepeatedReads,    findRepeatedWrites,   findFewStripes,
    findFewAggregators, findFrequentSyncs,    findSmallAccesses,    findIndependentCalls,
    findRandomAccess,   findMisalignedWrites, findMpiIoOverhead,    findLibraryOverhead,
    findMetadataStorms, findSlowStdio,        findStragglers};

/// Below this share of the run, I/O does not matter. From this gain on, a fix leads the verdict.
constexpr double kMinorShare = 0.05;
constexpr double kNotableSpeedup = 1.1;

/// What keeps a run's logs from holding all of its I/O time.
struct Gaps {
    bool killed = false;
    bool cut = false;
    bool partial = false;
    bool timersSetAside = false;
    bool timersOverlap = false;
};

Gaps gapsOf(const RunIo& run) {
    Gaps gaps;
    for (const LogRef& ref : run.logs) {
        const Log& log = *ref.log;
        gaps.killed |= log.health.unfinished;
        gaps.timersSetAside |= log.health.timersSetAside > 0;
        for (const auto& [owner, scale] : log.health.overlapScales)
            gaps.timersOverlap |= scale < 1;
        for (const Module& module : log.modules)
            gaps.cut |= module.storedBytes > 0 && !module.present;
        for (const ModuleId id : kRatedModules) {
            const Module& module = log.module(id);
            gaps.partial |= module.partial || (module.storedBytes > 0 && module.entries.empty() &&
                                               log.segmentCount() == 0);
        }
    }
    return gaps;
}

std::string shareText(double share) {
    return share < 0.001 ? "under 0.1%" : formatShare(share);
}

std::string shareSentence(const RunIo& run, const Gaps& gaps, double share, double meanShare) {
    constexpr double kUneven = 1.5;
    constexpr double kNotablyMore = 1.05;
    const bool isLowerBound = gaps.cut || gaps.partial || gaps.timersSetAside;
    std::string text = fmt::format("{} takes {}{} of {} {}",
                                   isLowerBound ? "The I/O that could be counted" : "I/O",
                                   gaps.timersOverlap ? "up to " : "", shareText(share),
                                   !run.isWhole  ? "this range of"
                                   : gaps.killed ? "the unfinished job's first"
                                                 : "the job's",
                                   formatDuration(run.span.length()));
    if (share >= kMinorShare && share > kNotablyMore * run.shareOf(run.wallSeconds(run.io)))
        text += ", counting the time in which ranks wait for each other's calls";
    else if (share >= kMinorShare && share > kUneven * meanShare)
        text += fmt::format(" on the slowest {}, and {} on average",
                            run.logs.size() > 1 ? "process" : "rank", shareText(meanShare));
    if (gaps.timersSetAside)
        return text + "; some timers had to be set aside, so the log cannot say whether I/O limits "
                      "the job.";
    if (share >= kMinorShare)
        return text + ".";
    return text + (isLowerBound ? "; part of the log is missing, so there may be more."
                                : ", so it does not matter.");
}

/// Says what the I/O time goes to when no fault explains it.
std::string largestIoSentence(const RunIo& run) {
    static constexpr std::array kDoing{"reading", "writing", "opening and closing"};
    FileFamily largest;
    Timer timer = ReadTimer;
    for (const Timer each : kTimers) {
        if (auto families = familiesByTime(run, each);
            !families.empty() && families[0].seconds > largest.seconds) {
            largest = std::move(families[0]);
            timer = each;
        }
    }
    return fmt::format("Its largest part is {} {}{}.", kDoing[timer], baseName(largest.name),
                       largest.bytes > 0
                           ? fmt::format(" ({}, at {} for a rank)", bytesText(largest.bytes),
                                         rateText(largest.bytes, largest.seconds))
                           : "");
}

std::string verdictOf(const Review& review, const Budget& budget) {
    const RunIo& run = review.run;
    const Gaps gaps = gapsOf(run);
    if (run.span.length() == 0 && !gaps.killed)
        return run.isWhole ? "The log records neither a run time nor any I/O time."
                           : "The job did not run in this range.";
    const double share = run.shareOf(review.ioSeconds());
    std::string verdict = shareSentence(
        run, gaps, share, run.rankSeconds > 0 ? run.summedIoSeconds / run.rankSeconds : 0);
    if (gaps.killed)
        verdict += " It was killed, crashed or still runs, so first find out why it has no end.";

    const auto best = std::max_element(review.findings.begin(), review.findings.end(),
                                       [](const Finding& a, const Finding& b) {
                                           return a.speedup.value_or(0) < b.speedup.value_or(0);
                                       });
    if (best != review.findings.end() && best->speedup.value_or(0) >= kNotableSpeedup)
        return gaps.killed
                   ? fmt::format("{} {}.", verdict, best->title)
                   : fmt::format("{} {}. {} could make {} {}.", verdict, best->title,
                                 review.remedyOf(*best), run.isWhole ? "the job" : "this range",
                                 describeGain(*best));
    if (gaps.killed || gaps.timersSetAside)
        return verdict;
    if (share < kMinorShare && best != review.findings.end() && best->key != "mpi_wait" &&
        run.shareOf(secondsOf(best->cost)) > share / 2)
        verdict += fmt::format(" {}, which is most of that.", best->title);
    if (share < kMinorShare)
        return verdict + (budget.shareOf("mpi") > 0
                              ? fmt::format(" MPI takes {}, and the rest is computing or waiting "
                                            "that Darshan does not see.",
                                            shareText(budget.shareOf("mpi")))
                              : " The rest is computing, communication or waiting, which this log "
                                "does not record.");
    if (run.span.length() < kSecond / 10)
        return fmt::format("{} {} So short a run says little about the storage.", verdict,
                           largestIoSentence(run));
    return fmt::format("{} {} No fault in the log is worth 10% of the run, so gaining more takes "
                       "less data, I/O in the background or faster storage.",
                       verdict, largestIoSentence(run));
}

Pace paceOf(const RunIo& run) {
    Pace pace{.steady = run.span.length(), .range = run.span};
    double bytes = 0;
    for (const FileUse& file : run.files)
        bytes += file.chiefLayer().bytes();
    if (const double seconds = std::min(run.seconds(), run.wallSeconds(run.io));
        seconds > 0 && bytes > 0)
        pace.bytesPerSecond = bytes / seconds;
    return pace;
}

/// Returns the job's id and its program, without the arguments.
std::string jobTitle(const JobInfo& job) {
    const std::string program =
        baseName(std::string_view(job.command).substr(0, job.command.find(' ')));
    return program.empty() ? std::to_string(job.id) : fmt::format("{} {}", job.id, program);
}

} // namespace

Diagnosis diagnoseJob(const Trace& trace, TimeRange range, const Job& job) {
    std::vector<LogRef> logs = logsOf(trace);
    if (logs.empty())
        return {.verdict = "This trace has lost its Darshan records: open the log itself."};
    const RunIo run(std::move(logs), range, job);
    const std::vector<MpiCall> mpi = mpiCallsOf(run);
    Review review(run, job);
    for (const auto rule : kRules)
        rule(review);
    review.reportCombination();
    findMpiWaits(review, mpi);
    describeLogs(review);

    const Gaps gaps = gapsOf(run);
    Diagnosis diagnosis{.job = jobTitle(run.logs.front().log->job),
                        .budget = budgetOf(run, mpi, review.ioSeconds()),
                        .pace = paceOf(run),
                        .unfinished = gaps.killed || gaps.cut};
    diagnosis.verdict = verdictOf(review, diagnosis.budget);
    diagnosis.findings = std::move(review.findings);
    return diagnosis;
}

} // namespace stallview::darshan
