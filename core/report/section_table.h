#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/model/panel.h"

#include <concepts>

namespace stallview {

template <class Content, class... Kinds>
concept OneOf = (std::same_as<Content, Kinds> || ...);

// Every renderer visits a section's content. A new kind must join one of these lists, and then
// each renderer fails to compile until it handles that kind.
template <class Content>
concept TextContent = OneOf<Content, Paragraph, Facts, Findings, Table>;
template <class Content>
concept ChartContent =
    OneOf<Content, BarChart, LineChart, HeatMap, ScatterChart, ShareBar, FlameGraph>;

/// A chart's number as a cell: whole where `kind` is, and NULL if it is not finite.
[[nodiscard]] Value chartValue(double number, ColumnKind kind);
/// The same as people read it. Empty if it is not finite.
[[nodiscard]] std::string chartText(double number, ColumnKind kind);

/// The value of `series` at `index`, or NaN if it has no finite one.
[[nodiscard]] double valueAt(const Series& series, std::size_t index) noexcept;
/// The same for a cell.
[[nodiscard]] double valueAt(const HeatMap& map, std::size_t x, std::size_t y) noexcept;

[[nodiscard]] bool isChart(const Section& section);
/// "Warning: Many small reads"
[[nodiscard]] std::string findingHeading(const Finding& finding);
/// "Fixed: 1.9× faster. Evidence: proven." Empty for a finding that costs no time.
[[nodiscard]] std::string describeOutcome(const Finding& finding);
/// The verdict is a paragraph with no title, like a note, but it must stand out.
[[nodiscard]] inline bool isVerdict(const Section& section) noexcept {
    return section.key == "verdict";
}
/// As displayText(), but NULL is a dash and a real number has four digits.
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
