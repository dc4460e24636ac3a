#include "core/formats/chrome/json_cursor.h"

#include <simdjson.h>

namespace stallview::chrome {

const char* JsonCursor::endOfUnusualString(const char* at) noexcept {
    constexpr std::size_t kLongestEscape = 12;
    static_assert(kLongestEscape <= kPadding);
    const char* first = at;
    for (;;) {
        at = findInPadded(
            at, [](ByteVector bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < ' '); });
        if (*at == '"')
            break;
        const std::size_t escape = *at == '\\' ? escapeLength({at, kLongestEscape}) : 0;
        if (escape == 0)
            return nullptr;
        at += escape;
    }
    return simdjson::validate_utf8(first, static_cast<std::size_t>(at - first)) ? at + 1 : nullptr;
}

const char* JsonCursor::endOfOther(const char* at, int depth) noexcept {
    if (*at != '{' && *at != '[') {
        for (const std::string_view word : {"true", "false", "null"}) {
            if (std::string_view(at, word.size()) == word)
                return at + word.size();
        }
        return nullptr;
    }
    if (depth >= kMaxNesting)
        return nullptr;
    JsonCursor cursor(at);
    if (*at == '{') {
        const bool isValid =
            cursor.object([&](std::string_view) { return cursor.skip(depth + 1); });
        return isValid ? cursor.m_end : nullptr;
    }
    cursor.take('[');
    if (*cursor.m_at != ']') {
        do {
            if (!cursor.skip(depth + 1))
                return nullptr;
        } while (cursor.take(','));
    }
    return *cursor.m_at == ']' ? cursor.m_at + 1 : nullptr;
}

void appendMinified(std::string& out, std::string_view json) {
    const std::size_t start = out.size();
    out.resize(start + json.size() + simdjson::SIMDJSON_PADDING);
    std::size_t length = 0;
    if (simdjson::minify(json.data(), json.size(), out.data() + start, length) != simdjson::SUCCESS)
        length = json.copy(out.data() + start, json.size());
    out.resize(start + length);
}

} // namespace stallview::chrome
