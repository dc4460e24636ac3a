#pragma once

#include "core/io/lookahead.h"

#include <memory>

namespace stallview {

/// iconv's name for the UTF-16 or UTF-32 whose byte order mark starts `head`, or null.
[[nodiscard]] const char* markedEncoding(std::string_view head);

/// Turns text into UTF-8. What is no character becomes U+FFFD.
class Transcoder final : public ByteSource {
public:
    Transcoder(Lookahead& input, const char* encoding);

    std::size_t read(std::span<char> buffer) override;

private:
    bool convertMore();

    Lookahead& m_input;
    std::size_t m_unitBytes;
    std::shared_ptr<void> m_converter;
    MemorySource m_converted;
};

} // namespace stallview
