#pragma once

#include "core/sql/table_data.h"

struct sqlite3_index_info;

namespace stallview {

/// How a virtual table is read, given the conditions that SQLite can supply values for.
struct ScanPlan {
    enum class Use : std::uint8_t {
        AtLeast,
        AtMost,
        Exactly,
        JoinKey, ///< equality on a column without an index of its own
    };
    struct Condition {
        std::size_t column = 0;
        Use use = Use::Exactly;
    };

    std::vector<Condition> conditions; ///< in the order of the values that SQLite passes
    std::uint64_t usedColumns = 0;
    bool sorted = false;
};

/// Answers xBestIndex: fills in the arguments, cost and order of `request`.
[[nodiscard]] ScanPlan planScan(TableData& table, sqlite3_index_info& request);

} // namespace stallview
