#include "core/formats/darshan/binary/region_reader.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace stallview::darshan {

namespace {

/// The libraries count in 32 bits.
constexpr std::size_t kMostOffered = std::size_t{1} << 30;

/// Bytes from the middle of a stream almost never inflate this far.
bool startsZlibStream(std::string_view bytes) {
    std::array<char, 4096> sample;
    std::span<char> room = sample;
    bytes = bytes.substr(0, kMostOffered);
    return newZlibDecoder()->decode(bytes, room) != Decoder::Status::Damaged &&
           room.size() < sample.size();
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
    : m_unread(region), m_buffer(4 * kMaxTake, '\0'), m_job(&job) {}

/// Returns how much of `out` it filled, which is 0 for an empty stream. A region's streams lie back
/// to back, typically one from each rank.
std::size_t RegionReader::unpack(std::span<char> out) {
    std::string_view& stored = m_unread.bytes;
    if (m_unread.compression == Compression::None) {
        const std::size_t count = stored.copy(out.data(), out.size());
        stored.remove_prefix(count);
        return count;
    }
    if (!m_decoder)
        m_decoder =
            m_unread.compression == Compression::Zlib ? newZlibDecoder() : newBzip2Decoder();
    std::string_view input = stored.substr(0, kMostOffered);
    std::span<char> room = out;
    const Decoder::Status status = m_decoder->decode(input, room);
    if (status == Decoder::Status::Damaged)
        throw Damage("its compressed data is corrupt");
    if (status == Decoder::Status::Finished)
        m_decoder.reset();
    else if (input.data() == stored.data() && room.size() == out.size())
        throw Damage("its compressed data stops in the middle");
    stored = {input.data(), stored.data() + stored.size()};
    return out.size() - room.size();
}

bool RegionReader::refill(std::size_t count) {
    std::size_t filled = m_rest.size();
    if (filled > 0)
        std::memmove(m_buffer.data(), m_rest.data(), filled);
    while (filled < std::min(count, kMaxTake) && (m_decoder || !m_unread.bytes.empty())) {
        m_job->checkpoint();
        filled += unpack(std::span(m_buffer).subspan(filled));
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
