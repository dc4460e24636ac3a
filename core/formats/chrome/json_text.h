#pragma once

#include "core/base/json_members.h"
#include "core/base/json_string.h"
#include "core/base/time.h"

#include <optional>
#include <string>
#include <string_view>

// The spelling of JSON's strings and numbers.
namespace stallview::chrome {

inline constexpr int kMaxNesting = 1024;
/// Text is padded when a NUL follows it and this many bytes after it may be read.
inline constexpr std::size_t kPadding = 16;

[[nodiscard]] inline std::string_view padded(std::string& text) {
    text.reserve(text.size() + kPadding);
    return text;
}

[[nodiscard]] constexpr bool isJsonSpace(char c) noexcept {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

[[nodiscard]] constexpr bool isDigit(char c) noexcept {
    return c >= '0' && c <= '9';
}

/// The first position from `at` on that is not white space, or the size of `text`.
[[nodiscard]] inline std::size_t skipSpace(std::string_view text, std::size_t at) noexcept {
    while (at < text.size() && isJsonSpace(text[at]))
        ++at;
    return at;
}

/// The first position from `at` on that is neither white space nor a comma.
[[nodiscard]] inline std::size_t skipSeparators(std::string_view text, std::size_t at) noexcept {
    while (at < text.size() && (text[at] == ',' || isJsonSpace(text[at])))
        ++at;
    return at;
}

/// The length of the escape that `text` starts with, both halves of a surrogate pair together.
/// 0 if it is not a valid one.
[[nodiscard]] std::size_t escapeLength(std::string_view text) noexcept;

/// Microseconds, as a number or a string that holds one, converted exactly.
[[nodiscard]] std::optional<Nanos> microsecondsOf(std::string_view value);

/// The position and start of some input, as an example in a warning.
[[nodiscard]] std::string excerpt(std::uint64_t offset, std::string_view text);

} // namespace stallview::chrome
