#include "core/write/event_list.h"

#include "core/base/json_members.h"
#include "core/write/argument_batches.h"

#include <algorithm>
#include <tuple>

namespace stallview {
namespace {

/// The lanes that a process or thread selects. If it selects none, their slices' arguments decide.
struct LaneChoice {
    std::vector<bool> lanes;
    std::optional<std::string> realId;
};

enum class LanePart : std::uint8_t { Process, Thread };

LaneChoice chooseLanes(const Trace& trace, const std::optional<std::string>& wanted,
                       LanePart part) {
    LaneChoice choice{std::vector<bool>(trace.lanes.size(), true), {}};
    if (!wanted)
        return choice;
    const auto choose = [&](auto matches) {
        bool any = false;
        for (LaneId id = 0; id < trace.lanes.size(); ++id) {
            const Lane& lane = trace.lanes[id];
            choice.lanes[id] = part == LanePart::Process
                                   ? matches(lane.pid, trace.groups[lane.group].name)
                                   : matches(lane.tid, lane.name);
            any = any || choice.lanes[id];
        }
        return any;
    };
    const auto isExactly = [&](const std::string& id, const std::string& name) {
        return id == *wanted || name == *wanted;
    };
    const auto isInName = [&](const std::string& /*id*/, const std::string& name) {
        return name.find(*wanted) != std::string::npos;
    };
    const bool isNumber = wanted->find_first_not_of("-0123456789") == std::string::npos;
    if (choose(isExactly) || (!isNumber && choose(isInName)))
        return choice;
    return {std::vector<bool>(trace.lanes.size(), true), wanted};
}

struct SortedEvent {
    Nanos key = 0;
    SliceId id = 0;
    SliceRef ref;
};

Nanos sortKeyOf(const Slice& slice, bool unfinished, EventOrder order) {
    switch (order) {
    case EventOrder::Start:
        return slice.start;
    case EventOrder::End:
        return unfinished ? INT64_MAX : slice.end();
    case EventOrder::LongestFirst:
        return unfinished ? INT64_MAX : -slice.duration;
    case EventOrder::File:
        break;
    }
    return 0;
}

std::vector<bool> labelsNamed(const Trace& trace, const std::optional<Pattern>& name) {
    std::vector<bool> matches(trace.labels.size(), true);
    for (LabelId label = 0; name && label < trace.labels.size(); ++label)
        matches[label] = name->foundIn(trace.name(label));
    return matches;
}

/// An id is text or an integer, which is taken as its digits because it may not fit in 64 bits.
std::optional<std::string> idIn(std::string_view arguments, std::string_view key) {
    if (arguments.find(key) == std::string_view::npos)
        return {};
    const std::string_view id = memberOf(arguments, key);
    const bool isInteger =
        !id.empty() && id.find_first_not_of("-0123456789") == std::string_view::npos;
    return isInteger || id.starts_with('"') ? std::optional(textOf(id)) : std::nullopt;
}

std::vector<SliceRef> withRealIds(const Trace& trace, const std::vector<SliceRef>& events,
                                  const LaneChoice& process, const LaneChoice& thread,
                                  const Job& job) {
    std::vector<SliceRef> kept;
    forEachWithArguments(
        trace, job, eachOf(events),
        [&](SliceRef ref, const Slice& /*slice*/, std::string_view arguments) {
            const Lane& lane = trace.lanes[ref.lane];
            if ((!process.realId || realProcessId(lane, arguments) == *process.realId) &&
                (!thread.realId || realThreadId(lane, arguments) == *thread.realId))
                kept.push_back(ref);
        });
    return kept;
}

} // namespace

std::vector<SliceRef> findEvents(const Trace& trace, const EventFilter& filter, const Job& job) {
    constexpr std::size_t kSlicesPerCheckpoint = 1 << 16;
    const LaneChoice process = chooseLanes(trace, filter.process, LanePart::Process);
    const LaneChoice thread = chooseLanes(trace, filter.thread, LanePart::Thread);
    const std::vector<bool> named = labelsNamed(trace, filter.name);
    const auto forEachMatch = [&](auto visit) {
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            if (!process.lanes[lane] || !thread.lanes[lane])
                continue;
            const std::vector<Row>& rows = trace.lanes[lane].rows;
            for (std::uint32_t row = 0; row < rows.size(); ++row) {
                rows[row].forEach(
                    rows[row].touching(filter.range), [&](const Slice& slice, std::size_t index) {
                        if (index % kSlicesPerCheckpoint == 0)
                            job.checkpoint();
                        if (named[slice.label])
                            visit(slice, SliceRef{lane, row, static_cast<std::uint32_t>(index)});
                    });
            }
        }
    };

    std::size_t count = 0;
    forEachMatch([&](const Slice&, SliceRef) { ++count; });
    job.requireMemory(count * (sizeof(SortedEvent) + sizeof(SliceRef)));
    std::vector<SortedEvent> sorted;
    sorted.reserve(count);
    forEachMatch([&](const Slice& slice, SliceRef ref) {
        sorted.push_back(
            {sortKeyOf(slice, trace.isUnfinished(slice.label), filter.order), slice.id, ref});
    });
    std::stable_sort(sorted.begin(), sorted.end(), [](const SortedEvent& a, const SortedEvent& b) {
        return std::tie(a.key, a.id) < std::tie(b.key, b.id);
    });

    std::vector<SliceRef> events(count);
    std::transform(sorted.begin(), sorted.end(), events.begin(),
                   [](const SortedEvent& event) { return event.ref; });
    if (process.realId || thread.realId)
        return withRealIds(trace, events, process, thread, job);
    return events;
}

std::string realProcessId(const Lane& lane, std::string_view arguments) {
    return idIn(arguments, "pid").value_or(lane.pid);
}

std::string realThreadId(const Lane& lane, std::string_view arguments) {
    return idIn(arguments, "thread_id").value_or(lane.tid);
}

} // namespace stallview
