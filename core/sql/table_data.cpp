#include "core/sql/table_data.h"

#include "core/base/text.h"
#include "core/diagnosis/diagnosis_tables.h"
#include "core/formats/answers.h"
#include "core/formats/registry.h"
#include "core/sql/lane_tables.h"
#include "core/sql/slice_table.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_set>

namespace stallview {
namespace {

class LaneListTable final : public TableData {
public:
    explicit LaneListTable(TracePtr trace) : m_trace(std::move(trace)) {
        name = "lane";
        columns = {{"id", "INTEGER", SqlColumn::Index::Equal},
                   {"process", "TEXT"},
                   {"name", "TEXT"},
                   {"pid", "TEXT"},
                   {"tid", "TEXT"},
                   {"source", "TEXT"}};
        details = {{"source_id", "INTEGER"},  {"group_id", "INTEGER"}, {"kind", "INTEGER"},
                   {"sort_index", "INTEGER"}, {"unit", "TEXT"},        {"role", "INTEGER"}};
    }

    std::size_t rowCount() override { return m_trace->lanes.size(); }

    Cell cell(std::size_t row, std::size_t column) override {
        const Lane& lane = m_trace->lanes[row];
        switch (static_cast<Field>(column)) {
        case Id:
            return static_cast<std::int64_t>(row);
        case Process:
            return m_trace->groups[lane.group].name;
        case Name:
            return lane.name;
        case Pid:
            return nullIfEmpty(lane.pid);
        case Tid:
            return nullIfEmpty(lane.tid);
        case Path:
            return m_trace->sources[lane.source].path;
        case SourceNumber:
            return nullIfZero(lane.source);
        case GroupNumber:
            return nullIfZero(lane.group);
        case Kind:
            return nullIfZero(static_cast<std::int64_t>(lane.kind));
        case SortIndex:
            return nullIfZero(lane.sortIndex);
        case Unit:
            return nullIfEmpty(lane.unit);
        case Role:
            return nullIfZero(static_cast<std::int64_t>(lane.role));
        }
        return {};
    }

    void select(const TableScan& scan, RowSelection& selection) override {
        selection.runs.push_back(rowsWithin(scan.bounds[Id], rowCount()));
    }

private:
    enum Field {
        Id,
        Process,
        Name,
        Pid,
        Tid,
        Path,
        SourceNumber,
        GroupNumber,
        Kind,
        SortIndex,
        Unit,
        Role
    };

    TracePtr m_trace;
};

class FlowTable final : public TableData {
public:
    explicit FlowTable(TracePtr trace) : m_trace(std::move(trace)) {
        name = "flow";
        columns = {{"from_slice_id", "INTEGER"}, {"to_slice_id", "INTEGER"}, {"name", "TEXT"}};
        details = labelDetails();
    }

    std::size_t rowCount() override {
        if (!m_flows)
            m_flows = m_trace->findFlows();
        return m_flows->size();
    }

    Cell cell(std::size_t row, std::size_t column) override {
        const Flow& flow = (*m_flows)[row];
        switch (column) {
        case 0:
            return std::int64_t{flow.from};
        case 1:
            return std::int64_t{flow.to};
        case 2:
            return m_trace->name(flow.label);
        default:
            return labelDetail(*m_trace, flow.label, column - columns.size());
        }
    }

private:
    TracePtr m_trace;
    std::optional<std::vector<Flow>> m_flows;
};

class MetaTable final : public TableData {
public:
    explicit MetaTable(TracePtr trace) : m_trace(std::move(trace)) {
        name = "meta";
        columns = {{"source", "TEXT"}, {"key", "TEXT"}, {"value", ""}};
        details = {{"source_id", "INTEGER"}};
        for (SourceId source = 0; source < m_trace->sources.size(); ++source) {
            for (const auto& entry : m_trace->sources[source].meta)
                m_entries.emplace_back(source, &entry);
        }
    }

    std::size_t rowCount() override { return m_entries.size(); }

    Cell cell(std::size_t row, std::size_t column) override {
        const auto [source, entry] = m_entries[row];
        switch (column) {
        case 0:
            return m_trace->sources[source].path;
        case 1:
            return entry->first;
        case 2:
            return cellOf(entry->second);
        default:
            return nullIfZero(source);
        }
    }

private:
    TracePtr m_trace;
    std::vector<std::pair<SourceId, const std::pair<std::string, Value>*>> m_entries;
};

class FormatTable final : public TableData {
public:
    explicit FormatTable(SqlTable table) : m_table(std::move(table)) {
        name = m_table.name;
        isFromFormat = true;
        makeNamesUnique(m_table.columns);
        for (const std::string& column : m_table.columns)
            columns.push_back({column, ""});
    }

    std::size_t rowCount() override { return m_table.rowCount(); }

    Cell cell(std::size_t row, std::size_t column) override {
        m_current = m_table.cell(row, column);
        return cellOf(m_current);
    }

private:
    SqlTable m_table;
    Value m_current;
};

/// A format's tables can be named by its input, so they may clash with anything.
void addFormatTables(const TracePtr& trace, SqlTables& tables) {
    std::vector<std::string> names;
    for (const auto& table : tables)
        names.push_back(table->name);
    const auto formats = allFormats();
    const auto format = std::ranges::find_if(
        formats, [&](const Format* candidate) { return candidate->id() == trace->format; });
    if (format == formats.end())
        return;

    for (SqlTable& table : (*format)->tables(trace)) {
        if (table.columns.empty())
            continue;
        const std::string lower = asciiLower(table.name);
        const bool reserved = lower.starts_with("sqlite_") || lower.starts_with("stallview_");
        names.push_back(reserved ? trace->format + "_" + table.name : table.name);
        tables.push_back(std::make_unique<FormatTable>(std::move(table)));
    }
    makeNamesUnique(names);
    for (std::size_t i = 0; i < tables.size(); ++i)
        tables[i]->name = names[i];
}

} // namespace

Cell cellOf(const Value& value) {
    return std::visit([](const auto& held) { return Cell{held}; }, value);
}

std::size_t RowSelection::size() const noexcept {
    std::size_t count = 0;
    for (const IndexRange& run : runs)
        count += run.size();
    return count;
}

void RowSelection::assign(std::shared_ptr<const std::vector<std::uint32_t>> rows) {
    runs.assign(1, {0, rows->size()});
    order = std::move(rows);
}

SqlTables sqlTablesOf(const TracePtr& trace, Nanos threshold, const Job& job) {
    SqlTables tables;
    tables.push_back(std::make_unique<LaneListTable>(trace));
    tables.push_back(makeSliceTable(trace, job));
    tables.push_back(makeWaitTable(trace));
    tables.push_back(makeStallTable(trace, threshold));
    tables.push_back(makeInstantTable(trace));
    tables.push_back(makeSampleTable(trace));
    tables.push_back(makeCounterTable(trace));
    tables.push_back(std::make_unique<FlowTable>(trace));
    tables.push_back(std::make_unique<MetaTable>(trace));
    for (SqlTable& table :
         diagnosisSqlTables([trace, job] { return diagnoseRuns(trace, TimeRange::all(), job); })) {
        tables.push_back(std::make_unique<FormatTable>(std::move(table)));
        tables.back()->isFromFormat = false;
    }
    addFormatTables(trace, tables);
    return tables;
}

void makeNamesUnique(std::span<std::string> names) {
    std::unordered_set<std::string> taken;
    for (std::string& name : names) {
        const std::string stem = name;
        for (int suffix = 2; !taken.insert(asciiLower(name)).second; ++suffix)
            name = fmt::format("{}_{}", stem, suffix);
    }
}

} // namespace stallview
