#include "core/formats/cmssw/limits/job_outline.h"

#include "core/base/stable_sort.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/summaries/job_events.h"

#include <map>

namespace stallview::cmssw {
namespace {

/// The calls of the source and of transitions, which are few beside those of events.
struct OutlineCalls {
    std::vector<std::vector<TimeRange>> readsOfLane; ///< each in order of start
    std::vector<TimeRange> readsOfNoStream;          ///< Tracer text names no stream for them
    std::vector<TransitionCall> transitions;         ///< in order of start
};

OutlineCalls outlineCallsOf(const Trace& run, const Job& job) {
    std::vector<Phase> phases(run.labels.size());
    const auto chosen = labelsWhere(run, [&](LabelId id) {
        phases[id] = phaseNamed(run.category(id));
        return holdsThread(run, id) &&
               (isBoundary(phases[id]) || phases[id] == Phase::EventSetup ||
                (run.labels[id].state == Reading && phases[id] == Phase::Event));
    });
    const auto startsEarlier = [](TimeRange a, TimeRange b) { return a.begin < b.begin; };
    OutlineCalls calls{std::vector<std::vector<TimeRange>>(run.lanes.size())};
    for (LaneId lane = 0; lane < run.lanes.size(); ++lane) {
        auto& reads = isStream(run.lanes[lane]) ? calls.readsOfLane[lane] : calls.readsOfNoStream;
        forEachChosen(run, lane, chosen, job, [&](const Row& row, SliceRef ref, LabelId id) {
            const Slice slice = row.at(ref.index);
            if (phases[id] == Phase::Event)
                reads.push_back(slice.range());
            else
                calls.transitions.push_back(
                    {slice.range(), run.labels[id].name, phases[id], lane, slice.id});
        });
        std::stable_sort(reads.begin(), reads.end(), startsEarlier);
    }
    stableSort(calls.transitions,
               [&](const auto& a, const auto& b) { return startsEarlier(a.range, b.range); });
    return calls;
}

using NumberedEvent = std::pair<LoopEvent, EventId>;

std::vector<NumberedEvent> eventsInReadOrder(const Trace& run, const OutlineCalls& calls,
                                             const Job& job) {
    std::vector<NumberedEvent> events;
    for (const JobEvent& event : startedEvents(run, job)) {
        const bool follows = !events.empty() && events.back().first.lane == event.lane;
        const Nanos previousEnd = follows ? events.back().first.range.end : -kTimeLimit;
        const std::vector<TimeRange>& reads = calls.readsOfLane[event.lane];
        const auto after = std::partition_point(reads.begin(), reads.end(), [&](TimeRange read) {
            return read.begin <= event.range.begin;
        });
        const bool hasRead = after != reads.begin() && std::prev(after)->begin >= previousEnd;
        const TimeRange read = hasRead ? *std::prev(after) : TimeRange{kTimeLimit, kTimeLimit};
        events.push_back({{event.range, read.clipped({-kTimeLimit, event.range.begin}), previousEnd,
                           previousEnd, event.lane, 0, event.finished},
                          event.id});
    }
    stableSort(events, [](const auto& a, const auto& b) {
        return a.first.read.begin < b.first.read.begin;
    });
    if (calls.readsOfNoStream.size() == events.size()) {
        for (std::size_t i = 0; i < events.size(); ++i) {
            LoopEvent& event = events[i].first;
            event.read = calls.readsOfNoStream[i].clipped(
                {std::min(event.previousEnd, event.range.begin), event.range.begin});
        }
        stableSort(events, [](const auto& a, const auto& b) {
            return a.first.read.begin < b.first.read.begin;
        });
    }
    return events;
}

void addEventsAndLumis(JobOutline& outline, const std::vector<NumberedEvent>& events) {
    // An event may start after some of the next lumi's. A lumi seen much earlier is a new one, as
    // happens when it is split over two input files.
    const auto lookBack = static_cast<std::size_t>(2 * outline.streams);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> lastSeen;
    std::uint32_t run = 0;
    outline.loop = events.empty() ? outline.span : events.front().first.read;
    outline.events.reserve(events.size());
    for (const auto& [event, id] : events) {
        const std::size_t place = outline.events.size();
        const auto [seen, isNew] = lastSeen.try_emplace({id.run, id.lumi}, place);
        if (isNew || place - seen->second > lookBack) {
            outline.lumis.push_back({id.run != run, place});
            run = id.run;
        }
        seen->second = place;
        LoopEvent& added = outline.events.emplace_back(event);
        added.lumi = static_cast<std::uint32_t>(outline.lumis.size() - 1);
        added.previousEnd = std::clamp(added.previousEnd, outline.loop.begin, added.read.begin);
        added.streamFree = added.previousEnd;
        outline.eventsOfLane[event.lane].push_back(static_cast<std::uint32_t>(place));
        outline.loop = outline.loop.united(event.range);
    }
}

/// For each lumi, when the last event of it and of all earlier lumis ended.
std::vector<Nanos> drainTimes(const JobOutline& outline) {
    std::vector<Nanos> drained(outline.lumis.size());
    Nanos latest = outline.loop.begin;
    for (const LoopEvent& event : outline.events)
        drained[event.lumi] = latest = std::max(latest, event.range.end);
    return drained;
}

Nanos firstReadOf(const JobOutline& outline, const Lumi& lumi) {
    return outline.events[lumi.firstEvent].read.begin;
}

void assignStreamCall(JobOutline& outline, const TransitionCall& call) {
    const std::vector<std::uint32_t>& places = outline.eventsOfLane[call.lane];
    const auto next = std::partition_point(places.begin(), places.end(), [&](std::uint32_t place) {
        return outline.events[place].read.begin < call.range.end;
    });
    if (next == places.end())
        return;
    LoopEvent& event = outline.events[*next];
    event.streamFree = std::max(event.streamFree, call.range.end);
    outline.lumis[event.lumi].streamCalls.push_back(call);
}

/// Most logs do not say which lumi a call is for, so its place in time decides.
void assignTransitions(JobOutline& outline, const std::vector<TransitionCall>& calls) {
    const std::vector<Nanos> drained = drainTimes(outline);
    std::map<std::pair<StringId, Phase>, std::ptrdiff_t> lumisEnded;
    for (const TransitionCall& call : calls) {
        if (isOnStream(call.phase)) {
            assignStreamCall(outline, call);
            continue;
        }
        outline.globalCalls.push_back(call);
        if (call.phase == Phase::GlobalBeginRun || call.phase == Phase::GlobalBeginLumi) {
            const auto lumi = std::partition_point(
                outline.lumis.begin(), outline.lumis.end(),
                [&](const Lumi& each) { return firstReadOf(outline, each) < call.range.end; });
            if (lumi != outline.lumis.end())
                lumi->beginCalls.push_back(call);
        } else if (call.phase != Phase::EventSetup) {
            std::ptrdiff_t count =
                std::upper_bound(drained.begin(), drained.end(), call.range.begin) -
                drained.begin();
            // A module that has fallen behind still ends its lumis in order.
            if (call.phase == Phase::GlobalEndLumi || call.phase == Phase::WriteLumi) {
                std::ptrdiff_t& ended = lumisEnded[{call.module, call.phase}];
                count = ended = std::min(count, ended + 1);
            }
            if (count > 0)
                outline.lumis[static_cast<std::size_t>(count - 1)].endCalls.push_back(call);
        }
    }
    stableSort(outline.globalCalls,
               [](const auto& a, const auto& b) { return a.range.end < b.range.end; });
}

void findLumiConcurrency(JobOutline& outline) {
    std::vector<Nanos> closed = drainTimes(outline);
    Nanos lastEndCall = -kTimeLimit;
    for (std::size_t i = 0; i < closed.size(); ++i) {
        const Lumi& lumi = outline.lumis[i];
        outline.lumiEndsOverlap |=
            !lumi.endCalls.empty() && lumi.endCalls.front().range.begin < lastEndCall;
        for (const TransitionCall& call : lumi.endCalls)
            lastEndCall = std::max(lastEndCall, call.range.end);
        closed[i] = std::max(closed[i], lastEndCall);
        const auto earlier = closed.begin() + static_cast<std::ptrdiff_t>(i);
        const std::int64_t open =
            earlier - std::upper_bound(closed.begin(), earlier, firstReadOf(outline, lumi));
        outline.concurrentLumis = std::max(outline.concurrentLumis, open + 1);
        outline.runsOverlap |= lumi.opensRun && open > 0;
    }
    for (std::size_t i = 0; i < closed.size(); ++i) {
        Lumi& lumi = outline.lumis[i];
        const auto slots = static_cast<std::size_t>(
            lumi.opensRun && !outline.runsOverlap ? 1 : outline.concurrentLumis);
        lumi.released = i >= slots ? closed[i - slots] : outline.loop.begin;
        for (const TransitionCall& call : lumi.beginCalls)
            lumi.released = std::max(lumi.released, call.range.end);
    }
}

} // namespace

const TransitionCall* JobOutline::globalCallEndingIn(TimeRange range) const {
    constexpr int kCallsCompared = 64;
    auto call = std::partition_point(globalCalls.begin(), globalCalls.end(),
                                     [&](const auto& each) { return each.range.end <= range.end; });
    const TransitionCall* longest = nullptr;
    for (int seen = 0; seen < kCallsCompared && call != globalCalls.begin(); ++seen) {
        if ((--call)->range.end <= range.begin)
            break;
        if (longest == nullptr || call->range.overlap(range) > longest->range.overlap(range))
            longest = &*call;
    }
    return longest;
}

JobOutline outlineOf(const Trace& run, const Job& job) {
    JobOutline outline{.span = wholeJob(run), .streams = streamCount(run)};
    outline.eventsOfLane.resize(run.lanes.size());
    const OutlineCalls calls = outlineCallsOf(run, job);
    addEventsAndLumis(outline, eventsInReadOrder(run, calls, job));
    assignTransitions(outline, calls.transitions);
    findLumiConcurrency(outline);
    return outline;
}

} // namespace stallview::cmssw
