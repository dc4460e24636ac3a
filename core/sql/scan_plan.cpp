#include "core/sql/scan_plan.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sqlite3.h>

namespace stallview {
namespace {

using Use = ScanPlan::Use;

/// A literal selects the same rows every time, so an index for it would be used only once.
bool isJoinKey(sqlite3_index_info& request, int constraint) {
    sqlite3_value* literal = nullptr;
    return sqlite3_vtab_rhs_value(&request, constraint, &literal) != SQLITE_OK &&
           sqlite3_stricmp(sqlite3_vtab_collation(&request, constraint), "BINARY") == 0;
}

std::optional<Use> useOf(const SqlColumn& column, sqlite3_index_info& request, int constraint) {
    const bool ranged = column.index == SqlColumn::Index::Range;
    switch (request.aConstraint[constraint].op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        if (column.index != SqlColumn::Index::None)
            return Use::Exactly;
        return isJoinKey(request, constraint) ? std::optional(Use::JoinKey) : std::nullopt;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
        return ranged ? std::optional(Use::AtLeast) : std::nullopt;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return ranged ? std::optional(Use::AtMost) : std::nullopt;
    default:
        return {};
    }
}

double estimateRows(const TableData& table, const ScanPlan& plan, double allRows) {
    constexpr double kShareWithinOneBound = 0.1;
    double rows = allRows;
    double share = 1;
    for (const ScanPlan::Condition& condition : plan.conditions) {
        if (condition.use == Use::Exactly)
            rows = std::min(rows, table.columns[condition.column].rowsPerValue);
        else if (condition.use == Use::JoinKey)
            rows = std::min(rows, std::sqrt(allRows));
        else
            share *= kShareWithinOneBound;
    }
    return std::max(1.0, rows * share);
}

} // namespace

ScanPlan planScan(TableData& table, sqlite3_index_info& request) {
    constexpr double kCostOfStarting = 4;
    ScanPlan plan{.usedColumns = request.colUsed};
    for (int i = 0; i < request.nConstraint; ++i) {
        const auto& constraint = request.aConstraint[i];
        if (!constraint.usable || constraint.iColumn < 0)
            continue;
        const auto column = static_cast<std::size_t>(constraint.iColumn);
        if (const auto use = useOf(table.columns[column], request, i)) {
            plan.conditions.push_back({column, *use});
            request.aConstraintUsage[i].argvIndex = static_cast<int>(plan.conditions.size());
        }
    }

    if (plan.conditions.empty() && request.nOrderBy == 1) {
        const auto& order = request.aOrderBy[0];
        plan.sorted = order.iColumn >= 0 && !order.desc &&
                      table.canSortBy(static_cast<std::size_t>(order.iColumn), plan.usedColumns);
        request.orderByConsumed = plan.sorted;
    }

    const double rows = estimateRows(table, plan, static_cast<double>(table.rowCount()));
    request.estimatedRows = static_cast<sqlite3_int64>(rows);
    request.estimatedCost = kCostOfStarting + rows;
    return plan;
}

} // namespace stallview
