#pragma once

#include "core/formats/spinnaker/record/recorder.h"
#include "core/formats/spinnaker/spinnaker_format.h"
#include "core/load/loader.h"
#include "core/sqlite/database.h"
#include "core/write/table_writer.h"
#include "tests/support/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <sqlite3.h>
#include <stdexcept>

namespace stallview::test {

inline TracePtr openProvenance(const std::string& path) {
    return loadTrace({.paths = {path}});
}

inline void recordLines(const std::string& folder, std::string_view lines) {
    spinnaker::record(folder, spinnaker::parseInserts(lines));
}

inline Database openToWrite(const std::string& path) {
    return {path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
}

inline PanelContent panelOf(const TracePtr& trace, std::string_view key,
                            const PanelSettings& settings = {}) {
    for (const Panel& panel : spinnakerFormat().panels(trace, {0}))
        if (panel.key == key)
            return panel.compute(settings, {});
    throw std::logic_error("no such panel");
}

/// Empty if the panel has no such section.
template <class Content>
Content sectionOf(const PanelContent& content, std::string_view key) {
    for (const Section& section : content.sections)
        if (section.key == key)
            return std::get<Content>(section.content);
    return {};
}

inline Table sqlTableOf(const TracePtr& trace, std::string_view name) {
    for (const SqlTable& source : spinnakerFormat().tables(trace)) {
        if (source.name != name)
            continue;
        Table table;
        for (const std::string& column : source.columns)
            table.columns.push_back({column});
        table.rows.resize(source.rowCount());
        for (std::size_t row = 0; row < table.rows.size(); ++row)
            for (std::size_t column = 0; column < source.columns.size(); ++column)
                table.rows[row].push_back(source.cell(row, column));
        return table;
    }
    throw Error("no such table");
}

/// Each row's cells under `keys`.
inline std::vector<std::vector<Value>> pick(const Table& table,
                                            const std::vector<std::string>& keys) {
    std::vector<std::vector<Value>> picked;
    for (const std::vector<Value>& row : table.rows) {
        picked.emplace_back();
        for (const std::string& key : keys)
            picked.back().push_back(
                row.at(std::find_if(table.columns.begin(), table.columns.end(),
                                    [&](const Column& column) { return column.key == key; }) -
                       table.columns.begin()));
    }
    return picked;
}

/// The same as CSV, with "|" after each row.
inline std::string pickText(const Table& table, const std::vector<std::string>& keys) {
    std::string text;
    for (const std::vector<Value>& row : pick(table, keys))
        appendCsvRow(text, row);
    std::erase(text, '\r');
    std::replace(text.begin(), text.end(), '\n', '|');
    return text;
}

} // namespace stallview::test
