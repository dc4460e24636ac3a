#include "core/formats/cmssw/limits/unused_threads.h"

namespace stallview::cmssw {
namespace {

/// A time in which a stream could not go on.
struct Holdup {
    TimeRange range;
    Limit limit;
    LaneId lane = 0;
};

class HoldupFinder {
public:
    HoldupFinder(const JobOutline& outline, const JobStructure& structure, const Excerpt& excerpt,
                 const IntervalSet& full)
        : m_outline(&outline), m_structure(&structure), m_excerpt(&excerpt), m_full(&full) {}

    std::vector<Holdup> find() && {
        findWithinEvents();
        for (const LoopEvent& event : m_outline->events) {
            if (m_excerpt->measured.overlap({event.previousEnd, event.read.begin}) > 0)
                findBefore(event);
        }
        for (const std::vector<std::uint32_t>& places : m_outline->eventsOfLane) {
            if (places.empty())
                continue;
            const LoopEvent& last = m_outline->events[places.back()];
            add({last.range.end, m_outline->loop.end}, {Limit::Kind::LastEvents}, last.lane);
        }
        return std::move(m_holdups);
    }

private:
    void add(TimeRange range, Limit limit, LaneId lane) {
        if (range.overlap(m_excerpt->measured) > 0)
            m_holdups.push_back({range.clipped(m_excerpt->measured), limit, lane});
    }

    void findWithinEvents() {
        std::unordered_map<std::uint32_t, Nanos> busyUntil; // by event
        for (const Call& call : m_excerpt->calls) {
            if (call.event == Call::kNoEvent)
                continue;
            Nanos& until = busyUntil.try_emplace(call.event, m_outline->events[call.event].read.end)
                               .first->second;
            const std::uint32_t resource = m_structure->resources.of(call);
            const bool queues = resource != SerialResources::kNone;
            const TimeRange gap{until, queues ? call.ready : call.range.begin};
            if (gap.length() > kLongestHandover)
                addGap(gap, call);
            if (queues)
                addQueueing(call, resource);
            if (call.kind == CallKind::External)
                add(call.range, {Limit::Kind::External, call.module}, call.lane);
            until = std::max(until, call.range.end);
        }
    }

    /// The event had nothing running before `next`.
    void addGap(TimeRange gap, const Call& next) {
        if (next.kind == CallKind::Read && m_excerpt->sourceBusy.within(gap) > gap.length() / 2)
            return add(gap, {Limit::Kind::DelayedReads}, next.lane);
        // Until a thread was free, the stream waited for that, and left none unused.
        gap.begin = lastEndWithin(*m_full, gap);
        if (gap.length() <= kLongestHandover)
            return;
        const TransitionCall* other = m_outline->globalCallEndingIn(gap);
        add(gap,
            other != nullptr && other->range.overlap(gap) > gap.length() / 4
                ? Limit{Limit::Kind::Transition, other->module}
                : Limit{Limit::Kind::Delay, next.module},
            next.lane);
    }

    void addQueueing(const Call& call, std::uint32_t resource) {
        TimeRange wait{call.ready, call.range.begin};
        const TransitionCall* own = m_outline->globalCallEndingIn(wait);
        if (own != nullptr && own->module == call.module) {
            const TimeRange blocked = own->range.clipped(wait);
            add({wait.begin, blocked.begin}, {Limit::Kind::Serial, resource}, call.lane);
            add(blocked, {Limit::Kind::Transition, call.module}, call.lane);
            wait.begin = blocked.end;
        }
        add(wait, {Limit::Kind::Serial, resource}, call.lane);
    }

    void findBefore(const LoopEvent& event) {
        const Lumi& lumi = m_outline->lumis[event.lumi];
        const TimeRange gap{event.previousEnd, event.read.begin};
        const Nanos released = std::clamp(lumi.released, gap.begin, gap.end);
        addBoundary({gap.begin, released}, event.lane);

        // What follows the release is the source's time, but for the first event's wait beyond the
        // usual time for an event.
        const std::size_t first = lumi.firstEvent;
        Nanos changed = released;
        if (first > 0 && first + 1 < m_outline->events.size()) {
            const Nanos firstRead = m_outline->events[first].read.begin;
            const Nanos usual = m_outline->events[first + 1].read.begin - firstRead;
            const Nanos free = std::max(released, m_outline->events[first - 1].read.end);
            if (free < firstRead - usual && firstRead - usual <= gap.end) {
                changed = firstRead - usual;
                add({released, free}, {Limit::Kind::Source}, event.lane);
                add({free, changed}, {Limit::Kind::LumiChange}, event.lane);
            }
        }
        const TimeRange rest{changed, gap.end};
        const Nanos logged = m_excerpt->sourceBusy.within(rest);
        add(rest,
            {logged > rest.length() / 2 && m_hasReads ? Limit::Kind::DelayedReads
                                                      : Limit::Kind::Source},
            event.lane);
    }

