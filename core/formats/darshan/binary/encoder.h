#pragma once

#include "core/formats/darshan/binary/log_header.h"

#include <bit>
#include <string>

namespace stallview::darshan {

/// Writes the values that RegionReader reads.
class Encoder {
public:
    explicit Encoder(bool bigEndian = false) : m_bigEndian(bigEndian) {}

    Encoder& u32(std::uint32_t value);
    Encoder& u64(std::uint64_t value);
    Encoder& i64(std::int64_t value) { return u64(static_cast<std::uint64_t>(value)); }
    Encoder& f64(double value) { return u64(std::bit_cast<std::uint64_t>(value)); }
    /// Cut or padded with NULs to `size` bytes.
    Encoder& text(std::string_view text, std::size_t size);

    [[nodiscard]] const std::string& bytes() const noexcept { return m_bytes; }

private:
    std::string m_bytes;
    bool m_bigEndian;
};

/// One stream of a region. `level` runs from 1, the quickest, to 9; Darshan uses 6.
[[nodiscard]] std::string compressed(std::string_view bytes, Compression compression,
                                     int level = 6);

} // namespace stallview::darshan
