#include "core/formats/chrome/json_text.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace stallview::chrome {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedCharacters = "\"\\/\b\f\n\r\t";

/// The UTF-16 unit of a "\uXXXX" at the start of `text`.
std::optional<unsigned> escapedUnit(std::string_view text) noexcept {
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6)
        return {};
    return unit;
}

void appendCodePoint(std::string& out, unsigned code) {
    if (code < 0x80) {
        out += static_cast<char>(code);
        return;
    }
    const unsigned following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out += static_cast<char>((0xFF80U >> following) | (code >> (6 * following)));
    for (unsigned i = following; i-- > 0;)
        out += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

} // namespace

std::size_t escapeLength(std::string_view text) noexcept {
    if (text.size() >= 2 && kEscapeLetters.find(text[1]) != std::string_view::npos)
        return 2;
    const std::optional<unsigned> unit = escapedUnit(text);
    if (!unit)
        return 0;
    if (*unit < 0xD800 || *unit > 0xDFFF)
        return 6;
    const unsigned low = escapedUnit(text.substr(6)).value_or(0);
    return *unit < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF ? 12 : 0;
}

std::string unescaped(std::string_view text) {
    std::string out;
    for (std::size_t at = 0; (at = text.find('\\')) != std::string_view::npos;) {
        out += text.substr(0, at);
        text.remove_prefix(at);
        const std::size_t length = escapeLength(text);
        if (length == 0)
            out += '\\';
        else if (length == 2)
            out += kEscapedCharacters[kEscapeLetters.find(text[1])];
        else if (length == 6)
            appendCodePoint(out, *escapedUnit(text));
        else
            appendCodePoint(out, 0x10000 + ((*escapedUnit(text) & 0x3FFU) << 10) +
                                     (*escapedUnit(text.substr(6)) & 0x3FFU));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out += text;
}

std::optional<Nanos> microsecondsOf(std::string_view value) {
    return parseScaled(trimmed(unquoted(value)), 3);
}

std::optional<std::int64_t> integerOf(std::string_view value) {
    return parseScaled(trimmed(unquoted(value)), 0);
}

std::optional<double> realOf(std::string_view value) {
    const std::string_view text = trimmed(unquoted(value));
    double number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size() ||
        !std::isfinite(number))
        return {};
    return number;
}

std::string excerpt(std::uint64_t offset, std::string_view text) {
    constexpr std::size_t kLength = 80;
    std::string shown;
    std::size_t at = 0;
    for (; at < text.size() && shown.size() < kLength; ++at) {
        if (!isJsonSpace(text[at]))
            shown += text[at];
        else if (!shown.ends_with(' '))
            shown += ' ';
    }
    return fmt::format("byte {}: {}{}", offset, validUtf8(trimmed(shown)),
                       skipSpace(text, at) < text.size() ? "…" : "");
}

} // namespace stallview::chrome
