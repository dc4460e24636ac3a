#pragma once

#include "core/base/job.h"
#include "core/base/pattern.h"
#include "core/model/trace.h"

namespace stallview {

enum class EventOrder : std::uint8_t { Start, End, LongestFirst, File };

/// Which slices to list. A process or thread is given by its id or name. If no lane has that, a
/// number is looked for among the real ids in arguments, and other text also inside names.
struct EventFilter {
    TimeRange range = TimeRange::all(); ///< slices that touch it, ends inclusive
    std::optional<std::string> process;
    std::optional<std::string> thread;
    std::optional<Pattern> name;
    EventOrder order = EventOrder::Start; ///< ties are in the order of the file
};

[[nodiscard]] std::vector<SliceRef> findEvents(const Trace& trace, const EventFilter& filter,
                                               const Job& job = {});

/// Some producers use pid and tid to place a slice under a phase, and give the real ones in its
/// arguments as `pid` and `thread_id`. These read them, and fall back to the lane's.
[[nodiscard]] std::string realProcessId(const Lane& lane, std::string_view arguments);
[[nodiscard]] std::string realThreadId(const Lane& lane, std::string_view arguments);

} // namespace stallview
