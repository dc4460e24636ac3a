#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The slow path, for text that is not strict JSON. What it makes of a position depends only on the
// bytes from there on, never on where a chunk ends.
namespace stallview::chrome {

struct Repair {
    enum class Outcome : std::uint8_t { Whole, Incomplete, Damaged };

    Outcome outcome = Outcome::Whole;
    std::size_t end = 0; ///< of a whole value
    bool mendedString = false;
    bool mendedNumber = false;
};

/// Replaces `out` with the value that starts at `text[at]`, as strict JSON; a valid value is
/// copied unchanged. It mends stray backslashes, control characters, bad UTF-8 and trailing commas,
/// and turns NaN and Infinity into strings. `text` is padded. `offset` is its position in the file,
/// for the Error past kMaxNesting.
[[nodiscard]] Repair repairValue(std::string_view text, std::size_t at, std::uint64_t offset,
                                 std::string& out);

/// Whether the brace at `at` looks like the start of an event that follows something else. It can
/// also be an element of an array in some event's arguments.
[[nodiscard]] bool looksLikeEventStart(std::string_view text, std::size_t at) noexcept;
/// The first such brace from `from` on, or npos.
[[nodiscard]] std::size_t findEventStart(std::string_view text, std::size_t from) noexcept;
/// The last one, or npos.
[[nodiscard]] std::size_t findLastEventStart(std::string_view text) noexcept;

} // namespace stallview::chrome
