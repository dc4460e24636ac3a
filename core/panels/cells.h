#pragma once

#include "core/model/panel.h"

#include <algorithm>

// The small pieces from which panels make their tables and facts.
namespace stallview {

[[nodiscard]] inline Column durationColumn(std::string key, std::string title) {
    return {std::move(key), std::move(title), ColumnKind::Duration};
}
[[nodiscard]] inline Column countColumn(std::string key, std::string title) {
    return {std::move(key), std::move(title), ColumnKind::Integer};
}
[[nodiscard]] inline Column shareColumn(std::string key, std::string title) {
    return {std::move(key), std::move(title), ColumnKind::Share};
}

[[nodiscard]] inline Value countValue(std::uint64_t count) {
    return static_cast<std::int64_t>(count);
}

/// Returns `part` over `whole`, or NULL when there is no whole.
[[nodiscard]] inline Value shareValue(Nanos part, Nanos whole) {
    return whole > 0 ? Value(static_cast<double>(part) / static_cast<double>(whole)) : Value();
}

inline void addFact(Facts& facts, Column column, Value value) {
    facts.entries.emplace_back(std::move(column), std::move(value));
}

/// Returns a Table::link or BarChart::link that has one link for each row or bar.
[[nodiscard]] inline std::function<Link(std::size_t)> linksTo(std::vector<Link> links) {
    return [all = std::move(links)](std::size_t index) { return all[index]; };
}

[[nodiscard]] inline bool isInScope(const PanelScope& scope, LaneId lane) {
    return scope.lanes.empty() || std::binary_search(scope.lanes.begin(), scope.lanes.end(), lane);
}

} // namespace stallview
