#include "core/sql/virtual_table.h"

#include "core/sql/join_index.h"
#include "core/sql/scan_plan.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <fmt/format.h>
#include <map>
#include <sqlite3.h>

namespace stallview {
namespace {

/// What the tables of one connection share.
struct Catalogue {
    SqlTables tables;
    Job job;
    std::exception_ptr* pending = nullptr;

    /// Exceptions must not unwind through SQLite.
    template <class Action>
    int guard(Action action) const noexcept {
        try {
            action();
            return SQLITE_OK;
        } catch (...) {
            *pending = std::current_exception();
            return SQLITE_ERROR;
        }
    }
};

struct VirtualTable : sqlite3_vtab {
    const Catalogue* catalogue = nullptr;
    TableData* data = nullptr;
    std::deque<ScanPlan> plans; // by idxNum
    std::map<std::vector<std::size_t>, std::optional<JoinIndex>> joinIndexes;
};

Cell cellOfArgument(sqlite3_value* value) {
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
        return static_cast<std::int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return sqlite3_value_double(value);
    default:
        const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
        return std::string_view(bytes, static_cast<std::size_t>(sqlite3_value_bytes(value)));
    }
}

/// The integers nearest to a number, on each side. Text may sort anywhere, so it bounds nothing.
IntegerBounds boundsAround(const Cell& cell) {
    constexpr double kLargest = 9e18;
    if (const auto* whole = std::get_if<std::int64_t>(&cell))
        return {*whole, *whole};
    if (const auto* number = std::get_if<double>(&cell)) {
        const double clamped = std::clamp(*number, -kLargest, kLargest);
        return {static_cast<std::int64_t>(std::floor(clamped)),
                static_cast<std::int64_t>(std::ceil(clamped))};
    }
    return {};
}

class TableCursor : public sqlite3_vtab_cursor {
public:
    explicit TableCursor(VirtualTable& table) : sqlite3_vtab_cursor{}, m_table(table) {}

    [[nodiscard]] const Catalogue& catalogue() const noexcept { return *m_table.catalogue; }
    [[nodiscard]] bool atEnd() const noexcept { return m_run >= m_selection.runs.size(); }
    [[nodiscard]] std::size_t row() const noexcept { return m_row; }

    void start(int planNumber, sqlite3_value** values) {
        m_selection.runs.clear();
        m_selection.order.reset();
        m_run = 0;
        if (!readConditions(m_table.plans[static_cast<std::size_t>(planNumber)], values))
            return;
        m_table.data->select(m_scan, m_selection);
        if (!m_keyColumns.empty())
            narrowByJoinIndex();
        m_position = atEnd() ? 0 : m_selection.runs.front().first;
        advance();
    }

    void advance() {
        constexpr unsigned kSkipsPerCheckpoint = 1 << 16;
        while (!atEnd()) {
            if (m_position >= m_selection.runs[m_run].last) {
                if (++m_run < m_selection.runs.size())
                    m_position = m_selection.runs[m_run].first;
                continue;
            }
            m_row = m_selection.row(m_position++);
            if (m_table.data->has(m_row))
                return;
            if (++m_skipped % kSkipsPerCheckpoint == 0)
                catalogue().job.checkpoint();
        }
    }

    void writeCell(sqlite3_context* result, int column) const {
        const Cell cell = m_table.data->cell(m_row, static_cast<std::size_t>(column));
        if (const auto* whole = std::get_if<std::int64_t>(&cell))
            sqlite3_result_int64(result, *whole);
        else if (const auto* text = std::get_if<std::string_view>(&cell))
            sqlite3_result_text64(result, text->empty() ? "" : text->data(), text->size(),
                                  SQLITE_TRANSIENT, SQLITE_UTF8);
        else if (const auto* number = std::get_if<double>(&cell))
            sqlite3_result_double(result, *number);
    }

private:
    /// False if no row can meet them.
    bool readConditions(const ScanPlan& plan, sqlite3_value** values) {
        m_scan.bounds.assign(m_table.data->columns.size(), {});
        m_scan.usedColumns = plan.usedColumns;
        m_scan.sorted = plan.sorted;
        m_keyColumns.clear();
        m_key = 0;
        for (const ScanPlan::Condition& condition : plan.conditions) {
            const Cell value = cellOfArgument(*values++);
            if (std::holds_alternative<std::monostate>(value))
                return false;
            if (condition.use == ScanPlan::Use::JoinKey) {
                m_keyColumns.push_back(condition.column);
                m_key = JoinIndex::extendKey(m_key, value);
                continue;
            }
            const IntegerBounds around = boundsAround(value);
            IntegerBounds& bounds = m_scan.bounds[condition.column];
            if (condition.use != ScanPlan::Use::AtMost)
                bounds.low = std::max(bounds.low, around.low);
            if (condition.use != ScanPlan::Use::AtLeast)
                bounds.high = std::min(bounds.high, around.high);
            if (bounds.low > bounds.high)
                return false;
        }
        return true;
    }

