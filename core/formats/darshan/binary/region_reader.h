#pragma once

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/formats/darshan/binary/log_header.h"
#include "core/io/codecs.h"

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace stallview::darshan {

/// One region is cut or corrupt. The others may still be whole.
class Damage : public Error {
public:
    using Error::Error;
};

/// A region's bytes as they are in the file.
struct StoredRegion {
    std::string_view bytes;
    Compression compression = Compression::None;
    bool bigEndian = false;
};

/// Cuts a zlib region about every `pieceBytes`, where a stream seems to start. The cuts are
/// guesses, and right if every piece then reads to its end without Damage.
[[nodiscard]] std::vector<StoredRegion> splitAtStreams(const StoredRegion& region,
                                                       std::size_t pieceBytes, const Job& job);

/// Reads the values in a region, decompressing a little at a time, so that no count from the file
/// allocates more than the bytes that are there. Throws Damage.
class RegionReader {
public:
    /// The most that take() gives at once.
    static constexpr std::size_t kMaxTake = std::size_t{1} << 16;

    RegionReader(const StoredRegion& region, const Job& job);

    [[nodiscard]] bool atEnd() { return m_rest.empty() && !refill(1); }

    /// Good until the next call.
    std::string_view take(std::size_t count) {
        if (m_rest.size() < count && !refill(count))
            throw Damage("it ends in the middle of a record");
        const std::string_view bytes = m_rest.substr(0, count);
        m_rest.remove_prefix(count);
        return bytes;
    }
    std::uint32_t u32() {
        const auto value = raw<std::uint32_t>();
        return m_unread.bigEndian ? __builtin_bswap32(value) : value;
    }
    std::uint64_t u64() { return words<1>()[0]; }
    template <std::size_t Count>
    std::array<std::uint64_t, Count> words() {
        auto values = raw<std::array<std::uint64_t, Count>>();
        if (m_unread.bigEndian)
            for (std::uint64_t& value : values)
                value = __builtin_bswap64(value);
        return values;
    }
    std::int64_t i64() { return static_cast<std::int64_t>(u64()); }

    /// A number from 0 to `most`; `what` names it in the message otherwise.
    std::size_t count(std::string_view what, std::uint64_t most);
    /// A field of fixed size, up to its first NUL.
    std::string_view text(std::size_t size) {
        const std::string_view field = take(size);
        return field.substr(0, field.find('\0'));
    }
    /// Up to a NUL, or to the end of the region if `mayEnd`.
    std::string terminatedText(bool mayEnd = false);

private:
    template <class Number>
    Number raw() {
        static_assert(std::endian::native == std::endian::little);
        Number value;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }
    bool refill(std::size_t count);
    std::size_t unpack(std::span<char> out);

    StoredRegion m_unread;
    std::unique_ptr<Decoder> m_decoder; // null between streams
    std::string m_buffer;
    std::string_view m_rest;
    const Job* m_job;
};

} // namespace stallview::darshan
