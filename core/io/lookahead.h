#pragma once

#include "core/io/byte_source.h"

#include <cstdint>
#include <string_view>

namespace stallview {

/// Lets one look at the next bytes of a source that cannot seek.
class Lookahead final : public ByteSource {
public:
    explicit Lookahead(ByteSource& source) : m_source(source) {}
    /// For a `source` that unpacks `packed`. Reading throws Error once one file's layers have
    /// unpacked to far more than a real trace does.
    Lookahead(ByteSource& source, Lookahead& packed)
        : m_source(source), m_outermost(packed.m_outermost ? packed.m_outermost : &packed) {}

    /// At least `count` bytes, or all there are for now. Good until the next peek() or read().
    std::string_view peek(std::size_t count);
    /// Passes over bytes that peek() gave.
    void skip(std::size_t count) noexcept;
    std::size_t read(std::span<char> buffer) override;

    /// How many bytes were read or skipped.
    [[nodiscard]] std::uint64_t position() const noexcept { return m_position; }

private:
    std::size_t readSource(std::span<char> buffer);

    ByteSource& m_source;
    Lookahead* m_outermost = nullptr;
    std::uint64_t m_unpacked = 0; // by every layer inside, if this is the outermost
    std::string m_buffer;
    std::size_t m_begin = 0;
    std::size_t m_end = 0;
    std::uint64_t m_position = 0;
};

} // namespace stallview
