#include "core/io/lookahead.h"

#include "core/base/error.h"

#include <algorithm>
#include <cstring>

namespace stallview {

/// Blank or repeated text takes no memory, so only this keeps a bomb from running for hours.
std::size_t Lookahead::readSource(std::span<char> buffer) {
    constexpr std::uint64_t kAlwaysAllowed = std::uint64_t{256} << 20;
    constexpr std::uint64_t kMostRatio = 2000;
    const std::size_t count = m_source.read(buffer);
    if (!m_outermost)
        return count;
    m_outermost->m_unpacked += count;
    if (m_outermost->m_unpacked > std::max(kAlwaysAllowed, kMostRatio * m_outermost->m_position))
        throw Error("it unpacks to more than the limit of 2,000 times its size; if that is "
                    "right, unpack it first");
    return count;
}

std::string_view Lookahead::peek(std::size_t count) {
    constexpr std::size_t kSmallestBuffer = std::size_t{64} << 10;
    while (m_end - m_begin < count) {
        if (m_begin > 0) {
            std::memmove(m_buffer.data(), m_buffer.data() + m_begin, m_end - m_begin);
            m_end -= m_begin;
            m_begin = 0;
        }
        // Grown by steps, so that a small file never pays for a large `count`.
        if (m_end == m_buffer.size())
            m_buffer.resize(std::max(kSmallestBuffer, std::min(count, 4 * m_end)));
        const std::size_t added = readSource(std::span(m_buffer).subspan(m_end));
        if (added == 0)
            break;
        m_end += added;
    }
    return {m_buffer.data() + m_begin, m_end - m_begin};
}

void Lookahead::skip(std::size_t count) noexcept {
    m_begin += count;
    m_position += count;
}

std::size_t Lookahead::read(std::span<char> buffer) {
    const std::size_t held =
        m_buffer.copy(buffer.data(), std::min(buffer.size(), m_end - m_begin), m_begin);
    skip(held);
    if (held == buffer.size())
        return held;
    m_begin = m_end = 0;
    std::string().swap(m_buffer);
    const std::size_t added = readSource(buffer.subspan(held));
    m_position += added;
    return held + added;
}

} // namespace stallview
