#include "core/formats/chrome/event_parser.h"

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/formats/chrome/json_repair.h"
#include "core/io/byte_source.h"

#include <fmt/format.h>

namespace stallview::chrome {

namespace {

/// At least `least` bytes, up to where an event seems to start, or all of `text`. Any brace will do
/// when no likely one is near, since a wrong guess only costs time.
std::size_t windowLength(std::string_view text, std::size_t least) {
    const std::size_t likely = findEventStart(text.substr(0, 2 * least + 1024), least);
    return std::min(likely != std::string_view::npos ? likely : text.find('{', least), text.size());
}

} // namespace

void checkEventSize(std::size_t size, std::uint64_t offset) {
    if (size > kMaxRecordBytes)
        throw Error(fmt::format("byte {}: an event is larger than the limit of {}", offset,
                                formatBytes(kMaxRecordBytes)));
}

std::size_t EventParser::parse(std::string_view text, std::uint64_t offset) {
    // A window and its tokens fit in the processor's cache. They start small, since the events may
    // soon end, and are small again after trouble, since more may follow.
    constexpr std::size_t kLeastWindow = 256;
    constexpr std::size_t kLargestWindow = 32 << 10;
    // After this much of known forms, the next unknown one is likely to be alone.
    constexpr std::size_t kKnownRun = 1024;
    m_decoder.reset();
    std::size_t at = 0;
    for (std::size_t window = kLeastWindow;;) {
        at = skipSeparators(text, at);
        const std::size_t known = parseKnown(text.substr(at), offset + at);
        at += known;
        if (known >= kKnownRun)
            window = kLeastWindow;
        const std::string_view rest = text.substr(at);
        if (rest.empty() || rest.front() == ']')
            break;
        const std::size_t length = windowLength(rest, window);
        std::size_t taken = parseStrict(rest, length, offset + at);
        window = taken > length / 2 ? std::min(2 * window, kLargestWindow) : kLeastWindow;
        if (taken == 0)
            taken = parseOne(rest, offset + at);
        if (taken == 0)
            break;
        at += taken;
    }
    batch().arguments.seal();
    return at;
}

std::size_t EventParser::parseKnown(std::string_view text, std::uint64_t offset) {
    // In damaged text this is tried again at every brace, so it must give up soon.
    constexpr int kMostBraces = 16;
    if (!text.starts_with('{'))
        return 0;
    for (std::size_t begin = 0;;) {
        // The event is taken to end where a brace closes and another opens. If it does not, what
        // is cut out is no form.
        const std::string_view near = text.substr(begin, EventForms::kLongestEvent);
        std::size_t length = 0;
        std::size_t next = 0;
        int braces = 0;
        do {
            length = (near[next] == '}' ? next : near.find('}', next)) + 1;
            next = skipSeparators(near, length);
            if (length == 0 || next == near.size() || ++braces > kMostBraces)
                return begin;
        } while (near[next] != '{');

        const FieldPlaces* places = m_forms.find(near.substr(0, length));
        if (places == nullptr)
            return begin;
        m_decoder.decode({near.data(), places}, offset + begin);
        begin += next;
    }
}

std::size_t EventParser::parseStrict(std::string_view text, std::size_t length,
                                     std::uint64_t offset) {
    std::optional<JsonCursor> cursor = m_index.scan(text, length);
    if (!cursor)
        return 0;
    text = text.substr(0, length);
    std::size_t backslash = text.find('\\');
    // Some events have no form, and keep those around them on this path too.
    constexpr int kMostFruitlessLessons = 8;
    int fruitlessLessons = 0;
    FieldPlaces places;
    for (EventFields fields{.places = &places};;) {
        while (cursor->take(',')) {
        }
        const std::size_t begin = cursor->position();
        fields.text = cursor->here();
        if (!places.read(*cursor, fields.atArguments))
            return begin;
        checkEventSize(fields[Field::Whole].size(), offset + begin);
        while (backslash < begin + fields[Field::Whole].size()) {
            const std::size_t escape = escapeLength(text.substr(backslash));
            if (escape == 0)
                return begin;
            backslash = text.find('\\', backslash + escape);
        }
        m_decoder.decode(fields, offset + begin);
        if (fruitlessLessons < kMostFruitlessLessons)
            fruitlessLessons = m_forms.learn(fields) ? 0 : fruitlessLessons + 1;
    }
}

std::size_t EventParser::parseOne(std::string_view text, std::uint64_t offset) {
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
    if (parseStrict(padded(m_repaired), m_repaired.size(), offset) == 0)
        diagnostics.warn(kDamagedEvents, excerpt(offset, original));
    return repair.end;
}

} // namespace stallview::chrome
