#include "core/formats/cmssw/limits/job_structure.h"

namespace stallview::cmssw {
namespace {

/// Before an event's read, the time in which only the source or a thread can have been missing.
TimeRange waitForRead(const JobOutline& outline, const Excerpt& excerpt, std::size_t place) {
    const LoopEvent& event = outline.events[place];
    Nanos begin = std::max(event.streamFree, outline.lumis[event.lumi].released);
    if (place > 0)
        begin = std::max(begin, outline.events[place - 1].read.end);
    return {lastEndWithin(excerpt.sourceBusy, {begin, event.read.begin}), event.read.begin};
}

/// What the times with the most calls at once say about the number of threads.
struct PeakEvidence {
    double measured = 0;
    double atPeak = 0;
    double readWaits = 0;
    double readWaitsAtPeak = 0;
    std::size_t events = 0;
    std::size_t promptEvents = 0; ///< read as soon as their stream was free
    std::size_t starvedCalls = 0;

    void add(const JobOutline& outline, const Excerpt& excerpt, const SerialResources& resources,
             std::int64_t peak) {
        const IntervalSet full = excerpt.timesAtLeast(peak);
        measured += static_cast<double>(excerpt.measured.length());
        atPeak += static_cast<double>(full.within(excerpt.measured));
        std::size_t place = excerpt.firstEvent;
        for (const EventCalls& calls : callsByEvent(excerpt)) {
            const LoopEvent& event = outline.events[place];
            const TimeRange wait = waitForRead(outline, excerpt, place++);
            readWaits += static_cast<double>(wait.length());
            readWaitsAtPeak += static_cast<double>(full.within(wait));
            ++events;
            promptEvents += event.read.begin - event.streamFree <= kLongestHandover ? 1 : 0;
            countStarved(calls, event.read.end, resources, full);
        }
    }

    /// Counts the calls before which an open event did nothing, and all threads seemed taken.
    void countStarved(const EventCalls& calls, Nanos busyUntil, const SerialResources& resources,
                      const IntervalSet& full) {
        for (const Call* call : calls) {
            const bool queues = resources.of(*call) != SerialResources::kNone;
            const TimeRange gap{busyUntil, queues ? call->ready : call->range.begin};
            if (call->runsModule() && gap.length() > kLongestHandover &&
                full.within(gap) > gap.length() / 4 * 3)
                ++starvedCalls;
            busyUntil = std::max(busyUntil, call->range.end);
        }
    }
};

/// The most calls at once is the number of threads only if the job ran out of threads. Otherwise
/// the framework's default is likelier, which is a stream for each thread.
std::int64_t likelyThreads(const JobOutline& outline, const std::vector<Excerpt>& excerpts,
                           const SerialResources& resources, std::int64_t peak) {
    constexpr std::size_t kLeastStarvedCalls = 3;
    PeakEvidence seen;
    for (const Excerpt& excerpt : excerpts)
        seen.add(outline, excerpt, resources, peak);
    // A source that is slow outside its logged calls holds one more thread than the log shows.
    const bool sourceHoldsThread = seen.readWaits > seen.measured / 2 &&
                                   seen.readWaitsAtPeak > seen.readWaits / 100 &&
                                   seen.readWaitsAtPeak < seen.readWaits / 2;
    const bool ranOut = seen.starvedCalls >= kLeastStarvedCalls ||
                        (resources.all().empty() && seen.atPeak > seen.measured / 2 &&
                         2 * seen.promptEvents > seen.events);
    const std::int64_t least = peak + (sourceHoldsThread ? 1 : 0);
    return ranOut ? least : std::max(least, outline.streams);
}

} // namespace

JobStructure structureOf(const Trace& run, const JobOutline& outline,
                         const std::vector<Excerpt>& excerpts, const Job& job) {
    const ThreadCount recorded = run.sources.empty() ? ThreadCount() : threadsOf(run.sources[0]);
    const auto peak = std::clamp<std::int64_t>(recorded.count, 1, kMaxLanes);
    JobStructure structure{peak, recorded.estimated, SerialResources(excerpts, peak, job),
                           Dependencies(excerpts, job)};
    if (recorded.estimated && !outline.events.empty())
        structure.threads = likelyThreads(outline, excerpts, structure.resources, peak);
    return structure;
}

TimeRange unloggedSourceTime(const JobOutline& outline, const Excerpt& excerpt,
                             const IntervalSet& full, std::size_t event) {
    const TimeRange wait = waitForRead(outline, excerpt, event);
    return {lastEndWithin(full, wait), wait.end};
}

} // namespace stallview::cmssw
