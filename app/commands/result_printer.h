#pragma once

#include "app/commands/common_options.h"
#include "core/model/table.h"

#include <span>

namespace stallview {

/// Prints rows to standard output as they come, so that a result of any size takes little memory.
/// Text is aligned a page at a time. Adding a row throws Cancelled once the output is closed.
class ResultPrinter {
public:
    /// In text, times count from `origin`.
    ResultPrinter(OutputStyle style, std::vector<Column> columns, Nanos origin = 0);

    void add(std::span<const Value> row);
    /// For JSON that is more than bare cells: append one object to the result at once.
    [[nodiscard]] std::string& beginJsonRow();
    void finish();

private:
    void flushIfFull();
    void formatPage();

    OutputStyle m_style;
    Nanos m_origin;
    Table m_page;
    std::size_t m_pageBytes = 0;
    std::string m_out;
    bool m_started = false;
};

} // namespace stallview
