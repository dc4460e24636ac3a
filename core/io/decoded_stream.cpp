#include "core/io/decoded_stream.h"

#include "core/base/error.h"
#include "core/io/transcoder.h"

namespace stallview {

DecodedStream::DecodedStream(Lookahead& stored, const Job& job) : m_top(&stored) {
    // A web server may compress a compressed file again. A file can also unpack to itself.
    constexpr std::size_t kMaxCompressions = 4;
    constexpr std::size_t kMarkBytes = 16;
    while (const Codec* codec = findCodec(m_top->peek(kMarkBytes))) {
        if (m_decompressors.size() == kMaxCompressions)
            throw Error("the file is compressed more than " + std::to_string(kMaxCompressions) +
                        " times over");
        auto decompressor = std::make_unique<Decompressor>(*codec, *m_top, job);
        m_decompressors.push_back(decompressor.get());
        addLayer(std::move(decompressor));
    }
    if (const char* encoding = markedEncoding(m_top->peek(kMarkBytes)))
        addLayer(std::make_unique<Transcoder>(*m_top, encoding));
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    while (m_top->peek(kByteOrderMark.size()).starts_with(kByteOrderMark)) {
        m_top->skip(kByteOrderMark.size());
        m_verbatim = false;
    }
}

void DecodedStream::addLayer(std::unique_ptr<ByteSource> layer) {
    auto lookahead = std::make_unique<Lookahead>(*layer, *m_top);
    m_top = lookahead.get();
    m_layers.push_back(std::move(layer));
    m_layers.push_back(std::move(lookahead));
    m_verbatim = false;
}

void DecodedStream::skipRest() {
    while (const std::size_t count = m_top->peek(1).size())
        m_top->skip(count);
}

std::optional<Damage> DecodedStream::damage(bool inputEnded) const {
    // Damage to an outer layer explains any in the inner ones, but never excuses a wrong checksum.
    std::optional<Damage> worst;
    for (const Decompressor* decompressor : m_decompressors) {
        std::optional<Damage> found = decompressor->damage(inputEnded);
        if (found && found->kind == Damage::Kind::Corrupt)
            return found;
        if (!worst)
            worst = std::move(found);
    }
    return worst;
}

} // namespace stallview
