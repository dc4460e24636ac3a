#pragma once

#include "core/model/table.h"
#include "core/model/trace.h"

namespace stallview::darshan {

/// The darshan_* tables, over all of the trace's logs.
[[nodiscard]] std::vector<SqlTable> sqlTables(const TracePtr& trace);

} // namespace stallview::darshan
