#include "core/write/sqlite_writer.h"

#include "core/base/version.h"
#include "core/formats/export/export_format.h"
#include "core/sql/virtual_table.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <sqlite3.h>

namespace stallview {
namespace {

constexpr const char* kExportIndexes = R"(
    create index stallview_slice_by_time on slice(ts);
    create index stallview_slice_by_lane on slice(lane_id, ts);
    create index stallview_slice_by_name on slice(name);
    create index stallview_wait_by_time on wait(ts);
    create index stallview_wait_by_lane on wait(lane_id, ts);
    create index stallview_stall_by_time on stall(ts);
    create index stallview_stall_by_lane on stall(lane_id, ts);
    create index stallview_instant_by_lane on instant(lane_id, ts);
    create index stallview_counter_by_lane on counter(lane_id, ts);
    create index stallview_flow_by_start on flow(from_slice_id);
    create index stallview_flow_by_end on flow(to_slice_id);
)";

/// Creates a table and adds rows to it.
class TableFiller {
public:
    TableFiller(Database& database, const std::string& name, const std::string& definitions,
                std::size_t columnCount)
        : m_insert(create(database, quotedName(name), definitions, columnCount)),
          m_texts(columnCount) {}

    void set(std::size_t column, const Cell& cell) {
        const int parameter = static_cast<int>(column) + 1;
        if (const auto* whole = std::get_if<std::int64_t>(&cell))
            m_insert.bindInteger(parameter, *whole);
        else if (const auto* text = std::get_if<std::string_view>(&cell))
            m_insert.bindText(parameter, m_texts[column] = *text);
        else if (const auto* number = std::get_if<double>(&cell))
            m_insert.bind(parameter, *number);
        else
            m_insert.bind(parameter, {});
    }
    void setBlob(std::size_t column, std::string_view bytes) {
        m_insert.bindBlob(static_cast<int>(column) + 1, bytes);
    }

    /// Sets the first columns to `cells`, and adds the row.
    void add(std::initializer_list<Cell> cells = {}) {
        std::size_t column = 0;
        for (const Cell& cell : cells)
            set(column++, cell);
        m_insert.run();
    }

private:
    static Statement create(Database& database, const std::string& name,
                            const std::string& definitions, std::size_t columnCount) {
        database.execute(fmt::format("create table {}({})", name, definitions));
        std::string marks = "?";
        for (std::size_t i = 1; i < columnCount; ++i)
            marks += ",?";
        return database.prepare(fmt::format("insert into {} values({})", name, marks));
    }

