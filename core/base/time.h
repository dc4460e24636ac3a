#pragma once

#include <algorithm>
#include <cstdint>

namespace stallview {

/// An instant on a trace's own clock, or a duration.
using Nanos = std::int64_t;

inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;

/// Times stay within this of zero (the year 2096 on the Unix clock), so that the difference of
/// any two fits in Nanos with room for a margin. Readers skip records that go past it.
inline constexpr Nanos kTimeLimit = 4'000'000'000 * kSecond;

[[nodiscard]] constexpr bool isValidTime(Nanos time) noexcept {
    return time >= -kTimeLimit && time <= kTimeLimit;
}

/// For totals of durations, which overlapping slices can push past the range of Nanos.
[[nodiscard]] constexpr Nanos saturatingAdd(Nanos a, Nanos b) noexcept {
    Nanos sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        return b > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

struct TimeRange {
    Nanos begin = 0;
    Nanos end = 0;

    [[nodiscard]] static constexpr TimeRange all() noexcept { return {-kTimeLimit, kTimeLimit}; }
    [[nodiscard]] constexpr Nanos length() const noexcept { return end - begin; }
    /// Half-open: the end is outside.
    [[nodiscard]] constexpr bool contains(Nanos time) const noexcept {
        return time >= begin && time < end;
    }
    /// Ends inclusive, as range queries are.
    [[nodiscard]] constexpr bool touches(TimeRange other) const noexcept {
        return end >= other.begin && begin <= other.end;
    }
    [[nodiscard]] constexpr Nanos overlap(TimeRange other) const noexcept {
        return std::max<Nanos>(0, std::min(end, other.end) - std::max(begin, other.begin));
    }
    [[nodiscard]] constexpr TimeRange united(TimeRange other) const noexcept {
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }
    /// The part inside `other`. It has no length if the two do not overlap.
    [[nodiscard]] constexpr TimeRange clipped(TimeRange other) const noexcept {
        return {std::clamp(begin, other.begin, other.end), std::clamp(end, other.begin, other.end)};
    }
    friend constexpr bool operator==(TimeRange, TimeRange) = default;
};

} // namespace stallview
