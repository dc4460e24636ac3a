#include "core/formats/chrome/json_text.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <charconv>
#include <fmt/format.h>

namespace stallview::chrome {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";

/// The UTF-16 unit of a "\uXXXX" at the start of `text`.
std::optional<unsigned> escapedUnit(std::string_view text) noexcept {
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6)
        return {};
    return unit;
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

std::optional<Nanos> microsecondsOf(std::string_view value) {
    return parseScaled(trimmed(unquoted(value)), 3);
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
