#include "core/formats/perfetto/perfetto_format.h"

#include "core/formats/event_format.h"
#include "core/formats/perfetto/framing.h"
#include "core/formats/perfetto/sequences.h"
#include "core/formats/streamed_format.h"
#include "core/io/pipeline.h"

#include <algorithm>
#include <atomic>

namespace stallview {
namespace perfetto {
namespace {

/// Whether it has a field that tells a packet from the start of another kind of protobuf file.
bool isTypicalPacket(std::string_view bytes) {
    using namespace packet_field;
    constexpr std::array kTypical = {kTimestamp,   kSequence,    kTrackEvent,
                                     kZlibPackets, kZstdPackets, kTrack};
    bool isTypical = false;
    for (Message packet(bytes); packet.next(); packet.skip())
        isTypical |= std::find(kTypical.begin(), kTypical.end(), packet.field()) != kTypical.end();
    return isTypical;
}

/// A compressed packet can be longer than the head, or than what has been written so far.
bool startsCompressed(std::string_view head) {
    try {
        const char* start = head.data() + 1;
        protozero::skip_varint(&start, head.data() + head.size());
        Message packet({start, head.data() + head.size()});
        return packet.next() && (packet.field() == packet_field::kZlibPackets ||
                                 packet.field() == packet_field::kZstdPackets);
    } catch (const protozero::exception&) {
        return false;
    }
}

/// The format has no magic number, and its first byte is a newline.
bool looksLikeTrace(std::string_view head) {
    constexpr int kPacketsTried = 10;
    constexpr int kFewestBeforeDamage = 3;
    if (!head.starts_with('\n'))
        return false;
    std::string_view rest = head;
    std::string_view packet;
    Framing framing{};
    bool isTypical = false;
    int count = 0;
    try {
        for (; count < kPacketsTried && (framing = takePacket(rest, packet)) == Framing::Whole;
             ++count)
            isTypical |= isTypicalPacket(packet);
    } catch (const protozero::exception&) {
        framing = Framing::Damaged;
    }
    if (count == 0 && framing == Framing::Cut)
        isTypical = startsCompressed(head);
    // Lines of text can decode as packets by chance.
    const auto isBinary = [](char byte) { return static_cast<unsigned char>(byte) < '\a'; };
    return isTypical && (framing <= Framing::Cut || count >= kFewestBeforeDamage) &&
           std::any_of(head.begin(), head.end(), isBinary);
}

/// Cuts the file between packets, decodes the pieces on every thread, and hands them on in order.
class PacketReader final : public Reader {
public:
    explicit PacketReader(const Input& input)
        : m_chunkBytes(std::max<std::size_t>(input.options.chunkBytes, 1)), m_sequences(input) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& afterChunk) override {
        std::vector<Chunk> chunks(pipelineSlots(job));
        m_isDry = false;
        runPipeline(job, {[&](std::size_t slot) { return fill(source, chunks[slot]); },
                          [&](std::size_t slot) { chunks[slot].decodeSome(job); },
                          [&](std::size_t slot) {
                              consume(chunks[slot], job);
                              if (afterChunk)
                                  afterChunk();
                          }});
    }

    std::optional<Trace> snapshot(const Job& job) override { return m_sequences.snapshot(job); }

    Trace finish(const Job& job) override {
        return m_sequences.finish(m_tail.empty() ? std::nullopt : std::optional(m_offset), job);
    }

private:
    struct Chunk {
        void decodeSome(const Job& job) { rest = piece.decode(rest, end - rest.size(), job); }

        std::string buffer; // never shrinks, so that it is not zeroed again
        std::string_view rest;
        std::uint64_t end = 0; // in the file
        Piece piece;
    };

    bool fill(ByteSource& source, Chunk& chunk) {
        if (m_isDry)
            return false;
        // Doubling keeps the copying of a long packet in proportion to it.
        const std::size_t wanted = m_tail.size() + std::max(m_chunkBytes, m_tail.size());
        if (chunk.buffer.size() < wanted)
            chunk.buffer.resize(wanted + m_chunkBytes / 16);
        std::size_t size = m_tail.copy(chunk.buffer.data(), m_tail.size());
        while (size < wanted && !m_isDry) {
            const std::size_t count = source.read({chunk.buffer.data() + size, wanted - size});
            m_isDry = count == 0;
            size += count;
        }
        // What follows damage is still taken from the source, or a follower would never catch up.
        const std::string_view bytes(chunk.buffer.data(), m_isBroken ? 0 : size);
        std::string_view rest = bytes;
        std::string_view packet;
        Framing framing{};
        while ((framing = takePacket(rest, packet)) == Framing::Whole) {
        }
        if (framing > Framing::Cut)
            m_isBroken = true;
        m_tail = framing == Framing::Cut ? rest : "";
        chunk.rest = bytes.substr(0, bytes.size() - m_tail.size());
        chunk.end = m_offset += chunk.rest.size();
        return size > 0;
    }

    void consume(Chunk& chunk, const Job& job) {
        m_sequences.add(chunk.piece, job);
        while (!chunk.rest.empty() && !m_sequences.isBroken()) {
            chunk.decodeSome(job);
            m_sequences.add(chunk.piece, job);
        }
        if (m_sequences.isBroken())
            m_isBroken = true;
    }

    std::size_t m_chunkBytes;
    Sequences m_sequences;
    std::atomic<bool> m_isBroken = false;
    // Only fill() uses these while reading.
    std::string m_tail;
    std::uint64_t m_offset = 0; // of m_tail
    bool m_isDry = false;
};

class PerfettoFormat final : public EventFormat<StreamedFormat> {
public:
    std::string_view id() const override { return "perfetto"; }
    std::string_view title() const override { return "Perfetto trace"; }
    bool recognises(std::string_view head) const override { return looksLikeTrace(head); }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return std::make_unique<PacketReader>(input);
    }
};

} // namespace
} // namespace perfetto

const Format& perfettoFormat() {
    static const perfetto::PerfettoFormat format;
    return format;
}

} // namespace stallview
