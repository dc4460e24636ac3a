#pragma once

#include "core/base/job.h"
#include "core/io/codecs.h"
#include "core/io/damage.h"
#include "core/io/lookahead.h"

#include <optional>

namespace stallview {

/// Unpacks every member of a compressed stream. Damage ends the stream instead of throwing, so
/// that what came before it is kept.
class Decompressor final : public ByteSource {
public:
    Decompressor(const Codec& codec, Lookahead& input, Job job)
        : m_codec(codec), m_input(input), m_job(std::move(job)) {}

    std::size_t read(std::span<char> buffer) override;

    /// Data that stops short counts only if `inputEnded`: a followed file may still grow.
    [[nodiscard]] std::optional<Damage> damage(bool inputEnded) const;

private:
    bool startMember();

    const Codec& m_codec;
    Lookahead& m_input;
    Job m_job;
    std::unique_ptr<Decoder> m_decoder; // null between members
    bool m_starved = false;             // the input ran out inside a member or its first bytes
    std::optional<Damage> m_damage;
};

} // namespace stallview