    Statement m_insert;
    std::vector<std::string> m_texts; // a cell's text lasts only until the next is read
};

TableFiller ownTable(Database& database, std::string_view name, const std::string& definitions) {
    const auto commas = std::count(definitions.begin(), definitions.end(), ',');
    return {database, fmt::format("stallview_{}", name), definitions,
            static_cast<std::size_t>(commas) + 1};
}

template <class Number>
Cell wholeCell(Number number) {
    return static_cast<std::int64_t>(number);
}

/// The details go to a table of their own, so that this one is just as `stallview sql` shows it.
void copyTable(Database& database, TableData& table, const Job& job) {
    constexpr std::size_t kRowsPerCheckpoint = 1024;
    std::vector<SqlColumn> columns = table.columns;
    if (columns.front().name == "id" && !table.isFromFormat)
        columns.front().type = "INTEGER PRIMARY KEY";
    TableFiller rows(database, table.name, columnDefinitions(columns), columns.size());
    std::optional<TableFiller> details;
    if (!table.details.empty())
        details = ownTable(database, table.name,
                           "of_row INTEGER PRIMARY KEY, " + columnDefinitions(table.details));

    const auto copyRow = [&](std::size_t row) {
        for (std::size_t column = 0; column < columns.size(); ++column)
            rows.set(column, table.cell(row, column));
        rows.add();
        bool hasDetails = false;
        for (std::size_t detail = 0; detail < table.details.size(); ++detail) {
            const Cell cell = table.cell(row, columns.size() + detail);
            hasDetails = hasDetails || !std::holds_alternative<std::monostate>(cell);
            details->set(detail + 1, cell);
        }
        if (hasDetails)
            details->add({wholeCell(sqlite3_last_insert_rowid(database.handle()))});
    };
    RowSelection selection;
    table.select({.bounds = std::vector<IntegerBounds>(columns.size())}, selection);
    for (const IndexRange& run : selection.runs) {
        for (std::size_t position = run.first; position < run.last; ++position) {
            if (position % kRowsPerCheckpoint == 0)
                job.checkpoint();
            if (const std::size_t row = selection.row(position); table.has(row))
                copyRow(row);
        }
    }
}

bool isReadable(TableData& table, Diagnostics& notes, const Job& job) {
    try {
        static_cast<void>(table.rowCount());
        return true;
    } catch (const Error& error) {
        job.checkpoint();
        if (!table.isFromFormat)
            throw;
        notes.note({"unreadable_table", "a table that cannot be read is left out"},
                   table.name + ": " + error.what());
        return false;
    }
}

void writeOverview(Database& database, const Trace& trace, Nanos threshold) {
    const StallRule& rule = trace.rule;
    ownTable(database, "trace",
             "written_by TEXT, format TEXT, stack_title TEXT, origin INTEGER, "
             "last_slice_id INTEGER, rule TEXT, threshold INTEGER, threshold_inclusive INTEGER, "
             "threshold_automatic INTEGER")
        .add({version(), trace.format, trace.stackTitle,
              trace.origin ? Cell{*trace.origin} : Cell{}, wholeCell(trace.lastSliceId),
              rule.description, threshold, wholeCell(rule.inclusive),
              wholeCell(rule.automatic && threshold == rule.threshold)});

    TableFiller states =
        ownTable(database, "state", "id INTEGER PRIMARY KEY, name TEXT, hue INTEGER, role INTEGER");
    for (std::size_t id = 0; id < trace.states.size(); ++id) {
        const State& state = trace.states[id];
        states.add({wholeCell(id), state.name, wholeCell(state.hue), wholeCell(state.role)});
    }

    TableFiller groups = ownTable(
        database, "group", "id INTEGER PRIMARY KEY, name TEXT, sort_index INTEGER, merge_key TEXT");
    for (std::size_t id = 0; id < trace.groups.size(); ++id) {
        const Group& group = trace.groups[id];
        groups.add({wholeCell(id), group.name, group.sortIndex, group.mergeKey});
    }

    TableFiller labels = ownTable(
        database, "label", "name TEXT, category TEXT, state INTEGER, flags INTEGER, role INTEGER");
    for (const Label& label : trace.labels)
        labels.add({trace.strings[label.name], trace.strings[label.category],
                    wholeCell(label.state), wholeCell(label.flags), wholeCell(label.role)});
}

void writeSources(Database& database, const Trace& trace, const Job& job) {
    constexpr std::size_t kPartBytes = std::size_t{16} << 20; // SQLite's limit on a blob is 1 GB
    TableFiller sources = ownTable(database, "source",
                                   "id INTEGER PRIMARY KEY, path TEXT, node TEXT, "
                                   "wall_clock INTEGER, clock_offset INTEGER, "
                                   "slice_id_base INTEGER, data_of INTEGER");
    TableFiller parts = ownTable(database, "data", "source_id INTEGER, bytes BLOB");
    std::map<const FormatData*, std::size_t> firstHolders;
    for (std::size_t id = 0; id < trace.sources.size(); ++id) {
        job.checkpoint();
        const Source& source = trace.sources[id];
        const std::size_t holder = firstHolders.try_emplace(source.data.get(), id).first->second;
        sources.add({wholeCell(id), source.path, source.node, wholeCell(source.wallClock),
                     source.clockOffset, wholeCell(source.sliceIdBase),
                     source.data ? wholeCell(holder) : Cell{}});
        if (!source.data || holder != id)
            continue;
        const std::string bytes = source.data->save();
        for (std::size_t at = 0; at < bytes.size(); at += kPartBytes) {
            parts.setBlob(1, std::string_view(bytes).substr(at, kPartBytes));
            parts.add({wholeCell(id)});
        }
    }
}

void writeDiagnostics(Database& database, const Trace& trace) {
    TableFiller kinds = ownTable(database, "diagnostic",
                                 "id INTEGER PRIMARY KEY, message TEXT, count INTEGER, "
                                 "is_warning INTEGER, key TEXT");
    TableFiller examples = ownTable(database, "example", "diagnostic_id INTEGER, text TEXT");
    std::int64_t id = 0;
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        kinds.add({id, diagnostic.message, wholeCell(diagnostic.count),
                   wholeCell(diagnostic.severity == Diagnostic::Severity::Warning),
                   diagnostic.key});
        for (const std::string& example : diagnostic.examples)
            examples.add({id, example});
        ++id;
    }
}

} // namespace

Diagnostics writeSqliteExport(const TracePtr& trace, Nanos threshold, const std::string& path,
                              const Job& job) {
    Database database(fileUri(path, "nolock=1"),
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI);
    database.watch(job);
    // No journal, as a file that fails is thrown away.
    database.execute(fmt::format("pragma journal_mode = off; pragma synchronous = off;"
                                 "pragma cache_size = -16000; pragma threads = {};"
                                 "pragma application_id = {}; pragma user_version = {}; begin",
                                 job.threadCount() - 1, kExportApplicationId, kExportVersion));
    Diagnostics notes;
    for (auto& table : sqlTablesOf(trace, threshold, job)) {
        if (isReadable(*table, notes, job))
            copyTable(database, *table, job);
        table.reset();
    }
    writeOverview(database, *trace, threshold);
    writeSources(database, *trace, job);
    writeDiagnostics(database, *trace);
    database.execute(kExportIndexes);
    database.execute("commit");
    return notes;
}

} // namespace stallview
