#include "core/compare/compare_table.h"

#include "core/base/units.h"
#include "core/compare/compare_text.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/panels/verdict_panel.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

bool hasFiles(const Comparison& comparison) {
    return std::ranges::any_of(comparison.rows, [](const ComparedName& row) {
        return row.a.bytes > 0 || row.b.bytes > 0;
    });
}

Value rateValue(const NameTotals& file) {
    return file.bytes > 0 && file.total > 0
               ? Value(nearestNanos(static_cast<double>(file.bytes) /
                                    static_cast<double>(file.total) * kSecond))
               : Value();
}

Value medianValue(const NameTotals& totals) {
    // A file's counters give the number of calls, but not their durations.
    return totals.count > 0 && (totals.median > 0 || totals.bytes == 0) ? Value(totals.median)
                                                                        : Value();
}

Value ratioValue(Change change) {
    const auto ratio = change.ratio();
    return ratio ? Value(*ratio) : Value();
}

} // namespace

std::string_view verdictName(Verdict verdict) noexcept {
    static constexpr std::string_view kNames[] = {"slower", "faster", "within spread",
                                                  "same",   "new",    "vanished"};
    return kNames[static_cast<std::size_t>(verdict)];
}

std::string kindInWords(const BudgetChange& part) {
    std::string words = part.kind;
    std::ranges::replace(words, '_', ' ');
    return words;
}

Nanos nearestNanos(double time) {
    return std::llround(std::clamp(time, -9e18, 9e18));
}

Table budgetChangeTable(const Comparison& comparison) {
    Table table{{{"kind", "Time in"},
                 {"a_ns", "A", ColumnKind::Duration},
                 {"b_ns", "B", ColumnKind::Duration},
                 {"time_change_ns", "Change", ColumnKind::Duration}}};
    table.rows.reserve(comparison.budget.size());
    for (const BudgetChange& part : comparison.budget)
        table.rows.push_back({part.kind, part.a, part.b, part.b - part.a});
    return table;
}

BarChart budgetChangeChart(const Comparison& comparison) {
    // The kinds take their order and colours from a single run's bar.
    Budget both;
    both.parts.reserve(comparison.budget.size());
    for (const BudgetChange& part : comparison.budget)
        both.parts.push_back({part.kind, "", std::max(part.a, part.b), part.lost});
    std::string title = metricOf(comparison);
    title[0] = static_cast<char>(std::toupper(title[0]));
    BarChart chart{.categories = {"A", "B"},
                   .value = {title, ColumnKind::Duration},
                   .stacked = true,
                   .horizontal = true};
    chart.series.reserve(both.parts.size());
    for (const ShareBar::Part& drawn : budgetBar(both).parts) {
        const BudgetChange& part =
            *std::ranges::find(comparison.budget, drawn.name, &BudgetChange::kind);
        chart.series.push_back({kindInWords(part),
                                drawn.hue,
                                {static_cast<double>(part.a), static_cast<double>(part.b)}});
    }
    // The timelines below the chart have these two colours for the same things.
    for (const auto& [name, hue] :
         {std::pair(kind::kCommunication, Hue::Pink), std::pair(kind::kTransfer, Hue::Orange)}) {
        const auto own = std::ranges::find(chart.series, name, &Series::name);
        if (own == chart.series.end())
            continue;
        if (const auto holder = std::ranges::find(chart.series, hue, &Series::hue);
            holder != chart.series.end())
            holder->hue = own->hue;
        own->hue = hue;
    }
    return chart;
}

