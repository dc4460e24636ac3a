#pragma once

#include "core/base/digit_run.h"
#include "core/formats/chrome/json_text.h"

// Numbers in padded text, eight digits at a time.
namespace stallview::chrome {

[[nodiscard, gnu::always_inline]] inline const char* endOfDigits(const char* at) noexcept {
    unsigned length = 0;
    do
        at += length = DigitRun(at).length();
    while (length == 8);
    return at;
}

/// The end of the number that starts at `at`, or null.
[[nodiscard, gnu::always_inline]] inline const char* endOfNumber(const char* at) noexcept {
    at += *at == '-' ? 1 : 0;
    const char* end = endOfDigits(at);
    if (end == at || (end - at > 1 && *at == '0'))
        return nullptr;
    if (*end == '.')
        end = endOfDigits(at = end + 1);
    if (end != at && (*end | 0x20) == 'e')
        end = endOfDigits(at = end + (end[1] == '+' || end[1] == '-' ? 2 : 1));
    return end != at ? end : nullptr;
}

/// As microsecondsOf(), and quick for the usual form of up to 16 digits and three decimals.
[[nodiscard, gnu::always_inline]] inline bool readMicroseconds(std::string_view value,
                                                               Nanos& time) {
    if (value.empty())
        return false;
    const char* at = value.data();
    std::uint64_t digits = 0;
    const auto take = [&](const DigitRun run) {
        digits = run.appendedTo(digits);
        at += run.length();
        return run.length();
    };
    if (take(DigitRun(at)) == 8)
        take(DigitRun(at));
    const unsigned decimals = *at == '.' ? take(DigitRun(++at)) : 0;
    if (decimals <= 3 && at == value.data() + value.size()) {
        digits *= std::array<unsigned, 4>{1000, 100, 10, 1}[decimals];
        time = static_cast<Nanos>(digits);
        return time >= 0;
    }
    const std::optional<Nanos> exact = microsecondsOf(value);
    time = exact.value_or(0);
    return exact.has_value();
}

} // namespace stallview::chrome
