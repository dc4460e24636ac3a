#include "core/compare/early_end.h"

#include "core/base/units.h"
#include "core/diagnosis/phrases.h"
#include "core/model/roles.h"

#include <fmt/format.h>

namespace stallview {
namespace {

EarlyEnd cutShort(std::string_view sign) {
    return {"cut_short", fmt::format("is cut short: {}", sign)};
}

const Diagnostic* troubleIn(const Trace& trace, std::initializer_list<std::string_view> keyStarts) {
    for (const Diagnostic& each : trace.diagnostics.all()) {
        if (std::ranges::any_of(keyStarts, [&](auto start) { return each.key.starts_with(start); }))
            return &each;
    }
    return nullptr;
}

/// Returns the slice or wait that never ends, on the needed lane that was last to fall silent. It
/// is cut to the time since that lane last finished a slice.
std::optional<Slice> lastOpenIn(const Trace& trace) {
    std::optional<Slice> last;
    const Nanos end = trace.extent().end;
    for (const Lane& lane : trace.lanes) {
        std::optional<Slice> open;
        Nanos silentFrom = -kTimeLimit;
        const auto note = [&](const Slice& slice) {
            if (!trace.isUnfinished(slice.label))
                silentFrom = std::max(silentFrom, slice.end());
            else if (!open || slice.start >= open->start)
                open = slice;
        };
        for (const Row& row : lane.rows) {
            if (row.size() > 0)
                note(row.at(row.size() - 1));
        }
        lane.waits.forEach({end, end}, 0, [&](const Wait& wait, std::size_t) {
            if (trace.isUnfinished(wait.label))
                note({wait.start, wait.duration, wait.label});
        });
        if (!open || lane.role > LaneRole::Host)
            continue;
        const Nanos start = std::min(end, std::max(open->start, silentFrom));
        if (!last || start >= last->start)
            last = {start, end - start, open->label};
    }
    return last;
}

std::optional<EarlyEnd> hangIn(const Trace& trace) {
    constexpr Nanos kLeastShare = 4;
    const std::optional<Slice> open = lastOpenIn(trace);
    if (!open || open->duration < std::max(kSecond, trace.extent().length() / kLeastShare))
        return {};
    return EarlyEnd{"hung",
                    fmt::format("hung: {} had made no progress for {} when the trace ended",
                                mention(trace, open->label), formatDuration(open->duration))};
}

/// Returns how many slices begin within `time` of the trace's first.
std::uint64_t slicesInFirst(const Trace& trace, Nanos time) {
    const TimeRange range{trace.extent().begin, trace.extent().begin + time - 1};
    std::uint64_t count = 0;
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            const auto [first, last] = row.touching(range);
            count += last - first;
        }
    }
    return count;
}

/// A file that is cut between two events is still valid. Its sign is that B got as far in its time
/// as A did, and so has far fewer slices. A quicker run gets further.
bool isStartOf(const Trace& a, const Trace& b) {
    constexpr double kTolerance = 1.25;
    const Nanos length = b.extent().length();
    if (length == 0 || length > a.extent().length() / 2 || b.totals.slices > a.totals.slices / 2)
        return false;
    return static_cast<double>(b.totals.slices) <=
           kTolerance * static_cast<double>(slicesInFirst(a, length));
}

/// Returns the time from the start of the lane's first finished step to the end of its last.
std::optional<TimeRange> spanOfStepsIn(const Trace& trace, const Lane& lane) {
    std::optional<TimeRange> span;
    for (const Row& row : lane.rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (trace.labels[row.label(i)].role != SliceRole::Step ||
                trace.isUnfinished(row.label(i)))
                continue;
            const TimeRange step = row.at(i).range();
            span = span ? span->united(step) : step;
        }
    }
    return span;
}

/// A step is written when it ends, so one that never did leaves only its first calls behind. Their
/// sign is that a thread goes on after its last step with the call that began its first.
bool stopsInsideStep(const Trace& trace) {
    for (const Lane& lane : trace.lanes) {
        const std::optional<TimeRange> steps =
            lane.role > LaneRole::Host ? std::nullopt : spanOfStepsIn(trace, lane);
        if (!steps)
            continue;
        std::optional<Slice> opening;
        std::optional<Slice> next;
        const auto keepFirst = [](std::optional<Slice>& first, const Slice& slice) {
            if (!first || slice.start < first->start)
                first = slice;
        };
        for (const Row& row : lane.rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                const Slice slice = row.at(i);
                if (slice.start >= steps->end)
                    keepFirst(next, slice);
                else if (slice.start >= steps->begin && slice.duration < steps->length() &&
                         trace.labels[slice.label].role != SliceRole::Step)
                    keepFirst(opening, slice);
            }
        }
        if (opening && next && opening->label == next->label)
            return true;
    }
    return false;
}

} // namespace

std::optional<EarlyEnd> earlyEndOf(const Trace& trace, const DiagnosedRuns& runs) {
    const auto unfinished =
        std::ranges::find_if(runs, [](const auto& run) { return run.second.unfinished; });
    if (unfinished != runs.end() && hangIn(trace))
        return hangIn(trace);
    const auto hasTime = [](const auto& run) { return run.second.budget.total() > 0; };
    if (trace.totals.slices == 0 && std::ranges::none_of(runs, hasTime))
        return EarlyEnd{"empty", "is empty: it has no finished slice"};
    if (const Diagnostic* cut = troubleIn(trace, {"cut_", "packed_data_incomplete"}))
        return cutShort(cut->message);
    if (unfinished != runs.end())
        return cutShort("the job was killed or hung, or is still running");
    return {};
}

std::optional<EarlyEnd> earlyEndBeside(const Trace& a, const DiagnosedRuns& runsA, const Trace& b,
                                       const DiagnosedRuns& runsB) {
    if (!hangIn(a) && hangIn(b))
        return hangIn(b);
    // Some profilers always leave slices open, so they are a sign only if the baseline has none.
    if (const std::optional<Slice> open = lastOpenIn(b); open && !lastOpenIn(a))
        return cutShort(fmt::format("it stops inside {}", mention(b, open->label)));
    const std::string unit = commonUnitOf(runsA);
    if (unit != "job" && commonUnitOf(runsB) != unit)
        return cutShort(fmt::format("it has no finished {}", unit));
    if (b.totals.slices < a.totals.slices) {
        // Some programs never close their list of events, and then the baseline's is open too.
        if (troubleIn(b, {"unclosed_list"}) != nullptr &&
            troubleIn(a, {"unclosed_list"}) == nullptr)
            return cutShort("its list of events is not closed, and A's is");
        if (unit == "step" && stopsInsideStep(b) && !stopsInsideStep(a))
            return cutShort("it stops inside a step");
    }
    if (a.format != "darshan" && b.extent().length() == 0 && a.extent().length() > 0)
        return EarlyEnd{"empty", "is empty: its slices take no time"};
    if (const Diagnostic* missing = troubleIn(b, {"missing_ranks", "file_skipped"});
        missing != nullptr && b.sources.size() < a.sources.size())
        return cutShort(missing->message);
    // A Darshan log says itself whether its job ended, and its slices are only the I/O.
    if (unit == "job" && a.format != "darshan" && runsA.size() == 1 && isStartOf(a, b))
        return cutShort(fmt::format(
            "it stops after {} of A's time, with {} of its slices",
            percentOf(b.extent().length(), a.extent().length()),
            percentOf(static_cast<Nanos>(b.totals.slices), static_cast<Nanos>(a.totals.slices))));
    return {};
}

} // namespace stallview
