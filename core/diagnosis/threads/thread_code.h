#pragma once

#include "core/base/totals_by.h"
#include "core/model/roles.h"
#include "core/model/trace.h"

// Which code a thread was in, at the level that its owner would name it.
namespace stallview {

[[nodiscard]] inline const Label& labelAt(const Trace& trace, SliceRef slice) {
    return trace.labels[trace.row(slice).label(slice.index)];
}

/// Whether any slice has the role. O(labels).
[[nodiscard]] bool hasRole(const Trace& trace, SliceRole role);

/// Returns the rank or node that the lane's file or process is named after, or nothing.
[[nodiscard]] std::string_view rankOf(const Trace& trace, LaneId lane);

/// From the lane's first slice to its last.
[[nodiscard]] TimeRange lifetimeOf(const Lane& lane);

/// Returns the wait that the lane is in at `time`. O(log n).
[[nodiscard]] std::optional<Wait> waitAt(const Lane& lane, Nanos time);

/// Returns the frame that names what `slice` is part of: the nearest of the program's own code, or
/// the build step. A thread's main loop says little, so the call that it makes stands for it.
[[nodiscard]] SliceRef tellingFrame(const Trace& trace, SliceRef slice);
/// Returns the tellingFrame() of the lane at `time`, unless it is between slices.
[[nodiscard]] std::optional<SliceRef> codeAt(const Trace& trace, LaneId lane, Nanos time);

/// Calls `visit(time, weight)` for at most `count` instants that are spread over `range`. Their
/// spacing is uneven, so that they do not fall in step with a loop.
template <class Visit>
void forEachSample(TimeRange range, Nanos count, const Visit& visit) {
    constexpr double kGoldenSection = 0.6180339887;
    count = std::min(count, range.length());
    double phase = 0.5;
    for (Nanos i = 0; i < count; ++i) {
        const Nanos width = range.length() / count;
        visit(range.begin + i * width + static_cast<Nanos>(phase * static_cast<double>(width)),
              width);
        phase += kGoldenSection - (phase + kGoldenSection >= 1 ? 1 : 0);
    }
}

/// Time by the name of the code, with an example of each.
using CodeTimes = TotalsBy<StringId, SliceRef>;

/// Adds an estimate of where the lane spends `range`, from `samples` instants. Time in which it
/// waits for a collective goes under the empty name.
void sampleCode(CodeTimes& profile, const Trace& trace, LaneId lane, TimeRange range,
                Nanos samples);

/// Returns the entry of `slow` that most exceeds the same name in `usual`, with the excess as its
/// total. Empty if none does.
[[nodiscard]] std::optional<CodeTimes::Entry> largestExcess(const CodeTimes& slow,
                                                            const CodeTimes& usual);

} // namespace stallview
