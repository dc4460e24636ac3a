#pragma once

#include "core/formats/chrome/json_cursor.h"

namespace stallview::chrome {

/// The members of one event as JSON text; empty when absent.
struct EventFields {
    std::string_view whole;
    std::string_view phase, name, category, pid, tid, time, duration, arguments, correlation;
    std::string_view id, id2, scope, instantScope, bindingPoint;
    std::string_view bindId, flowIn, flowOut, frame, stack;
    std::optional<JsonCursor> argumentsCursor;

    /// Replaces all with the object at `cursor`. False if it is not valid JSON.
    bool read(JsonCursor& cursor);
};

} // namespace stallview::chrome
