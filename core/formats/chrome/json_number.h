#pragma once

#include "core/formats/chrome/json_text.h"

#include <array>
#include <bit>
#include <cstring>

// Numbers in padded text, eight digits at a time: every event has several, and a loop over their
// digits is a branch that cannot be predicted.
namespace stallview::chrome {

/// The run of up to eight digits at some position.
class DigitRun {
public:
    explicit DigitRun(const char* at) noexcept {
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(&m_bytes, at, sizeof m_bytes);
        m_bytes ^= 0x3030303030303030;
        const std::uint64_t others =
            (m_bytes | (m_bytes + 0x7676767676767676)) & 0x8080808080808080;
        m_length = static_cast<unsigned>(std::countr_zero(others)) / 8;
    }

    [[nodiscard]] unsigned length() const noexcept { return m_length; }

    /// `number` with these digits written after it. The run is not empty.
    [[nodiscard]] std::uint64_t appendedTo(std::uint64_t number) const noexcept {
        static constexpr std::array<std::uint32_t, 9> kPowers = {
            1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
        std::uint64_t word = m_bytes << (64 - 8 * m_length);
        word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
        word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
        return number * kPowers[m_length] + ((word * 10'000 + (word >> 32)) & 0xFFFFFFFF);
    }

private:
    std::uint64_t m_bytes = 0;
    unsigned m_length = 0;
};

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
        if (run.length() > 0)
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
