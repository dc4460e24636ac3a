#pragma once

#include "core/sql/table_data.h"

namespace stallview {

[[nodiscard]] std::unique_ptr<TableData> makeSliceTable(TracePtr trace, const Job& job);

} // namespace stallview
