#pragma once

#include "core/formats/darshan/log.h"
#include "core/formats/darshan/region_reader.h"

namespace stallview::darshan {

/// Reads a module's region, bringing its records up to the newest version. `module` has its id
/// and version; `log` takes the strings. Throws Damage.
void readRecords(RegionReader& in, Module& module, Log& log, Diagnostics& diagnostics);

} // namespace stallview::darshan
