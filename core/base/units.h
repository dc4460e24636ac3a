#pragma once

#include "core/base/time.h"

#include <optional>
#include <string>
#include <string_view>

// Quantities as people read and type them. Nothing here depends on the locale or the time zone.
namespace stallview {

/// Three or four digits and a unit: "142 ms", "1.503 s", "2 h 05 min".
[[nodiscard]] std::string formatDuration(Nanos duration);
/// Every digit that is not zero, in the largest unit that fits: "12.503117 s".
[[nodiscard]] std::string formatExactDuration(Nanos duration);
/// `value / 10^decimals` exactly, without trailing zeros.
[[nodiscard]] std::string formatScaled(std::int64_t value, int decimals);
/// Unix nanoseconds as "2024-03-05 14:20:02.37 UTC".
[[nodiscard]] std::string formatWallClock(Nanos time);
/// "48,211"
[[nodiscard]] std::string formatCount(std::int64_t count);
/// "1 stall", "1,200 stalls". The plural is the noun with an "s".
[[nodiscard]] std::string formatCount(std::uint64_t count, std::string_view noun);
/// "1.5 MiB"
[[nodiscard]] std::string formatBytes(std::uint64_t bytes);
/// 0.314 as "31.4%".
[[nodiscard]] std::string formatShare(double share);

/// A decimal number with optional sign, fraction and exponent, times 10^decimals, rounded half
/// away from zero without passing through a double. Empty if malformed or too large.
[[nodiscard]] std::optional<std::int64_t> parseScaled(std::string_view text, int decimals);
/// "250ms", "1.5 s", "-3us"; also ns, µs, min and h. Only zero needs no unit. Throws UsageError.
[[nodiscard]] Nanos parseDuration(std::string_view text);
/// An offset from `traceStart` ("250ms"), a value on the trace's clock ("@1591160699s") or an
/// ISO 8601 date and time, taken as UTC unless it names an offset. Throws UsageError.
[[nodiscard]] Nanos parseTime(std::string_view text, Nanos traceStart);
/// "512M", "2GiB", "1000000". K, M, G and T are powers of 1024. Throws UsageError.
[[nodiscard]] std::uint64_t parseByteSize(std::string_view text);

/// Unix time of a UTC date at midnight, or empty if there is no such date within kTimeLimit.
[[nodiscard]] std::optional<Nanos> unixTimeOfDate(int year, int month, int day);

} // namespace stallview
