#include "core/formats/chrome/metadata.h"

#include "core/base/text.h"
#include "core/formats/chrome/json_cursor.h"
#include "core/formats/chrome/recorded_waits.h"
#include "core/formats/event_format.h"

#include <algorithm>

namespace stallview::chrome {
namespace {

// Facts are for people to read: embedded logs and source files are left out.
constexpr std::size_t kMaxFacts = 200;
constexpr std::size_t kMaxFactBytes = 1000;
constexpr std::size_t kMaxFlattenedBytes = std::size_t{64} << 10;

Value valueOfJson(std::string_view json) {
    if (json.starts_with('"'))
        return textOf(json);
    if (json == "null")
        return {};
    if (json.find_first_not_of("-0123456789") == std::string_view::npos) {
        if (const auto integer = integerOf(json))
            return *integer;
    } else if (const auto real = realOf(json)) {
        return *real;
    }
    std::string text;
    appendMinified(text, json);
    return text;
}

} // namespace

void Metadata::addEvent(const MetadataEvent& event, Diagnostics& diagnostics) {
    if (event.name == kRecordedRuleEvent)
        return readRecordedRule(event.arguments, diagnostics);
    if (event.name == kRecordedOverflowEvent) {
        m_wholeThreads[{event.pid, event.tid}] = memberOf(event.arguments, "of");
        return;
    }
    if (event.name == kRecordedRoleEvent) {
        const std::int64_t role = integerOf(memberOf(event.arguments, "role")).value_or(-1);
        Naming& thread = m_facts.threads[{event.pid, event.tid}];
        thread.owner = memberOf(event.arguments, "owner");
        if (role >= 0 && role <= static_cast<std::int64_t>(LaneRole::Overhead))
            thread.role = static_cast<LaneRole>(role);
        return;
    }
    const bool ofProcess = event.name.starts_with("process_");
    const auto naming = [&]() -> Naming& {
        return ofProcess ? m_facts.processes[event.pid] : m_facts.threads[{event.pid, event.tid}];
    };
    const bool isName = event.name == "process_name" || event.name == "thread_name";
    const bool isOrder = event.name == "process_sort_index" || event.name == "thread_sort_index";
    for (const auto& [key, value] : membersOf(event.arguments)) {
        if (key == "start_time_since_epoch_in_micros") {
            if (!m_smdebugStart) {
                m_smdebugStart = microsecondsOf(value);
                addFact(std::string(key), value);
            }
        } else if (isName) {
            if (key == "name")
                naming().name = trimmed(textOf(value));
        } else if (isOrder) {
            if (key == "sort_index")
                naming().sortIndex = integerOf(value).value_or(0);
        } else if (event.name == "process_labels") {
            if (key == "labels")
                naming().labels = trimmed(textOf(value));
        } else {
            addFact(event.name + "." + unescapedJson(key), value);
        }
    }
}

void Metadata::addMember(const std::string& key, std::string_view json, Diagnostics& diagnostics) {
    if (key == "stackFrames") {
        auto frames = std::make_shared<StackFrames>(*m_frames);
        readStackFrames(json, *frames);
        m_frames = std::move(frames);
    } else if (key == "samples") {
        for (const JsonMember& sample : membersOf(json))
            addSample(sample.value, diagnostics);
    } else if (key == "systemTraceEvents") {
        if (json.size() > 2)
            diagnostics.note({"system_trace", "the system trace (systemTraceEvents) is not shown"});
    } else if (key == "traceEvents") {
        diagnostics.warn({"events_not_a_list", "traceEvents is not a list"});
    } else if (key == "deviceProperties") {
        for (const JsonMember& device : membersOf(json)) {
            if (const std::string_view name = memberOf(device.value, "name"); !name.empty())
                addFact("device", name);
        }
    } else if (!json.starts_with('{')) {
        addFact(key, json);
    } else if (json.size() <= kMaxFlattenedBytes) {
        for (const JsonMember& inner : membersOf(json))
            addFact(key + "." + unescapedJson(inner.key), inner.value);
    }

    if (key == "baseTimeNanoseconds")
        m_kinetoBase = integerOf(json);
    else if (key == "viztracer_metadata")
        m_vizTracerBase = integerOf(memberOf(json, "baseTimeNanoseconds"));
    else if (key == "beginningOfTime")
        m_clangBase = microsecondsOf(json);
    else if (key == "distributedInfo")
        m_rank = integerOf(memberOf(json, "rank"));
}

void Metadata::addFact(const std::string& key, std::string_view json) {
    Value value = valueOfJson(json);
    if (const auto* text = std::get_if<std::string>(&value); text && text->size() > kMaxFactBytes)
        return;
    const auto known = std::find_if(m_facts.meta.begin(), m_facts.meta.end(),
                                    [&](const auto& fact) { return fact.first == key; });
    if (known != m_facts.meta.end())
        known->second = std::move(value);
    else if (m_facts.meta.size() < kMaxFacts)
        m_facts.meta.emplace_back(key, std::move(value));
}

void Metadata::addSample(std::string_view json, Diagnostics& diagnostics) {
    Sample sample{.tid = "0", .name = "sample"};
    std::optional<Nanos> time;
    std::string frame;
    std::string others;
    for (const auto& [key, value] : membersOf(json)) {
        if (key == "ts")
            time = microsecondsOf(value);
        else if (key == "pid")
            sample.pid = textOf(value);
        else if (key == "tid")
            sample.tid = textOf(value);
        else if (key == "name")
            sample.name = textOf(value);
        else if (key == "sf")
            frame = value;
        else
            others.append(others.empty() ? "{\"" : ",\"").append(key).append("\":").append(value);
    }
    if (!time || !isValidTime(*time))
        return diagnostics.warn(
            {"sample_without_time", "samples with no usable time (ts) were skipped"});
    if (!others.empty())
        others += '}';
    sample.time = *time;
    sample.arguments = frame.empty() ? others : withStack(others, frame, {});
    m_facts.samples.push_back(std::move(sample));
}

void Metadata::readRecordedRule(std::string_view arguments, Diagnostics& diagnostics) {
    const std::vector<JsonMember> members = membersOf(arguments);
    const Nanos threshold = integerOf(memberOf(members, "threshold_ns")).value_or(0);
    m_facts.recordedRule = {
        textOf(memberOf(members, "rule")), std::clamp<Nanos>(threshold, 0, kTimeLimit),
        memberOf(members, "inclusive") == "1", memberOf(members, "automatic") == "1"};
    for (const std::string_view key : {kConvertedFromKey, std::string_view("world_size")}) {
        if (const std::string_view value = memberOf(members, key); !value.empty())
            addFact(std::string(key), value);
    }
    if (const std::string_view node = memberOf(members, "node"); !node.empty())
        m_origin.node = textOf(node);
    if (memberOf(members, "cut_short") == "1")
        diagnostics.warn({"cut_original", "the file was converted from one that was cut short"});
}

void Metadata::rejoinThreads(std::vector<TrackKey>& tracks) const {
    if (m_wholeThreads.empty())
        return;
    for (TrackKey& track : tracks) {
        const auto whole = m_wholeThreads.find({track.pid, track.name});
        if (track.kind == TrackKey::Kind::Thread && whole != m_wholeThreads.end())
            track.name = whole->second;
    }
}

const FileFacts& Metadata::facts() {
    m_facts.hasPhases = m_origin.isSmdebug || m_smdebugStart;
    m_facts.node = m_rank && *m_rank >= 0 ? "rank " + std::to_string(*m_rank) : m_origin.node;
    m_facts.timeBase = 0;
    // The last of these that the file has wins.
    for (const auto& base :
         {m_origin.timeBase, m_clangBase, m_vizTracerBase, m_kinetoBase, m_smdebugStart})
        m_facts.timeBase = base.value_or(m_facts.timeBase);
    m_facts.presentArguments = [frames = m_frames](ArgumentStore store) {
        return presentedArguments(std::move(store), frames);
    };
    return m_facts;
}

} // namespace stallview::chrome
