#include "core/formats/cmssw/limits/excerpt.h"

#include "core/formats/cmssw/assembly/event_table.h"
#include "core/model/slice_arguments.h"

#include <cassert>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kUsualSampleCalls = 120'000;
constexpr std::size_t kMostSampleCalls = 300'000;
constexpr std::size_t kMostExcerpts = 4;
/// With fewer events than this, filling and emptying the streams distorts a replay.
constexpr std::size_t kEventsPerStream = 20;

std::optional<CallKind> callKindOf(const Trace& run, LabelId id) {
    if (run.labels[id].state == ExternalWork && !run.labels[id].has(Label::Estimated))
        return CallKind::External;
    if (!holdsThread(run, id))
        return {};
    if (run.category(id) == kReadCategory)
        return CallKind::Read;
    if (run.labels[id].state != RunningEvent)
        return CallKind::Other;
    return run.category(id) == kAcquireCategory ? CallKind::Acquire : CallKind::Run;
}

class ExcerptReader {
public:
    ExcerptReader(const Trace& run, const JobOutline& outline, const Job& job)
        : m_run(&run), m_outline(&outline), m_job(&job), m_arguments(run) {
        m_kinds.reserve(run.labels.size());
        for (LabelId id = 0; id < run.labels.size(); ++id)
            m_kinds.push_back(callKindOf(run, id));
    }

    /// Reads the calls of the events that touch `measured`, but no further out than `limits`.
    Excerpt read(TimeRange measured, std::size_t firstEvent, std::size_t lastEvent,
                 TimeRange limits) {
        TimeRange window = measured;
        for (const LoopEvent& event : m_outline->events) {
            if (measured.touches({event.read.begin, event.range.end}))
                window = window.united(event.range);
        }
        Excerpt excerpt{measured, firstEvent, lastEvent};
        m_sourceCalls.clear();
        for (LaneId lane = 0; lane < m_run->lanes.size(); ++lane)
            readLane(lane, window.clipped(limits), excerpt.calls);
        std::sort(excerpt.calls.begin(), excerpt.calls.end(), [](const Call& a, const Call& b) {
            return std::tie(a.range.begin, a.slice) < std::tie(b.range.begin, b.slice);
        });
        excerpt.sourceBusy = IntervalSet(m_sourceCalls);
        return excerpt;
    }

private:
    void readLane(LaneId lane, TimeRange window, std::vector<Call>& calls) {
        const auto first = static_cast<std::ptrdiff_t>(calls.size());
        for (const Row& row : m_run->lanes[lane].rows) {
            m_job->checkpoint();
            row.forEach(row.touching(window), [&](const Slice& slice, std::size_t) {
                const Label& label = m_run->labels[slice.label];
                if (label.state == Reading && !label.has(Label::Estimated))
                    m_sourceCalls.push_back(slice.range());
                if (const std::optional<CallKind> kind = m_kinds[slice.label])
                    calls.push_back(callOf(lane, slice, *kind));
            });
        }
        std::sort(calls.begin() + first, calls.end(),
                  [](const Call& a, const Call& b) { return a.slice < b.slice; });
        const auto last = static_cast<std::ptrdiff_t>(calls.size());
        m_run->lanes[lane].waits.forEach(window, 0, [&](const Wait& wait, std::size_t) {
            if (m_run->isUnfinished(wait.label)) {
                // A module that never started is a call of no length at the end of the log.
                calls.push_back({{wait.end(), wait.end()},
                                 wait.start,
                                 m_run->labels[wait.label].name,
                                 0,
                                 lane,
                                 eventAt(lane, wait.start),
                                 CallKind::Run});
                return;
            }
            const auto call =
                std::partition_point(calls.begin() + first, calls.begin() + last,
                                     [&](const Call& each) { return each.slice < wait.slice; });
            if (call != calls.begin() + last && call->slice == wait.slice && call->runsModule())
                call->ready = std::min(call->ready, wait.start);
        });
    }

    Call callOf(LaneId lane, const Slice& slice, CallKind kind) {
        StringId module = m_run->labels[slice.label].name;
        if (kind == CallKind::Read)
            module = m_run->strings.find(requesterIn(m_arguments.json(lane, slice))).value_or(0);
        const std::uint32_t event =
            kind == CallKind::Other ? Call::kNoEvent : eventAt(lane, slice.start);
        return {slice.range(), slice.start, module, slice.id, lane, event, kind};
    }

