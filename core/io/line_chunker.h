#pragma once

#include "core/io/byte_source.h"

#include <cstdint>
#include <string_view>

namespace stallview {

/// Cuts a stream into chunks of whole lines.
class LineChunker {
public:
    explicit LineChunker(std::size_t chunkBytes) : m_chunkBytes(chunkBytes) {}

    /// Replaces `chunk` with about chunkBytes of lines, each ending in '\n' (a '\r' before it is
    /// kept). False when no whole line is left for now. Throws Error past kMaxRecordBytes.
    bool next(ByteSource& source, std::string& chunk);

    /// The last line so far, if it has no newline yet.
    [[nodiscard]] std::string_view unterminated() const noexcept { return m_carry; }

private:
    std::size_t m_chunkBytes;
    std::string m_carry;
    std::uint64_t m_offset = 0; // of m_carry in the stream
};

} // namespace stallview