    /// The index is built when the same columns are searched a second time.
    void narrowByJoinIndex() {
        constexpr std::size_t kFewRows = 16;
        const std::size_t selected = m_selection.size();
        if (selected <= kFewRows || m_table.data->rowCount() >= UINT32_MAX)
            return;
        const auto [entry, isFirst] = m_table.joinIndexes.try_emplace(m_keyColumns);
        if (isFirst)
            return;
        std::optional<JoinIndex>& index = entry->second;
        if (!index)
            index.emplace(*m_table.data, m_keyColumns, catalogue().job);
        if (const IndexRange found = index->find(m_key); found.size() < selected) {
            m_selection.runs.assign(1, found);
            m_selection.order = index->rows();
        }
    }

    VirtualTable& m_table;
    TableScan m_scan;
    std::vector<std::size_t> m_keyColumns;
    std::uint64_t m_key = 0;
    RowSelection m_selection;
    std::size_t m_run = 0;
    std::size_t m_position = 0; // of the next row
    std::size_t m_row = 0;
    unsigned m_skipped = 0;
};

TableCursor& cursorOf(sqlite3_vtab_cursor* cursor) {
    return *static_cast<TableCursor*>(cursor);
}

/// The one argument of CREATE VIRTUAL TABLE is the table's place in the catalogue.
int connectTable(sqlite3* connection, void* context, int /*count*/, const char* const* arguments,
                 sqlite3_vtab** result, char** /*message*/) {
    const auto& catalogue = *static_cast<const Catalogue*>(context);
    return catalogue.guard([&] {
        auto table = std::make_unique<VirtualTable>();
        table->catalogue = &catalogue;
        table->data = catalogue.tables.at(std::strtoul(arguments[3], nullptr, 10)).get();
        const std::string schema =
            "create table x(" + columnDefinitions(table->data->columns) + ")";
        if (sqlite3_declare_vtab(connection, schema.c_str()) != SQLITE_OK)
            throw Error(fmt::format("table {}: {}", table->data->name, sqlite3_errmsg(connection)));
        *result = table.release();
    });
}

sqlite3_module makeModule() {
    sqlite3_module module{};
    // If these were one function, the module's own name would be a table, without the argument.
    module.xCreate = [](sqlite3* connection, void* context, int count, const char* const* arguments,
                        sqlite3_vtab** result, char** message) {
        return count == 4 ? connectTable(connection, context, count, arguments, result, message)
                          : SQLITE_MISUSE;
    };
    module.xConnect = connectTable;
    module.xDisconnect = module.xDestroy = [](sqlite3_vtab* table) {
        delete static_cast<VirtualTable*>(table);
        return SQLITE_OK;
    };
    module.xBestIndex = [](sqlite3_vtab* base, sqlite3_index_info* request) {
        auto& table = *static_cast<VirtualTable*>(base);
        return table.catalogue->guard([&] {
            request->idxNum = static_cast<int>(table.plans.size());
            table.plans.push_back(planScan(*table.data, *request));
        });
    };
    module.xOpen = [](sqlite3_vtab* base, sqlite3_vtab_cursor** result) {
        auto& table = *static_cast<VirtualTable*>(base);
        return table.catalogue->guard([&] { *result = new TableCursor(table); });
    };
    module.xClose = [](sqlite3_vtab_cursor* base) {
        delete &cursorOf(base);
        return SQLITE_OK;
    };
    module.xFilter = [](sqlite3_vtab_cursor* base, int plan, const char* /*text*/, int /*count*/,
                        sqlite3_value** values) {
        return cursorOf(base).catalogue().guard([&] { cursorOf(base).start(plan, values); });
    };
    module.xNext = [](sqlite3_vtab_cursor* base) {
        return cursorOf(base).catalogue().guard([&] { cursorOf(base).advance(); });
    };
    module.xEof = [](sqlite3_vtab_cursor* base) { return cursorOf(base).atEnd() ? 1 : 0; };
    module.xColumn = [](sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
        return cursorOf(base).catalogue().guard([&] { cursorOf(base).writeCell(result, column); });
    };
    module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* rowid) {
        *rowid = static_cast<sqlite3_int64>(cursorOf(base).row()) + 1;
        return SQLITE_OK;
    };
    return module;
}

} // namespace

void addVirtualTables(Database& database, SqlTables tables) {
    static const sqlite3_module module = makeModule();
    std::string statements;
    for (std::size_t i = 0; i < tables.size(); ++i)
        statements +=
            fmt::format("create virtual table {} using trace({});", quotedName(tables[i]->name), i);
    // SQLite owns the catalogue from here, even if the call fails.
    sqlite3_create_module_v2(
        database.handle(), "trace", &module,
        new Catalogue{std::move(tables), database.job(), &database.pendingException()},
        [](void* catalogue) { delete static_cast<Catalogue*>(catalogue); });
    database.execute("begin;" + statements + "commit");
}

std::string columnDefinitions(std::span<const SqlColumn> columns) {
    std::string text;
    for (const SqlColumn& column : columns) {
        text += fmt::format("{}{}{}{}", text.empty() ? "" : ", ", quotedName(column.name),
                            column.type.empty() ? "" : " ", column.type);
    }
    return text;
}

} // namespace stallview
