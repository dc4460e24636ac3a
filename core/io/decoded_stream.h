#pragma once

#include "core/io/decompressor.h"

#include <vector>

namespace stallview {

/// What Format::recognises() is shown of a file.
inline constexpr std::size_t kHeadBytes = std::size_t{1} << 20;

/// Stored bytes as a reader wants them: decompressed, as UTF-8, and without a byte order mark.
/// What to undo is decided once, from the bytes that `stored` has at the start.
class DecodedStream {
public:
    DecodedStream(Lookahead& stored, const Job& job);

    [[nodiscard]] Lookahead& bytes() noexcept { return *m_top; }
    /// The next kHeadBytes, or all there are.
    [[nodiscard]] std::string_view head() { return m_top->peek(kHeadBytes).substr(0, kHeadBytes); }
    /// Whether bytes() are the stored bytes themselves.
    [[nodiscard]] bool isVerbatim() const noexcept { return m_verbatim; }
    /// Passes over what is left, because a checksum is checked only when its end is reached.
    void skipRest();
    /// See Decompressor::damage().
    [[nodiscard]] std::optional<Damage> damage(bool inputEnded) const;

private:
    void addLayer(std::unique_ptr<ByteSource> layer);

    std::vector<std::unique_ptr<ByteSource>> m_layers;
    std::vector<const Decompressor*> m_decompressors;
    Lookahead* m_top;
    bool m_verbatim = true;
};

} // namespace stallview
