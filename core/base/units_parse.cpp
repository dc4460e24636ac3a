#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <array>
#include <chrono>
#include <cmath>
#include <date/date.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <sstream>

namespace stallview {
namespace {

bool takeSign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+'))
        text.remove_prefix(1);
    return negative;
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// Splits "1.5 ms" into "1.5" and "ms".
std::pair<std::string_view, std::string_view> splitQuantity(std::string_view text) {
    text = trimmed(text);
    const std::size_t end = text.find_last_of("0123456789.") + 1;
    return {text.substr(0, end), trimmed(text.substr(end))};
}

std::optional<Nanos> parseIsoTime(std::string_view text) {
    // The library reads one fixed form, so the parts that may be left out are filled in for it.
    static const RE2 form(R"((\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)?)"
                          R"( ?(?:[Zz]|UTC|([+-][01]\d):?([0-5]\d)?)?)?)");
    std::array<std::string, 6> parts;
    auto& [day, minute, second, fraction, zoneHours, zoneMinutes] = parts;
    if (!RE2::FullMatch(re2::StringPiece(text.data(), text.size()), form, &day, &minute, &second,
                        &fraction, &zoneHours, &zoneMinutes))
        return {};
    std::istringstream whole(fmt::format("{} {}:{:0>2} {}{}", day, minute.empty() ? "0:0" : minute,
                                         second, zoneHours.empty() ? "+00" : zoneHours,
                                         zoneMinutes.empty() ? "00" : zoneMinutes));
    date::sys_seconds time;
    if (!date::from_stream(whole, "%F %T %z", time) ||
        std::abs(time.time_since_epoch().count()) >= kTimeLimit / kSecond)
        throw UsageError(fmt::format("there is no such date and time as \"{}\"", text));
    return time.time_since_epoch().count() * kSecond + parseScaled("0." + fraction, 9).value_or(0);
}

} // namespace

std::optional<std::int64_t> parseScaled(std::string_view text, int decimals) {
    const bool negative = takeSign(text);
    const std::string_view whole = takeDigits(text);
    std::string_view fraction;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        fraction = takeDigits(text);
    }
    if (whole.empty() && fraction.empty())
        return {};
    std::int64_t exponent = 0;
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const bool negativeExponent = takeSign(text);
        const std::string_view digits = takeDigits(text);
        if (digits.empty())
            return {};
        for (const char digit : digits)
            exponent = std::min<std::int64_t>(exponent * 10 + (digit - '0'), 1'000'000'000);
        exponent = negativeExponent ? -exponent : exponent;
    }
    if (!text.empty())
        return {};

    const auto count = static_cast<std::int64_t>(whole.size() + fraction.size());
    const auto digitAt = [&](std::int64_t position) {
        if (position < 0 || position >= count)
            return 0;
        const auto index = static_cast<std::size_t>(position);
        return (index < whole.size() ? whole[index] : fraction[index - whole.size()]) - '0';
    };
    const std::int64_t kept = static_cast<std::int64_t>(whole.size()) + decimals + exponent;
    std::int64_t value = 0;
    for (std::int64_t i = 0; i < kept && (i < count || value != 0); ++i) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digitAt(i), &value))
            return {};
    }
    if (digitAt(kept) >= 5 && __builtin_add_overflow(value, 1, &value))
        return {};
    return negative ? -value : value;
}

Nanos parseDuration(std::string_view text) {
    struct Unit {
        std::string_view name;
        int decimals;
        Nanos factor;
    };
    constexpr std::array<Unit, 8> kUnits{{{"ns", 0, 1},
                                          {"us", 3, 1},
                                          {"\u00B5s", 3, 1},
                                          {"\u03BCs", 3, 1},
                                          {"ms", 6, 1},
                                          {"s", 9, 1},
                                          {"min", 9, 60},
                                          {"h", 9, 3600}}};
    const auto [number, unitName] = splitQuantity(text);
    if (unitName.empty() && parseScaled(number, 18) == 0)
        return 0;
    for (const Unit& unit : kUnits) {
        if (unit.name != unitName)
            continue;
        Nanos duration = 0;
        const std::optional<std::int64_t> value = parseScaled(number, unit.decimals);
        if (value && !__builtin_mul_overflow(*value, unit.factor, &duration) &&
            isValidTime(duration))
            return duration;
        if (value || parseScaled(number, -1000))
            throw UsageError(fmt::format("\"{}\" is too long a time", text));
    }
    throw UsageError(fmt::format(
        "\"{}\" is not a time: give a number and a unit (ns, us, ms, s, min, h), such as 250ms",
        text));
}

Nanos parseTime(std::string_view text, Nanos traceStart) {
    text = trimmed(text);
    if (text.starts_with('@'))
        return parseDuration(text.substr(1));
    const std::optional<Nanos> date = parseIsoTime(text);
    return std::clamp(date ? *date : traceStart + parseDuration(text), -kTimeLimit, kTimeLimit);
}

std::uint64_t parseByteSize(std::string_view text) {
    const auto [number, unitName] = splitQuantity(text);
    const std::string unit = asciiLower(unitName);
    constexpr std::string_view kPrefixes = "kmgt";
    const std::size_t prefix = unit.empty() ? std::string::npos : kPrefixes.find(unit[0]);
    const bool prefixed = prefix != std::string::npos;
    const std::string rest = unit.substr(prefixed ? 1 : 0);
    const std::optional<std::int64_t> thousandths = parseScaled(number, 3);
    if (thousandths && (rest.empty() || rest == "b" || (prefixed && rest == "ib"))) {
        const double bytes = std::ldexp(static_cast<double>(*thousandths) / 1000,
                                        prefixed ? 10 * static_cast<int>(prefix + 1) : 0);
        if (bytes >= 1 && bytes < 1e19)
            return static_cast<std::uint64_t>(bytes);
    }
    throw UsageError(fmt::format("\"{}\" is not a size: give one such as 512M or 4G", text));
}

std::optional<Nanos> unixTimeOfDate(int year, int month, int day) {
    if (year < 1850 || year > 2095 || month < 1 || month > 12 || day < 1 || day > 31)
        return {};
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (!date.ok())
        return {};
    return std::chrono::nanoseconds(std::chrono::sys_days(date).time_since_epoch()).count();
}

} // namespace stallview
