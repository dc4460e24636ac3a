#pragma once

#include <string_view>

/// The classes of cause in event traces: a wait's category, and Cause::kind.
namespace stallview::kind {

// Of a gap in a device's compute.
inline constexpr std::string_view kHost = "host";
inline constexpr std::string_view kCommunication = "communication";
inline constexpr std::string_view kTransfer = "transfer";
inline constexpr std::string_view kQueued = "queued";
inline constexpr std::string_view kUnknown = "unknown";

// Of a thread's wait.
inline constexpr std::string_view kIdle = "idle";
inline constexpr std::string_view kFlow = "flow";
inline constexpr std::string_view kWait = "wait";
inline constexpr std::string_view kLock = "lock";
inline constexpr std::string_view kCollective = "collective";
inline constexpr std::string_view kStarved = "starved"; ///< its queue is empty, or it has no task
inline constexpr std::string_view kQueueFull = "queue full";
inline constexpr std::string_view kJoin = "join";
inline constexpr std::string_view kInput = "input";
inline constexpr std::string_view kFileAccess = "file access";
inline constexpr std::string_view kSleep = "sleep";

inline constexpr std::string_view kStraggler = "straggler";

} // namespace stallview::kind
