#include "app/commands/json_end_watcher.h"

#include <utility>

namespace stallview {

Ending JsonEndWatcher::ending() {
    constexpr std::size_t kPieceBytes = 64 << 10;
    std::string piece(kPieceBytes, '\0');
    while (const std::size_t count = m_stream.bytes().read(piece)) {
        for (const char byte : std::string_view(piece).substr(0, count))
            take(byte);
    }
    if (m_depth == 0)
        return m_hasEvents ? Ending::Reached : Ending::Unmarked;
    return m_firstBracket == '{' && m_hasEvents ? Ending::ToCome : Ending::Unmarked;
}

void JsonEndWatcher::take(char byte) {
    if (m_inString) {
        const bool escaped = std::exchange(m_escaped, !m_escaped && byte == '\\');
        m_inString = escaped || byte != '"';
    } else if (byte == '"') {
        m_inString = m_depth > 0;
    } else if (byte == '{' || byte == '[') {
        const bool opensEvent = byte == '{' && m_lastBracket == '[' && m_depth <= 2;
        m_hasEvents = m_depth > 0 && (m_hasEvents || opensEvent);
        m_firstBracket = m_depth == 0 ? byte : m_firstBracket;
        m_lastBracket = byte;
        ++m_depth;
    } else if ((byte == '}' || byte == ']') && m_depth > 0) {
        m_lastBracket = byte;
        --m_depth;
    }
}

} // namespace stallview
