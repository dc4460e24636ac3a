#include "core/base/text.h"

#include <algorithm>
#include <cstdint>
#include <fmt/format.h>
#include <utf8.h>

namespace stallview {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

bool isAsciiDigit(char c) {
    return c >= '0' && c <= '9';
}
bool isContinuation(char c) {
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

struct Character {
    char32_t code = 0;
    std::size_t length = 0; // 0: not UTF-8
};

Character firstCharacter(std::string_view text) {
    constexpr std::size_t kLongestCharacter = 4;
    const char* end = text.data();
    if (utf8::find_invalid(end, end + std::min(text.size(), kLongestCharacter)) == end)
        return {};
    const char32_t code = utf8::unchecked::next(end);
    return {code, static_cast<std::size_t>(end - text.data())};
}

/// Whether a terminal or a text layout would act on it rather than show it.
bool isControl(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

/// Appends `text`, repaired. `escape(code)` sees each control character and each of `special`,
/// and appends what stands for it.
template <class Escape>
void appendEscaped(std::string& out, std::string_view text, std::string_view special,
                   Escape escape) {
    const auto isPlain = [special](char c) {
        return c >= 0x20 && c < 0x7F &&
               std::find(special.begin(), special.end(), c) == special.end();
    };
    while (!text.empty()) {
        const std::size_t plain =
            std::find_if_not(text.begin(), text.end(), isPlain) - text.begin();
        out.append(text.substr(0, plain));
        text.remove_prefix(plain);
        if (text.empty())
            return;
        const Character character = firstCharacter(text);
        if (character.length == 0)
            out.append(kReplacement);
        else if (character.length == 1 || isControl(character.code))
            escape(character.code, text.substr(0, character.length));
        else
            out.append(text.substr(0, character.length));
        text.remove_prefix(std::max<std::size_t>(1, character.length));
    }
}

void appendVisibleEscape(std::string& out, char32_t code) {
    const auto number = static_cast<std::uint32_t>(code);
    if (code == '\n')
        out += "\\n";
    else if (code == '\t')
        out += "\\t";
    else
        out += code < 0x100 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
}

std::string_view takeNumber(std::string_view& text) {
    const std::size_t length =
        std::find_if_not(text.begin(), text.end(), isAsciiDigit) - text.begin();
    std::string_view digits = text.substr(0, length);
    text.remove_prefix(length);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

char lowered(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

} // namespace

std::string_view trimmed(std::string_view text) noexcept {
    // Not find_first_not_of(), which calls memchr() for each character.
    const auto isSpace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && isSpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isSpace(text.back()))
        text.remove_suffix(1);
    return text.empty() ? std::string_view() : text;
}

std::string asciiLower(std::string_view text) {
    std::string result(text);
    std::transform(result.begin(), result.end(), result.begin(), lowered);
    return result;
}

bool naturalLess(std::string_view a, std::string_view b) noexcept {
    const bool bytewise = a < b;
    while (!a.empty() && !b.empty()) {
        if (isAsciiDigit(a[0]) && isAsciiDigit(b[0])) {
            const std::string_view x = takeNumber(a);
            const std::string_view y = takeNumber(b);
            if (x != y)
                return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (lowered(a[0]) != lowered(b[0])) {
            return static_cast<unsigned char>(lowered(a[0])) <
                   static_cast<unsigned char>(lowered(b[0]));
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? bytewise : a.empty();
}

std::string validUtf8(std::string_view text) {
    std::string out;
    appendEscaped(out, text, {}, [&](char32_t, std::string_view bytes) { out += bytes; });
    return out;
}

std::string printable(std::string_view text) {
    std::string out;
    appendEscaped(out, text, {},
                  [&](char32_t code, std::string_view) { appendVisibleEscape(out, code); });
    return out;
}

std::size_t characterCount(std::string_view text) noexcept {
    return text.size() - std::count_if(text.begin(), text.end(), isContinuation);
}

std::string elided(std::string_view text, std::size_t characters) {
    const std::size_t count = characterCount(text);
    if (count <= characters)
        return std::string(text);
    if (characters == 0)
        return {};
    const auto offsetOf = [text](std::size_t character) {
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (!isContinuation(text[i]) && character-- == 0)
                return i;
        }
        return text.size();
    };
    const std::size_t tail = (characters - 1) / 3;
    return fmt::format("{}…{}", text.substr(0, offsetOf(characters - 1 - tail)),
                       text.substr(offsetOf(count - tail)));
}

void appendJsonString(std::string& out, std::string_view text) {
    out += '"';
    appendEscaped(out, text, "\"\\", [&](char32_t code, std::string_view bytes) {
        if (code == '"' || code == '\\')
            out.append("\\").append(bytes);
        else if (code == '\n' || code == '\t')
            appendVisibleEscape(out, code);
        else
            out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    });
    out += '"';
}

std::string escapedMarkup(std::string_view text) {
    std::string out;
    appendEscaped(out, text, "<>&\"'", [&](char32_t code, std::string_view bytes) {
        switch (code) {
        case '<':
            out += "&lt;";
            break;
        case '>':
            out += "&gt;";
            break;
        case '&':
            out += "&amp;";
            break;
        case '"':
            out += "&quot;";
            break;
        case '\'':
            out += "&#39;";
            break;
        case '\n':
        case '\t':
            out += bytes;
            break;
        default:
            appendVisibleEscape(out, code);
        }
    });
    return out;
}

} // namespace stallview
