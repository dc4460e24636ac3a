#pragma once

#include "core/formats/event_format.h"
#include "core/formats/pair_table.h"
#include "core/sqlite/table_scanner.h"

namespace stallview {

/// A slice's arguments. NULL and empty text are left out.
class RowArguments {
public:
    RowArguments() = default;
    RowArguments(const ScannedRow& row, const ColumnNames& columns);

    RowArguments& add(std::string_view key, const Value& value);
    RowArguments& add(const RowArguments& others);
    [[nodiscard]] bool empty() const noexcept { return m_members.empty(); }
    [[nodiscard]] std::string json() const;

private:
    std::string m_members; // each is followed by a comma
};

/// A correlation id, after the process within which it holds.
using LaunchId = std::pair<std::int64_t, std::int64_t>;
struct LaunchHash {
    /// Ids that follow each other stay neighbours, which suits the cache.
    std::size_t operator()(LaunchId id) const noexcept {
        constexpr std::size_t kSpread = 0x9E3779B97F4A7C15;
        return static_cast<std::size_t>(id.first) * kSpread + static_cast<std::size_t>(id.second);
    }
};

struct RowEvent {
    TrackKey track;
    std::string_view name;
    std::string_view category;
    std::optional<Nanos> start;
    std::optional<Nanos> end; ///< a slice without one is unfinished
    RowArguments arguments;
};

/// Makes a Trace of the events that a format finds in the rows of a database. Times are on the
/// file's own clock, and a row whose time is unusable is skipped with a warning.
class RowEvents {
public:
    RowEvents(std::string_view format, const Input& input);

    [[nodiscard]] FileFacts& facts() noexcept { return m_facts; }
    [[nodiscard]] Diagnostics& diagnostics() noexcept { return m_sink.diagnostics(); }
    /// Sets what is added to every later time.
    void setTimeBase(Nanos base) noexcept { m_base = base; }

    /// Names the group of a GPU, and returns the pid of its lanes. `owner` is the pid of the
    /// process that drives it, if that is known.
    std::string addGpu(std::int64_t number, std::string_view model, std::string_view owner);
    void noteUnshown(TableScanner& tables, const std::string& table);

    /// Every call and piece of work is announced before the first is added.
    void announceCall(LaunchId id, Nanos start);
    void announceWork(LaunchId id, Nanos start);

    /// The slice may overlap others if its track is of the kind Async.
    void addSlice(const RowEvent& event);
    /// Of nested calls with one id, the first to start is the launch.
    void addCall(RowEvent event, std::optional<LaunchId> id);
    void addWork(RowEvent event, std::optional<LaunchId> id);
    void addInstant(const RowEvent& event);
    void addCounterPoint(const std::string& pid, std::string_view series, std::optional<Nanos> time,
                         std::optional<double> value);

    [[nodiscard]] Trace finish(const Job& job);

private:
    struct Announced {
        Nanos firstCall = INT64_MAX;
        Nanos firstWork = INT64_MAX;
        std::int64_t number = 0;
    };

    void numberLaunches();
    void addCorrelated(RowEvent& event, LaunchId id);
    void addKeyedSlice(const RowEvent& event, std::uint64_t key);
    [[nodiscard]] std::optional<Nanos> onClock(std::optional<Nanos> time, std::string_view name);
    Event& append(Event::Kind kind, Nanos time, const RowEvent& event);
    void flush();

    EventSink m_sink;
    FileFacts m_facts;
    Nanos m_base = 0;
    EventBatch m_batch;
    PairTable m_labels; // of the batch
    PairTable m_tracks; // of the batch
    std::unordered_map<LaunchId, Announced, LaunchHash> m_launches;
    bool m_areLaunchesNumbered = false;
    std::uint64_t m_asyncCount = 0;
};

/// Returns the text of `key` in the metadata of a trace's first source, or nothing.
[[nodiscard]] std::string_view metaTextOf(const Trace& trace, std::string_view key);

} // namespace stallview
