#include "core/compare/compare_table.h"

#include "core/base/units.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

Nanos nearestNanos(double time) {
    return std::llround(std::clamp(time, -9e18, 9e18));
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

std::string describeChange(Change change) {
    const std::string ratio = signedText(ratioValue(change), ColumnKind::Share);
    return fmt::format("{} to {}", formatDuration(nearestNanos(change.a)),
                       formatDuration(nearestNanos(change.b))) +
           (ratio.empty() ? "" : " (" + ratio + ')');
}

std::string describeComparison(const Comparison& comparison) {
    std::string text;
    if (const auto& work = comparison.work) {
        text = fmt::format("A did {} and B {} in {}, so changes are for B scaled to {}. ",
                           formatCount(work->a, work->unit),
                           formatCount(static_cast<std::int64_t>(work->b)),
                           formatDuration(comparison.lengthB), formatCount(work->a, work->unit));
    }
    text += "Length: " + describeChange(comparison.length) + '.';
    if (comparison.stalled.a > 0 || comparison.stalled.b > 0)
        text += " Stalled: " + describeChange(comparison.stalled) + '.';
    return text;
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
                     {"stalled_change_ns", "Stalled ±", kTime}};
    const auto medianOf = [](const NameTotals& run) {
        return run.count ? Value(run.median) : Value();
    };
    for (const ComparedName& row : comparison.rows) {
        table.rows.push_back({row.name, std::string(verdictName(row.verdict)), row.a.total,
                              row.b.total, nearestNanos(row.total().difference()),
                              ratioValue(row.total()), static_cast<std::int64_t>(row.a.count),
                              static_cast<std::int64_t>(row.b.count), ratioValue(row.count()),
                              medianOf(row.a), medianOf(row.b),
                              row.b.count ? ratioValue(row.median()) : Value(), row.a.stalled,
                              row.b.stalled, nearestNanos(row.stalled().difference())});
    }
    return table;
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
