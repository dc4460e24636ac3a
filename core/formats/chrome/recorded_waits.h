#pragma once

#include <string_view>

// The names of the metadata events in which a converted trace keeps its stalls. Other viewers pass
// over them.
namespace stallview::chrome {

/// Its arguments are "rule", "threshold_ns", "inclusive", "automatic" and perhaps "converted_from",
/// "node", "world_size" and "cut_short".
inline constexpr std::string_view kRecordedRuleEvent = "stallview_rule";
/// It has a thread. Its argument "role" is the number of a LaneRole. For a device's stream,
/// "owner" is the pid of the one process that drives it, if that is known.
inline constexpr std::string_view kRecordedRoleEvent = "stallview_role";
/// It has a thread that takes the slices which do not nest in another, and comes before them. Its
/// argument "of" is that other thread's tid.
inline constexpr std::string_view kRecordedOverflowEvent = "stallview_overflow";
/// It has a thread and a time. Its arguments are "dur_ns", "name", "kind", "unfinished", and the
/// places of its "slice" and its "cause" among the file's slices, from 1.
inline constexpr std::string_view kRecordedWaitEvent = "stallview_wait";

} // namespace stallview::chrome
