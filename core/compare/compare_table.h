#pragma once

#include "core/compare/compare.h"
#include "core/model/table.h"

#include <span>

// A comparison in words and as a table.
namespace stallview {

/// "slower", "within spread"
[[nodiscard]] std::string_view verdictName(Verdict verdict) noexcept;
/// "1.2 s to 1.5 s (+25%)"
[[nodiscard]] std::string describeChange(Change change);
/// Sentences on the runs' lengths, their stalled time and any scaling.
[[nodiscard]] std::string describeComparison(const Comparison& comparison);

/// A row for each of the comparison's rows. A's and B's values are as recorded; the changes take
/// the scaling into account.
[[nodiscard]] Table comparisonTable(const Comparison& comparison);
/// The columns with `keys`, in that order. With `keepRest` the others follow.
[[nodiscard]] Table withColumns(const Table& table, std::span<const std::string_view> keys,
                                bool keepRest = false);

[[nodiscard]] bool isChangeColumn(const Column& column) noexcept;
/// A change with its sign: "+142 ms". Empty for NULL.
[[nodiscard]] std::string signedText(const Value& value, ColumnKind kind);
/// Turns the changes into signed text, for a terminal or a page.
[[nodiscard]] Table withSignedChanges(Table table);

} // namespace stallview
