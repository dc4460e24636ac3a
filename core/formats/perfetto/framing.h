#pragma once

#include "core/io/byte_source.h"

#include <cstdint>
#include <protozero/varint.hpp>
#include <string_view>

namespace stallview::perfetto {

enum class Framing : std::uint8_t {
    Whole,
    End,
    Cut, ///< more bytes may complete the packet
    Damaged,
    TooLong,
};

/// Omnitrace writes a zero between two packets.
inline void skipPadding(std::string_view& bytes) noexcept {
    while (bytes.starts_with('\0'))
        bytes.remove_prefix(1);
}

/// Moves the next packet out of `bytes` if it is whole. Otherwise `bytes` is left at its start.
[[nodiscard, gnu::flatten, gnu::always_inline]] inline Framing
takePacket(std::string_view& bytes, std::string_view& packet) {
    skipPadding(bytes);
    if (bytes.empty())
        return Framing::End;
    if (bytes.front() != '\n')
        return Framing::Damaged;
    const char* start = bytes.data() + 1;
    const char* const end = bytes.data() + bytes.size();
    std::uint64_t size = 0;
    try {
        size = protozero::decode_varint(&start, end);
    } catch (const protozero::end_of_buffer_exception&) {
        return Framing::Cut;
    } catch (const protozero::varint_too_long_exception&) {
        return Framing::Damaged;
    }
    if (size > kMaxRecordBytes)
        return Framing::TooLong;
    if (size > static_cast<std::uint64_t>(end - start))
        return Framing::Cut;
    packet = {start, size};
    bytes = {start + size, end};
    return Framing::Whole;
}

} // namespace stallview::perfetto
