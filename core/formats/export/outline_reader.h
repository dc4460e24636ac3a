#pragma once

#include "core/formats/export/stored_rows.h"
#include "core/model/trace.h"

namespace stallview::exported {

/// A trace with its sources, states, groups, lanes, rule and diagnostics, but no records.
[[nodiscard]] Trace readOutline(ExportFile& file);

} // namespace stallview::exported
