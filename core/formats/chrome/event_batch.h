#pragma once

#include "core/io/argument_store.h"
#include "core/model/diagnostics.h"

#include <string>
#include <vector>

namespace stallview::chrome {

/// What events are filed under. It gets a lane once it has something to draw.
struct TrackKey {
    enum class Kind : std::uint8_t { Thread, Async, Counter, ProcessInstants, GlobalInstants };

    Kind kind = Kind::Thread;
    std::string pid;
    std::string name; ///< a thread's tid, an async category, or a counter series
};

using TrackId = std::uint32_t;

struct BatchLabel {
    std::string name;
    std::string category;
    StateId state = 0;
    std::uint8_t flags = 0;
    bool isRuntime = false;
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
    };

    Nanos time = 0;
    Nanos duration = 0; ///< for a counter, the bits of its value
    /// A hash of an async or flow event's key. For a slice, its correlationKey().
    std::uint64_t key = 0;
    std::uint32_t label = 0; ///< in the batch's own tables
    std::uint32_t track = 0;
    ArgumentRef arguments = 0;
    Kind kind = Kind::Complete;
    bool onLastSlice = false; ///< a flow point that the slice before it carries as `bind_id`
};

struct MetadataEvent {
    std::string name;
    std::string pid;
    std::string tid;
    std::string arguments;
};

/// The events of one chunk, in the order of the file, with every string already looked up.
struct EventBatch {
    std::vector<Event> events;
    std::vector<BatchLabel> labels;
    std::vector<TrackKey> tracks;
    std::vector<MetadataEvent> metadata;
    ArgumentStore arguments;
    Diagnostics diagnostics;
    std::size_t sliceCount = 0; ///< events that need a slice id
};

} // namespace stallview::chrome
