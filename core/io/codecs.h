#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace stallview {

/// Unpacks one member (a frame or stream, in some formats' words) of a compressed file.
class Decoder {
public:
    enum class Status : std::uint8_t { Unfinished, Finished, Damaged };

    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    /// Moves the fronts of `input` and `output` past what it used. Both are under 4 GiB.
    virtual Status decode(std::string_view& input, std::span<char>& output) = 0;
};

struct Codec {
    std::string_view name;
    bool (*startsMember)(std::string_view bytes);
    std::unique_ptr<Decoder> (*newDecoder)();
};

/// Enough to tell whether a member starts.
inline constexpr std::size_t kCodecMagicBytes = 10;

// For packed data inside a file, which says itself what it is.
/// Its input must be one piece of memory, since it gives back what it read past the stream's end.
[[nodiscard]] std::unique_ptr<Decoder> newZlibDecoder();
[[nodiscard]] std::unique_ptr<Decoder> newBzip2Decoder();
[[nodiscard]] std::unique_ptr<Decoder> newZstdDecoder();

/// gzip, zstd, xz or bzip2, by the first bytes; null for anything else.
[[nodiscard]] const Codec* findCodec(std::string_view head);

} // namespace stallview
