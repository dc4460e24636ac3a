#include "core/io/utf16_source.h"

namespace stallview {
namespace {

char32_t utf16UnitAt(std::string_view bytes, std::size_t offset, std::endian order) {
    const char32_t first = static_cast<unsigned char>(bytes[offset]);
    const char32_t second = static_cast<unsigned char>(bytes[offset + 1]);
    return order == std::endian::little ? second << 8 | first : first << 8 | second;
}

void appendCodePoint(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(0xff80U >> following | code >> (6 * following));
    for (int shift = 6 * (following - 1); shift >= 0; shift -= 6)
        text += static_cast<char>(0x80U | (code >> shift & 0x3fU));
}

} // namespace

std::optional<std::endian> utf16ByteOrder(std::string_view head) {
    constexpr std::size_t kAsciiRunBytes = 16;
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        // UTF-32 starts with the same mark, followed by zeros.
        if (head.size() >= 2 && utf16UnitAt(head, 0, order) == 0xfeff &&
            (head.size() < 4 || utf16UnitAt(head, 2, order) != 0))
            return order;
        bool ascii = head.size() >= kAsciiRunBytes;
        for (std::size_t offset = 0; ascii && offset < kAsciiRunBytes; offset += 2) {
            const char32_t unit = utf16UnitAt(head, offset, order);
            ascii = unit >= '\t' && unit < 0x7f;
        }
        if (ascii)
            return order;
    }
    return {};
}

bool Utf16Source::convertMore() {
    const std::string_view bytes = m_input.peek(4);
    const auto isHigh = [](char32_t unit) { return (unit & 0xfc00) == 0xd800; };
    const auto isLow = [](char32_t unit) { return (unit & 0xfc00) == 0xdc00; };
    m_converted.clear();
    m_given = 0;
    std::size_t offset = 0;
    for (; offset + 2 <= bytes.size(); offset += 2) {
        char32_t code = utf16UnitAt(bytes, offset, m_order);
        if (isHigh(code) && offset + 4 > bytes.size())
            break;
        if (isHigh(code) && isLow(utf16UnitAt(bytes, offset + 2, m_order))) {
            offset += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (utf16UnitAt(bytes, offset, m_order) & 0x3ff));
        } else if (isHigh(code) || isLow(code)) {
            code = 0xfffd;
        }
        appendCodePoint(m_converted, code);
    }
    m_input.skip(offset);
    return offset > 0;
}

std::size_t Utf16Source::read(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size() && (m_given < m_converted.size() || convertMore())) {
        const std::size_t count =
            m_converted.copy(buffer.data() + filled, buffer.size() - filled, m_given);
        m_given += count;
        filled += count;
    }
    return filled;
}

} // namespace stallview
