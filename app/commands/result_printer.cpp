#include "app/commands/result_printer.h"

#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <utility>

namespace stallview {

ResultPrinter::ResultPrinter(OutputStyle style, std::vector<Column> columns, Nanos origin)
    : m_style(style), m_origin(origin), m_page{.columns = std::move(columns)} {
    if (style == OutputStyle::Csv)
        appendCsvHeader(m_out, m_page.columns);
}

void ResultPrinter::add(std::span<const Value> row) {
    constexpr std::size_t kPageBytes = 4 << 20;
    if (m_style == OutputStyle::Json) {
        JsonWriter json(beginJsonRow());
        writeJsonRow(json, m_page.columns, row);
        return;
    }
    if (m_style == OutputStyle::Csv) {
        appendCsvRow(m_out, row);
    } else {
        m_page.rows.emplace_back(row.begin(), row.end());
        for (const Value& cell : row) {
            const auto* text = std::get_if<std::string>(&cell);
            m_pageBytes += 2 * sizeof(Value) + (text ? text->size() : 0);
        }
        if (m_pageBytes >= kPageBytes)
            formatPage();
    }
    flushIfFull();
}

std::string& ResultPrinter::beginJsonRow() {
    flushIfFull();
    return m_out += std::exchange(m_started, true) ? ",\n" : "[\n";
}

void ResultPrinter::finish() {
    if (m_style == OutputStyle::Json)
        m_out += m_started ? "\n]\n" : "[]\n";
    else if (m_style == OutputStyle::Text)
        formatPage();
    printResult(m_out);
}

void ResultPrinter::flushIfFull() {
    constexpr std::size_t kPieceBytes = 64 << 10;
    if (m_out.size() >= kPieceBytes) {
        printResult(m_out);
        m_out.clear();
        if (isOutputClosed())
            throw Cancelled();
    }
}

void ResultPrinter::formatPage() {
    // A query does not say what its columns hold. Those without text go to the right.
    for (std::size_t column = 0; !m_started && column < m_page.columns.size(); ++column) {
        const bool hasText = std::any_of(m_page.rows.begin(), m_page.rows.end(), [&](auto& row) {
            return std::holds_alternative<std::string>(row[column]);
        });
        if (m_page.columns[column].kind == ColumnKind::Text && !hasText && !m_page.rows.empty())
            m_page.columns[column].kind = ColumnKind::Id;
    }
    const std::string text = toText(m_page, m_origin);
    m_out.append(text, std::exchange(m_started, true) ? text.find('\n') + 1 : 0);
    m_page.rows.clear();
    m_pageBytes = 0;
}

} // namespace stallview
