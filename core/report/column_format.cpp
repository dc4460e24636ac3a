#include "core/report/column_format.h"

#include "core/base/quantile.h"
#include "core/base/units.h"
#include "core/import/producers/short_name.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <span>

namespace stallview {
namespace {

struct ColumnUnit {
    double size;
    std::string_view name;
};
constexpr ColumnUnit kTimeUnits[] = {{1, "ns"},  {1e3, "µs"},   {1e6, "ms"},
                                     {1e9, "s"}, {60e9, "min"}, {3600e9, "h"}};
constexpr ColumnUnit kByteUnits[] = {{1, "B"},        {0x1p10, "KiB"}, {0x1p20, "MiB"},
                                     {0x1p30, "GiB"}, {0x1p40, "TiB"}, {0x1p50, "PiB"}};
/// The largest number of a column stays under this, even if its usual ones then get small.
constexpr double kLargestShown = 9999.5;
constexpr std::size_t kSampledRows = 10'000;
constexpr std::size_t kLongestPlainName = 60;

ColumnUnit unitFor(std::span<const ColumnUnit> units, double usual, double largest) {
    const auto outgrows = [&](double unit, double next) {
        // Seconds are easier to compare than minutes, for as long as they have four digits.
        return largest >= kLargestShown * unit || (usual >= next && next >= 1000 * unit);
    };
    std::size_t i = 0;
    while (i + 1 < units.size() && outgrows(units[i].size, units[i + 1].size))
        ++i;
    return units[i];
}

/// Times count from `origin`. Returns NaN for what is no number.
double numberIn(const Value& value, Nanos origin) {
    if (const auto* whole = std::get_if<std::int64_t>(&value))
        return static_cast<double>(saturatingAdd(*whole, -origin));
    const auto* real = std::get_if<double>(&value);
    return real ? *real - static_cast<double>(origin) : std::nan("");
}

std::string withThreeDigits(double number, bool isWhole) {
    const double size = std::abs(number);
    if (size == 0 || isWhole || size >= 99.95)
        return formatCount(static_cast<std::int64_t>(std::llround(number)));
    if (size < 0.00005)
        return number > 0 ? "<0.0001" : ">-0.0001";
    const int decimals = size >= 9.995 ? 1 : size >= 0.9995 ? 2 : size >= 0.00095 ? 3 : 4;
    return fmt::format("{:.{}f}", number, decimals);
}

} // namespace

ColumnFormat::ColumnFormat(ColumnKind kind, std::vector<double> sample, Nanos origin)
    : m_kind(kind), m_origin(kind == ColumnKind::Time ? origin : 0) {
    std::erase_if(sample, [](double number) { return !std::isfinite(number) || number == 0; });
    for (double& number : sample)
        number = std::abs(number);
    std::sort(sample.begin(), sample.end());
    const double largest = sample.empty() ? 0 : sample.back();
    // The unit suits the smaller numbers, which lose digits first.
    const double usual =
        sample.empty() ? (kind == ColumnKind::Bytes ? 1 : 1e9) : sample[sample.size() / 4];
    const ColumnUnit unit = kind == ColumnKind::Bytes ? unitFor(kByteUnits, usual, largest)
                            : kind == ColumnKind::Time
                                ? unitFor(std::span(kTimeUnits).first(4), largest, 0)
                                : unitFor(kTimeUnits, usual, largest);
    m_unitSize = unit.size;
    m_unitName = unit.name;
    std::vector<double> gaps;
    for (std::size_t i = 1; i < sample.size(); ++i) {
        if (sample[i] > sample[i - 1])
            gaps.push_back(sample[i] - sample[i - 1]);
    }
    const double usualGap = gaps.empty() ? unit.size : medianOf(gaps);
    const double forFourDigits = 3 - std::floor(std::log10(std::max(1.0, largest / unit.size)));
    const double toTellApart = std::ceil(std::log10(unit.size / usualGap)) + 1;
    m_timeDecimals = static_cast<int>(
        std::min(std::round(std::log10(unit.size)), std::max({0.0, forFourDigits, toTellApart})));
}

std::string ColumnFormat::text(const Value& value) const {
    const double number = numberIn(value, m_origin);
    if (!(std::abs(number) < 9e18))
        return displayText(value, m_kind, m_origin);
    switch (m_kind) {
    case ColumnKind::Time:
        return fmt::format("{:.{}f} {}", number / m_unitSize, m_timeDecimals, m_unitName);
    case ColumnKind::Duration:
    case ColumnKind::Bytes:
        return fmt::format("{} {}", withThreeDigits(number / m_unitSize, m_unitSize == 1),
                           m_unitName);
    case ColumnKind::Real:
    case ColumnKind::Integer:
        if (std::holds_alternative<double>(value))
            return chartText(number, m_kind);
        [[fallthrough]];
    default:
        return displayText(value, m_kind);
    }
}

std::vector<ColumnFormat> columnFormats(const Table& table, Nanos origin) {
    std::vector<ColumnFormat> formats;
    formats.reserve(table.columns.size());
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const ColumnKind kind = table.columns[column].kind;
        std::vector<double> sample;
        for (std::size_t row = 0; row < table.rows.size();
             row += 1 + table.rows.size() / kSampledRows) {
            if (column < table.rows[row].size())
                sample.push_back(
                    numberIn(table.rows[row][column], kind == ColumnKind::Time ? origin : 0));
        }
        formats.emplace_back(kind, std::move(sample), origin);
    }
    return formats;
}

std::string printedCell(const Value& value, const ColumnFormat& format) {
    const std::string text = format.text(value);
    const bool isLongSymbol =
        text.size() > kLongestPlainName && (text.ends_with('>') || text.ends_with(')'));
    return isLongSymbol ? shortName(text) : text;
}

} // namespace stallview
