#include "core/formats/cmssw/stalls/idle_sentence.h"

#include "core/base/units.h"
#include "core/formats/cmssw/assembly/event_table.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/model/slice_arguments.h"

#include <fmt/format.h>

namespace stallview::cmssw {
namespace {

/// What else the job did while a stream was idle.
struct IdleSuspects {
    std::optional<SliceRef> lastEvent;   ///< the last to end among those that were already open
    std::optional<SliceRef> longestCall; ///< of a run or lumi transition, or of the EventSetup
};

EventId eventOf(const Trace& trace, SliceRef ref) {
    return eventIdIn(SliceArguments(trace).json(ref.lane, trace.slice(ref)));
}

IdleSuspects suspectsDuring(const Trace& trace, SliceRef idle, const Job& job) {
    const TimeRange range = trace.slice(idle).range();
    const EventId next = eventOf(trace, idle);
    IdleSuspects suspects;
    Nanos lastEnd = range.begin;
    Nanos longest = 0;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (lane == idle.lane || trace.lanes[lane].source != trace.lanes[idle.lane].source)
            continue;
        job.checkpoint();
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            rows[row].forEach(
                rows[row].touching(range), [&](const Slice& slice, std::size_t index) {
                    const SliceRef ref{lane, row, static_cast<std::uint32_t>(index)};
                    const StateId state = trace.labels[slice.label].state;
                    if (state == RunningOther && slice.range().overlap(range) > longest) {
                        longest = slice.range().overlap(range);
                        suspects.longestCall = ref;
                    } else if (state == EventSpan && slice.end() > lastEnd &&
                               slice.end() <= range.end) {
                        const EventId id = eventOf(trace, ref);
                        if (id.run != next.run || id.lumi != next.lumi) {
                            lastEnd = slice.end();
                            suspects.lastEvent = ref;
                        }
                    }
                });
        }
    }
    return suspects;
}

} // namespace

Explanation explainIdleStream(const Trace& trace, SliceRef slice, const Job& job) {
    const Slice idle = trace.slice(slice);
    // In Tracer text the whole gap between two events is drawn as the source's call.
    const bool isEstimatedRead =
        trace.name(idle.label) == kFindEventName && trace.labels[idle.label].has(Label::Estimated);
    if (trace.name(idle.label) != kIdleName && !isEstimatedRead)
        return {};
    const IdleSuspects suspects = suspectsDuring(trace, slice, job);
    if (isEstimatedRead && !suspects.lastEvent && !suspects.longestCall)
        return {};

    Explanation explanation;
    std::string& text = explanation.sentence;
    text = fmt::format("{} had no event for {} before it went on with lumi {}.",
                       trace.lanes[slice.lane].name, formatDuration(idle.duration),
                       eventOf(trace, slice).lumi);
    if (suspects.lastEvent) {
        const EventId id = eventOf(trace, *suspects.lastEvent);
        text += fmt::format(" For the first {}, lumi {} could not end: {} was still at event {}.",
                            formatDuration(trace.slice(*suspects.lastEvent).end() - idle.start),
                            id.lumi, trace.lanes[suspects.lastEvent->lane].name, id.event);
        explanation.blamed.push_back(*suspects.lastEvent);
    }
    if (suspects.longestCall) {
        const Slice call = trace.slice(*suspects.longestCall);
        const Nanos time = call.range().overlap(idle.range());
        text += fmt::format(" For {}, {} ran in {}.", formatDuration(time), trace.name(call.label),
                            trace.category(call.label));
        std::vector<SliceRef>& blamed = explanation.blamed;
        blamed.insert(time > idle.duration / 2 ? blamed.begin() : blamed.end(),
                      *suspects.longestCall);
    }
    if (explanation.blamed.empty())
        text +=
            " No earlier lumi was still open and no transition ran, so it waited for the source "
            "or for a thread.";
    return explanation;
}

} // namespace stallview::cmssw
