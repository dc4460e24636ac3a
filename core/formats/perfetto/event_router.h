#pragma once

#include "core/formats/perfetto/amd_tools.h"
#include "core/formats/perfetto/clocks.h"
#include "core/formats/perfetto/piece.h"
#include "core/formats/perfetto/track_table.h"
#include "core/import/event_sink.h"

namespace stallview::perfetto {

/// A name and category, and their numbers in the batch that last used them.
struct EventLabel : std::enable_shared_from_this<EventLabel> {
    std::uint64_t batch = 0;
    std::array<std::uint32_t, 5> numbers{}; ///< for each use, from 1

    amd::Work work = amd::Work::None;
    bool isUnknown = false; ///< its name is an id that nothing defined
    std::string name;
    std::string category;
};

/// An event that no longer depends on its sequence.
struct ResolvedEvent : TrackEvent {
    amd::Placement device;
    std::uint64_t era = 0; ///< stands for its sequence since that last cleared its state
    std::uint64_t offset = 0;
};

/// Puts events on the trace's clock and on lanes, and hands them to the sink. A descriptor or a
/// snapshot may follow the events that need it, which wait for it here.
class EventRouter {
public:
    EventRouter(EventSink& sink, TrackTable& tracks, Diagnostics& diagnostics)
        : m_sink(sink), m_tracks(tracks), m_diagnostics(diagnostics) {}

    [[nodiscard]] const TraceClock& clock() const noexcept { return m_clock; }

    void add(const ResolvedEvent& event, EventLabel& label, std::span<const FlowMention> flows);
    void addSnapshot(const ClockSnapshot& snapshot);
    void trackWasDescribed(std::uint64_t uuid);
    /// The file has ended, so no event waits any longer.
    void stopWaiting(const Job& job);
    void flush();

    [[nodiscard]] std::uint64_t waitingCount() const noexcept { return m_waitingCount; }

private:
    struct WaitingEvent {
        ResolvedEvent event;
        std::shared_ptr<EventLabel> label;
        std::vector<FlowMention> flows;
    };
    using Queues = std::map<std::uint64_t, std::deque<WaitingEvent>>;

    void wait(Queues& queues, std::uint64_t key, const ResolvedEvent& event, EventLabel& label,
              std::span<const FlowMention> flows);
    void release(Queues& queues, std::uint64_t key);
    void route(const ResolvedEvent& event, Nanos time, Track& track, EventLabel& label,
               std::span<const FlowMention> flows);
    void addBegin(const ResolvedEvent& event, Nanos time, Track& track, EventLabel& label);
    // These two return false for a slice that is only inside device work.
    [[nodiscard]] bool beginsWork(const ResolvedEvent& event, Nanos time, Track& track,
                                  EventLabel& label);
    [[nodiscard]] bool endsWork(Nanos time, Track& track);
    void addEnd(Nanos time, Track& track, EventLabel& label);
    [[nodiscard]] bool addComplete(const ResolvedEvent& event, Nanos time, Track& track,
                                   EventLabel& label);
    void addInstant(const ResolvedEvent& event, Nanos time, Track& track, EventLabel& label);
    void addCounterPoint(const ResolvedEvent& event, Nanos time, Track& track,
                         const EventLabel& label);
    [[nodiscard]] bool addWithId(const ResolvedEvent& event, Nanos time, Track& track,
                                 EventLabel& label);

    Event& append(Event::Kind kind, Nanos time, std::uint32_t label, LaneKey& lane);
    std::uint32_t numberOf(EventLabel& label, bool isAsync, amd::Work work = amd::Work::None);
    void addToBatch(LaneKey& lane);
    std::uint32_t addToBatch(const EventLabel& label, bool isAsync, amd::Work work);

    EventSink& m_sink;
    TrackTable& m_tracks;
    Diagnostics& m_diagnostics;
    TraceClock m_clock;
    EventBatch m_batch;
    EventLabel m_nameless;
    std::uint64_t m_batchNumber = 1;
    Queues m_awaitingTrack;
    Queues m_awaitingClock;
    std::uint64_t m_waitingCount = 0;
    bool m_mayWait = true;
    /// The sums of incremental counters, by era and track.
    std::map<std::pair<std::uint64_t, std::uint64_t>, double> m_sums;
};

/// Counts an event that was lost or repaired, with its place in the file.
void warnAt(Diagnostics& diagnostics, Trouble trouble, std::uint64_t offset);

inline constexpr Trouble kNoTime{"no_time", "events with no usable time were skipped"};

} // namespace stallview::perfetto
