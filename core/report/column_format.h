#pragma once

#include "core/model/table.h"

namespace stallview {

/// Shows the numbers of one column with three or four digits and in one unit, so that they can be
/// compared at a glance: "463 ms", "12.1 ms", "0.019 ms".
class ColumnFormat {
public:
    /// Chooses the unit that suits `sample`, which holds some or all of the column's numbers.
    /// Times count from `origin`, and get as many decimals as it takes to tell them apart.
    ColumnFormat(ColumnKind kind, std::vector<double> sample, Nanos origin = 0);

    [[nodiscard]] std::string text(const Value& value) const;

private:
    ColumnKind m_kind;
    Nanos m_origin;
    double m_unitSize = 1;
    std::string_view m_unitName;
    int m_timeDecimals = 3;
};

/// Returns a format for each column, from a sample of the rows.
[[nodiscard]] std::vector<ColumnFormat> columnFormats(const Table& table, Nanos origin);

/// Returns a cell for a page, on which a long C++ name is cut down to what tells it apart.
[[nodiscard]] std::string printedCell(const Value& value, const ColumnFormat& format);

} // namespace stallview
