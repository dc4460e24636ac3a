#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// Sixteen bytes of text at a time, in the compiler's own vectors. Every x86-64 and arm64 processor
// has them at this size, so there is nothing to choose at run time.
namespace stallview {

using ByteVector = std::uint8_t __attribute__((vector_size(16)));
/// What comparing gives: all ones in each byte where the comparison holds.
using ByteMatches = std::int8_t __attribute__((vector_size(16)));
using WordVector = std::uint64_t __attribute__((vector_size(16)));

[[nodiscard]] inline ByteVector vectorAt(const char* at) noexcept {
    ByteVector bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

[[nodiscard]] inline ByteMatches isBetween(ByteVector bytes, std::uint8_t first,
                                           std::uint8_t last) noexcept {
    // Moves `last` to the top of the signed range, since x86-64 compares only signed bytes.
    return std::bit_cast<ByteMatches>(bytes + static_cast<std::uint8_t>(0x7F - last)) >
           static_cast<std::int8_t>(0x7E - (last - first));
}

} // namespace stallview
