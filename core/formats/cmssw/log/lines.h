#pragma once

#include "core/base/text.h"

#include <charconv>
#include <optional>

// Small steps over text, each of which moves its argument past what it took.
namespace stallview::cmssw {

inline std::string_view takeUntil(std::string_view& text, char delimiter) noexcept {
    const std::string_view taken = text.substr(0, text.find(delimiter));
    text.remove_prefix(std::min(text.size(), taken.size() + 1));
    return taken;
}

/// The next line, without the white space around it.
inline std::string_view takeLine(std::string_view& text) noexcept {
    return trimmed(takeUntil(text, '\n'));
}

inline std::string_view takeWord(std::string_view& text) noexcept {
    text = trimmed(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(word.size());
    return word;
}

inline bool takePrefix(std::string_view& text, std::string_view prefix) noexcept {
    const bool found = text.starts_with(prefix);
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

template <class Number>
bool takeNumber(std::string_view& text, Number& number) noexcept {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    if (result.ec != std::errc())
        return false;
    text.remove_prefix(static_cast<std::size_t>(result.ptr - text.data()));
    return true;
}

template <class Number>
[[nodiscard]] std::optional<Number> wholeNumber(std::string_view text) noexcept {
    Number number{};
    return takeNumber(text, number) && text.empty() ? std::optional(number) : std::nullopt;
}

[[nodiscard]] inline bool holds(std::string_view text, std::string_view part) noexcept {
    return text.find(part) != std::string_view::npos;
}

[[nodiscard]] constexpr bool isDigit(char c) noexcept {
    return c >= '0' && c <= '9';
}

[[nodiscard]] constexpr bool isLetter(char c) noexcept {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

} // namespace stallview::cmssw
