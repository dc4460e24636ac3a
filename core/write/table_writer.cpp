#include "core/write/table_writer.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

std::string displayInteger(std::int64_t number, ColumnKind kind, Nanos origin) {
    switch (kind) {
    case ColumnKind::Text:
    case ColumnKind::Id:
        return std::to_string(number);
    case ColumnKind::Duration:
        return formatDuration(number);
    case ColumnKind::Time:
        return formatExactDuration(saturatingAdd(number, -origin));
    case ColumnKind::Bytes:
        return number < 0 ? formatCount(number) : formatBytes(static_cast<std::uint64_t>(number));
    case ColumnKind::Share:
        return formatShare(static_cast<double>(number));
    case ColumnKind::Integer:
    case ColumnKind::Real:
        break;
    }
    return formatCount(number);
}

std::string displayReal(double number, ColumnKind kind, Nanos origin) {
    if (std::isnan(number))
        return {};
    if (kind == ColumnKind::Share)
        return formatShare(number);
    if (kind == ColumnKind::Text || kind == ColumnKind::Id || std::abs(number) >= 9e18)
        return fmt::format("{}", number);
    const bool fractional = kind == ColumnKind::Real || kind == ColumnKind::Integer;
    if (!fractional || number == std::floor(number))
        return displayInteger(std::llround(number), kind, origin);
    if (std::abs(number) < 0.001 || std::abs(number) >= 1e12)
        return fmt::format("{:.6g}", number);
    // Six decimals are what the tools that write these numbers print.
    const std::int64_t millionths = std::llround(std::abs(number) * 1e6);
    return (number < 0 ? "-" : "") + formatCount(millionths / 1'000'000) +
           formatScaled(millionths % 1'000'000, 6).substr(1);
}

void appendCsvText(std::string& out, std::string_view text, char separator) {
    std::string safe = printable(text);
    const std::string_view start = trimmed(safe);
    if (!start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos &&
        !parseScaled(start, -1000))
        safe.insert(0, 1, '\'');
    if (safe.find_first_of(std::string{separator, '"'}) == std::string::npos) {
        out += safe;
        return;
    }
    out += '"';
    for (const char c : safe)
        out.append(c == '"' ? 2 : 1, c);
    out += '"';
}

} // namespace

std::string displayText(const Value& value, ColumnKind kind, Nanos origin) {
    if (const auto* number = std::get_if<std::int64_t>(&value))
        return displayInteger(*number, kind, origin);
    if (const auto* number = std::get_if<double>(&value))
        return displayReal(*number, kind, origin);
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr ? *text : std::string();
}

void appendCsvRow(std::string& out, std::span<const Value> cells, char separator) {
    for (const Value& cell : cells) {
        if (&cell != cells.data())
            out += separator;
        if (const auto* text = std::get_if<std::string>(&cell))
            appendCsvText(out, *text, separator);
        else if (const auto* integer = std::get_if<std::int64_t>(&cell))
            out += fmt::format_int(*integer).c_str();
        else if (const auto* real = std::get_if<double>(&cell);
                 real != nullptr && !std::isnan(*real))
            out += fmt::format("{}", *real);
    }
    out += '\n';
}

void appendCsvHeader(std::string& out, std::span<const Column> columns, char separator) {
    std::vector<Value> keys;
    for (const Column& column : columns)
        keys.emplace_back(column.key);
    appendCsvRow(out, keys, separator);
}

std::string toCsv(const Table& table) {
    std::string out;
    appendCsvHeader(out, table.columns);
    for (const std::vector<Value>& row : table.rows)
        appendCsvRow(out, row);
    return out;
}

void writeJsonRow(JsonWriter& json, std::span<const Column> columns, std::span<const Value> cells) {
    json.beginObject();
    for (std::size_t i = 0; i < std::min(columns.size(), cells.size()); ++i)
        json.key(columns[i].key).value(cells[i]);
    json.endObject();
}

void writeJson(JsonWriter& json, const Table& table) {
    json.beginArray();
    for (const std::vector<Value>& row : table.rows)
        writeJsonRow(json, table.columns, row);
    json.endArray();
}

std::string toText(const Table& table, Nanos origin) {
    // One very long name should not push every other line apart.
    constexpr std::size_t kWidestPadding = 80;
    const std::size_t columns = table.columns.size();
    std::vector<std::vector<std::string>> lines(1);
    for (const Column& column : table.columns)
        lines.back().push_back(printable(column.title));
    for (const std::vector<Value>& row : table.rows) {
        lines.emplace_back(columns);
        for (std::size_t i = 0; i < std::min(columns, row.size()); ++i)
            lines.back()[i] = printable(displayText(row[i], table.columns[i].kind, origin));
    }
    std::vector<std::size_t> widths(columns);
    for (const auto& line : lines) {
        for (std::size_t i = 0; i < columns; ++i)
            widths[i] = std::min(kWidestPadding, std::max(widths[i], characterCount(line[i])));
    }
    std::string out;
    for (const auto& line : lines) {
        std::string text;
        for (std::size_t i = 0; i < columns; ++i) {
            const std::size_t padding = widths[i] - std::min(widths[i], characterCount(line[i]));
            const bool left = table.columns[i].kind == ColumnKind::Text;
            text.append(left ? 0 : padding, ' ')
                .append(line[i])
                .append((left ? padding : 0) + 2, ' ');
        }
        out.append(text, 0, text.find_last_not_of(' ') + 1).push_back('\n');
    }
    return out;
}

} // namespace stallview
