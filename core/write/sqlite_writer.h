#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// The application_id in an export's header: "StVw".
inline constexpr std::uint32_t kExportApplicationId = 0x5374'5677;
/// Its user_version. Added tables and columns, which older readers pass over, do not raise it.
inline constexpr std::uint32_t kExportVersion = 1;

/// Fills the new or empty file at `path` with the trace's SQL tables, their indexes and all else
/// that it takes to open the trace again. `threshold` decides the `stall` table, and is the default
/// of the reopened trace. Throws SqliteError if writing fails.
///
/// Returns a note for each of the format's own tables that cannot be read, such as a broken view,
/// and so is left out.
Diagnostics writeSqliteExport(const TracePtr& trace, Nanos threshold, const std::string& path,
                              const Job& job = {});

} // namespace stallview
