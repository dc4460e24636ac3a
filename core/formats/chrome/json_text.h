#pragma once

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

/// The same, past commas too.
[[nodiscard]] inline std::size_t skipSeparators(std::string_view text, std::size_t at) noexcept {
    while (at < text.size() && (text[at] == ',' || isJsonSpace(text[at])))
        ++at;
    return at;
}

/// The length of the escape that `text` starts with, both halves of a surrogate pair together.
/// 0 if it is not a valid one.
[[nodiscard]] std::size_t escapeLength(std::string_view text) noexcept;
/// What the inside of a valid JSON string stands for.
[[nodiscard]] std::string unescaped(std::string_view text);

/// A value's text without the quotes of a string, so that 7 and "7" are the same. Empty for null.
[[nodiscard]] inline std::string_view unquoted(std::string_view value) noexcept {
    if (value.empty() || value.front() == 'n')
        return {};
    return value.front() == '"' ? value.substr(1, value.size() - 2) : value;
}

[[nodiscard]] inline std::string textOf(std::string_view value) {
    return unescaped(unquoted(value));
}

/// Microseconds, as a number or a string that holds one, converted exactly.
[[nodiscard]] std::optional<Nanos> microsecondsOf(std::string_view value);
[[nodiscard]] std::optional<std::int64_t> integerOf(std::string_view value);
/// Empty unless it is a finite number, or a string that holds one.
[[nodiscard]] std::optional<double> realOf(std::string_view value);

/// The position and start of some input, as an example in a warning.
[[nodiscard]] std::string excerpt(std::uint64_t offset, std::string_view text);

} // namespace stallview::chrome
