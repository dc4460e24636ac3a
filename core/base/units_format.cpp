#include "core/base/units.h"

#include <array>
#include <chrono>
#include <cmath>
#include <date/date.h>
#include <fmt/format.h>

namespace stallview {
namespace {

struct DecimalUnit {
    std::uint64_t size;
    int decimals;
    const char* name;
};

std::uint64_t magnitude(std::int64_t value) {
    return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

DecimalUnit unitFor(std::uint64_t nanos) {
    constexpr std::array<DecimalUnit, 3> kUnits{
        {{kSecond, 9, "s"}, {kMillisecond, 6, "ms"}, {kMicrosecond, 3, "µs"}}};
    for (const DecimalUnit& unit : kUnits) {
        if (nanos >= unit.size)
            return unit;
    }
    return {1, 0, "ns"};
}

} // namespace

std::string formatScaled(std::int64_t value, int decimals) {
    std::string digits = fmt::format("{:0{}}", magnitude(value), decimals + 1);
    if (decimals > 0) {
        digits.insert(digits.size() - decimals, 1, '.');
        digits.erase(digits.find_last_not_of('0') + 1);
        if (digits.back() == '.')
            digits.pop_back();
    }
    return value < 0 ? "-" + digits : digits;
}

std::string formatExactDuration(Nanos duration) {
    if (duration == 0)
        return "0 s";
    const DecimalUnit unit = unitFor(magnitude(duration));
    return formatScaled(duration, unit.decimals) + " " + unit.name;
}

std::string formatDuration(Nanos duration) {
    const std::uint64_t nanos = magnitude(duration);
    const char* sign = duration < 0 ? "-" : "";
    const std::uint64_t seconds = (nanos + kSecond / 2) / kSecond;
    if (seconds >= 3600)
        return fmt::format("{}{} h {:02} min", sign, (seconds + 30) / 3600,
                           (seconds + 30) / 60 % 60);
    if (seconds >= 1000)
        return fmt::format("{}{} min {:02} s", sign, seconds / 60, seconds % 60);
    std::uint64_t step = 1;
    while (nanos / step >= 10'000)
        step *= 10;
    const auto rounded = static_cast<Nanos>((nanos + step / 2) / step * step);
    return sign + formatExactDuration(rounded);
}

std::string formatWallClock(Nanos time) {
    const auto second = std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(time));
    const Nanos fraction = (time % kSecond + kSecond) % kSecond;
    return date::format("%F %T", date::sys_seconds(second)) + formatScaled(fraction, 9).substr(1) +
           " UTC";
}

std::string formatCount(std::int64_t count) {
    std::string digits = std::to_string(magnitude(count));
    for (std::size_t end = digits.size(); end > 3; end -= 3)
        digits.insert(end - 3, 1, ',');
    return count < 0 ? "-" + digits : digits;
}

std::string formatCount(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", formatCount(static_cast<std::int64_t>(count)), noun,
                       count == 1 ? "" : "s");
}

std::string formatBytes(std::uint64_t bytes) {
    if (bytes < 1024)
        return fmt::format("{} B", bytes);
    auto size = static_cast<double>(bytes) / 1024;
    const char* prefix = "KMGTPE";
    for (; size >= 1024; ++prefix)
        size /= 1024;
    const int decimals = size < 100 ? 1 : 0;
    return fmt::format("{} {}iB", formatScaled(std::llround(size * (decimals ? 10 : 1)), decimals),
                       *prefix);
}

std::string formatShare(double share) {
    if (share > 0 && share < 0.0005)
        return "<0.1%";
    return fmt::format("{:.1f}%", share * 100);
}

} // namespace stallview
