#pragma once

#include "core/formats/spinnaker/provenance.h"

namespace stallview::spinnaker {

/// Bounds the sum of a database's durations, so that no sum of them overflows.
inline constexpr Nanos kLongestScript = kTimeLimit / 8;

/// Gives stages, timers and log lines their times, and timers their outcomes. The database has
/// only durations: stages follow one another exactly, and a timer goes just before its log line,
/// or else as early in its stage as it can.
void placeInTime(Provenance& file, const Job& job);

/// "2026-04-30 04:05:27.455569" as if it were UTC, unless it names a zone. Empty if malformed.
[[nodiscard]] std::optional<Nanos> parseLogStamp(std::string_view stamp);
/// A duration as Python prints one: "0:00:01.250000", "2 days, 3:04:05". Empty if malformed.
[[nodiscard]] std::optional<Nanos> parseClockDuration(std::string_view text);

} // namespace stallview::spinnaker
