#pragma once

#include "core/base/job.h"
#include "core/model/trace_builder.h"

#include <deque>

namespace stallview::chrome {

/// A begin event, or with no `id` an end event.
struct Mark {
    Nanos time = 0;
    LabelId label = 0;
    SliceId id = 0;
    ArgumentRef arguments = 0;
    LaneId lane = 0; ///< of a begin
};

struct AsyncMark : Mark {
    std::uint64_t key = 0;
};

/// What found no partner.
struct Unpaired {
    std::vector<Mark> begins;
    std::vector<Mark> ends;
};

/// Sorts one thread's B and E events by time and adds each pair to their lane. An E closes the
/// innermost B of its name, else the innermost. Threads may pair different lanes at once.
[[nodiscard]] Unpaired pairThreadMarks(std::deque<Mark>& marks, TraceBuilder& builder,
                                       const Job& job);

/// The same for async events, within each key. Here an end whose name matches no begin is dropped.
[[nodiscard]] Unpaired pairAsyncMarks(std::deque<AsyncMark>& marks, TraceBuilder& builder,
                                      const Job& job);

} // namespace stallview::chrome
