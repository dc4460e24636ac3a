#include "core/analysis/stall_tables.h"

namespace stallview {

Table stallSummaryTable(const Trace& trace, const StallSet& set) {
    Table table{{{"name", "Name"},
                 {"count", "Count", ColumnKind::Integer},
                 {"total_ns", "Total", ColumnKind::Duration},
                 {"max_ns", "Longest", ColumnKind::Duration},
                 {"share", "Share", ColumnKind::Share}}};
    for (const StallGroup& group : set.groups) {
        table.rows.push_back({std::string(trace.strings[group.name]),
                              static_cast<std::int64_t>(group.members.size()), group.total,
                              set.longest(group),
                              static_cast<double>(group.total) /
                                  static_cast<double>(std::max<Nanos>(1, set.total))});
    }
    return table;
}

std::vector<Column> stallColumns() {
    return {{"name", "Name"},
            {"kind", "Kind"},
            {"lane", "Lane"},
            {"ts", "Start", ColumnKind::Time},
            {"dur", "Duration", ColumnKind::Duration}};
}

std::vector<Value> stallCells(const Trace& trace, const Stall& stall) {
    return {std::string(trace.name(stall.label)), std::string(trace.category(stall.label)),
            trace.lanePath(stall.lane), stall.start, stall.duration};
}

} // namespace stallview
