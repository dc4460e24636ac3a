#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// Fills the new or empty file at `path` with the trace's SQL tables, their indexes and all else
/// that it takes to open the trace again. `threshold` decides the `stall` table, and is the default
/// of the reopened trace. Throws SqliteError if writing fails.
///
/// Returns a note for each of the format's own tables that cannot be read, such as a broken view,
/// and so is left out.
Diagnostics writeSqliteExport(const TracePtr& trace, Nanos threshold, const std::string& path,
                              const Job& job = {});

} // namespace stallview
