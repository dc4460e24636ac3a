#include "core/formats/spinnaker/diagnosis/overheads.h"

#include "core/base/interval_set.h"
#include "core/base/quantile.h"
#include "core/base/units.h"

#include <algorithm>
#include <functional>

namespace stallview::spinnaker {
namespace {

/// Between the log lines of two timers in a row, of which the second was skipped, the tools do
/// nothing but store one line and one timer. Returns the median time of such a write, or 0.
Nanos timeOfOneWrite(const Provenance& file, TimeRange range) {
    constexpr std::size_t kFewestSamples = 10;
    constexpr Nanos kWritesInAGap = 2;
    std::vector<Nanos> gaps;
    for (std::size_t i = 1; i < file.timers.size(); ++i) {
        const Timer& before = file.timers[i - 1];
        const Timer& timer = file.timers[i];
        if (timer.outcome == Timer::Outcome::Skipped && timer.stage == before.stage &&
            range.contains(timer.start) && before.logLine && timer.logLine == *before.logLine + 1)
            gaps.push_back(file.log[*before.logLine + 1].time - file.log[*before.logLine].time -
                           timer.duration);
    }
    return gaps.size() < kFewestSamples ? 0 : std::max<Nanos>(0, medianOf(gaps) / kWritesInAGap);
}

IntervalSet timedRanges(const Provenance& file) {
    std::vector<TimeRange> ranges;
    ranges.reserve(file.timers.size());
    for (const Timer& timer : file.timers)
        ranges.push_back(timer.range());
    return IntervalSet(std::move(ranges));
}

/// When timers and log lines were stored. Both are sorted.
struct WriteTimes {
    std::vector<Nanos> betweenAlgorithms;
    std::vector<Nanos> insideAlgorithms; ///< the lines that algorithms log as they work
};

WriteTimes writeTimesOf(const Provenance& file, const IntervalSet& timed) {
    WriteTimes times;
    std::vector<bool> endsATimer(file.log.size());
    for (const Timer& timer : file.timers) {
        times.betweenAlgorithms.push_back(timer.start);
        if (timer.logLine)
            endsATimer[*timer.logLine] = true;
    }
    for (std::size_t i = 0; i < file.log.size(); ++i) {
        const bool isInside = !endsATimer[i] && timed.contains(file.log[i].time);
        (isInside ? times.insideAlgorithms : times.betweenAlgorithms).push_back(file.log[i].time);
    }
    std::sort(times.betweenAlgorithms.begin(), times.betweenAlgorithms.end());
    std::sort(times.insideAlgorithms.begin(), times.insideAlgorithms.end());
    return times;
}

std::int64_t countIn(const std::vector<Nanos>& sorted, TimeRange range) {
    return std::lower_bound(sorted.begin(), sorted.end(), range.end) -
           std::lower_bound(sorted.begin(), sorted.end(), range.begin);
}

/// Reads "Simulating for 50 1.0 ms timesteps using a hardware timestep of 1000 us".
std::optional<Nanos> announcedMachineTime(std::string_view message) {
    constexpr std::string_view kStart = "Simulating for ";
    constexpr std::string_view kTick = "hardware timestep of ";
    const std::size_t tickAt =
        message.starts_with(kStart) ? message.find(kTick) : std::string_view::npos;
    if (tickAt == std::string_view::npos || !message.ends_with("us"))
        return {};
    const auto numberAt = [&](std::size_t start, int decimals) {
        const std::size_t end = message.find_first_not_of("0123456789.", start);
        return parseScaled(message.substr(start, end - start), decimals).value_or(0);
    };
    const std::int64_t steps = numberAt(kStart.size(), 0);
    const Nanos tick = numberAt(tickAt + kTick.size(), 3);
    if (steps <= 0 || tick <= 0 || steps > kTimeLimit / tick)
        return {};
    return steps * tick;
}

/// The stages of one call of run().
struct RunCall {
    std::vector<const Stage*> stages;
    bool followsReset = false;
    /// What the simulation itself takes, without starting and stopping the cores.
    std::optional<Nanos> machineTime;
};

std::vector<RunCall> runCallsOf(const Provenance& file, const Job& job) {
    std::vector<RunCall> calls;
    bool wasReset = false;
    for (const Stage& stage : file.stages) {
        job.checkpoint();
        wasReset = wasReset || stage.category == "Resetting";
        if (!stage.isPartOfRun())
            continue;
        const Stage* last = calls.empty() ? nullptr : calls.back().stages.back();
        if (!last || last->run != stage.run) {
            calls.push_back({.followsReset = last && (wasReset || last->reset != stage.reset)});
            wasReset = false;
        }
        calls.back().stages.push_back(&stage);
    }
    std::vector<Nanos> announced;
    for (const LogLine& line : file.log)
        if (const std::optional<Nanos> time = announcedMachineTime(line.message))
            announced.push_back(*time);
    for (std::size_t i = 0; announced.size() == calls.size() && i < calls.size(); ++i)
        calls[i].machineTime = announced[i];
    return calls;
}

/// Returns the time in `range` that the call would take even as part of a longer one.
Nanos unavoidableTime(const Provenance& file, const RunCall& call, TimeRange range) {
    Nanos simulating = 0;
    for (const Stage* stage : call.stages)
        for (const std::size_t index : stage->timers)
            if (file.timers[index].isSimulation())
                simulating += file.timers[index].range().overlap(stage->range.clipped(range));
    return std::min(simulating, call.machineTime.value_or(simulating));
}

/// Adds the stages' time in `range`, less `unavoidable`, as one repeat.
void addRepeat(Repetition& repetition, const std::vector<const Stage*>& stages, TimeRange range,
               Nanos unavoidable) {
    Nanos length = 0;
    for (const Stage* stage : stages) {
        length += range.overlap(stage->range);
        if (range.overlap(stage->range) > range.overlap(repetition.example))
            repetition.example = stage->range;
    }
    repetition.count += length > 0 ? 1 : 0;
    repetition.overhead += length - unavoidable;
}

bool isMappingOrLoading(const Stage* stage) {
    return stage->category == "Mapping Stage" || stage->category == "Loading Stage" ||
           stage->category == "data_generation";
}

} // namespace

ProvenanceWrites provenanceWrites(const Provenance& file, TimeRange range, const Job& job) {
    ProvenanceWrites writes{.each = timeOfOneWrite(file, range)};
    if (writes.each == 0)
        return writes;
    const IntervalSet timed = timedRanges(file);
    const WriteTimes times = writeTimesOf(file, timed);
    const auto timeOf = [&](std::int64_t count, Nanos available) {
        return count > available / writes.each ? available : count * writes.each;
    };
    for (const Stage& stage : file.stages) {
        job.checkpoint();
        const TimeRange part = stage.range.clipped(range);
        if (stage.isUserCode() || part.length() <= 0)
            continue;
        const std::int64_t between = countIn(times.betweenAlgorithms, part);
        const std::int64_t inside = countIn(times.insideAlgorithms, part);
        const Nanos untimed = timeOf(between, part.length() - timed.within(part));
        writes.count += static_cast<std::uint64_t>(between + inside);
        writes.untimed += untimed;
        writes.total += untimed + timeOf(inside, timed.within(part));
    }
    return writes;
}

Repetition continuedRuns(const Provenance& file, TimeRange range, const Job& job) {
    Repetition repetition;
    const std::vector<RunCall> calls = runCallsOf(file, job);
    for (std::size_t i = 1; i < calls.size(); ++i)
        if (!calls[i].followsReset)
            addRepeat(repetition, calls[i].stages, range, unavoidableTime(file, calls[i], range));
    return repetition;
}

Repetition repeatedLoading(const Provenance& file, TimeRange range, const Job& job) {
    Repetition repetition;
    for (RunCall& call : runCallsOf(file, job)) {
        std::erase_if(call.stages, std::not_fn(isMappingOrLoading));
        if (call.followsReset)
            addRepeat(repetition, call.stages, range, 0);
    }
    return repetition;
}

} // namespace stallview::spinnaker
