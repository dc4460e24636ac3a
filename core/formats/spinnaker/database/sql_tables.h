#pragma once

#include "core/model/table.h"
#include "core/model/trace.h"

namespace stallview::spinnaker {

/// `spinnaker_counter`, and each database's own tables and views. Rows are read on first use, and
/// a view that is broken or does not end fails only the queries that use it.
[[nodiscard]] std::vector<SqlTable> sqlTables(const TracePtr& trace);

} // namespace stallview::spinnaker
