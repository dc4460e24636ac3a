#include "core/formats/darshan/binary/region_reader.h"

#include <algorithm>
#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <span>

namespace stallview::darshan {

/// Joins the streams that lie back to back in a region, typically one from each rank.
class Decompressor {
public:
    explicit Decompressor(std::string_view stored) : m_input(stored) {}
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    [[nodiscard]] bool finished() const noexcept { return m_input.empty() && !m_inStream; }
    /// Returns how much of `out` it filled, which is 0 for an empty stream.
    virtual std::size_t read(std::span<char> out) = 0;

protected:
    /// The libraries count in 32 bits.
    [[nodiscard]] unsigned offered() const noexcept {
        return static_cast<unsigned>(std::min<std::size_t>(m_input.size(), 1U << 30));
    }
    void advance(std::size_t consumed, std::size_t produced, bool streamEnded) {
        if (consumed == 0 && produced == 0 && !streamEnded)
            throw Damage("its compressed data stops in the middle");
        m_input = {m_input.data() + consumed, m_input.size() - consumed};
        m_inStream = !streamEnded;
    }

    std::string_view m_input;
    bool m_inStream = false;
};

namespace {

constexpr const char* kCorruptStream = "its compressed data is corrupt";

class PlainCopier final : public Decompressor {
public:
    using Decompressor::Decompressor;
    std::size_t read(std::span<char> out) override {
        const std::size_t count = m_input.copy(out.data(), out.size());
        m_input.remove_prefix(count);
        return count;
    }
};

class ZlibInflater final : public Decompressor {
public:
    using Decompressor::Decompressor;
    std::size_t read(std::span<char> out) override {
        if (!m_inStream) {
            isal_inflate_init(&m_state);
            m_state.crc_flag = ISAL_ZLIB;
        }
        m_state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(m_input.data()));
        m_state.avail_in = offered();
        m_state.next_out = reinterpret_cast<std::uint8_t*>(out.data());
        m_state.avail_out = static_cast<std::uint32_t>(out.size());
        if (isal_inflate(&m_state) != ISAL_DECOMP_OK)
            throw Damage(kCorruptStream);
        const std::size_t produced = out.size() - m_state.avail_out;
        const bool ended = m_state.block_state == ISAL_BLOCK_FINISH;
        advance(offered() - m_state.avail_in, produced, ended);
        if (ended) {
            // ISA-L reads ahead, into the next stream.
            const auto ahead = static_cast<std::size_t>(std::max(m_state.read_in_length, 0) / 8);
            m_input = {m_input.data() - ahead, m_input.size() + ahead};
        }
        return produced;
    }

private:
    inflate_state m_state{};
};

class Bzip2Inflater final : public Decompressor {
public:
    using Decompressor::Decompressor;
    ~Bzip2Inflater() override { BZ2_bzDecompressEnd(&m_state); }

    std::size_t read(std::span<char> out) override {
        if (!m_inStream) {
            BZ2_bzDecompressEnd(&m_state);
            if (BZ2_bzDecompressInit(&m_state, 0, 0) != BZ_OK)
                throw std::bad_alloc();
        }
        m_state.next_in = const_cast<char*>(m_input.data());
        m_state.avail_in = offered();
        m_state.next_out = out.data();
        m_state.avail_out = static_cast<unsigned>(out.size());
        const int status = BZ2_bzDecompress(&m_state);
        if (status != BZ_OK && status != BZ_STREAM_END)
            throw Damage(kCorruptStream);
        const std::size_t produced = out.size() - m_state.avail_out;
        advance(offered() - m_state.avail_in, produced, status == BZ_STREAM_END);
        return produced;
    }

private:
    bz_stream m_state{};
};

/// Bytes from the middle of a stream almost never inflate this far.
bool startsZlibStream(std::string_view bytes) {
    try {
        std::array<char, 4096> sample;
        return ZlibInflater(bytes).read(sample) > 0;
    } catch (const Damage&) {
        return false;
    }
}

} // namespace

std::vector<StoredRegion> splitAtStreams(const StoredRegion& region, std::size_t pieceBytes,
                                         const Job& job) {
    std::vector<StoredRegion> pieces{region};
    // Every rank compresses alike, so all streams start with the same two bytes.
    const std::string_view signature = region.bytes.substr(0, 2);
    for (std::size_t at = pieceBytes; region.compression == Compression::Zlib;) {
        const std::string_view rest = pieces.back().bytes;
        at = rest.find(signature, std::max<std::size_t>(at, 1));
        if (at == std::string_view::npos)
            break;
        job.checkpoint();
        if (!startsZlibStream(rest.substr(at))) {
            ++at;
            continue;
        }
        pieces.back().bytes = rest.substr(0, at);
        pieces.push_back({rest.substr(at), region.compression, region.bigEndian});
        at = pieceBytes;
    }
    return pieces;
}

RegionReader::RegionReader(const StoredRegion& region, const Job& job)
    : m_buffer(4 * kMaxTake, '\0'), m_bigEndian(region.bigEndian), m_job(&job) {
    if (region.compression == Compression::Zlib)
        m_decompressor = std::make_unique<ZlibInflater>(region.bytes);
    else if (region.compression == Compression::Bzip2)
        m_decompressor = std::make_unique<Bzip2Inflater>(region.bytes);
    else
        m_decompressor = std::make_unique<PlainCopier>(region.bytes);
}

RegionReader::~RegionReader() = default;

bool RegionReader::refill(std::size_t count) {
    std::size_t filled = m_rest.size();
    if (filled > 0)
        std::memmove(m_buffer.data(), m_rest.data(), filled);
    while (filled < std::min(count, kMaxTake) && !m_decompressor->finished()) {
        m_job->checkpoint();
        filled += m_decompressor->read(std::span(m_buffer).subspan(filled));
    }
    m_rest = {m_buffer.data(), filled};
    return filled >= count;
}

std::size_t RegionReader::count(std::string_view what, std::uint64_t most) {
    const std::uint64_t value = u64();
    if (value > most)
        throw Damage(fmt::format("a record claims {} {}", static_cast<std::int64_t>(value), what));
    return value;
}

std::string RegionReader::terminatedText(bool mayEnd) {
    std::string result;
    while (!atEnd()) {
        const std::size_t length = m_rest.find('\0');
        result += m_rest.substr(0, length);
        if (length != std::string_view::npos) {
            m_rest.remove_prefix(length + 1);
            return result;
        }
        m_rest = {};
        if (result.size() > kMaxTake)
            throw Damage("it holds a text that has no end");
    }
    if (!mayEnd)
        throw Damage("it ends in the middle of a name");
    return result;
}

} // namespace stallview::darshan
