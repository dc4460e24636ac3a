#pragma once

#include "core/model/slice.h"
#include "core/model/value.h"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace stallview {

/// What a column's numbers mean, and so how people see them. JSON and CSV get the bare value.
enum class ColumnKind : std::uint8_t {
    Text,
    Integer, ///< a count, shown with separators
    Id,      ///< an integer shown as it is
    Real,
    Duration, ///< nanoseconds
    Time,     ///< nanoseconds on the trace's clock, shown from the trace's start
    Bytes,
    Share, ///< 0 to 1, shown as a percentage
};

struct Column {
    std::string key;   ///< in JSON and CSV: "total_ns"
    std::string title; ///< for people: "Total"
    ColumnKind kind = ColumnKind::Text;
};

/// The values of a panel's controls, by key.
using PanelSettings = std::map<std::string, std::string, std::less<>>;

/// Where activating a row, bar, cell or finding leads. The first member that is set decides.
struct Link {
    std::string panel; ///< opens this panel with `settings`
    PanelSettings settings;
    SliceId slice = 0;              ///< selects the slice and zooms to it
    std::optional<TimeRange> range; ///< zooms to it, and reveals `lane` if that is set
    std::string name;               ///< highlights the slices of this name
    std::optional<LaneId> lane;     ///< reveals the lane
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Value>> rows;
    /// Called on the GUI thread with an index into `rows`. May be empty.
    std::function<Link(std::size_t row)> link;
};

/// A format's own SQL table, read on demand from one thread at a time. Its functions own what
/// they need, and may throw Error.
struct SqlTable {
    std::string name;
    std::vector<std::string> columns;
    std::function<std::size_t()> rowCount;
    std::function<Value(std::size_t row, std::size_t column)> cell;
};

} // namespace stallview
