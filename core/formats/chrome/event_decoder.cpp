#include "core/formats/chrome/event_decoder.h"

#include "core/formats/chrome/arguments.h"
#include "core/formats/chrome/launches.h"

#include <bit>

namespace stallview::chrome {
namespace {

/// Where the member called `key` goes; null for one that is not used. `args` is read apart.
[[gnu::always_inline]] inline std::string_view* fieldFor(EventFields& fields,
                                                         std::string_view key) {
    const auto is = [key](const auto& word) {
        return key.size() == sizeof word - 1 && std::memcmp(key.data(), word, sizeof word - 1) == 0;
    };
    switch (key.size()) {
    case 1:
        return is("s") ? &fields.instantScope : nullptr;
    case 2:
        return is("ph")   ? &fields.phase
               : is("ts") ? &fields.time
               : is("id") ? &fields.id
               : is("bp") ? &fields.bindingPoint
               : is("sf") ? &fields.frame
                          : nullptr;
    case 3:
        return is("cat")   ? &fields.category
               : is("pid") ? &fields.pid
               : is("tid") ? &fields.tid
               : is("dur") ? &fields.duration
               : is("id2") ? &fields.id2
                           : nullptr;
    default:
        return is("name")       ? &fields.name
               : is("scope")    ? &fields.scope
               : is("stack")    ? &fields.stack
               : is("bind_id")  ? &fields.bindId
               : is("flow_in")  ? &fields.flowIn
               : is("flow_out") ? &fields.flowOut
                                : nullptr;
    }
}

std::string_view idOrZero(std::string_view value) {
    return value.empty() || value.front() == 'n' ? "0" : unquoted(value);
}

/// The hash of an async or flow event's category, scope and id; empty if it has no id.
std::optional<std::uint64_t> identityOf(const EventFields& fields, std::uint64_t seed) {
    std::string_view id = fields.id;
    if (id.empty() && fields.id2.starts_with('{')) {
        // An object with one member, "local" or "global".
        const std::size_t colon = fields.id2.find(':');
        if (colon == std::string_view::npos)
            return {};
        if (fields.id2.substr(0, colon).find("\"local\"") != std::string_view::npos)
            seed = hashed(idOrZero(fields.pid), seed);
        id = fields.id2.substr(skipSpace(fields.id2, colon + 1));
        id = id.substr(0, id.find_last_not_of("} \t\r\n") + 1);
    }
    if (id.empty() || id.front() == 'n')
        return {};
    return hashed(unquoted(id),
                  hashed(unquoted(fields.scope), hashed(unquoted(fields.category), seed)));
}

/// Why a phase is not drawn; empty for one that is drawn or unknown.
std::string_view setAsideNote(char phase) {
    switch (phase) {
    case 'N':
    case 'O':
    case 'D':
        return "object events (N, O, D) are not shown";
    case 'V':
    case 'v':
        return "memory dumps (V, v) are not shown";
    case 'T':
    case 'p':
        return "async steps (T, p) are not shown";
    case 'c':
        return "clock sync events (c) are not used";
    case '(':
    case ')':
        return "context events are not shown";
    case '=':
        return "id links (=) are not used";
    default:
        return {};
    }
}

} // namespace

bool EventFields::read(JsonCursor& cursor) {
    JsonCursor at = cursor;
    const char* begin = at.here();
    const bool valid = at.object([&](std::string_view key) __attribute__((always_inline)) {
        if (std::string_view* field = fieldFor(*this, key))
            return at.value(*field, 1);
        if (key != "args")
            return at.skip(1);
        if (at.peek() != '{')
            return at.value(arguments, 1);
        argumentsCursor = at;
        const char* opening = at.here();
        const auto member = [&](std::string_view inner) __attribute__((always_inline)) {
            return inner == "correlation" ? at.value(correlation, 2) : at.skip(2);
        };
        if (!at.object(member))
            return false;
        arguments = at.since(opening);
        return true;
    });
    if (valid) {
        whole = at.since(begin);
        cursor = at;
    }
    return valid;
}

void EventDecoder::reset() {
    m_batch.events.clear();
    m_batch.labels.clear();
    m_batch.tracks.clear();
    m_batch.metadata.clear();
    m_batch.arguments = {};
    m_batch.diagnostics = {};
    m_batch.sliceCount = 0;
    m_labels.clear();
    m_tracks.clear();
}

void EventDecoder::decode(const EventFields& fields, std::uint64_t offset) {
    m_offset = offset;
    const char phase = fields.phase.size() == 3 && fields.phase[0] == '"' ? fields.phase[1] : '\0';
    if (phase == 'M') {
        m_batch.metadata.push_back({textOf(fields.name), unescaped(idOrZero(fields.pid)),
                                    unescaped(idOrZero(fields.tid)),
                                    std::string(fields.arguments)});
    } else if (const std::string_view note = setAsideNote(phase); !note.empty()) {
        m_batch.diagnostics.note(note);
    } else if (phase == '\0' && skipSpace(fields.whole, 1) + 1 == fields.whole.size()) {
        m_batch.diagnostics.note("empty events were skipped");
    } else if (phase == '\0') {
        skip("events with no known phase (ph) were skipped", fields);
    } else if (const auto time = microsecondsOf(fields.time); time && isValidTime(*time)) {
        decodeTimed(phase, fields, *time);
    } else {
        skip("events with no usable time (ts) were skipped", fields);
    }
}

void EventDecoder::decodeTimed(char phase, const EventFields& fields, Nanos time) {
    switch (phase) {
    case 'X':
        return addComplete(fields, time);
    case 'B':
        return addSlice(Event::Kind::Begin, fields, time, 0);
    case 'E':
        m_batch.events.push_back({time, 0, 0, labelOf(Use::Slice, fields), threadOf(fields),
                                  store(fields), Event::Kind::End});
        return;
    case 'i':
    case 'I':
    case 'R':
        return addInstant(fields, time);
    case 'P':
        m_batch.events.push_back({time, 0, 0, labelOf(Use::Sample, fields), threadOf(fields),
                                  store(fields), Event::Kind::Instant});
        return;
    case 'C':
        return addCounters(fields, time);
    case 'b':
    case 'e':
    case 'n':
    case 'S':
    case 'F':
        return addAsync(phase, fields, time);
    case 's':
    case 't':
    case 'f':
        return addFlow(phase, fields, time);
    default:
        return skip("events with no known phase (ph) were skipped", fields);
    }
}

void EventDecoder::addComplete(const EventFields& fields, Nanos time) {
    const std::optional<Nanos> duration =
        unquoted(fields.duration).empty() ? -1 : microsecondsOf(fields.duration);
    if (!duration || *duration > kTimeLimit - time)
        skip("slices with no usable duration (dur) were skipped", fields);
    else if (*duration < 0)
        addSlice(Event::Kind::Unfinished, fields, time, 0);
    else
        addSlice(Event::Kind::Complete, fields, time, *duration);
}

void EventDecoder::addSlice(Event::Kind kind, const EventFields& fields, Nanos time,
                            Nanos duration) {
    const std::uint32_t track = threadOf(fields);
    const std::uint32_t label = labelOf(Use::Slice, fields);
    const std::uint64_t key = fields.correlation.empty() ? 0 : correlationKey(fields.correlation);
    m_batch.events.push_back({time, duration, key, label, track, store(fields), kind});
    ++m_batch.sliceCount;

    const bool in = fields.flowIn == "true";
    const bool out = fields.flowOut == "true";
    if (fields.bindId.empty() || (!in && !out))
        return;
    const Event::Kind point = !in   ? Event::Kind::FlowStart
                              : out ? Event::Kind::FlowStep
                                    : Event::Kind::FlowFinish;
    m_batch.events.push_back(
        {time, 0, hashed(unquoted(fields.bindId), 'X'), label, track, 0, point, true});
}

void EventDecoder::addInstant(const EventFields& fields, Nanos time) {
    const std::string_view scope = unquoted(fields.instantScope);
    const std::uint32_t track =
        scope == "g"   ? trackOf(TrackKey::Kind::GlobalInstants, {}, {})
        : scope == "p" ? trackOf(TrackKey::Kind::ProcessInstants, idOrZero(fields.pid), {})
                       : threadOf(fields);
    m_batch.events.push_back(
        {time, 0, 0, labelOf(Use::Slice, fields), track, store(fields), Event::Kind::Instant});
}

void EventDecoder::addCounters(const EventFields& fields, Nanos time) {
    if (!fields.argumentsCursor)
        return m_batch.diagnostics.note("counter values that are not numbers were skipped");
    JsonCursor cursor = *fields.argumentsCursor;
    cursor.object([&](std::string_view member) {
        std::string_view text;
        if (!cursor.value(text, 0))
            return false;
        const std::optional<double> value = realOf(text);
        if (!value) {
            m_batch.diagnostics.note("counter values that are not numbers were skipped");
            return true;
        }
        const std::string_view name = unquoted(fields.name);
        m_scratch = name;
        if (!fields.id.empty())
            m_scratch.append(" [").append(unquoted(fields.id)).append("]");
        if (m_scratch.empty())
            m_scratch = member;
        else if (member != "value" && !member.empty())
            m_scratch.append(": ").append(member);
        m_batch.events.push_back({time, std::bit_cast<Nanos>(*value), 0, 0,
                                  trackOf(TrackKey::Kind::Counter, idOrZero(fields.pid), m_scratch),
                                  0, Event::Kind::Counter});
        return true;
    });
}

void EventDecoder::addAsync(char phase, const EventFields& fields, Nanos time) {
    // The older S and F never pair with b and e.
    const std::optional<std::uint64_t> key = identityOf(fields, phase < 'a' ? 'S' : 'b');
    if (!key)
        return skip("async events with no id were skipped", fields);
    const Event::Kind kind = phase == 'n'                   ? Event::Kind::Instant
                             : phase == 'b' || phase == 'S' ? Event::Kind::AsyncBegin
                                                            : Event::Kind::AsyncEnd;
    m_batch.sliceCount += kind == Event::Kind::AsyncBegin ? 1 : 0;
    m_batch.events.push_back(
        {time, 0, *key, labelOf(Use::Async, fields),
         trackOf(TrackKey::Kind::Async, idOrZero(fields.pid), unquoted(fields.category)),
         store(fields), kind});
}

void EventDecoder::addFlow(char phase, const EventFields& fields, Nanos time) {
    const std::optional<std::uint64_t> key = identityOf(fields, hashed(unquoted(fields.name), 's'));
    if (!key)
        return skip("flow events with no id were skipped", fields);
    const Event::Kind kind = phase == 's'                     ? Event::Kind::FlowStart
                             : phase == 't'                   ? Event::Kind::FlowStep
                             : fields.bindingPoint == "\"e\"" ? Event::Kind::FlowFinish
                                                              : Event::Kind::FlowFinishAtNext;
    m_batch.events.push_back(
        {time, 0, *key, labelOf(Use::Slice, fields), threadOf(fields), 0, kind});
}

void EventDecoder::skip(std::string_view message, const EventFields& fields) {
    m_batch.diagnostics.warn(message, excerpt(m_offset, fields.whole));
}

std::uint32_t EventDecoder::labelOf(Use use, const EventFields& fields) {
    const std::string_view name = unquoted(fields.name);
    const std::string_view category = unquoted(fields.category);
    const std::uint32_t number = m_labels.numberOf(static_cast<std::uint8_t>(use), name, category);
    if (number == m_batch.labels.size()) {
        BatchLabel label{unescaped(name), unescaped(category)};
        label.state =
            use == Use::Async ? state::Async : m_classifier.stateOf(label.name, label.category);
        label.flags = use == Use::Sample ? Label::Sample : 0;
        label.isRuntime = isRuntimeCategory(label.category);
        m_batch.labels.push_back(std::move(label));
    }
    return number;
}

std::uint32_t EventDecoder::trackOf(TrackKey::Kind kind, std::string_view pid,
                                    std::string_view name) {
    const std::uint32_t number = m_tracks.numberOf(static_cast<std::uint8_t>(kind), pid, name);
    if (number == m_batch.tracks.size())
        m_batch.tracks.push_back({kind, unescaped(pid), unescaped(name)});
    return number;
}

std::uint32_t EventDecoder::threadOf(const EventFields& fields) {
    return trackOf(TrackKey::Kind::Thread, idOrZero(fields.pid), idOrZero(fields.tid));
}

ArgumentRef EventDecoder::store(const EventFields& fields) {
    std::string_view json = fields.arguments;
    if (json.starts_with('{')) {
        if (skipSpace(json, 1) + 1 == json.size())
            json = {};
    } else if (unquoted(json).empty()) {
        json = {};
    } else {
        json = m_scratch.assign("{\"value\":").append(json).append("}");
    }
    if (!fields.frame.empty() || !fields.stack.empty())
        return m_batch.arguments.add(withStack(json, fields.frame, fields.stack));
    return json.empty() ? 0 : m_batch.arguments.add(json);
}

} // namespace stallview::chrome
