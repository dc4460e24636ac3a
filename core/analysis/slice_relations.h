#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

// Questions about one slice.
namespace stallview {

/// The earliest of the slices whose parent it is.
[[nodiscard]] std::optional<SliceRef> firstChild(const Trace& trace, SliceRef ref);

/// The part of its duration that no child covers. O(slices inside it).
[[nodiscard]] Nanos selfTime(const Trace& trace, SliceRef ref, const Job& job = {});

/// Where a duration stands among the finished slices of one name.
struct Standing {
    std::uint64_t count = 0;
    std::uint64_t longer = 0;
    std::uint64_t shorter = 0;
    Nanos median = 0;
    Nanos longest = 0;
};

/// O(slices).
[[nodiscard]] Standing standingOf(const Trace& trace, StringId name, Nanos duration,
                                  const Job& job = {});

/// The slices of a lane that hold `time`, outermost first.
[[nodiscard]] std::vector<SliceRef> slicesAt(const Trace& trace, LaneId lane, Nanos time);

} // namespace stallview
