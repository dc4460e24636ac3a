#include "core/formats/chrome/event_decoder.h"

#include "core/formats/chrome/arguments.h"
#include "core/formats/chrome/json_cursor.h"
#include "core/formats/chrome/recorded_waits.h"
#include "core/import/argument_facts.h"

#include <bit>

namespace stallview::chrome {
namespace {

constexpr Trouble kUnknownPhase{"unknown_phase", "events with no known phase (ph) were skipped"};
constexpr Trouble kCounterNotANumber{"counter_not_a_number",
                                     "counter values that are not numbers were skipped"};

std::string_view idOrZero(std::string_view value) {
    return value.empty() || value.front() == 'n' ? "0" : unquoted(value);
}

/// The hash of an async or flow event's category, scope and id; empty if it has no id.
std::optional<std::uint64_t> identityOf(const EventFields& fields, std::uint64_t seed) {
    std::string_view id = fields[Field::Id];
    if (id.empty() && fields[Field::Id2].starts_with('{')) {
        // An object with one member, "local" or "global".
        const std::size_t colon = fields[Field::Id2].find(':');
        if (colon == std::string_view::npos)
            return {};
        if (fields[Field::Id2].substr(0, colon).find("\"local\"") != std::string_view::npos)
            seed = hashed(idOrZero(fields[Field::Pid]), seed);
        id = fields[Field::Id2].substr(skipSpace(fields[Field::Id2], colon + 1));
        id = id.substr(0, id.find_last_not_of("} \t\r\n") + 1);
    }
    if (id.empty() || id.front() == 'n')
        return {};
    return hashed(unquoted(id), hashed(unquoted(fields[Field::Scope]),
                                       hashed(unquoted(fields[Field::Category]), seed)));
}

/// Why a phase is not drawn; empty for one that is drawn or unknown.
std::optional<Trouble> setAsideNote(char phase) {
    switch (phase) {
    case 'N':
    case 'O':
    case 'D':
        return Trouble("object_events", "object events (N, O, D) are not shown");
    case 'V':
    case 'v':
        return Trouble("memory_dumps", "memory dumps (V, v) are not shown");
    case 'T':
    case 'p':
        return Trouble("async_steps", "async steps (T, p) are not shown");
    case 'c':
        return Trouble("clock_sync_events", "clock sync events (c) are not used");
    case '(':
    case ')':
        return Trouble("context_events", "context events are not shown");
    case '=':
        return Trouble("id_links", "id links (=) are not used");
    default:
        return {};
    }
}

} // namespace

inline Event& EventDecoder::add(Event::Kind kind, Nanos time, std::uint32_t label,
                                std::uint32_t track) {
    // Filled in place: copying a temporary that was just written field by field stalls the
    // processor.
    Event& event = m_batch.events.emplace_back();
    event.kind = kind;
    event.time = time;
    event.label = label;
    event.track = track;
    return event;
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
    m_metadataNames.clear();
    m_lastMetadata.clear();
}

// The compiler stops inlining in a unit as large as this folder, so it is told what is rare.
[[gnu::flatten]] void EventDecoder::decode(const EventFields& fields, std::uint64_t offset) {
    m_offset = offset;
    const char phase = fields[Field::Phase].size() == 3 && fields[Field::Phase][0] == '"'
                           ? fields[Field::Phase][1]
                           : '\0';
    if (phase == 'M' && unquoted(fields[Field::Name]) == kRecordedWaitEvent) {
        addRecordedWait(fields);
    } else if (phase == 'M') {
        addMetadata(fields);
    } else if (const std::optional<Trouble> note = setAsideNote(phase)) {
        m_batch.diagnostics.note(*note);
    } else if (phase == '\0' &&
               skipSpace(fields[Field::Whole], 1) + 1 == fields[Field::Whole].size()) {
        m_batch.diagnostics.note({"empty_events", "empty events were skipped"});
    } else if (phase == '\0') {
        skip(kUnknownPhase, fields);
    } else if (Nanos time = 0; readMicroseconds(fields[Field::Time], time) && isValidTime(time)) {
        decodeTimed(phase, fields, time);
    } else {
        skip({"no_time", "events with no usable time (ts) were skipped"}, fields);
    }
}

void EventDecoder::decodeTimed(char phase, const EventFields& fields, Nanos time) {
    switch (phase) {
    case 'X':
        return addComplete(fields, time);
    case 'B':
        return addSlice(Event::Kind::Begin, fields, time, 0);
    case 'E':
        add(Event::Kind::End, time, labelOf(Use::Slice, fields), threadOf(fields)).arguments =
            store(fields);
        return;
    case 'i':
    case 'I':
    case 'R':
        return addInstant(fields, time);
    case 'P':
        add(Event::Kind::Instant, time, labelOf(Use::Sample, fields), threadOf(fields)).arguments =
            store(fields);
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
        return skip(kUnknownPhase, fields);
    }
}

void EventDecoder::addComplete(const EventFields& fields, Nanos time) {
    Nanos duration = -1;
    if ((!unquoted(fields[Field::Duration]).empty() &&
         !readMicroseconds(fields[Field::Duration], duration)) ||
        duration > kTimeLimit - time)
        skip({"no_duration", "slices with no usable duration (dur) were skipped"}, fields);
    else if (duration < 0)
        addSlice(Event::Kind::Unfinished, fields, time, 0);
    else
        addSlice(Event::Kind::Complete, fields, time, duration);
}

void EventDecoder::addSlice(Event::Kind kind, const EventFields& fields, Nanos time,
                            Nanos duration) {
    const std::uint32_t track = threadOf(fields);
    const Use use = !fields[Field::Collective].empty()   ? Use::Collective
                    : !fields[Field::StepNumber].empty() ? Use::Step
                                                         : Use::Slice;
    const std::uint32_t label = labelOf(use, fields);
    const std::uint64_t key =
        fields[Field::Correlation].empty() ? 0 : correlationKey(fields[Field::Correlation]);
    Event& event = add(kind, time, label, track);
    event.duration = duration;
    event.key = key;
    event.arguments = store(fields);
    ++m_batch.sliceCount;

    const bool in = fields[Field::FlowIn] == "true";
    const bool out = fields[Field::FlowOut] == "true";
    if (fields[Field::BindId].empty() || (!in && !out))
        return;
    const Event::Kind point = !in   ? Event::Kind::FlowStart
                              : out ? Event::Kind::FlowStep
                                    : Event::Kind::FlowFinish;
    Event& flow = add(point, time, label, track);
    flow.key = hashed(unquoted(fields[Field::BindId]), 'X');
    flow.onLastSlice = true;
}

void EventDecoder::addInstant(const EventFields& fields, Nanos time) {
    const std::string_view scope = unquoted(fields[Field::InstantScope]);
    const std::uint32_t track =
        scope == "g"   ? trackOf(TrackKey::Kind::GlobalInstants, {}, {})
        : scope == "p" ? trackOf(TrackKey::Kind::ProcessInstants, idOrZero(fields[Field::Pid]), {})
                       : threadOf(fields);
    add(Event::Kind::Instant, time, labelOf(Use::Slice, fields), track).arguments = store(fields);
}

[[gnu::noinline]] void EventDecoder::addCounters(const EventFields& fields, Nanos time) {
    if (!fields[Field::Arguments].starts_with('{'))
        return m_batch.diagnostics.note(kCounterNotANumber);
    JsonCursor cursor(fields[Field::Arguments].data());
    cursor.object([&](std::string_view member) {
        const char* text = cursor.here();
        if (!cursor.skip(0))
            return false;
        const std::optional<double> value = realOf(cursor.since(text));
        if (!value) {
            m_batch.diagnostics.note(kCounterNotANumber);
            return true;
        }
        const std::string_view name = unquoted(fields[Field::Name]);
        m_scratch = name;
        if (!fields[Field::Id].empty())
            m_scratch.append(" [").append(unquoted(fields[Field::Id])).append("]");
        if (m_scratch.empty())
            m_scratch = member;
        else if (member != "value" && !member.empty())
            m_scratch.append(": ").append(member);
        add(Event::Kind::Counter, time, 0,
            trackOf(TrackKey::Kind::Counter, idOrZero(fields[Field::Pid]), m_scratch))
            .duration = std::bit_cast<Nanos>(*value);
        return true;
    });
}

void EventDecoder::addAsync(char phase, const EventFields& fields, Nanos time) {
    // The older S and F never pair with b and e.
    const std::optional<std::uint64_t> key = identityOf(fields, phase < 'a' ? 'S' : 'b');
    if (!key)
        return skip({"async_without_id", "async events with no id were skipped"}, fields);
    const Event::Kind kind = phase == 'n'                   ? Event::Kind::Instant
                             : phase == 'b' || phase == 'S' ? Event::Kind::AsyncBegin
                                                            : Event::Kind::AsyncEnd;
    m_batch.sliceCount += kind == Event::Kind::AsyncBegin ? 1 : 0;
    Event& event = add(kind, time, labelOf(Use::Async, fields),
                       trackOf(TrackKey::Kind::Async, idOrZero(fields[Field::Pid]),
                               unquoted(fields[Field::Category])));
    event.key = *key;
    event.arguments = store(fields);
}

void EventDecoder::addFlow(char phase, const EventFields& fields, Nanos time) {
    const std::optional<std::uint64_t> key =
        identityOf(fields, hashed(unquoted(fields[Field::Name]), 's'));
    if (!key)
        return skip({"flow_without_id", "flow events with no id were skipped"}, fields);
    const Event::Kind kind = phase == 's'   ? Event::Kind::FlowStart
                             : phase == 't' ? Event::Kind::FlowStep
                             : fields[Field::BindingPoint] == "\"e\""
                                 ? Event::Kind::FlowFinish
                                 : Event::Kind::FlowFinishAtNext;
    add(kind, time, labelOf(Use::Slice, fields), threadOf(fields)).key = *key;
}

void EventDecoder::addMetadata(const EventFields& fields) {
    const std::string_view pid = idOrZero(fields[Field::Pid]);
    const std::string_view tid = idOrZero(fields[Field::Tid]);
    const std::uint32_t name = m_metadataNames.numberOf(0, fields[Field::Name], {});
    if (name == m_lastMetadata.size()) {
        m_lastMetadata.emplace_back();
    } else if (const MetadataEvent& last = m_batch.metadata[m_lastMetadata[name]];
               last.pid == pid && last.tid == tid && last.arguments == fields[Field::Arguments]) {
        // Some profilers name a thread again with each of its slices.
        return;
    }
    m_lastMetadata[name] = m_batch.metadata.size();
    keepMetadata(fields);
}

[[gnu::noinline]] void EventDecoder::keepMetadata(const EventFields& fields) {
    m_batch.metadata.push_back(
        {textOf(fields[Field::Name]), unescapedJson(idOrZero(fields[Field::Pid])),
         unescapedJson(idOrZero(fields[Field::Tid])), std::string(fields[Field::Arguments])});
}

[[gnu::noinline]] void EventDecoder::addRecordedWait(const EventFields& fields) {
    const std::vector<JsonMember> members = membersOf(fields[Field::Arguments]);
    const auto number = [&members](std::string_view key) {
        return std::max<std::int64_t>(0, integerOf(memberOf(members, key)).value_or(0));
    };
    Nanos time = 0;
    if (!readMicroseconds(fields[Field::Time], time) || !isValidTime(time) ||
        number("dur_ns") > kTimeLimit - time)
        return skip({"damaged_wait", "recorded waits with no usable time were skipped"}, fields);
    const std::uint32_t label =
        labelOf(number("unfinished") != 0 ? Use::UnfinishedWait : Use::Wait,
                unquoted(memberOf(members, "name")), unquoted(memberOf(members, "kind")));
    Event& event = add(Event::Kind::RecordedWait, time, label, threadOf(fields));
    event.duration = number("dur_ns");
    event.key = static_cast<std::uint64_t>(number("slice"));
    event.arguments = static_cast<SliceId>(number("cause"));
}

[[gnu::noinline]] void EventDecoder::skip(Trouble trouble, const EventFields& fields) {
    m_batch.diagnostics.warn(trouble, excerpt(m_offset, fields[Field::Whole]));
}

std::uint32_t EventDecoder::labelOf(Use use, const EventFields& fields) {
    return labelOf(use, unquoted(fields[Field::Name]), unquoted(fields[Field::Category]));
}

std::uint32_t EventDecoder::labelOf(Use use, std::string_view name, std::string_view category) {
    const std::uint32_t number = m_labels.numberOf(static_cast<std::uint8_t>(use), name, category);
    if (number == m_batch.labels.size())
        addLabel(use, name, category);
    return number;
}

[[gnu::noinline]] void EventDecoder::addLabel(Use use, std::string_view name,
                                              std::string_view category) {
    m_batch.labels.push_back({unescapedJson(name), unescapedJson(category), use});
}

std::uint32_t EventDecoder::trackOf(TrackKey::Kind kind, std::string_view pid,
                                    std::string_view name) {
    const std::uint32_t number = m_tracks.numberOf(static_cast<std::uint8_t>(kind), pid, name);
    if (number == m_batch.tracks.size())
        addTrack(kind, pid, name);
    return number;
}

[[gnu::noinline]] void EventDecoder::addTrack(TrackKey::Kind kind, std::string_view pid,
                                              std::string_view name) {
    m_batch.tracks.push_back({kind, unescapedJson(pid), unescapedJson(name)});
}

std::uint32_t EventDecoder::threadOf(const EventFields& fields) {
    return trackOf(TrackKey::Kind::Thread, idOrZero(fields[Field::Pid]),
                   idOrZero(fields[Field::Tid]));
}

ArgumentRef EventDecoder::store(const EventFields& fields) {
    const std::string_view json = fields[Field::Arguments];
    if (fields.pattern == nullptr || !json.starts_with('{') || !fields[Field::Frame].empty() ||
        !fields[Field::Stack].empty())
        return storeText(fields);
    return *afterSpace(json.data() + 1) == '}' ? 0 : m_batch.arguments.add(json, *fields.pattern);
}

[[gnu::noinline]] ArgumentRef EventDecoder::storeText(const EventFields& fields) {
    std::string_view json = fields[Field::Arguments];
    if (json.starts_with('{')) {
        if (skipSpace(json, 1) + 1 == json.size())
            json = {};
    } else if (unquoted(json).empty()) {
        json = {};
    } else {
        json = m_scratch.assign("{\"value\":").append(json).append("}");
    }
    if (!fields[Field::Frame].empty() || !fields[Field::Stack].empty())
        return m_batch.arguments.add(withStack(json, fields[Field::Frame], fields[Field::Stack]));
    return json.empty() ? 0 : m_batch.arguments.add(json);
}

} // namespace stallview::chrome
