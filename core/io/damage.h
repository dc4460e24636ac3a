#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace stallview {

/// Why packed data could not be read to its end, or cannot be trusted.
struct Damage {
    enum class Kind : std::uint8_t {
        Incomplete,    ///< what was unpacked is right, but there should be more
        TrailingBytes, ///< all was unpacked, and something else follows
        Corrupt,       ///< a checksum or the coding is wrong, so any value may be
    };

    Kind kind = Kind::Incomplete;
    std::string message;
    std::uint64_t offset = 0; ///< in the packed bytes

    /// The key of its warning.
    [[nodiscard]] std::string_view key() const noexcept {
        if (kind == Kind::Corrupt)
            return "wrong_checksum";
        return kind == Kind::Incomplete ? "packed_data_incomplete" : "bytes_after_packed_data";
    }
};

} // namespace stallview
