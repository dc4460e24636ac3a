#pragma once

#include "core/io/argument_store.h"
#include "core/model/diagnostics.h"

#include <string>
#include <vector>

namespace stallview {

/// What events are filed under. It gets a lane once it has something to draw.
struct TrackKey {
    enum class Kind : std::uint8_t {
        Thread,
        Async,
        Counter,
        Derived, ///< a counter that the sink works out
        ProcessInstants,
        GlobalInstants,
    };

    Kind kind = Kind::Thread;
    std::string pid;
    std::string name; ///< a thread's tid, an async category, or a counter series
    std::string unit; ///< of a counter; no part of its identity
};

using TrackId = std::uint32_t;

/// A name and category, with what the event itself says about their use.
struct BatchLabel {
    enum class Use : std::uint8_t {
        Slice,
        Async,
        Sample,
        Collective, ///< a slice whose arguments name a collective
        Step,       ///< a slice whose arguments give a step's number
        Wait,       ///< a wait that Stallview recorded when it converted a trace
        UnfinishedWait,
    };

    std::string name;
    std::string category;
    Use use = Use::Slice;
};

struct Event {
    enum class Kind : std::uint8_t {
        Complete,
        Unfinished,
        Begin,
        End,
        AsyncBegin,
        AsyncEnd,
        Instant,
        Counter,
        FlowStart,
        FlowStep,
        FlowFinish,       ///< at the slice around it
        FlowFinishAtNext, ///< at the next slice to start
        FlowLast,         ///< a finish after which its key starts afresh
        RecordedWait,     ///< `key` is the id of its slice, and `arguments` that of its cause
    };

    Nanos time = 0;
    Nanos duration = 0; ///< for a counter, the bits of its value
    /// A hash of an async or flow event's key. For a slice, its correlationKey() or 0.
    std::uint64_t key = 0;
    std::uint32_t label = 0; ///< in the batch's own tables
    std::uint32_t track = 0;
    ArgumentRef arguments = 0;
    Kind kind = Kind::Complete;
    bool onLastSlice = false; ///< a flow point that the slice before it carries as `bind_id`
};

/// The events that a format has decoded from one piece of its file, in the order of the file.
struct EventBatch {
    std::vector<Event> events;
    std::vector<BatchLabel> labels;
    std::vector<TrackKey> tracks;
    ArgumentStore arguments;
    Diagnostics diagnostics;
    std::size_t sliceCount = 0; ///< events that need a slice id
};

} // namespace stallview
