#pragma once

#include "core/io/lookahead.h"

#include <bit>
#include <optional>

namespace stallview {

/// The byte order of text that is UTF-16, by its byte order mark or by a run of ASCII at its start.
[[nodiscard]] std::optional<std::endian> utf16ByteOrder(std::string_view head);

/// Turns UTF-16 into UTF-8. Half a surrogate pair becomes U+FFFD.
class Utf16Source final : public ByteSource {
public:
    Utf16Source(Lookahead& input, std::endian order) : m_input(input), m_order(order) {}

    std::size_t read(std::span<char> buffer) override;

private:
    bool convertMore();

    Lookahead& m_input;
    std::endian m_order;
    std::string m_converted;
    std::size_t m_given = 0; // of m_converted
};

} // namespace stallview
