#include "core/formats/chrome/json_repair.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/chrome/json_number.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace stallview::chrome {
namespace {

bool isHalfSurrogate(std::string_view escape) {
    const auto isHex = [](char c) {
        return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
    };
    return escape.size() >= 6 && escape[1] == 'u' &&
           std::all_of(escape.begin() + 2, escape.begin() + 6, isHex);
}

/// One stray backslash shows that the writer escaped none: in `torch\nn\modules`, the `\n` is no
/// line break.
bool hasStrayBackslash(std::string_view text) {
    for (std::size_t at = 0; (at = text.find('\\', at)) != std::string_view::npos; at += 2) {
        if (escapeLength(text.substr(at)) == 0 && !isHalfSurrogate(text.substr(at)))
            return true;
    }
    return false;
}

void appendMended(std::string& out, std::string_view inside) {
    const std::string valid = validUtf8(inside);
    const bool literal = hasStrayBackslash(valid);
    for (std::string_view rest = valid; !rest.empty();) {
        std::size_t length = 1;
        if (static_cast<unsigned char>(rest[0]) < ' ') {
            out += fmt::format("\\u{:04x}", static_cast<int>(rest[0]));
        } else if (rest[0] != '\\') {
            out += rest[0];
        } else if (literal && !rest.starts_with("\\\"") && !rest.starts_with("\\\\")) {
            out += "\\\\";
        } else if (length = escapeLength(rest); length > 0) {
            out += rest.substr(0, length);
        } else {
            out += "\\ufffd";
            length = 6;
        }
        rest.remove_prefix(length);
    }
}

class Repairer {
public:
    Repairer(std::string_view text, std::size_t at, std::uint64_t offset, std::string& out)
        : m_text(text), m_at(at), m_offset(offset), m_out(out) {}

    Repair run() {
        m_out.clear();
        if (value(0))
            m_result.end = m_at;
        else
            m_result.outcome = atEnd() ? Repair::Outcome::Incomplete : Repair::Outcome::Damaged;
        return m_result;
    }

private:
    [[nodiscard]] bool atEnd() const { return m_at >= m_text.size(); }

    /// Copies white space and gives the character after it; NUL at the end.
    char peek() {
        while (!atEnd() && isJsonSpace(m_text[m_at]))
            m_out += m_text[m_at++];
        return atEnd() ? '\0' : m_text[m_at];
    }

    bool take(char token) {
        if (peek() != token)
            return false;
        m_out += m_text[m_at++];
        return true;
    }

    bool value(int depth) {
        const char first = peek();
        if (first == '"')
            return string();
        return first == '{' || first == '[' ? container(first, depth) : word();
    }

    bool container(char opener, int depth) {
        if (depth >= kMaxNesting)
            throw Error(fmt::format("byte {}: JSON is nested deeper than the limit of 1,024 levels",
                                    m_offset + m_at));
        const char closer = opener == '{' ? '}' : ']';
        take(opener);
        while (!take(closer)) {
            if (opener == '{' && !(peek() == '"' && string() && take(':')))
                return false;
            if (!value(depth + 1))
                return false;
            if (!take(','))
                return take(closer);
            if (const std::size_t comma = m_out.size() - 1; peek() == closer)
                m_out[comma] = ' ';
        }
        return true;
    }

    bool string() {
        const std::size_t begin = m_at + 1;
        bool plain = true;
        for (m_at = begin; !atEnd() && m_text[m_at] != '"'; ++m_at) {
            const auto byte = static_cast<unsigned char>(m_text[m_at]);
            plain = plain && byte >= ' ' && byte < 0x80 && byte != '\\';
            m_at += byte == '\\' ? 1 : 0;
        }
        if (atEnd())
            return false;
        const std::string_view inside = m_text.substr(begin, m_at++ - begin);
        m_out += '"';
        if (plain) {
            m_out += inside;
        } else {
            const std::size_t start = m_out.size();
            appendMended(m_out, inside);
            m_result.mendedString |= std::string_view(m_out).substr(start) != inside;
        }
        m_out += '"';
        return true;
    }

    bool word() {
        const std::size_t begin = m_at;
        const auto belongs = [](char c) {
            return isDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '+' ||
                   c == '.';
        };
        while (!atEnd() && belongs(m_text[m_at]))
            ++m_at;
        if (atEnd() || m_at == begin)
            return false;
        const std::string_view text = m_text.substr(begin, m_at - begin);
        if (endOfNumber(text.data()) == text.data() + text.size() || text == "true" ||
            text == "false" || text == "null") {
            m_out += text;
            return true;
        }
        // Python writes NaN and Infinity; printf writes nan and inf.
        const std::string lower = asciiLower(text.substr(text[0] == '-' || text[0] == '+' ? 1 : 0));
        if (lower != "nan" && lower != "inf" && lower != "infinity")
            return false;
        m_out.append("\"").append(text).append("\"");
        m_result.mendedNumber = true;
        return true;
    }

    std::string_view m_text;
    std::size_t m_at;
    std::uint64_t m_offset;
    std::string& m_out;
    Repair m_result;
};

} // namespace

Repair repairValue(std::string_view text, std::size_t at, std::uint64_t offset, std::string& out) {
    return Repairer(text, at, offset, out).run();
}

bool looksLikeEventStart(std::string_view text, std::size_t at) noexcept {
    static constexpr std::array<std::string_view, 8> kFirstKeys = {
        "\"ph\"", "\"name\"", "\"cat\"", "\"pid\"", "\"tid\"", "\"ts\"", "\"args\"", "\"dur\""};
    const std::string_view inside = text.substr(skipSpace(text, at + 1));
    if (std::none_of(kFirstKeys.begin(), kFirstKeys.end(),
                     [&](std::string_view key) { return inside.starts_with(key); }))
        return false;
    bool startsLine = false;
    for (; at > 0 && isJsonSpace(text[at - 1]); --at)
        startsLine = startsLine || text[at - 1] == '\n';
    const char before = at > 0 ? text[at - 1] : ':';
    return before == ',' || before == '}' || (startsLine && before != ':' && before != '[');
}

std::size_t findEventStart(std::string_view text, std::size_t from) noexcept {
    std::size_t at = text.find('{', from);
    while (at != std::string_view::npos && !looksLikeEventStart(text, at))
        at = text.find('{', at + 1);
    return at;
}

std::size_t findLastEventStart(std::string_view text) noexcept {
    for (std::size_t at = text.size(); at > 0;) {
        at = text.rfind('{', at - 1);
        if (at == std::string_view::npos || looksLikeEventStart(text, at))
            return at;
    }
    return std::string_view::npos;
}

} // namespace stallview::chrome
