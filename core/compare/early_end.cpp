#include "core/compare/early_end.h"

#include "core/analysis/canonical_name.h"
#include "core/base/units.h"
#include "core/diagnosis/gpu/gpu_run.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/thread_code.h"
#include "core/import/producers/kindred_names.h"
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

/// How far a run got in its time, beside the baseline. Two profilers record the same work on a GPU,
/// but not on the host, so only that counts if the formats differ.
struct Progress {
    Progress(const Trace& a, const Trace& b) {
        const auto counts = [onlyDevices =
                                 a.format != b.format && hasDevices(a)](const Lane& lane) {
            return !onlyDevices || lane.role == LaneRole::Device;
        };
        const auto extentOf = [&](const Trace& trace) {
            std::optional<TimeRange> all;
            for (const Lane& lane : trace.lanes) {
                if (counts(lane) && !lane.rows.empty())
                    all = all ? all->united(lifetimeOf(lane)) : lifetimeOf(lane);
            }
            return all.value_or(TimeRange{});
        };
        const auto slicesIn = [&](const Trace& trace, TimeRange range) {
            Nanos count = 0;
            for (const Lane& lane : trace.lanes) {
                for (const Row& row : lane.rows) {
                    const auto [first, last] = row.touching(range);
                    count += counts(lane) ? static_cast<Nanos>(last - first) : 0;
                }
            }
            return count;
        };
        const TimeRange ofA = extentOf(a);
        const TimeRange ofB = extentOf(b);
        time = {ofA.length(), ofB.length()};
        slices = {slicesIn(a, ofA), slicesIn(b, ofB)};
        if (time.b > 0 && time.b < time.a)
            slicesOfAByThen = slicesIn(a, {ofA.begin, ofA.begin + time.b - 1});
    }

    /// A file that is cut between two events is still valid. Its sign is that B got as far in its
    /// time as A did, and so has fewer slices. A quicker run gets further.
    [[nodiscard]] bool isStartOfA() const {
        constexpr Nanos kLeastSaving = 20;
        return time.b > 0 && time.b < time.a - time.a / kLeastSaving && slices.b < slices.a &&
               slices.b <= slicesOfAByThen + slicesOfAByThen / 4;
    }
    [[nodiscard]] bool isUnderHalf() const {
        return time.b <= time.a / 2 && slices.b <= slices.a / 2;
    }

    struct {
        Nanos a = 0;
        Nanos b = 0;
    } time, slices;
    Nanos slicesOfAByThen = 0;
};

/// Returns the finished slice of some length that ends last on the lanes that the run needs.
std::optional<Slice> closingSliceOf(const Trace& trace) {
    const Nanos shortest = trace.extent().length() / 100;
    std::optional<Slice> closing;
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            for (std::size_t i = lane.role > LaneRole::Host ? 0 : row.size(); i-- > 0;) {
                const Slice slice = row.at(i);
                if (closing && slice.end() <= closing->end())
                    break;
                if (slice.duration >= shortest && !trace.isUnfinished(slice.label))
                    closing = slice;
            }
        }
    }
    return closing;
}

/// Whether a slice of that name, whatever its numbers, is finished after `time`.
bool finishesAfter(const Trace& trace, std::string_view name, Nanos time) {
    const auto kindOf = [](std::string_view each) { return withoutNumbers(canonicalName(each)); };
    const std::string wanted = kindOf(name);
    std::vector<bool> wasTried(trace.labels.size());
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            for (std::size_t i = row.firstEndingAfter(time); i < row.size(); ++i) {
                const LabelId label = row.label(i);
                if (!wasTried[label] && !trace.isUnfinished(label) &&
                    kindOf(trace.name(label)) == wanted)
                    return true;
                wasTried[label] = true;
            }
        }
    }
    return false;
}

/// Returns what closes A, if B never gets there and ends with something that A went on from.
std::optional<Slice> missedEnding(const Trace& a, const Trace& b) {
    const std::optional<Slice> ofA = closingSliceOf(a);
    const std::optional<Slice> ofB = closingSliceOf(b);
    const Nanos middleOfB = b.extent().begin + b.extent().length() / 2;
    return ofA && !finishesAfter(b, a.name(ofA->label), middleOfB) &&
                   (!ofB || finishesAfter(a, b.name(ofB->label), a.extent().begin))
               ? ofA
               : std::nullopt;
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

/// Looks for what B left unfinished and A did not. It takes one format to tell.
std::optional<EarlyEnd> unfinishedBeside(const Trace& a, const std::string& unit, const Trace& b,
                                         const DiagnosedRuns& runsB) {
    // Some profilers always leave slices open, so they are a sign only if the baseline has none.
    if (const std::optional<Slice> open = lastOpenIn(b); open && !lastOpenIn(a))
        return cutShort(fmt::format("it stops inside {}", mention(b, open->label)));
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
    return {};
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
    if (hasDevices(a) && !hasDevices(b) && hasRole(b, SliceRole::Launch))
        return cutShort("it launches kernels, but none of them was recorded");
    const bool hasOneFormat = a.format == b.format;
    const std::string unit = commonUnitOf(runsA);
    if (std::optional<EarlyEnd> end =
            hasOneFormat ? unfinishedBeside(a, unit, b, runsB) : std::nullopt)
        return end;
    // AMD's tools write one kind of event after another, so a cut file can lack the launches too.
    if (hasDevices(a) && !hasDevices(b) && hasRole(b, SliceRole::RuntimeCall))
        return cutShort("it calls the GPU's runtime, but has no kernel");
    if (a.format != "darshan" && b.extent().length() == 0 && a.extent().length() > 0)
        return EarlyEnd{"empty", "is empty: its slices take no time"};
    if (const Diagnostic* missing = troubleIn(b, {"missing_ranks", "file_skipped"});
        missing != nullptr && b.sources.size() < a.sources.size())
        return cutShort(missing->message);
    // A Darshan log says itself whether its job ended, and its slices are only the I/O.
    if (unit != "job" || a.format == "darshan" || runsA.size() != 1)
        return {};
    const Progress progress(a, b);
    if (!progress.isStartOfA())
        return {};
    const std::string stops = fmt::format("it stops after {} of A's time, with {} of its slices",
                                          percentOf(progress.time.b, progress.time.a),
                                          percentOf(progress.slices.b, progress.slices.a));
    if (progress.isUnderHalf())
        return cutShort(stops);
    if (const std::optional<Slice> ending = hasOneFormat ? missedEnding(a, b) : std::nullopt)
        return cutShort(
            fmt::format("{} and without {}, which ends A", stops, mention(a, ending->label)));
    return {};
}

} // namespace stallview