Table comparisonTable(const Comparison& comparison) {
    constexpr ColumnKind kTime = ColumnKind::Duration;
    Table table;
    table.columns = {{"name", "Name"},
                     {"verdict", "Verdict"},
                     {"a_total_ns", "Total A", kTime},
                     {"b_total_ns", "Total B", kTime},
                     {"total_change_ns", "Change", kTime},
                     {"total_change", "Relative", ColumnKind::Share},
                     {"a_count", "Count A", ColumnKind::Integer},
                     {"b_count", "Count B", ColumnKind::Integer},
                     {"count_change", "Count ±", ColumnKind::Share},
                     {"a_median_ns", "Median A", kTime},
                     {"b_median_ns", "Median B", kTime},
                     {"median_change", "Median ±", ColumnKind::Share},
                     {"a_stalled_ns", "Stalled A", kTime},
                     {"b_stalled_ns", "Stalled B", kTime},
                     {"stalled_change_ns", "Stalled ±", kTime},
                     {"where", "Where"},
                     {"own_change_ns", "Own ±", kTime},
                     {"cost_change_ns", "Effect", kTime},
                     {"a_bytes", "Bytes A", ColumnKind::Bytes},
                     {"b_bytes", "Bytes B", ColumnKind::Bytes},
                     {"a_bytes_per_second", "Per second A", ColumnKind::Bytes},
                     {"b_bytes_per_second", "Per second B", ColumnKind::Bytes}};
    table.rows.reserve(comparison.rows.size());
    for (const ComparedName& row : comparison.rows) {
        const Change median{static_cast<double>(row.a.median), static_cast<double>(row.b.median)};
        table.rows.push_back({row.name,
                              std::string(verdictName(row.verdict)),
                              row.a.total,
                              row.b.total,
                              nearestNanos(row.total.difference()),
                              ratioValue(row.total),
                              static_cast<std::int64_t>(row.a.count),
                              static_cast<std::int64_t>(row.b.count),
                              ratioValue(row.count),
                              medianValue(row.a),
                              medianValue(row.b),
                              row.b.count > 0 ? ratioValue(median) : Value(),
                              row.a.stalled,
                              row.b.stalled,
                              nearestNanos(row.stalled.difference()),
                              row.where,
                              nearestNanos(row.own.difference()),
                              nearestNanos(row.cost.difference()),
                              row.a.bytes,
                              row.b.bytes,
                              rateValue(row.a),
                              rateValue(row.b)});
    }
    return table;
}

std::vector<std::string_view> tellingColumns(const Comparison& comparison) {
    std::vector<std::string_view> keys = {"name",       "verdict",    "cost_change_ns",
                                          "a_total_ns", "b_total_ns", "total_change",
                                          "a_count",    "b_count"};
    if (hasFiles(comparison))
        keys.insert(keys.end(),
                    {"where", "a_bytes", "b_bytes", "a_bytes_per_second", "b_bytes_per_second"});
    else
        keys.insert(keys.end(), {"own_change_ns", "a_median_ns", "b_median_ns"});
    if (!hasFiles(comparison) && comparison.stalled.a + comparison.stalled.b > 0)
        keys.insert(keys.end(), {"a_stalled_ns", "b_stalled_ns"});
    return keys;
}

Table withColumns(const Table& table, std::span<const std::string_view> keys, bool keepRest) {
    std::vector<std::size_t> order;
    for (const std::string_view key : keys) {
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            if (table.columns[i].key == key)
                order.push_back(i);
        }
    }
    for (std::size_t i = 0; keepRest && i < table.columns.size(); ++i) {
        if (std::find(order.begin(), order.end(), i) == order.end())
            order.push_back(i);
    }
    Table result;
    result.rows.resize(table.rows.size());
    for (const std::size_t i : order) {
        result.columns.push_back(table.columns[i]);
        for (std::size_t row = 0; row < table.rows.size(); ++row)
            result.rows[row].push_back(table.rows[row][i]);
    }
    return result;
}

bool isChangeColumn(const Column& column) noexcept {
    return column.key.find("_change") != std::string::npos;
}

std::string signedText(const Value& value, ColumnKind kind) {
    const auto* whole = std::get_if<std::int64_t>(&value);
    const auto* real = std::get_if<double>(&value);
    if (!whole && !real)
        return {};
    const double number = whole ? static_cast<double>(*whole) : *real;
    if (kind == ColumnKind::Share && number != 0 && std::abs(number) < 0.001)
        return fmt::format("{:+.2f}%", number * 100);
    const std::string size = kind == ColumnKind::Share
                                 ? formatShare(std::abs(number))
                                 : formatDuration(nearestNanos(std::abs(number)));
    return (number > 0 ? "+" : number < 0 ? "-" : "") + size;
}

Table withSignedChanges(Table table) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        if (!isChangeColumn(table.columns[i]))
            continue;
        for (auto& row : table.rows)
            row[i] = signedText(row[i], table.columns[i].kind);
    }
    return table;
}

} // namespace stallview
