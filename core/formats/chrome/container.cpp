#include "core/formats/chrome/container.h"

#include "core/base/error.h"
#include "core/formats/chrome/json_repair.h"

#include <algorithm>
#include <array>
#include <utility>

namespace stallview::chrome {
namespace {

constexpr std::string_view kEventsKey = "\"traceEvents\"";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr Trouble kStrayText{"stray_text", "text that is no part of the trace was skipped"};
constexpr std::size_t kNowhere = std::string_view::npos;

/// The first character after `at` that is not white space; NUL at the end.
char nextAfter(std::string_view text, std::size_t at) {
    at = skipSpace(text, at + 1);
    return at < text.size() ? text[at] : '\0';
}

bool startsJson(std::string_view text, std::size_t at) {
    return (text[at] == '{' && nextAfter(text, at) == '"') ||
           (text[at] == '[' && nextAfter(text, at) == '{');
}

/// Where reading can go on after text that is no part of a trace, or kNowhere.
std::size_t endOfOtherText(std::string_view text) {
    bool startsLine = false;
    for (std::size_t at = 1; at < text.size(); ++at) {
        if (isJsonSpace(text[at])) {
            startsLine = startsLine || text[at] == '\n';
            continue;
        }
        if ((startsLine && startsJson(text, at)) || text.substr(at).starts_with(kEventsKey) ||
            (text[at] == '{' && looksLikeEventStart(text, at)))
            return at;
        startsLine = false;
    }
    return kNowhere;
}

struct Member {
    Repair::Outcome outcome = Repair::Outcome::Whole;
    std::string key;
    std::size_t value = 0; ///< where it starts
};

/// Reads `"key":` at `at`.
Member memberAt(std::string_view text, std::size_t at, std::uint64_t offset) {
    if (at >= text.size())
        return {Repair::Outcome::Incomplete};
    if (text[at] != '"')
        return {Repair::Outcome::Damaged};
    std::string key;
    const Repair repair = repairValue(text, at, offset, key);
    if (repair.outcome != Repair::Outcome::Whole)
        return {repair.outcome};
    const std::size_t colon = skipSpace(text, repair.end);
    if (colon < text.size() && text[colon] != ':')
        return {Repair::Outcome::Damaged};
    const std::size_t value = skipSpace(text, colon + 1);
    if (value >= text.size())
        return {Repair::Outcome::Incomplete};
    return {Repair::Outcome::Whole, textOf(key), value};
}

enum class Shape : std::uint8_t { Header, Event, Other, Damaged, Undecided };

/// What the object that starts `text` is, by the first key that tells.
Shape shapeOfObject(std::string_view text, std::uint64_t offset, std::string& scratch) {
    for (std::size_t at = 1;;) {
        at = skipSeparators(text, at);
        if (text.substr(at).starts_with('}'))
            return Shape::Other;
        const Member member = memberAt(text, at, offset);
        if (member.key == "traceEvents")
            return Shape::Header;
        if (member.key == "ph")
            return Shape::Event;
        const Repair repair = member.outcome == Repair::Outcome::Whole
                                  ? repairValue(text, member.value, offset, scratch)
                                  : Repair{member.outcome};
        if (repair.outcome != Repair::Outcome::Whole)
            return repair.outcome == Repair::Outcome::Damaged ? Shape::Damaged : Shape::Undecided;
        at = repair.end;
    }
}

bool hasKey(std::string_view text, std::string_view quotedKey) {
    for (std::size_t at = 0; (at = text.find(quotedKey, at)) != kNowhere; ++at) {
        if (nextAfter(text, at + quotedKey.size() - 1) == ':')
            return true;
    }
    return false;
}

} // namespace

bool looksLikeTrace(std::string_view head) {
    head.remove_prefix(skipSpace(head, 0));
    if (head.empty() || head.front() == '<')
        return false;
    if (head.front() == '[') {
        const std::size_t next = skipSpace(head, 1);
        if (next == head.size() || (head[next] == ']' && skipSpace(head, next + 1) == head.size()))
            return true;
    }
    if (!startsJson(head, 0)) {
        // Every key that gives a trace away is in quotes, and a log of numbers has none.
        if (head.find('"') == kNowhere)
            return false;
        const std::size_t start = endOfOtherText(head);
        if (start == kNowhere || head.substr(0, start).find('\0') != kNowhere)
            return false;
        head.remove_prefix(start);
    }
    if ((hasKey(head, "\"ph\"") && (hasKey(head, "\"ts\"") || hasKey(head, "\"pid\""))) ||
        hasKey(head, kEventsKey))
        return true;
    // These can fill the whole head before the first event.
    static constexpr std::array<std::string_view, 4> kLargeMembers = {
        "\"stackFrames\"", "\"systemTraceEvents\"", "\"deviceProperties\"",
        "\"viztracer_metadata\""};
    return head.front() == '{' &&
           std::any_of(kLargeMembers.begin(), kLargeMembers.end(),
                       [&](std::string_view key) { return hasKey(head, key); });
}

void Container::add(std::string_view text, const Job& job) {
    // Reading a huge value takes a few copies of it, all between two checkpoints.
    constexpr std::size_t kHugeBytes = 4 << 20;
    constexpr std::size_t kCopies = 4;
    if (m_pending.size() > kHugeBytes)
        job.requireMemory(kCopies * (m_pending.size() + text.size()));
    m_pending += text;
    // Trying again only at twice the size keeps the cost of a huge value linear.
    if (m_pending.size() >= m_retrySize)
        drain();
}

void Container::drain() {
    std::string_view text = padded(m_pending);
    while (!text.empty()) {
        std::optional<std::size_t> length = 1;
        if (!isJsonSpace(text.front()) && text.front() != ',') {
            length = m_place == Place::Events    ? readEvents(text)
                     : m_place == Place::Members ? readMember(text)
                                                 : readOutside(text);
        }
        if (!length)
            break;
        text.remove_prefix(*length);
        m_offset += *length;
    }
    if (m_place == Place::Events)
        checkEventSize(text.size(), m_offset);
    m_pending = std::string(text);
    m_retrySize = 2 * m_pending.size();
    std::string().swap(m_scratch);
}

std::optional<std::size_t> Container::readOutside(std::string_view text) {
    if (text.starts_with(kByteOrderMark))
        return kByteOrderMark.size();
    if (text.front() == '}' && m_foundTrace)
        return 1;
    if (text.starts_with(kEventsKey)) {
        m_place = Place::Members;
        return 0;
    }
    if (text.front() == '[' || text.front() == '{') {
        const std::size_t next = skipSpace(text, 1);
        if (next == text.size())
            return {};
        const bool isArray = text.front() == '[' && (text[next] == '{' || text[next] == ']');
        const Shape shape =
            text.front() == '{' ? shapeOfObject(text, m_offset, m_scratch) : Shape::Damaged;
        if (shape == Shape::Undecided)
            return {};
        if ((shape == Shape::Header || isArray) && std::exchange(m_isClosed, false))
            m_sink.startDocument();
        if (shape == Shape::Header) {
            m_place = Place::Members;
            return 1;
        }
        if (isArray || shape == Shape::Event) {
            m_place = Place::Events;
            m_inObject = m_inObject && !isArray;
            m_inArray = isArray;
            m_foundTrace = true;
            return isArray ? 1 : 0;
        }
    }
    const std::size_t length = endOfOtherText(text);
    if (length == kNowhere) {
        checkEventSize(text.size(), m_offset);
        return {};
    }
    const std::string example = excerpt(m_offset, text.substr(0, length));
    if (m_foundTrace || startsJson(text, 0))
        m_sink.diagnostics().warn(kStrayText, example);
    else
        m_sink.diagnostics().note({"leading_text", "text before the trace was skipped"}, example);
    return length;
}

std::optional<std::size_t> Container::readMember(std::string_view text) {
    if (text.front() == '}') {
        m_place = Place::Outside;
        m_isClosed = true;
        return 1;
    }
    const Member member = memberAt(text, 0, m_offset);
    if (member.key == "traceEvents" && text[member.value] == '[') {
        m_place = Place::Events;
        m_inObject = m_inArray = m_foundTrace = true;
        return member.value + 1;
    }
    const Repair repair = member.outcome == Repair::Outcome::Whole
                              ? repairValue(text, member.value, m_offset, m_scratch)
                              : Repair{member.outcome};
    if (repair.outcome == Repair::Outcome::Incomplete)
        return {};
    if (repair.outcome == Repair::Outcome::Damaged) {
        m_place = Place::Outside;
        // Outside would take the key for a fresh start.
        return text.starts_with(kEventsKey) ? 1 : 0;
    }
    m_sink.addMember(member.key, m_scratch);
    return repair.end;
}

std::optional<std::size_t> Container::readEvents(std::string_view text) {
    if (text.front() == ']') {
        m_place = m_inObject ? Place::Members : Place::Outside;
        m_inArray = false;
        m_isClosed = !m_inObject;
        return 1;
    }
    const std::size_t length = m_parser.parse(text, m_offset);
    if (length == 0)
        return {};
    m_sink.addEvents(m_parser.batch());
    return length;
}

void Container::finish() {
    drain();
    Diagnostics& diagnostics = m_sink.diagnostics();
    if (m_place == Place::Events && !m_pending.empty()) {
        const bool isCut = m_pending.front() == '{' &&
                           repairValue(padded(m_pending), 0, m_offset, m_scratch).outcome ==
                               Repair::Outcome::Incomplete;
        // After a damaged last event, what closes the list is the last "}]" or "null]".
        std::size_t length = m_pending.size();
        for (std::size_t at = 0; !isCut && at < m_pending.size(); ++at) {
            if ((m_pending[at] == '}' || m_pending[at] == 'l') && nextAfter(m_pending, at) == ']')
                length = at + 1;
        }
        diagnostics.warn(
            isCut ? Trouble("cut_event", "the file ends inside an event, which was dropped")
                  : kDamagedEvents,
            excerpt(m_offset, std::string_view(m_pending).substr(0, length)));
        m_pending.erase(0, length);
        m_offset += length;
        drain();
    }
    if (!m_foundTrace && m_pending.starts_with('[') && skipSpace(m_pending, 1) == m_pending.size())
        return;
    if (!m_foundTrace && m_pending.empty())
        throw Error("no list of trace events was found");
    if (!m_foundTrace)
        throw Error("no whole trace event was found; " + excerpt(m_offset, m_pending));
    if (!m_pending.empty()) {
        diagnostics.warn(
            m_place == Place::Members
                ? Trouble("cut_value", "the file ends inside a value, which was dropped")
                : kStrayText,
            excerpt(m_offset, m_pending));
    } else if (m_inArray) {
        diagnostics.note(
            {"unclosed_list", "the list of events is not closed, so the trace may be incomplete"});
    }
}

} // namespace stallview::chrome
