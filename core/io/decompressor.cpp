#include "core/io/decompressor.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {

bool Decompressor::startMember() {
    std::string_view next = m_input.peek(kCodecMagicBytes);
    // Zeros may pad the space between members and after the last.
    while (next.starts_with('\0')) {
        m_job.checkpoint();
        m_input.skip(std::min(next.find_first_not_of('\0'), next.size()));
        next = m_input.peek(kCodecMagicBytes);
    }
    if (m_codec.startsMember(next)) {
        m_decoder = m_codec.newDecoder();
        return true;
    }
    if (next.size() >= kCodecMagicBytes)
        m_damage = {Damage::Kind::TrailingBytes,
                    fmt::format("other bytes follow the {} data and were left out", m_codec.name),
                    m_input.position()};
    m_starved = !next.empty();
    return false;
}

std::size_t Decompressor::read(std::span<char> buffer) {
    // bzip2 takes tens of milliseconds for this much, which bounds the wait for a checkpoint.
    constexpr std::size_t kStepBytes = std::size_t{512} << 10;
    std::size_t filled = 0;
    while (filled < buffer.size() && !m_damage && (m_decoder || startMember())) {
        m_job.checkpoint();
        const std::string_view offered = m_input.peek(1).substr(0, kStepBytes);
        const std::size_t room = std::min(buffer.size() - filled, kStepBytes);
        std::string_view input = offered;
        std::span<char> output = buffer.subspan(filled, room);
        const Decoder::Status status = m_decoder->decode(input, output);
        m_input.skip(offered.size() - input.size());
        filled += room - output.size();

        const bool stuck = status == Decoder::Status::Unfinished &&
                           input.size() == offered.size() && output.size() == room;
        m_starved = stuck && offered.empty();
        if (m_starved)
            break;
        if (status == Decoder::Status::Finished)
            m_decoder.reset();
        else if (stuck || status == Decoder::Status::Damaged)
            m_damage = {Damage::Kind::Corrupt,
                        fmt::format("the {} data fails its checks, so any value in it may be wrong",
                                    m_codec.name),
                        m_input.position()};
    }
    return filled;
}

std::optional<Damage> Decompressor::damage(bool inputEnded) const {
    if (m_damage || !inputEnded || !m_starved)
        return m_damage;
    return Damage{Damage::Kind::Incomplete,
                  fmt::format("the {} data is cut off before its end", m_codec.name),
                  m_input.position()};
}

} // namespace stallview
