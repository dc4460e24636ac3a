#include "core/formats/darshan/binary/encoder.h"

#include "core/base/error.h"

#include <bzlib.h>
#include <zlib.h>

namespace stallview::darshan {

Encoder& Encoder::u32(std::uint32_t value) {
    value = m_bigEndian ? __builtin_bswap32(value) : value;
    m_bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
}

Encoder& Encoder::u64(std::uint64_t value) {
    value = m_bigEndian ? __builtin_bswap64(value) : value;
    m_bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
}

Encoder& Encoder::text(std::string_view text, std::size_t size) {
    const std::size_t end = m_bytes.size() + size;
    m_bytes.append(text).resize(end);
    return *this;
}

std::string compressed(std::string_view bytes, Compression compression, int level) {
    if (compression == Compression::None)
        return std::string(bytes);
    // The worst case of bzip2, which is above that of zlib.
    std::string out(bytes.size() + bytes.size() / 100 + 600, '\0');
    bool done = false;
    if (compression == Compression::Zlib) {
        uLongf size = out.size();
        done = compress2(reinterpret_cast<Bytef*>(out.data()), &size,
                         reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), level) == Z_OK;
        out.resize(size);
    } else {
        auto size = static_cast<unsigned>(out.size());
        done = BZ2_bzBuffToBuffCompress(out.data(), &size, const_cast<char*>(bytes.data()),
                                        static_cast<unsigned>(bytes.size()), level, 0, 0) == BZ_OK;
        out.resize(size);
    }
    if (!done)
        throw Error("could not compress Darshan data");
    out.shrink_to_fit();
    return out;
}

} // namespace stallview::darshan
