#pragma once

#include "core/formats/chrome/json_number.h"

#include <cstring>

namespace stallview::chrome {

/// Walks strict JSON in padded text and checks it. Values stay text, so timestamps keep every digit
/// and arguments are stored as they are. After a call has returned false, the cursor is of no
/// further use.
class JsonCursor {
public:
    /// `at` is not white space.
    explicit JsonCursor(const char* at) : m_at(at), m_end(at) {}

    /// The start of the next token.
    [[nodiscard]] const char* here() const noexcept { return m_at; }
    /// The text from `begin` to the end of the last token taken.
    [[nodiscard]] std::string_view since(const char* begin) const noexcept {
        return {begin, m_end};
    }

    /// Takes an object. `member(key)` takes each value and says whether it could. A key is without
    /// its quotes, but with its escapes.
    template <class Member>
    [[gnu::always_inline]] bool object(const Member& member) {
        if (!take('{'))
            return false;
        if (take('}'))
            return true;
        do {
            const char* key = m_at + 1;
            if (*m_at != '"' || !takeUpTo(endOfString(m_at)))
                return false;
            const char* keyEnd = m_end - 1;
            if (!take(':') || !member(std::string_view(key, keyEnd)))
                return false;
        } while (take(','));
        return take('}');
    }

    /// Takes any value. `depth` is the number of containers around it.
    [[gnu::always_inline]] bool skip(int depth) noexcept {
        if (*m_at == '"')
            return takeUpTo(endOfString(m_at));
        if (*m_at <= '9' && *m_at >= '-')
            return takeUpTo(endOfNumber(m_at));
        return takeUpTo(endOfOther(m_at, depth));
    }

private:
    [[gnu::always_inline]] bool take(char token) noexcept {
        return *m_at == token && takeUpTo(m_at + 1);
    }

    [[gnu::always_inline]] bool takeUpTo(const char* end) noexcept {
        if (end == nullptr)
            return false;
        m_end = end;
        m_at = afterSpace(end);
        return true;
    }

    // Each of these is null if what starts at `at` is not valid.
    [[gnu::always_inline]] static const char* endOfString(const char* at) noexcept {
        const char* stop = findInPadded(at + 1, [](ByteVector bytes) {
            return (bytes == '"') | (bytes == '\\') | (std::bit_cast<ByteMatches>(bytes) < ' ');
        });
        return *stop == '"' ? stop + 1 : endOfUnusualString(stop);
    }
    /// `at` is inside a string, at its first escape or byte that is not printable ASCII.
    static const char* endOfUnusualString(const char* at) noexcept;
    /// Of an object, array or word.
    static const char* endOfOther(const char* at, int depth) noexcept;

    const char* m_at;
    const char* m_end;
};

/// Appends `json` without the white space between its tokens.
void appendMinified(std::string& out, std::string_view json);

} // namespace stallview::chrome
