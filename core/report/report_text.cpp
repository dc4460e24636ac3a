#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/report/column_format.h"
#include "core/report/report.h"
#include "core/report/section_table.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

constexpr std::size_t kTextWidth = 100;
constexpr std::size_t kBarWidth = 30;
constexpr std::size_t kSparkWidth = 60;

std::string repeatedText(std::string_view piece, std::size_t count) {
    std::string text;
    for (; count > 0; --count)
        text += piece;
    return text;
}

/// A rate is worked out, so it gets four digits. A stored counter keeps all of its own.
Table withRoundedRates(Table table) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const Column& column = table.columns[i];
        if (column.kind != ColumnKind::Real || column.title.find("/s") == std::string::npos)
            continue;
        for (std::vector<Value>& row : table.rows) {
            if (const auto* rate = i < row.size() ? std::get_if<double>(&row[i]) : nullptr)
                row[i] = chartText(*rate, column.kind);
        }
    }
    return table;
}

/// Gives each column of durations or sizes one unit, as the window and the other reports do.
/// A chart's times and reals are worked out, so they are rounded too.
Table withOneUnitAColumn(Table table, bool isChart = false) {
    const std::vector<ColumnFormat> formats = columnFormats(table, 0);
    for (std::vector<Value>& row : table.rows) {
        for (std::size_t i = 0; i < std::min(row.size(), formats.size()); ++i) {
            const ColumnKind kind = table.columns[i].kind;
            if (isChart || kind == ColumnKind::Duration || kind == ColumnKind::Bytes)
                row[i] = formats[i].text(row[i]);
        }
    }
    return table;
}

std::string paddedRight(const std::string& text, std::size_t width) {
    return text + std::string(width - std::min(width, characterCount(text)), ' ');
}

/// Breaks at spaces and at the text's own line ends.
std::string wrappedText(std::string_view text, const std::string& indent = {}) {
    std::string out;
    std::size_t used = 0;
    bool forced = false;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(" \n", start), text.size());
        const std::string word = printable(text.substr(start, end - start));
        if (start == 0 || forced || used + 1 + characterCount(word) > kTextWidth) {
            out += (start == 0 ? "" : "\n") + indent;
            used = indent.size();
        } else {
            out += ' ';
            ++used;
        }
        out += word;
        used += characterCount(word);
        forced = end < text.size() && text[end] == '\n';
        start = end + 1;
    }
    return out.empty() ? out : out + '\n';
}

/// Returns a line "outer;inner nanoseconds" for each stack that has weight of its own.
std::string foldedStacks(const FlameGraph& graph) {
    std::vector<Nanos> own(graph.frames.size());
    std::vector<std::size_t> callers;
    for (std::size_t i = 0; i < own.size(); ++i) {
        callers.resize(graph.frames[i].depth);
        own[i] = graph.frames[i].total;
        if (!callers.empty())
            own[callers.back()] -= own[i];
        callers.push_back(i);
    }
    std::string text;
    std::vector<std::string> stack;
    for (std::size_t i = 0; i < own.size(); ++i) {
        stack.resize(graph.frames[i].depth);
        std::string& name = stack.emplace_back(printable(graph.frames[i].name));
        std::replace(name.begin(), name.end(), ';', ',');
        if (own[i] > 0)
            text += fmt::format("{} {}\n", fmt::join(stack, ";"), own[i]);
    }
    return text;
}

class SectionPrinter {
public:
    SectionPrinter(Nanos origin, std::size_t rows) : m_origin(origin), m_rows(rows) {}

    std::string operator()(const Paragraph& paragraph) const { return wrappedText(paragraph.text); }

    std::string operator()(const Facts& facts) const {
        std::size_t width = 0;
        for (const auto& entry : facts.entries)
            width = std::max(width, characterCount(printable(entry.first.title)));
        std::string text;
        for (const auto& [column, value] : facts.entries) {
            text += paddedRight(printable(column.title), width + 2) +
                    printable(factText(value, column.kind, m_origin)) + '\n';
        }
        return text;
    }

    std::string operator()(const Findings& findings) const {
        std::string text = findings.entries.empty() ? "Nothing found.\n" : "";
        for (const Finding& finding : findings.entries) {
            text += "* " + wrappedText(findingHeading(finding) + ' ', "  ").erase(0, 2) +
                    wrappedText(finding.detail, "  ") + wrappedText(finding.advice, "  ");
            text += wrappedText(describeOutcome(finding), "  ");
        }
        return text;
    }

    std::string operator()(const Table& table) const {
        return table.rows.empty() ? "None.\n"
                                  : toText(withOneUnitAColumn(withRoundedRates(table)), m_origin);
    }

    std::string operator()(const BarChart& chart) const {
        Table table = numbersOf(chart);
        std::vector<double> totals(table.rows.size());
        double largest = 0;
        for (std::size_t row = 0; row < totals.size(); ++row) {
            for (const Series& series : chart.series)
                totals[row] += std::fmax(0.0, valueAt(series, row));
            largest = std::max(largest, totals[row]);
        }
        table.columns.push_back({"", ""});
        for (std::size_t row = 0; row < totals.size(); ++row) {
            const double length =
                totals[row] > 0 ? std::fmin(1, totals[row] / largest) * kBarWidth : 0;
            table.rows[row].emplace_back(
                length > 0 && length < 0.5
                    ? "▏"
                    : repeatedText("█", static_cast<std::size_t>(std::lround(length))));
        }
        return cutText(std::move(table));
    }

