#pragma once

#include "app/commands/command.h"
#include "core/model/trace.h"

// The part of `export` that draws counters on the chip grid.
namespace stallview {

/// --map, --phase, --reset, --value, --colours, --script, --map-format
[[nodiscard]] std::vector<Option> mapOptions();

/// Lists the counters, or writes the map of one or of all, as --map says. Also reads --output,
/// --size, --dpi and --title. Returns an ExitStatus.
int exportMaps(const Arguments& arguments, const TracePtr& trace);

} // namespace stallview
