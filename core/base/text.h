#pragma once

#include <string>
#include <string_view>

namespace stallview {

[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;
[[nodiscard]] std::string asciiLower(std::string_view text);
/// Orders runs of digits by value, so that "rank 2" comes before "rank 10".
[[nodiscard]] bool naturalLess(std::string_view a, std::string_view b) noexcept;

/// Each byte that is not part of a UTF-8 character becomes U+FFFD.
[[nodiscard]] std::string validUtf8(std::string_view text);
/// For a terminal: control characters and direction overrides become visible escapes ("\x1b").
[[nodiscard]] std::string printable(std::string_view text);
/// The number of characters in valid UTF-8.
[[nodiscard]] std::size_t characterCount(std::string_view text) noexcept;
/// At most `characters` long, with an ellipsis in the middle.
[[nodiscard]] std::string elided(std::string_view text, std::size_t characters);

/// Appends `text` in quotes: valid JSON and safe for a terminal, whatever bytes it holds.
void appendJsonString(std::string& out, std::string_view text);
/// For HTML and SVG, in content and in attributes.
[[nodiscard]] std::string escapedMarkup(std::string_view text);

} // namespace stallview
