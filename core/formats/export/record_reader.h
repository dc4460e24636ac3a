#pragma once

#include "core/formats/export/stored_rows.h"
#include "core/model/trace.h"

namespace stallview::exported {

/// Fills `outline` with the export's slices, waits, instants, counters and flows.
[[nodiscard]] Trace readRecords(ExportFile& file, Trace outline);

} // namespace stallview::exported
