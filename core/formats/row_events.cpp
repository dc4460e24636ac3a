#include "core/formats/row_events.h"

#include "core/base/text.h"
#include "core/import/argument_facts.h"
#include "core/io/json_writer.h"

#include <bit>
#include <cassert>
#include <fmt/format.h>
#include <tuple>

namespace stallview {

RowArguments::RowArguments(const ScannedRow& row, const ColumnNames& columns) {
    for (const std::string_view column : columns)
        add(column, row.value(column));
}

RowArguments& RowArguments::add(std::string_view key, const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    if (std::holds_alternative<std::monostate>(value) || (text != nullptr && text->empty()))
        return *this;
    JsonWriter(m_members).key(key).value(value);
    m_members += ',';
    return *this;
}

RowArguments& RowArguments::add(const RowArguments& others) {
    m_members += others.m_members;
    return *this;
}

std::string RowArguments::json() const {
    assert(!empty());
    std::string object = '{' + m_members;
    object.back() = '}';
    return object;
}

RowEvents::RowEvents(std::string_view format, const Input& input)
    : m_sink(eventSinkFor(format, input)), m_facts{.hasFlowForEachLaunch = true} {}

std::string RowEvents::addGpu(std::int64_t number, std::string_view model, std::string_view owner) {
    std::string pid =
        std::string(owner) + (owner.empty() ? "gpu" : "/gpu") + std::to_string(number);
    // The model is always there, because the JSON of rocprof gives "GPU 0" a meaning of its own.
    if (const auto [naming, isNew] = m_facts.processes.try_emplace(pid); isNew)
        naming->second = {.name = fmt::format("GPU {} ({})", number, validUtf8(model)),
                          .sortIndex = 1};
    return pid;
}

void RowEvents::noteUnshown(TableScanner& tables, const std::string& table) {
    if (const std::int64_t rows = tables.rowCount(table); rows > 0)
        diagnostics().note({"tables_not_shown", "some tables of events are not shown"},
                           fmt::format("{}: {} rows", validUtf8(table), rows));
}

void RowEvents::announceCall(LaunchId id, Nanos start) {
    assert(!m_areLaunchesNumbered);
    Nanos& first = m_launches[id].firstCall;
    first = std::min(first, start);
}

void RowEvents::announceWork(LaunchId id, Nanos start) {
    assert(!m_areLaunchesNumbered);
    Nanos& first = m_launches[id].firstWork;
    first = std::min(first, start);
}

/// The sink needs ids that are unique in the file and count up with time, as one process's do.
void RowEvents::numberLaunches() {
    m_areLaunchesNumbered = true;
    bool hasOneProcess = true;
    for (auto& [id, launch] : m_launches) {
        launch.number = id.second;
        hasOneProcess = hasOneProcess && id.first == m_launches.begin()->first.first;
    }
    if (hasOneProcess)
        return;
    std::vector<std::tuple<Nanos, LaunchId, Announced*>> byTime;
    byTime.reserve(m_launches.size());
    for (auto& [id, launch] : m_launches)
        byTime.emplace_back(std::min(launch.firstCall, launch.firstWork), id, &launch);
    std::ranges::sort(byTime);
    std::int64_t number = 0;
    for (const auto& [time, id, launch] : byTime)
        launch->number = ++number;
}

void RowEvents::addCall(RowEvent event, std::optional<LaunchId> id) {
    if (id && m_launches[*id].firstCall == event.start)
        addCorrelated(event, *id);
    else
        addSlice(event);
}

void RowEvents::addWork(RowEvent event, std::optional<LaunchId> id) {
    if (id)
        addCorrelated(event, *id);
    else
        addSlice(event);
}

void RowEvents::addCorrelated(RowEvent& event, LaunchId id) {
    if (!m_areLaunchesNumbered)
        numberLaunches();
    const Announced& launch = m_launches[id];
    event.arguments.add("correlation", launch.number);
    if (launch.number != id.second)
        event.arguments.add("recorded correlation", id.second);
    addKeyedSlice(event, correlationKey(std::to_string(launch.number)));
}

void RowEvents::addSlice(const RowEvent& event) {
    addKeyedSlice(event, 0);
}

void RowEvents::addKeyedSlice(const RowEvent& event, std::uint64_t key) {
    const std::optional<Nanos> start = onClock(event.start, event.name);
    if (!start)
        return;
    const bool isFinished = event.end && event.end >= event.start;
    const std::optional<Nanos> end = isFinished ? onClock(event.end, event.name) : start;
    if (!end)
        return;
    if (event.track.kind == TrackKey::Kind::Async) {
        append(Event::Kind::AsyncBegin, *start, event).key = ++m_asyncCount;
        ++m_batch.sliceCount;
        if (isFinished)
            append(Event::Kind::AsyncEnd, *end, {event.track, event.name, event.category}).key =
                m_asyncCount;
        return;
    }
    Event& slice =
        append(isFinished ? Event::Kind::Complete : Event::Kind::Unfinished, *start, event);
    slice.duration = *end - *start;
    slice.key = key;
    ++m_batch.sliceCount;
}

void RowEvents::addInstant(const RowEvent& event) {
    if (const std::optional<Nanos> time = onClock(event.start, event.name))
        append(Event::Kind::Instant, *time, event);
}

void RowEvents::addCounterPoint(const std::string& pid, std::string_view series,
                                std::optional<Nanos> time, std::optional<double> value) {
    if (!value)
        diagnostics().note(
            {"counter_not_a_number", "counter values that are not numbers were skipped"});
    else if (const std::optional<Nanos> at = onClock(time, series))
        append(Event::Kind::Counter, *at, {{TrackKey::Kind::Counter, pid, std::string(series)}})
            .duration = std::bit_cast<Nanos>(*value);
}

std::optional<Nanos> RowEvents::onClock(std::optional<Nanos> time, std::string_view name) {
    constexpr std::size_t kLongestExample = 80;
    if (time && isValidTime(saturatingAdd(*time, m_base)))
        return *time + m_base;
    diagnostics().warn({"no_time", "rows with no usable time were skipped"},
                       elided(validUtf8(name), kLongestExample));
    return {};
}

Event& RowEvents::append(Event::Kind kind, Nanos time, const RowEvent& event) {
    using Use = BatchLabel::Use;
    constexpr std::size_t kEventsPerBatch = 1 << 16;
    if (m_batch.events.size() >= kEventsPerBatch)
        flush();
    const TrackKey& key = event.track;
    const bool isAsync = key.kind == TrackKey::Kind::Async;
    const std::uint32_t label = m_labels.numberOf(isAsync ? 1 : 0, event.category, event.name);
    if (label == m_batch.labels.size())
        m_batch.labels.push_back(
            {validUtf8(event.name), validUtf8(event.category), isAsync ? Use::Async : Use::Slice});
    const std::uint32_t track =
        m_tracks.numberOf(static_cast<std::uint8_t>(key.kind), key.pid, key.name);
    if (track == m_batch.tracks.size())
        m_batch.tracks.push_back({key.kind, key.pid, validUtf8(key.name)});
    return m_batch.events.emplace_back(Event{
        .time = time,
        .label = label,
        .track = track,
        .arguments = event.arguments.empty() ? 0 : m_batch.arguments.add(event.arguments.json()),
        .kind = kind});
}

void RowEvents::flush() {
    m_sink.add(m_batch);
    m_batch = {};
    m_labels.clear();
    m_tracks.clear();
}

Trace RowEvents::finish(const Job& job) {
    flush();
    m_launches.clear();
    return m_sink.finish(m_facts, job);
}

std::string_view metaTextOf(const Trace& trace, std::string_view key) {
    for (const auto& [name, value] : trace.sources.front().meta) {
        if (const auto* text = std::get_if<std::string>(&value); text != nullptr && name == key)
            return *text;
    }
    return {};
}

} // namespace stallview
