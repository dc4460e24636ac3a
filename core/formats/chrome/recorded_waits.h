#pragma once

#include <string_view>

// The names of the metadata events in which a converted trace keeps its stalls. Other viewers pass
// over them.
namespace stallview::chrome {

/// Its arguments are "rule", "threshold_ns", "inclusive", "automatic" and perhaps "converted_from".
inline constexpr std::string_view kRecordedRuleEvent = "stallview_rule";
/// It has a thread. Its argument "role" is the number of a LaneRole.
inline constexpr std::string_view kRecordedRoleEvent = "stallview_role";
/// It has a thread and a time. Its arguments are "dur_ns", "name", "kind", "unfinished", and the
/// places of its "slice" and its "cause" among the file's slices, from 1.
inline constexpr std::string_view kRecordedWaitEvent = "stallview_wait";

} // namespace stallview::chrome
