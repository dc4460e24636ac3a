#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/model/panel.h"

namespace stallview {

/// A chart's number as a cell: whole where `kind` is, and NULL if it is not finite.
[[nodiscard]] Value chartValue(double number, ColumnKind kind);
/// The same as people read it. Empty if it is not finite.
[[nodiscard]] std::string chartText(double number, ColumnKind kind);

/// The value of `series` at `index`, or NaN if it has no finite one.
[[nodiscard]] double valueAt(const Series& series, std::size_t index) noexcept;
/// The same for a cell.
[[nodiscard]] double valueAt(const HeatMap& map, std::size_t x, std::size_t y) noexcept;

[[nodiscard]] bool isChart(const Section& section) noexcept;
/// "Warning: Many small reads"
[[nodiscard]] std::string findingHeading(const Finding& finding);
/// As displayText(), but NULL is a dash.
[[nodiscard]] std::string factText(const Value& value, ColumnKind kind, Nanos origin);

// A chart's numbers: a row for each category, x, or cell that is present. Times count from 0.
[[nodiscard]] Table numbersOf(const BarChart& chart);
[[nodiscard]] Table numbersOf(const LineChart& chart);
[[nodiscard]] Table numbersOf(const HeatMap& map);
[[nodiscard]] Table numbersOf(const ScatterChart& chart);
[[nodiscard]] Table numbersOf(const ShareBar& bar);
[[nodiscard]] Table numbersOf(const FlameGraph& graph);
/// Empty for a section that is no chart.
[[nodiscard]] Table numbersOf(const Section& section);

} // namespace stallview