    std::string operator()(const LineChart& chart) const {
        if (chart.x.empty() || chart.series.empty())
            return "None.\n";
        if (m_rows == 0)
            return cutText(numbersOf(chart));
        Table table;
        table.columns = {{"series", ""},
                         {"least", "Least", chart.yAxis.kind},
                         {"most", "Most", chart.yAxis.kind},
                         {"shape", fmt::format("{} from {} to {}", chart.xAxis.title,
                                               chartText(chart.x.front(), chart.xAxis.kind),
                                               chartText(chart.x.back(), chart.xAxis.kind))}};
        for (const Series& series : chart.series) {
            double least = std::nan("");
            double most = least;
            std::vector<double> peaks(std::min(kSparkWidth, chart.x.size()), least);
            for (std::size_t i = 0; i < chart.x.size(); ++i) {
                double& peak = peaks[i * peaks.size() / chart.x.size()];
                peak = std::fmax(peak, valueAt(series, i));
                least = std::fmin(least, valueAt(series, i));
                most = std::fmax(most, peak);
            }
            table.rows.push_back({series.name.empty() ? chart.yAxis.title : series.name,
                                  chartValue(least, chart.yAxis.kind),
                                  chartValue(most, chart.yAxis.kind),
                                  sparkline(peaks, std::fmin(least, 0), most)});
        }
        return toText(table);
    }

    std::string operator()(const HeatMap& map) const {
        if (map.columnWidth <= 0 && map.width <= 16 && map.height <= 48 &&
            map.width * map.height > 0)
            return gridText(map);
        Table table = numbersOf(map);
        const auto numberIn = [](const std::vector<Value>& row) {
            const auto* whole = std::get_if<std::int64_t>(&row.back());
            return whole ? static_cast<double>(*whole) : std::get<double>(row.back());
        };
        stableSort(table.rows,
                   [&](const auto& a, const auto& b) { return numberIn(a) > numberIn(b); });
        return "Cells, highest first:\n" +
               SectionPrinter(0, std::min<std::size_t>(m_rows, 10)).cutText(std::move(table));
    }

    std::string operator()(const ScatterChart& chart) const {
        return SectionPrinter(0, std::min<std::size_t>(m_rows, 10)).cutText(numbersOf(chart));
    }
    std::string operator()(const ShareBar& bar) const { return cutText(numbersOf(bar)); }
    std::string operator()(const FlameGraph& graph) const { return foldedStacks(graph); }

private:
    [[nodiscard]] std::string cutText(Table table) const {
        const std::size_t total = table.rows.size();
        if (m_rows == 0 || total <= m_rows)
            return total == 0 ? "None.\n" : toText(withOneUnitAColumn(std::move(table), true));
        table.rows.resize(m_rows);
        return toText(withOneUnitAColumn(std::move(table), true)) + describeCut(m_rows, total) +
               '\n';
    }

    static std::string sparkline(const std::vector<double>& values, double lower, double upper) {
        static constexpr const char* kLevels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
        std::string text;
        for (const double value : values) {
            const double share = std::fmin(1, std::fmax(0, (value - lower) / (upper - lower)));
            text += std::isnan(value) ? " " : kLevels[std::lround(share * 7)];
        }
        return text;
    }

    static std::string gridText(const HeatMap& map) {
        Table table;
        table.columns.push_back({"y", map.yAxis.title + " \\ " + map.xAxis.title, ColumnKind::Id});
        for (std::size_t x = 0; x < map.width; ++x)
            table.columns.push_back({"", std::to_string(x), map.value.kind});
        for (std::size_t y = map.height; y-- > 0;) {
            auto& row = table.rows.emplace_back(1, static_cast<std::int64_t>(y));
            for (std::size_t x = 0; x < map.width; ++x)
                row.push_back(chartValue(valueAt(map, x, y), map.value.kind));
        }
        return toText(table);
    }

    Nanos m_origin;
    std::size_t m_rows;
};

std::string underlinedText(std::string_view title, std::string_view rule) {
    const std::string text = printable(title);
    return text + '\n' + repeatedText(rule, std::min(characterCount(text), kTextWidth)) + '\n';
}

} // namespace

std::string toText(const std::vector<Section>& sections, Nanos origin, std::size_t rows) {
    std::string text;
    for (const Section& section : sections) {
        text += text.empty() ? "" : "\n";
        text += section.title.empty() ? "" : underlinedText(section.title, "-");
        text += std::visit(SectionPrinter(origin, rows), section.content);
    }
    return text;
}

std::string toText(const Report& report, std::size_t rows) {
    // A flame graph by itself is for other programs to read, so it has no headings.
    if (report.panels.size() == 1 && report.panels[0].sections.size() == 1) {
        if (const auto* graph = std::get_if<FlameGraph>(&report.panels[0].sections[0].content))
            return foldedStacks(*graph);
    }
    std::string text = printable(report.title) + '\n';
    for (const ReportPanel& panel : report.panels) {
        text += '\n' + underlinedText(panel.title, "=");
        text += wrappedText(describeSettings(panel.controls)) + wrappedText(panel.error);
        if (!panel.sections.empty())
            text += '\n' + toText(panel.sections, report.origin, rows);
    }
    return text;
}

std::string panelListText(const Report& report) {
    std::size_t width = 0;
    for (const ReportPanel& panel : report.panels)
        width = std::max(width, characterCount(printable(panel.key)));
    std::string text;
    for (const ReportPanel& panel : report.panels) {
        text += paddedRight(printable(panel.key), width + 2) + printable(panel.title) + '\n';
        text += wrappedText(panel.error, "    ");
        for (const Control& control : panel.controls) {
            std::string help = control.kind == Control::Kind::Toggle ? "true, false" : control.hint;
            for (const std::string& choice : control.choices)
                help += (help.empty() ? "" : ", ") + choice;
            text += "    " + printable(control.key + '=' + control.value) + '\n' +
                    wrappedText(control.title + (help.empty() ? "" : ": " + help), "        ");
        }
    }
    return text;
}

} // namespace stallview