    [[nodiscard]] std::uint32_t eventAt(LaneId lane, Nanos time) const {
        const std::vector<std::uint32_t>& places = m_outline->eventsOfLane[lane];
        const auto after = std::partition_point(places.begin(), places.end(), [&](auto place) {
            return m_outline->events[place].range.begin <= time;
        });
        return after != places.begin() && time <= m_outline->events[*std::prev(after)].range.end
                   ? *std::prev(after)
                   : Call::kNoEvent;
    }

    const Trace* m_run;
    const JobOutline* m_outline;
    const Job* m_job;
    SliceArguments m_arguments;
    std::vector<std::optional<CallKind>> m_kinds; // by label
    std::vector<TimeRange> m_sourceCalls;
};

} // namespace

IntervalSet timesCovered(const std::vector<TimeRange>& ranges, std::int64_t count) {
    assert(count > 0);
    std::vector<Nanos> begins;
    std::vector<Nanos> ends;
    begins.reserve(ranges.size());
    ends.reserve(ranges.size());
    for (const TimeRange range : ranges) {
        begins.push_back(range.begin);
        ends.push_back(range.end);
    }
    if (!std::is_sorted(begins.begin(), begins.end()))
        std::sort(begins.begin(), begins.end());
    std::sort(ends.begin(), ends.end());
    // Once i + count ranges have begun and at most i have ended, at least `count` are open.
    std::vector<TimeRange> covered;
    for (auto last = static_cast<std::size_t>(count - 1), i = std::size_t{0}; last < begins.size();
         ++i, ++last) {
        if (begins[last] < ends[i])
            covered.push_back({begins[last], ends[i]});
    }
    return IntervalSet(std::move(covered));
}

Nanos lastEndWithin(const IntervalSet& set, TimeRange range) noexcept {
    if (range.length() <= 0)
        return range.end;
    const std::span<const TimeRange> found = set.overlapping(range);
    return found.empty() ? range.begin : std::min(found.back().end, range.end);
}

IntervalSet Excerpt::timesAtLeast(std::int64_t count) const {
    std::vector<TimeRange> held;
    for (const Call& call : calls) {
        if (call.kind != CallKind::External)
            held.push_back(call.range);
    }
    return timesCovered(held, count);
}

std::vector<Excerpt> excerptsOf(const Trace& run, const JobOutline& outline, TimeRange range,
                                const Job& job) {
    const std::vector<LoopEvent>& events = outline.events;
    const auto firstReadFrom = [&](Nanos time) {
        return static_cast<std::size_t>(
            std::partition_point(events.begin(), events.end(),
                                 [&](const LoopEvent& event) { return event.read.begin < time; }) -
            events.begin());
    };
    const std::size_t first = firstReadFrom(range.begin);
    const std::size_t last =
        range.end < outline.loop.end ? firstReadFrom(range.end) : events.size();
    const std::size_t callsPerEvent =
        run.totals.slices / std::max<std::size_t>(events.size(), 1) + 1;
    const std::size_t length = std::max<std::size_t>(
        1, std::clamp(kEventsPerStream * static_cast<std::size_t>(outline.streams),
                      kUsualSampleCalls / kMostExcerpts / callsPerEvent,
                      kMostSampleCalls / callsPerEvent));
    const std::size_t count =
        std::clamp<std::size_t>(kUsualSampleCalls / callsPerEvent / length, 1, kMostExcerpts);

    ExcerptReader reader(run, outline, job);
    std::vector<Excerpt> excerpts;
    if (last - first <= 2 * count * length) {
        excerpts.push_back(reader.read(range, first, last, outline.loop));
        return excerpts;
    }
    excerpts.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t from = first + (last - first) * (2 * i + 1) / (2 * count) - length / 2;
        const TimeRange measured{events[from].read.begin, events[from + length].read.begin};
        // One event that hangs must not pull the whole log into the excerpt.
        const TimeRange limits{saturatingAdd(measured.begin, -measured.length()),
                               saturatingAdd(measured.end, measured.length())};
        excerpts.push_back(reader.read(measured, from, from + length, limits));
    }
    return excerpts;
}

} // namespace stallview::cmssw
