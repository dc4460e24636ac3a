#include "core/io/codecs.h"

#include <algorithm>
#include <array>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace stallview {
namespace {

using namespace std::string_view_literals;

/// ISA-L, liblzma and libbz2 give their buffers the same field names. Returns what `call` does.
template <typename Stream, typename Call>
auto callWithBuffers(Stream& stream, std::string_view& input, std::span<char>& output,
                     const Call& call) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
    stream.avail_out = output.size();
    const auto result = call();
    input.remove_prefix(input.size() - std::min<std::size_t>(stream.avail_in, input.size()));
    output = output.last(std::min<std::size_t>(stream.avail_out, output.size()));
    return result;
}

class DeflateDecoder final : public Decoder {
public:
    enum class Wrapper : std::uint8_t { Gzip, Zlib };

    explicit DeflateDecoder(Wrapper wrapper = Wrapper::Gzip)
        : m_headerRead(wrapper == Wrapper::Zlib) {
        isal_inflate_init(&m_state);
        m_state.crc_flag = wrapper == Wrapper::Zlib ? ISAL_ZLIB : ISAL_GZIP_NO_HDR_VER;
    }

    Status decode(std::string_view& input, std::span<char>& output) override {
        // isal_inflate() can read the header too, but loses its place in one that comes in pieces.
        if (!m_headerRead) {
            const int result = callWithBuffers(m_state, input, output, [this] {
                return isal_read_gzip_header(&m_state, &m_header);
            });
            if (result != ISAL_DECOMP_OK)
                return result == ISAL_END_INPUT ? Status::Unfinished : Status::Damaged;
            m_headerRead = true;
        }
        const int result =
            callWithBuffers(m_state, input, output, [this] { return isal_inflate(&m_state); });
        if (result < 0 || result == ISAL_NEED_DICT)
            return Status::Damaged;
        if (m_state.block_state != ISAL_BLOCK_FINISH)
            return Status::Unfinished;
        // ISA-L reads up to eight bytes ahead, which is further than zlib's checksum reaches.
        if (m_state.crc_flag == ISAL_ZLIB) {
            const auto ahead = static_cast<std::size_t>(std::max(m_state.read_in_length, 0) / 8);
            input = {input.data() - ahead, input.size() + ahead};
        }
        return Status::Finished;
    }

private:
    inflate_state m_state{};
    isal_gzip_header m_header{};
    bool m_headerRead;
};

class ZstdDecoder final : public Decoder {
public:
    ZstdDecoder() : m_context(ZSTD_createDCtx()) {
        if (m_context == nullptr)
            throw std::bad_alloc();
        // For `zstd --long`. The window's pages count against the memory limit as they fill.
        ZSTD_DCtx_setParameter(m_context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ~ZstdDecoder() override { ZSTD_freeDCtx(m_context); }

    Status decode(std::string_view& input, std::span<char>& output) override {
        // A call that fails does not say what it wrote. So each gets only the input that it asked
        // for, which is one block or the checksum, and none while output is held back.
        ZSTD_inBuffer from{input.data(), 0, 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        std::size_t result = m_outputWasFull ? ZSTD_decompressStream(m_context, &to, &from) : 1;
        if (to.pos == 0 && result != 0 && ZSTD_isError(result) == 0) {
            from.size = std::min(input.size(), m_wantedBytes);
            result = ZSTD_decompressStream(m_context, &to, &from);
        }
        m_wantedBytes = result;
        m_outputWasFull = to.pos == to.size;
        input.remove_prefix(from.pos);
        output = output.subspan(to.pos);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            throw std::bad_alloc();
        if (ZSTD_isError(result) != 0)
            return Status::Damaged;
        return result == 0 ? Status::Finished : Status::Unfinished;
    }

private:
    ZSTD_DCtx* m_context;
    std::size_t m_wantedBytes = 1;
    bool m_outputWasFull = false;
};

// libarchive's filters for xz and bzip2 are not used. They drop the last 64 KiB that they unpacked
// when a file is cut off (all of a small trace), and cannot go on when a followed file grows.
class XzDecoder final : public Decoder {
public:
    XzDecoder() {
        if (lzma_stream_decoder(&m_stream, UINT64_MAX, 0) != LZMA_OK)
            throw std::bad_alloc();
    }
    ~XzDecoder() override { lzma_end(&m_stream); }

    Status decode(std::string_view& input, std::span<char>& output) override {
        switch (callWithBuffers(m_stream, input, output,
                                [this] { return lzma_code(&m_stream, LZMA_RUN); })) {
        case LZMA_OK:
        case LZMA_BUF_ERROR:
            return Status::Unfinished;
        case LZMA_STREAM_END:
            return Status::Finished;
        case LZMA_MEM_ERROR:
            throw std::bad_alloc();
        default:
            return Status::Damaged;
        }
    }

private:
    lzma_stream m_stream{};
};

class Bzip2Decoder final : public Decoder {
public:
    Bzip2Decoder() {
        if (BZ2_bzDecompressInit(&m_stream, 0, 0) != BZ_OK)
            throw std::bad_alloc();
    }
    ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&m_stream); }

    Status decode(std::string_view& input, std::span<char>& output) override {
        switch (callWithBuffers(m_stream, input, output,
                                [this] { return BZ2_bzDecompress(&m_stream); })) {
        case BZ_OK:
            return Status::Unfinished;
        case BZ_STREAM_END:
            return Status::Finished;
        case BZ_MEM_ERROR:
            throw std::bad_alloc();
        default:
            return Status::Damaged;
        }
    }

private:
    bz_stream m_stream{};
};

bool startsGzip(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

bool startsZstd(std::string_view bytes) {
    // pzstd puts a skippable frame first.
    const bool skippable =
        bytes.size() >= 4 && (bytes[0] & 0xf0) == 0x50 && bytes.substr(1, 3) == "\x2a\x4d\x18";
    return skippable || bytes.starts_with("\x28\xb5\x2f\xfd");
}

bool startsXz(std::string_view bytes) {
    return bytes.starts_with("\xfd\x37zXZ\0"sv);
}

bool startsBzip2(std::string_view bytes) {
    // "BZh" alone could start a text, so the mark of a block or of the end must follow.
    return bytes.size() >= kCodecMagicBytes && bytes.starts_with("BZh") &&
           (bytes.substr(4, 6) == "1AY&SY" || bytes.substr(4, 6) == "\x17\x72\x45\x38\x50\x90");
}

template <typename Kind>
std::unique_ptr<Decoder> newDecoderOf() {
    return std::make_unique<Kind>();
}

} // namespace

std::unique_ptr<Decoder> newZlibDecoder() {
    return std::make_unique<DeflateDecoder>(DeflateDecoder::Wrapper::Zlib);
}

std::unique_ptr<Decoder> newBzip2Decoder() {
    return newDecoderOf<Bzip2Decoder>();
}

std::unique_ptr<Decoder> newZstdDecoder() {
    return newDecoderOf<ZstdDecoder>();
}

const Codec* findCodec(std::string_view head) {
    static constexpr std::array kCodecs = {
        Codec{"gzip", startsGzip, newDecoderOf<DeflateDecoder>},
        Codec{"zstd", startsZstd, newDecoderOf<ZstdDecoder>},
        Codec{"xz", startsXz, newDecoderOf<XzDecoder>},
        Codec{"bzip2", startsBzip2, newDecoderOf<Bzip2Decoder>},
    };
    for (const Codec& codec : kCodecs) {
        if (codec.startsMember(head))
            return &codec;
    }
    return nullptr;
}

} // namespace stallview
