#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The uncompressed start of a binary log: version, magic number, compression, a partial flag for
// each slot, the place of the names, the place of each slot's region, and each slot's version.
namespace stallview::darshan {

inline constexpr std::int64_t kMagic = 6567223;
inline constexpr std::size_t kVersionBytes = 8;
inline constexpr std::size_t kMetadataBytes = 1024;
inline constexpr std::size_t kHostNameBytes = 64;

enum class Compression : std::uint8_t { Zlib, Bzip2, None };

struct LogVersion {
    std::string_view text;
    std::size_t numbering; ///< which of ModuleSpec::slotNumbers applies
    bool countedNames;     ///< a name has its length before it, and no NUL after it
    bool wide;             ///< 64 slots, and job times with nanoseconds

    [[nodiscard]] constexpr std::size_t slotCount() const noexcept { return wide ? 64 : 16; }
    [[nodiscard]] constexpr std::size_t headerBytes() const noexcept { return wide ? 1328 : 360; }
};

inline constexpr std::array<LogVersion, 5> kLogVersions{{{"3.00", 0, true, false},
                                                         {"3.10", 0, false, false},
                                                         {"3.20", 1, false, false},
                                                         {"3.21", 1, false, false},
                                                         {"3.41", 2, false, true}}};

[[nodiscard]] constexpr const LogVersion* findLogVersion(std::string_view text) noexcept {
    for (const LogVersion& version : kLogVersions)
        if (version.text == text)
            return &version;
    return nullptr;
}

} // namespace stallview::darshan
