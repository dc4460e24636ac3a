#include "core/formats/chrome/event_parser.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/formats/chrome/json_repair.h"
#include "core/io/byte_source.h"

#include <fmt/format.h>

namespace stallview::chrome {

void checkEventSize(std::size_t size, std::uint64_t offset) {
    if (size > kMaxRecordBytes)
        throw Error(fmt::format("byte {}: an event is larger than the limit of {}", offset,
                                formatBytes(kMaxRecordBytes)));
}

std::size_t EventParser::parse(std::string_view text, std::uint64_t offset, Path path) {
    m_decoder.reset();
    const std::size_t strict = path == Path::Fast ? parseStrict(text, offset) : 0;
    const std::size_t end = parseStepwise(text, strict, offset);
    batch().arguments.seal();
    return end;
}

std::size_t EventParser::parseStrict(std::string_view text, std::uint64_t offset) {
    std::optional<JsonCursor> cursor = m_index.scan(text);
    if (!cursor)
        return 0;
    std::size_t backslash = text.find('\\');
    while (true) {
        while (cursor->take(',')) {
        }
        const std::size_t begin = cursor->position();
        EventFields fields;
        if (!fields.read(*cursor))
            return begin;
        checkEventSize(fields.whole.size(), offset + begin);
        while (backslash < begin + fields.whole.size()) {
            const std::size_t length = escapeLength(text.substr(backslash));
            if (length == 0)
                return begin;
            backslash = text.find('\\', backslash + length);
        }
        m_decoder.decode(fields, offset + begin);
    }
}

std::size_t EventParser::parseStepwise(std::string_view text, std::size_t at,
                                       std::uint64_t offset) {
    Diagnostics& diagnostics = batch().diagnostics;
    while (true) {
        at = std::min(text.find_first_not_of(", \t\r\n", at), text.size());
        if (at == text.size() || text[at] == ']')
            return at;
        const Repair repair = text[at] == '{' ? repairValue(text, at, offset, m_repaired)
                                              : Repair{Repair::Outcome::Damaged};
        if (repair.outcome == Repair::Outcome::Incomplete)
            return at;

        if (repair.outcome == Repair::Outcome::Damaged) {
            const std::size_t length = findEventStart(text.substr(at));
            if (length == std::string_view::npos)
                return at;
            diagnostics.warn(kDamagedEvents, excerpt(offset + at, text.substr(at, length)));
            at += length;
            continue;
        }

        const std::string_view original = text.substr(at, repair.end - at);
        checkEventSize(original.size(), offset + at);
        if (repair.mendedString)
            diagnostics.warn("strings with stray backslashes, control characters or invalid UTF-8 "
                             "were repaired",
                             excerpt(offset + at, original));
        if (repair.mendedNumber)
            diagnostics.note("NaN and Infinity are kept as text");
        std::optional<JsonCursor> cursor = m_index.scan(m_repaired);
        if (EventFields fields; cursor && fields.read(*cursor))
            m_decoder.decode(fields, offset + at);
        else
            diagnostics.warn(kDamagedEvents, excerpt(offset + at, original));
        at = repair.end;
    }
}

} // namespace stallview::chrome
