#include "core/io/transcoder.h"

#include "core/base/error.h"

#include <cerrno>
#include <iconv.h>

namespace stallview {

const char* markedEncoding(std::string_view head) {
    using namespace std::string_view_literals;
    for (const auto& [mark, encoding] :
         {std::pair("\xff\xfe\0\0"sv, "UTF-32LE"), std::pair("\0\0\xfe\xff"sv, "UTF-32BE"),
          std::pair("\xff\xfe"sv, "UTF-16LE"), std::pair("\xfe\xff"sv, "UTF-16BE")}) {
        if (head.starts_with(mark))
            return encoding;
    }
    return nullptr;
}

Transcoder::Transcoder(Lookahead& input, const char* encoding)
    : m_input(input), m_unitBytes(std::string_view(encoding).starts_with("UTF-16") ? 2 : 4) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw Error(std::string("this system's iconv cannot read ") + encoding);
    m_converter.reset(converter, iconv_close);
}

bool Transcoder::convertMore() {
    constexpr std::size_t kLongestCharacter = 4;
    constexpr std::size_t kStepBytes = 4096;
    const std::string_view bytes = m_input.peek(kLongestCharacter).substr(0, kStepBytes);
    if (bytes.empty())
        return false;
    std::string text(2 * bytes.size(), '\0');
    char* from = const_cast<char*>(bytes.data());
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    const bool invalid =
        iconv(m_converter.get(), &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ;
    text.resize(text.size() - room);
    if (invalid) {
        text += "\uFFFD";
        left -= m_unitBytes;
    }
    m_input.skip(bytes.size() - left);
    m_converted = MemorySource(std::move(text));
    return left < bytes.size();
}

std::size_t Transcoder::read(std::span<char> buffer) {
    std::size_t filled = m_converted.read(buffer);
    while (filled < buffer.size() && convertMore())
        filled += m_converted.read(buffer.subspan(filled));
    return filled;
}

} // namespace stallview
