#pragma once

#include "core/base/job.h"
#include "core/formats/cmssw/step.h"
#include "core/model/table.h"
#include "core/model/trace.h"

namespace stallview::cmssw {

struct JobEvent {
    EventId id;
    TimeRange range;
    LaneId lane = 0;
    SliceId slice = 0;
    bool finished = true;
};

/// By lane, then in order of time. An event's passes through sub-processes are joined.
[[nodiscard]] std::vector<JobEvent> startedEvents(const Trace& trace, const Job& job);
/// The same, without the events that were still open where the log ends.
[[nodiscard]] std::vector<JobEvent> finishedEvents(const Trace& trace, const Job& job);

/// The change to one lumi, over all the streams that went on with it.
struct Boundary {
    EventId lumi;
    bool newRun = false;
    TimeRange range;
    std::int64_t streams = 0;
    /// The streams' time between their events on either side, beyond the usual gap within a lumi.
    Nanos lost = 0;
};

/// In order of time. `events` are one job's, as finishedEvents() gives them.
[[nodiscard]] std::vector<Boundary> findBoundaries(const std::vector<JobEvent>& events);

/// SQLite's integers are signed, so the very largest event numbers become text.
[[nodiscard]] Value eventNumberValue(std::uint64_t event);
[[nodiscard]] SqlTable eventSqlTable(const TracePtr& trace);

} // namespace stallview::cmssw
