#pragma once

#include "core/base/time.h"

#include <charconv>
#include <string>

// Milliseconds as Python writes the float `microseconds / 1000.`, mostly without making one.
namespace stallview::cmssw {

/// Room for any number that these write.
inline constexpr std::size_t kNumberBytes = 32;

/// As str() does: "0.0", "0.05", "202.001". Returns the end.
inline char* writeShortestMilliseconds(char* out, Nanos time) noexcept {
    std::int64_t micros = time / kMicrosecond;
    if (micros < 0) {
        *out++ = '-';
        micros = -micros;
    }
    out = std::to_chars(out, out + kNumberBytes - 5, micros / 1000).ptr;
    const auto fraction = static_cast<unsigned>(micros % 1000);
    out[0] = '.';
    out[1] = static_cast<char>('0' + fraction / 100);
    out[2] = static_cast<char>('0' + fraction / 10 % 10);
    out[3] = static_cast<char>('0' + fraction % 10);
    return out + 2 + (fraction % 100 != 0 ? 1 : 0) + (fraction % 10 != 0 ? 1 : 0);
}

/// As "%.2f" does. Returns the end.
inline char* writeRoundedMilliseconds(char* out, Nanos duration) noexcept {
    const std::int64_t micros = duration / kMicrosecond;
    // Which way a tie goes depends on the nearest double.
    if (micros < 0 || micros % 10 == 5)
        return std::to_chars(out, out + kNumberBytes, static_cast<double>(micros) / 1000,
                             std::chars_format::fixed, 2)
            .ptr;
    const std::int64_t hundredths = (micros + 5) / 10;
    out = std::to_chars(out, out + kNumberBytes - 3, hundredths / 100).ptr;
    out[0] = '.';
    out[1] = static_cast<char>('0' + hundredths / 10 % 10);
    out[2] = static_cast<char>('0' + hundredths % 10);
    return out + 3;
}

[[nodiscard]] inline std::string shortestMilliseconds(Nanos time) {
    char text[kNumberBytes];
    return {text, writeShortestMilliseconds(text, time)};
}

[[nodiscard]] inline std::string roundedMilliseconds(Nanos duration) {
    char text[kNumberBytes];
    return {text, writeRoundedMilliseconds(text, duration)};
}

} // namespace stallview::cmssw
