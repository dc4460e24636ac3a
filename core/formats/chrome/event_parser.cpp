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

std::size_t EventParser::parse(std::string_view text, std::uint64_t offset) {
    // Where events seldom repeat, only some are looked up.
    constexpr unsigned kMostMisses = 64;
    constexpr unsigned kTryEvery = 8;
    m_decoder.reset();
    std::size_t at = 0;
    for (unsigned misses = 0;;) {
        at = skipSeparators(text, at);
        if (at == text.size() || text[at] == ']')
            break;
        const std::string_view rest(text.data() + at, text.size() - at);
        const bool triesForms = misses < kMostMisses || misses % kTryEvery == 0;
        if (const EventForms::Form* form = triesForms ? m_forms.find(rest) : nullptr) {
            m_decoder.decode({rest.data(), &form->places, form->arguments}, offset + at);
            at += form->size;
            misses = 0;
            continue;
        }
        ++misses;
        std::size_t taken = parseStrict(rest, offset + at);
        if (taken == 0)
            taken = parseDamaged(rest, offset + at);
        else if (triesForms)
            m_forms.learn(rest, m_places);
        if (taken == 0)
            break;
        at += taken;
    }
    batch().arguments.seal();
    return at;
}

std::size_t EventParser::parseStrict(std::string_view text, std::uint64_t offset) {
    const std::size_t length = m_places.read(text.data());
    checkEventSize(length, offset);
    if (length > 0)
        m_decoder.decode({text.data(), &m_places}, offset);
    return length;
}

std::size_t EventParser::parseDamaged(std::string_view text, std::uint64_t offset) {
    Diagnostics& diagnostics = batch().diagnostics;
    const Repair repair = text.front() == '{' ? repairValue(text, 0, offset, m_repaired)
                                              : Repair{Repair::Outcome::Damaged};
    if (repair.outcome == Repair::Outcome::Incomplete)
        return 0;
    if (repair.outcome == Repair::Outcome::Damaged) {
        const std::size_t length = findEventStart(text, 1);
        if (length == std::string_view::npos)
            return 0;
        diagnostics.warn(kDamagedEvents, excerpt(offset, text.substr(0, length)));
        return length;
    }

    const std::string_view original = text.substr(0, repair.end);
    checkEventSize(original.size(), offset);
    if (repair.mendedString)
        diagnostics.warn({"repaired_strings",
                          "strings with stray backslashes, control characters or invalid UTF-8 "
                          "were repaired"},
                         excerpt(offset, original));
    if (repair.mendedNumber)
        diagnostics.note({"not_a_number", "NaN and Infinity are kept as text"});
    if (parseStrict(padded(m_repaired), offset) == 0)
        diagnostics.warn(kDamagedEvents, excerpt(offset, original));
    return repair.end;
}

} // namespace stallview::chrome
