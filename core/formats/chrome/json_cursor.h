#pragma once

#include "core/formats/chrome/json_number.h"

#include <cstring>
#include <memory>

namespace stallview::chrome {

/// Walks the tokens of strict JSON and checks its grammar, escapes aside. Values stay text, so
/// timestamps keep every digit and arguments are stored as they are. After a call has returned
/// false, the cursor is of no further use.
class JsonCursor {
public:
    JsonCursor(const char* text, const std::uint32_t* tokens) : m_text(text), m_token(tokens) {}

    /// The first character of the next token; NUL at the end.
    [[nodiscard]] char peek() const noexcept { return m_text[*m_token]; }
    [[nodiscard]] std::size_t position() const noexcept { return *m_token; }

    bool take(char token) noexcept {
        if (peek() != token)
            return false;
        ++m_token;
        return true;
    }

    /// Takes any value and gives its text. `depth` is the number of containers around it.
    [[gnu::always_inline]] bool value(std::string_view& text, int depth) noexcept {
        const char* begin = m_text + *m_token;
        if (!skip(depth))
            return false;
        text = since(begin);
        return true;
    }

    /// The text from `begin` to the end of the last token taken.
    [[nodiscard]] std::string_view since(const char* begin) const noexcept {
        const char* end = m_text + *m_token;
        while (static_cast<unsigned char>(end[-1]) <= ' ')
            --end;
        return {begin, static_cast<std::size_t>(end - begin)};
    }
    [[nodiscard]] const char* here() const noexcept { return m_text + *m_token; }

    /// Takes an object. `member(key)` takes each value and says whether it could. `key` points
    /// past the opening quote: see isKey() and key().
    template <class Member>
    [[gnu::always_inline]] bool object(const Member& member) {
        if (!take('{'))
            return false;
        if (take('}'))
            return true;
        do {
            const char* key = here() + 1;
            if (!take('"') || !take(':') || !member(key))
                return false;
        } while (take(','));
        return take('}');
    }

    template <std::size_t Size>
    [[nodiscard]] static bool isKey(const char* key, const char (&word)[Size]) noexcept {
        static_assert(Size <= kPadding);
        return std::memcmp(key, word, Size - 1) == 0 && key[Size - 1] == '"';
    }

    /// The key of the member whose value is next.
    [[nodiscard]] std::string_view key() const noexcept {
        return unquoted(JsonCursor(m_text, m_token - 1).since(m_text + m_token[-2]));
    }

    [[gnu::always_inline]] bool skip(int depth) noexcept {
        const char* begin = here();
        if (*begin == '"') {
            ++m_token;
            return true;
        }
        if (*begin <= '9' && *begin >= '-') {
            const char* end = endOfNumber(begin);
            ++m_token;
            return end == here() || (end != nullptr && isJsonSpace(*end));
        }
        // By value, so that the caller's cursor can stay in registers.
        m_token = afterOther(*this, depth);
        return m_token != nullptr;
    }

private:
    /// Past an object, array or word; null if it is not valid.
    static const std::uint32_t* afterOther(JsonCursor cursor, int depth) noexcept;

    const char* m_text;
    const std::uint32_t* m_token;
};

/// Finds the tokens of a text with simdjson's first stage, which picks its vector code at run time
/// and takes any run of values, not only a whole document. Reuses its memory.
class JsonIndex {
public:
    JsonIndex();
    JsonIndex(const JsonIndex&) = delete;
    JsonIndex& operator=(const JsonIndex&) = delete;
    ~JsonIndex();

    /// Indexes the first `length` bytes of padded `text`; if that is not all, a `{` comes next.
    /// Empty if they have no token, end inside a string, are not UTF-8, or have a control character
    /// in a string. The cursor is good until the next call.
    [[nodiscard]] std::optional<JsonCursor> scan(std::string_view text,
                                                 std::size_t length = SIZE_MAX);

private:
    struct Stage;
    std::unique_ptr<Stage> m_stage;
};

/// Appends `json` without the white space between its tokens.
void appendMinified(std::string& out, std::string_view json);

} // namespace stallview::chrome
