#pragma once

#include "core/io/json_writer.h"
#include "core/model/table.h"

#include <span>

namespace stallview {

/// A cell as people read it: "142 ms", "48,211". NULL is empty. Times count from `origin`.
[[nodiscard]] std::string displayText(const Value& value, ColumnKind kind, Nanos origin = 0);

/// One line of bare values, quoted where needed. Text that a spreadsheet would run as a formula
/// gets a leading apostrophe, and control characters become visible escapes.
void appendCsvRow(std::string& out, std::span<const Value> cells, char separator = ',');
/// The columns' keys.
void appendCsvHeader(std::string& out, std::span<const Column> columns, char separator = ',');
[[nodiscard]] std::string toCsv(const Table& table);

/// One object, with the columns' keys in order.
void writeJsonRow(JsonWriter& json, std::span<const Column> columns, std::span<const Value> cells);
/// An array of such objects.
void writeJson(JsonWriter& json, const Table& table);

/// Aligned columns under their titles, safe for a terminal.
[[nodiscard]] std::string toText(const Table& table, Nanos origin = 0);

} // namespace stallview
