#pragma once

#include "core/formats/darshan/binary/region_reader.h"
#include "core/formats/darshan/records/log.h"

namespace stallview::darshan {

// These read a module's region and bring its records up to the newest version. `module` has its id
// and version, and `log` takes the strings. They throw Damage.

void readCounterRecords(RegionReader& in, Module& module, Log& log, Diagnostics& diagnostics);

/// On all the job's threads, in pieces of about `pieceBytes`.
void readDxtRecords(const StoredRegion& region, std::size_t pieceBytes, Module& module, Log& log,
                    Diagnostics& diagnostics, const Job& job);

} // namespace stallview::darshan
