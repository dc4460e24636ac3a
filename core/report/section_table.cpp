#include "core/report/section_table.h"

#include "core/diagnosis/diagnosis.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

double finiteAt(const std::vector<double>& values, std::size_t index) noexcept {
    return index < values.size() && std::isfinite(values[index]) ? values[index] : std::nan("");
}

Column columnOf(std::string key, const Axis& axis) {
    std::string title = axis.title.empty() ? key : axis.title;
    return {std::move(key), std::move(title), axis.kind};
}

/// Adds a column for each series to a table that has a row for each of its values.
void addSeries(Table& table, const std::vector<Series>& all, const Axis& axis) {
    for (const Series& series : all) {
        table.columns.push_back(series.name.empty() ? columnOf("value", axis)
                                                    : Column{series.name, series.name, axis.kind});
        for (std::size_t row = 0; row < table.rows.size(); ++row)
            table.rows[row].push_back(chartValue(valueAt(series, row), axis.kind));
    }
}

struct ChartNumbers {
    Table operator()(const TextContent auto&) const { return {}; }
    Table operator()(const ChartContent auto& chart) const { return numbersOf(chart); }
};

} // namespace

Value chartValue(double number, ColumnKind kind) {
    if (!std::isfinite(number))
        return {};
    const bool alwaysWhole =
        kind == ColumnKind::Duration || kind == ColumnKind::Time || kind == ColumnKind::Bytes;
    const bool happensToBe =
        (kind == ColumnKind::Integer || kind == ColumnKind::Id) && number == std::floor(number);
    if ((alwaysWhole || happensToBe) && std::abs(number) < 9e18)
        return static_cast<std::int64_t>(std::llround(number));
    return number;
}

std::string chartText(double number, ColumnKind kind) {
    // Labels have room for about four digits.
    if ((kind == ColumnKind::Real || kind == ColumnKind::Integer) && std::abs(number) >= 1e-6) {
        const double unit =
            std::pow(10, std::min(0.0, std::floor(std::log10(std::abs(number))) - 3));
        number = std::round(number / unit) * unit;
    }
    return displayText(chartValue(number, kind),
                       kind == ColumnKind::Time ? ColumnKind::Duration : kind);
}

double valueAt(const Series& series, std::size_t index) noexcept {
    return finiteAt(series.values, index);
}

double valueAt(const HeatMap& map, std::size_t x, std::size_t y) noexcept {
    return finiteAt(map.cells, y * map.width + x);
}

bool isChart(const Section& section) {
    return std::visit([]<class Content>(const Content&) { return ChartContent<Content>; },
                      section.content);
}

std::string findingHeading(const Finding& finding) {
    if (finding.severity == Finding::Severity::Information)
        return finding.title;
    return (finding.severity == Finding::Severity::Problem ? "Problem: " : "Warning: ") +
           finding.title;
}

std::string describeOutcome(const Finding& finding) {
    if (!finding.speedup && finding.cost == 0)
        return {};
    return fmt::format(
        "{}Evidence: {}.",
        finding.speedup
            ? fmt::format("{}: {}. ",
                          finding.evidence == Evidence::None ? "Without the delay" : "Fixed",
                          describeGain(finding))
            : "",
        evidenceName(finding.evidence));
}

std::string factText(const Value& value, ColumnKind kind, Nanos origin) {
    if (const auto* real = std::get_if<double>(&value); real && kind == ColumnKind::Real)
        return chartText(*real, kind);
    return std::holds_alternative<std::monostate>(value) ? "–" : displayText(value, kind, origin);
}

Table numbersOf(const BarChart& chart) {
    Table table;
    table.columns.push_back({"category", chart.categoryTitle, ColumnKind::Text});
    for (const std::string& category : chart.categories)
        table.rows.push_back({category});
    addSeries(table, chart.series, chart.value);
    return table;
}

Table numbersOf(const LineChart& chart) {
    Table table;
    table.columns.push_back(columnOf("x", chart.xAxis));
    for (const double x : chart.x)
        table.rows.push_back({chartValue(x, chart.xAxis.kind)});
    addSeries(table, chart.series, chart.yAxis);
    return table;
}

Table numbersOf(const HeatMap& map) {
    const bool isGrid = map.columnWidth <= 0;
    const Axis xAxis{map.xAxis.title, isGrid ? ColumnKind::Id : map.xAxis.kind};
    Table table;
    table.columns = {columnOf("x", xAxis), columnOf("y", {map.yAxis.title, ColumnKind::Id}),
                     columnOf("value", map.value)};
    for (std::size_t y = 0; y < map.height; ++y) {
        for (std::size_t x = 0; x < map.width; ++x) {
            const double value = valueAt(map, x, y);
            if (std::isnan(value))
                continue;
            const double position = static_cast<double>(x) * (isGrid ? 1 : map.columnWidth);
            table.rows.push_back({chartValue(position, xAxis.kind), static_cast<std::int64_t>(y),
                                  chartValue(value, map.value.kind)});
        }
    }
    return table;
}

Table numbersOf(const ScatterChart& chart) {
    const ColumnKind x = chart.xAxis.kind;
    const ColumnKind y = chart.yAxis.kind;
    Table table;
    table.columns = {{"series", ""},
                     columnOf("x", chart.xAxis),
                     {"x_end", "to", x},
                     columnOf("y", chart.yAxis),
                     {"y_end", "to", y}};
    for (const MarkSeries& series : chart.series) {
        for (const ChartMark& line : series.marks) {
            table.rows.push_back({series.name, chartValue(line.x0, x), chartValue(line.x1, x),
                                  chartValue(line.y0, y), chartValue(line.y1, y)});
        }
    }
    return table;
}

Table numbersOf(const ShareBar& bar) {
    double whole = 0;
    for (const ShareBar::Part& part : bar.parts)
        whole += part.value;
    Table table;
    table.columns = {
        {"name", "Part"}, columnOf("value", bar.value), {"share", "Share", ColumnKind::Share}};
    for (const ShareBar::Part& part : bar.parts) {
        table.rows.push_back({part.name, chartValue(part.value, bar.value.kind),
                              whole > 0 ? part.value / whole : 0.0});
    }
    return table;
}

Table numbersOf(const FlameGraph& graph) {
    Table table;
    table.columns = {{"name", "Name"},
                     {"depth", "Depth", ColumnKind::Id},
                     {"total_ns", graph.weightTitle, ColumnKind::Duration}};
    for (const FlameGraph::Frame& frame : graph.frames)
        table.rows.push_back({frame.name, std::int64_t{frame.depth}, frame.total});
    return table;
}

Table numbersOf(const Section& section) {
    return std::visit(ChartNumbers(), section.content);
}

} // namespace stallview
