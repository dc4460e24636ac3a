#include "core/formats/chrome/metadata.h"

#include "core/base/text.h"
#include "core/formats/chrome/json_cursor.h"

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

const Naming kUnnamed;

} // namespace

void Metadata::addEvent(const MetadataEvent& event) {
    const bool ofProcess = event.name.starts_with("process_");
    const auto naming = [&]() -> Naming& {
        return ofProcess ? m_processes[event.pid] : m_threads[{event.pid, event.tid}];
    };
    const bool isName = event.name == "process_name" || event.name == "thread_name";
    const bool isOrder = event.name == "process_sort_index" || event.name == "thread_sort_index";
    forEachChild(event.arguments, [&](std::string_view key, std::string_view value) {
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
            addFact(event.name + "." + unescaped(key), value);
        }
    });
}

void Metadata::addMember(const std::string& key, std::string_view json, Diagnostics& diagnostics) {
    if (key == "stackFrames") {
        auto frames = std::make_shared<StackFrames>(*m_frames);
        readStackFrames(json, *frames);
        m_frames = std::move(frames);
    } else if (key == "samples") {
        forEachChild(json, [&](std::string_view, std::string_view sample) {
            addSample(sample, diagnostics);
        });
    } else if (key == "systemTraceEvents") {
        if (json.size() > 2)
            diagnostics.note("the system trace (systemTraceEvents) is not shown");
    } else if (key == "traceEvents") {
        diagnostics.warn("traceEvents is not a list");
    } else if (key == "deviceProperties") {
        forEachChild(json, [&](std::string_view, std::string_view device) {
            if (const std::string name = memberOf(device, "name"); !name.empty())
                addFact("device", name);
        });
    } else if (!json.starts_with('{')) {
        addFact(key, json);
    } else if (json.size() <= kMaxFlattenedBytes) {
        forEachChild(json, [&](std::string_view inner, std::string_view value) {
            addFact(key + "." + unescaped(inner), value);
        });
    }

    if (key == "baseTimeNanoseconds")
        m_kinetoBase = integerOf(json);
    else if (key == "beginningOfTime")
        m_clangBase = microsecondsOf(json);
    else if (key == "distributedInfo")
        m_rank = integerOf(memberOf(json, "rank"));
}

void Metadata::addFact(const std::string& key, std::string_view json) {
    Value value = valueOfJson(json);
    if (const auto* text = std::get_if<std::string>(&value); text && text->size() > kMaxFactBytes)
        return;
    const auto known = std::find_if(m_facts.begin(), m_facts.end(),
                                    [&](const auto& fact) { return fact.first == key; });
    if (known != m_facts.end())
        known->second = std::move(value);
    else if (m_facts.size() < kMaxFacts)
        m_facts.emplace_back(key, std::move(value));
}

void Metadata::addSample(std::string_view json, Diagnostics& diagnostics) {
    Sample sample{.tid = "0", .name = "sample"};
    std::optional<Nanos> time;
    std::string frame;
    std::string others;
    forEachChild(json, [&](std::string_view key, std::string_view value) {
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
    });
    if (!time || !isValidTime(*time))
        return diagnostics.warn("samples with no usable time (ts) were skipped");
    if (!others.empty())
        others += '}';
    sample.time = *time;
    sample.arguments = frame.empty() ? others : withStack(others, frame, {});
    m_samples.push_back(std::move(sample));
}

const Naming& Metadata::process(const std::string& pid) const {
    const auto found = m_processes.find(pid);
    return found != m_processes.end() ? found->second : kUnnamed;
}

const Naming& Metadata::thread(const std::string& pid, const std::string& tid) const {
    const auto found = m_threads.find({pid, tid});
    return found != m_threads.end() ? found->second : kUnnamed;
}

std::string Metadata::phase(const std::string& pid) const {
    return process(pid).name.empty() ? "Unknown" : process(pid).name;
}

std::string Metadata::node() const {
    return m_rank && *m_rank >= 0 ? "rank " + std::to_string(*m_rank) : m_origin.node;
}

Nanos Metadata::timeBase() const {
    return m_smdebugStart.value_or(
        m_kinetoBase.value_or(m_clangBase.value_or(m_origin.timeBase.value_or(0))));
}

} // namespace stallview::chrome
