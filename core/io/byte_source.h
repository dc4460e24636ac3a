#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace stallview {

/// The longest line or JSON event that a reader accepts.
inline constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 20;

/// A stream of bytes, already decompressed and, if it was UTF-16, turned into UTF-8.
class ByteSource {
public:
    virtual ~ByteSource() = default;

    /// Fills `buffer`, or as much as there is. 0 means nothing more for now: a file that is being
    /// followed may give more later. Throws Error.
    virtual std::size_t read(std::span<char> buffer) = 0;
};

class MemorySource final : public ByteSource {
public:
    explicit MemorySource(std::string bytes = {}) : m_bytes(std::move(bytes)) {}

    void append(std::string_view bytes) { m_bytes += bytes; }
    std::size_t read(std::span<char> buffer) override {
        const std::size_t count = m_bytes.copy(buffer.data(), buffer.size(), m_position);
        m_position += count;
        return count;
    }

private:
    std::string m_bytes;
    std::size_t m_position = 0;
};

} // namespace stallview
