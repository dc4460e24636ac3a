#pragma once

#include "core/compare/compare.h"
#include "core/model/panel.h"

#include <span>

// A comparison as tables and as a chart.
namespace stallview {

/// "slower", "within spread"
[[nodiscard]] std::string_view verdictName(Verdict verdict) noexcept;
[[nodiscard]] std::string kindInWords(const BudgetChange& part);
/// Rounds a time, and keeps it within what Nanos can hold.
[[nodiscard]] Nanos nearestNanos(double time);

struct ApartKind {
    std::string_view key;
    std::string_view title;
    Nanos TimeApart::*time;
};
inline constexpr ApartKind kApartKinds[] = {
    {"start_up", "start-up", &TimeApart::startUp},
    {"warm_up", "warm-up", &TimeApart::warmUp},
    {"between_steps", "between steps", &TimeApart::betweenSteps},
    {"shut_down", "shut-down", &TimeApart::shutDown},
    {"margins", "the profiler's margins", &TimeApart::margins}};

/// Returns both budgets side by side, with a row for each kind of time.
[[nodiscard]] Table budgetChangeTable(const Comparison& comparison);
/// Returns both budgets as two bars on one scale, with one legend.
[[nodiscard]] BarChart budgetChangeChart(const Comparison& comparison);

/// A row for each of the comparison's rows. A's and B's values are as recorded; the changes take
/// the scaling into account.
[[nodiscard]] Table comparisonTable(const Comparison& comparison);
/// Returns the keys of the columns that say most about these runs, for a screen or a page.
[[nodiscard]] std::vector<std::string_view> tellingColumns(const Comparison& comparison);
/// The columns with `keys`, in that order. With `keepRest` the others follow.
[[nodiscard]] Table withColumns(const Table& table, std::span<const std::string_view> keys,
                                bool keepRest = false);

[[nodiscard]] bool isChangeColumn(const Column& column) noexcept;
/// A change with its sign: "+142 ms". Empty for NULL.
[[nodiscard]] std::string signedText(const Value& value, ColumnKind kind);
/// Turns the changes into signed text, for a terminal or a page.
[[nodiscard]] Table withSignedChanges(Table table);

} // namespace stallview
