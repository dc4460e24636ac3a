#pragma once

#include "core/analysis/stall_set.h"
#include "core/model/table.h"

namespace stallview {

/// A row for each name: name, count, total_ns, max_ns and its share of all stalled time.
[[nodiscard]] Table stallSummaryTable(const Trace& trace, const StallSet& set);

/// For a table with a row for each stall.
[[nodiscard]] std::vector<Column> stallColumns();
[[nodiscard]] std::vector<Value> stallCells(const Trace& trace, const Stall& stall);

} // namespace stallview
