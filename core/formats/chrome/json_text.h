#pragma once

#include "core/base/byte_vector.h"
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

/// A bit for each byte, the first lowest.
[[nodiscard, gnu::always_inline]] inline std::uint32_t bitsOf(ByteMatches matches) noexcept {
#ifdef __SSE2__
    using Chars = char __attribute__((vector_size(16)));
    return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(matches)));
#else
    const WordVector bits =
        (std::bit_cast<WordVector>(matches) & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return static_cast<std::uint32_t>(bits[0] | bits[1] << 8);
#endif
}

/// The first byte of padded text, from `at` on, that `matches`. The NUL has to match.
template <class Matches>
[[nodiscard, gnu::always_inline]] inline const char* findInPadded(const char* at,
                                                                  const Matches& matches) noexcept {
    for (;; at += sizeof(ByteVector)) {
        if (const std::uint32_t found = bitsOf(matches(vectorAt(at))); found != 0)
            return at + std::countr_zero(found);
    }
}

/// The first byte of padded text, from `at` on, that is not white space.
[[nodiscard, gnu::always_inline]] inline const char* afterSpace(const char* at) noexcept {
    if (*at > ' ')
        return at;
    if (*at == ' ' && at[1] > ' ')
        return at + 1;
    return findInPadded(at, [](ByteVector bytes) {
        return ~((bytes == ' ') | (bytes == '\n') | (bytes == '\r') | (bytes == '\t'));
    });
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
