#include "core/formats/darshan/records/health.h"

#include "core/base/interval_set.h"
#include "core/formats/darshan/records/io_figures.h"
#include "core/formats/darshan/records/transfers.h"

namespace stallview::darshan {
namespace {

/// Darshan starts its clock a little before it notes the start of the job, so times may overshoot.
constexpr double kClockSlack = 1.1;
constexpr Nanos kClockMargin = kSecond;
/// Timestamps that span this many times the job's run time are corrupt, not the run time.
constexpr Nanos kMostStretch = 10;
/// Real logs have timers that are below zero by a fraction of a millisecond.
constexpr double kTimerNoise = 0.01;
/// No process has more threads than this waiting on one file.
constexpr double kMostThreads = 1024;
/// A thread that spends this share of a job opening one file is parked, as on a named pipe.
constexpr double kParkedShare = 0.25;

using RankInModule = std::pair<ModuleId, std::int64_t>;

RankInModule ownerOf(const Log& log, const Module& module, const Record& record) {
    return {module.id, log.job.ranks == 1 ? 0 : record.rank};
}

/// Returns the timers as they were recorded.
ByTimer recordedSeconds(const IoCounters& io, const Record& record) {
    return {io.module->amount(record, io.time[0]), io.module->amount(record, io.time[1]),
            io.module->amount(record, io.metaTime)};
}

template <class Visit>
void forEachCallSpan(const Module& module, Visit&& visit) {
    for (const char* calls : {"OPEN", "READ", "WRITE", "CLOSE"}) {
        const CallSpan span(module, calls);
        for (const Record& record : module.records())
            if (const auto time = span.knownPartOf(record))
                visit(record, *time);
    }
}

/// Returns the time from the log's first call to its last.
TimeRange activityOf(const Log& log) {
    std::optional<TimeRange> activity;
    Nanos lastSegment = 0;
    for (const Module& module : log.modules) {
        forEachCallSpan(module, [&](const Record&, TimeRange time) {
            activity = activity ? activity->united(time) : time;
        });
        lastSegment = std::max(lastSegment, module.segments.extent().end);
    }
    const TimeRange counted = activity.value_or(TimeRange{});
    return {counted.begin, std::max(counted.end, lastSegment)};
}

TimeRange windowOf(const Log& log, Diagnostics& diagnostics) {
    const TimeRange activity = activityOf(log);
    const Nanos runTime = log.job.runTime;
    if (runTime == 0) {
        Nanos length = activity.end;
        for (const ModuleId id : kRatedModules)
            if (activity.end == 0)
                length =
                    std::max(length, toNanos(estimateRate(log.module(id)).seconds()).value_or(0));
        return {0, length};
    }
    if (activity.end > clampedInteger(kClockSlack * static_cast<double>(runTime)) + kClockMargin)
        diagnostics.warn(
            {"times_past_end",
             "calls have times after the job's recorded end, so one of its clocks is wrong"});
    if (activity.length() > kMostStretch * runTime + kClockMargin)
        return {0, runTime};
    const Nanos length = std::max(runTime, activity.length());
    const Nanos begin = std::max<Nanos>(0, activity.end - length);
    return {begin, begin + length};
}

std::map<RankInModule, double> secondsByRank(const Log& log, const IoCounters& io) {
    std::map<RankInModule, double> seconds;
    for (const Record& record : io.module->records())
        seconds[ownerOf(log, *io.module, record)] +=
            sumOf(usableSeconds(log, io, record)) / ranksIn(log, record);
    return seconds;
}

/// Scales the timers of each overloaded rank to the time in which it had calls going on.
void fitOverlappingTimers(Log& log, const IoCounters& io, Diagnostics& diagnostics) {
    const double length = secondsOf(log.health.window.length());
    std::map<RankInModule, std::vector<TimeRange>> overloaded;
    for (const auto& [owner, seconds] : secondsByRank(log, io))
        if (seconds > kClockSlack * length + kTimerNoise) {
            overloaded[owner];
            log.health.overlapScales[owner] = 1;
        }
    if (overloaded.empty())
        return;
    diagnostics.warn({"timers_exceed_job",
                      "a rank's timers add up to more than the job, as when threads wait "
                      "at once, so they were scaled to fit or set aside"},
                     io.module->name(), overloaded.size());
    forEachCallSpan(*io.module, [&](const Record& record, TimeRange time) {
        if (const auto found = overloaded.find(ownerOf(log, *io.module, record));
            found != overloaded.end())
            found->second.push_back(time);
    });
    const auto left = secondsByRank(log, io);
    for (auto& [owner, spans] : overloaded) {
        const double active = secondsOf(IntervalSet(std::move(spans)).total());
        const double room = active > 0 ? std::min(active, length) : length;
        if (left.at(owner) > room)
            log.health.overlapScales[owner] = room / left.at(owner);
    }
}

void countTimersSetAside(Log& log, const IoCounters& io, Diagnostics& diagnostics) {
    for (const Record& record : io.module->records()) {
        const ByTimer recorded = recordedSeconds(io, record);
        const ByTimer usable = usableSeconds(log, io, record);
        for (const Timer timer : kTimers) {
            if (usable[timer] != 0 || std::abs(recorded[timer]) < kTimerNoise)
                continue;
            if (log.health.timersSetAside++ == 0)
                log.health.exampleSetAside = log.title(record);
            diagnostics.warn(
                recorded[timer] < 0
                    ? Trouble("negative_timers", "timers that are negative were set aside")
                    : Trouble("impossible_timers",
                              "timers that do not fit in the job were set aside"),
                log.title(record));
        }
    }
}

} // namespace

void checkHealth(Log& log, Diagnostics& diagnostics) {
    log.health = {windowOf(log, diagnostics), log.job.start > 0 && log.job.runTime == 0};
    if (log.health.unfinished)
        diagnostics.warn({"unfinished_job",
                          "the job is unfinished: it was killed, crashed or still runs, so it "
                          "is taken to end with its last recorded call"});
    for (const Module& module : log.modules) {
        if (module.records().empty())
            continue;
        const IoCounters io(module);
        fitOverlappingTimers(log, io, diagnostics);
        countTimersSetAside(log, io, diagnostics);
    }
}

ByTimer usableSeconds(const Log& log, const IoCounters& io, const Record& record) {
    const double room = secondsOf(log.health.window.length()) * ranksIn(log, record);
    ByTimer seconds = recordedSeconds(io, record);
    for (double& one : seconds)
        if (one < 0 || one > kMostThreads * room)
            one = 0;
    const auto scale = log.health.overlapScales.find(ownerOf(log, *io.module, record));
    if (scale == log.health.overlapScales.end())
        return seconds;
    if (seconds[MetadataTimer] >= kParkedShare * room)
        seconds[MetadataTimer] = 0;
    for (double& one : seconds)
        one *= scale->second;
    return seconds;
}

double slowestSeconds(const Log& log, const IoCounters& io, const Record& record) {
    const double usable = sumOf(usableSeconds(log, io, record));
    if (record.rank != kAllRanks || usable == 0)
        return usable;
    const double kept = std::min(1.0, usable / std::max(usable, io.ioTime(record)));
    const double slowest = std::min(io.module->amount(record, io.slowestTime) * kept,
                                    secondsOf(log.health.window.length()));
    return std::clamp(slowest, usable / ranksIn(log, record), usable);
}

} // namespace stallview::darshan
