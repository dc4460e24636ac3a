#pragma once

#include "core/base/time.h"

#include <optional>
#include <string_view>

namespace stallview::cmssw {

struct Stamp {
    Nanos time = 0;         ///< Unix time if the zone is known, else local standard time
    bool zoneKnown = false; ///< false also for a name that several zones share
};

/// Finds a Tracer time stamp, such as "05-Mar-2024 14:20:02.37 CET", anywhere in `text`.
[[nodiscard]] std::optional<Stamp> findStamp(std::string_view text);

} // namespace stallview::cmssw