    /// Goes back through the global calls in `range`. The time between them is spent on draining.
    void addBoundary(TimeRange range, LaneId lane) {
        constexpr int kMostCallsNamed = 8;
        for (int named = 0; named < kMostCallsNamed && range.length() > 0; ++named) {
            const TransitionCall* call = m_outline->globalCallEndingIn(range);
            if (call == nullptr)
                break;
            // The shorter calls after it count with it, for at most its own length.
            const Nanos begin = std::max(range.begin, call->range.begin);
            const Nanos end =
                call->range.end + std::min(call->range.length(), range.end - call->range.end);
            add({begin, end}, {Limit::Kind::Transition, call->module}, lane);
            add({end, range.end}, {Limit::Kind::Draining}, lane);
            range.end = begin;
        }
        add(range, {Limit::Kind::Draining}, lane);
    }

    const JobOutline* m_outline;
    const JobStructure* m_structure;
    const Excerpt* m_excerpt;
    const IntervalSet* m_full;
    bool m_hasReads = std::any_of(m_excerpt->calls.begin(), m_excerpt->calls.end(),
                                  [](const Call& call) { return call.kind == CallKind::Read; });
    std::vector<Holdup> m_holdups;
};

void bookHoldup(std::map<Limit, UnusedTime>& byLimit, const Holdup& holdup, double threadTime) {
    UnusedTime& unused = byLimit[holdup.limit];
    unused.total += threadTime;
    if (holdup.range.length() > unused.longest) {
        unused.longest = holdup.range.length();
        unused.example = Link{.range = holdup.range, .lane = holdup.lane};
    }
}

/// At one instant, a call or a holdup begins or ends.
struct LoadChange {
    Nanos time = 0;
    std::uint32_t holdup = kNoCall; ///< kNoCall for a call
    std::int32_t change = 0;
};

} // namespace

void UnusedThreads::add(const JobOutline& outline, const JobStructure& structure,
                        const Excerpt& excerpt, const IntervalSet& full, const Job& job) {
    const std::vector<Holdup> holdups = HoldupFinder(outline, structure, excerpt, full).find();
    std::vector<LoadChange> changes{{excerpt.measured.end}};
    const auto addChanges = [&](TimeRange range, std::uint32_t holdup) {
        if (range = range.clipped(excerpt.measured); range.length() > 0)
            changes.insert(changes.end(), {{range.begin, holdup, 1}, {range.end, holdup, -1}});
    };
    for (const Call& call : excerpt.calls) {
        if (call.kind != CallKind::External)
            addChanges(call.range, kNoCall);
    }
    for (std::size_t event = excerpt.firstEvent; event < excerpt.lastEvent; ++event) {
        const TimeRange unlogged = unloggedSourceTime(outline, excerpt, full, event);
        if (unlogged.length() > kLongestHandover) {
            addChanges(unlogged, kNoCall);
            unloggedSource += static_cast<double>(unlogged.overlap(excerpt.measured));
        }
    }
    for (std::uint32_t place = 0; place < holdups.size(); ++place)
        addChanges(holdups[place].range, place);
    std::sort(changes.begin(), changes.end(),
              [](const LoadChange& a, const LoadChange& b) { return a.time < b.time; });
    job.checkpoint();

    // A holdup's part is the growth of `share` while it lasts.
    const auto threads = static_cast<double>(structure.threads);
    const double threadsPerStream =
        std::max(1.0, threads / static_cast<double>(std::max<std::int64_t>(outline.streams, 1)));
    std::vector<double> parts(holdups.size());
    double share = 0;
    double rest = 0;
    std::int64_t running = 0;
    std::int64_t heldUp = 0;
    Nanos now = excerpt.measured.begin;
    for (const LoadChange& change : changes) {
        const auto length = static_cast<double>(change.time - now);
        const double idle = std::max(0.0, threads - static_cast<double>(running));
        const double each =
            heldUp > 0 ? std::min(idle / static_cast<double>(heldUp), threadsPerStream) : 0;
        share += each * length;
        rest += (idle - each * static_cast<double>(heldUp)) * length;
        now = change.time;
        (change.holdup == kNoCall ? running : heldUp) += change.change;
        if (change.holdup != kNoCall)
            parts[change.holdup] -= change.change * share;
    }
    byLimit[{outline.streams < structure.threads ? Limit::Kind::Streams : Limit::Kind::Framework}]
        .total += std::max(0.0, rest);
    for (std::size_t place = 0; place < holdups.size(); ++place)
        bookHoldup(byLimit, holdups[place], std::max(0.0, parts[place]));
}

bool actsAtBoundaries(Limit limit) noexcept {
    using enum Limit::Kind;
    return limit.kind == Transition || limit.kind == Draining || limit.kind == LumiChange ||
           limit.kind == LastEvents;
}

std::map<Limit, UnusedTime> unusedAtBoundaries(const JobOutline& outline,
                                               const JobStructure& structure, TimeRange range) {
    const double threadsPerStream = static_cast<double>(structure.threads) /
                                    static_cast<double>(std::max<std::int64_t>(outline.streams, 1));
    const Excerpt withoutCalls{range};
    const IntervalSet neverFull;
    std::map<Limit, UnusedTime> byLimit;
    for (const Holdup& holdup : HoldupFinder(outline, structure, withoutCalls, neverFull).find()) {
        if (actsAtBoundaries(holdup.limit))
            bookHoldup(byLimit, holdup,
                       static_cast<double>(holdup.range.length()) * threadsPerStream);
    }
    return byLimit;
}

} // namespace stallview::cmssw
