#include "core/formats/spinnaker/database/sql_tables.h"

#include "core/base/text.h"
#include "core/formats/spinnaker/script.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <ctime>
#include <fmt/format.h>
#include <mutex>
#include <set>
#include <sqlite3.h>

namespace stallview::spinnaker {
namespace {

/// Time is that of the processor, so that a busy machine does not fail an honest view.
Nanos threadTime() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * kSecond + now.tv_nsec;
}

/// Views that nest can grow exponentially while they are compiled, where SQLite cannot be
/// interrupted. Running out of memory does stop it.
Statement selectAll(Database& database, const std::string& name) {
    constexpr sqlite3_int64 kCompileBytes = sqlite3_int64{128} << 20;
    static std::mutex limitMutex; // the limit is the whole process's
    const std::scoped_lock lock(limitMutex);
    struct Limit {
        sqlite3_int64 soft = sqlite3_soft_heap_limit64(-1);
        sqlite3_int64 hard = sqlite3_hard_heap_limit64(sqlite3_memory_used() + kCompileBytes);
        ~Limit() {
            sqlite3_hard_heap_limit64(hard);
            sqlite3_soft_heap_limit64(soft);
        }
    } const limit;
    return database.prepare("select * from " + quotedName(name));
}

/// The rows of one table or view, read once.
class StoredRows {
public:
    StoredRows(ProvenancePtr file, std::string name, std::string failure)
        : m_file(std::move(file)), m_name(std::move(name)), m_failure(std::move(failure)) {}

    std::size_t rowCount() {
        if (!m_loaded && m_failure.empty())
            load();
        if (!m_failure.empty())
            throw Error(fmt::format("{} in {} cannot be read: {}", validUtf8(m_name),
                                    m_file->fileName(), validUtf8(m_failure)));
        return m_types.size() / m_columns;
    }

    Value cell(std::size_t row, std::size_t column) {
        if (!m_loaded)
            rowCount();
        const std::size_t index = row * m_columns + column;
        switch (m_types[index]) {
        case SQLITE_INTEGER:
            return m_bits[index];
        case SQLITE_FLOAT:
            return std::bit_cast<double>(m_bits[index]);
        case SQLITE_NULL:
            return {};
        default:
            return std::string(m_texts[static_cast<StringId>(m_bits[index])]);
        }
    }

private:
    void load() {
        try {
            readRows();
            m_loaded = true;
            return;
        } catch (const Cancelled&) { // only the deadline interrupts this connection
            m_failure = "it takes too long, and may never end";
        } catch (const SqliteError& failure) {
            m_failure = failure.what();
        }
        m_types = std::vector<std::uint8_t>();
        m_bits = std::vector<std::int64_t>();
        m_texts = {};
    }

    void readRows() {
        const std::size_t fileBytes = m_file->image.bytes().size();
        Nanos deadline = threadTime() + kSecond + static_cast<Nanos>(fileBytes) * 500;
        const std::size_t byteLimit = (std::size_t{64} << 20) + 16 * fileBytes;

        Database database = m_file->image.open({});
        Statement rows = selectAll(database, m_name);
        sqlite3_limit(database.handle(), SQLITE_LIMIT_LENGTH,
                      static_cast<int>(std::min<std::size_t>(fileBytes, 64 << 20)));
        sqlite3_progress_handler(
            database.handle(), 2'000,
            [](void* limit) { return threadTime() > *static_cast<Nanos*>(limit) ? 1 : 0; },
            &deadline);
        m_columns = static_cast<std::size_t>(rows.columnCount());
        while (rows.step()) {
            for (int column = 0; column < rows.columnCount(); ++column)
                store(rows, column);
            if (m_bytes > byteLimit)
                throw SqliteError("it is far larger than its database, and may never end",
                                  SQLITE_TOOBIG);
        }
    }

    void store(const Statement& rows, int column) {
        const int type = sqlite3_column_type(rows.handle(), column);
        std::int64_t bits = 0;
        if (type == SQLITE_INTEGER) {
            bits = rows.integer(column);
        } else if (type == SQLITE_FLOAT) {
            bits = std::bit_cast<std::int64_t>(rows.real(column));
        } else if (type != SQLITE_NULL) {
            const std::string text = std::get<std::string>(rows.value(column));
            const std::size_t known = m_texts.size();
            bits = m_texts.intern(text);
            m_bytes += m_texts.size() > known ? text.size() : 0;
        }
        m_types.push_back(static_cast<std::uint8_t>(type));
        m_bits.push_back(bits);
        m_bytes += 1 + sizeof bits;
    }

    ProvenancePtr m_file;
    std::string m_name;
    std::string m_failure;
    bool m_loaded = false;
    std::size_t m_columns = 1;
    std::size_t m_bytes = 0;
    std::vector<std::uint8_t> m_types; // by cell, row after row
    std::vector<std::int64_t> m_bits;
    StringTable m_texts;
};

void addOwnTables(std::vector<SqlTable>& tables, const ProvenancePtr& file,
                  const std::string& prefix) {
    const Nanos deadline = threadTime() + 2 * kSecond;
    Database database = file->image.open({});
    for (const Schema::Entry& entry : file->schema.entries) {
        SqlTable table{prefix + validUtf8(entry.name)};
        std::string failure = "the database's views take too long to compile";
        try {
            if (!entry.isView || threadTime() < deadline) {
                const Statement statement = selectAll(database, entry.name);
                for (int column = 0; column < statement.columnCount(); ++column)
                    table.columns.push_back(validUtf8(statement.columnName(column)));
                failure.clear();
            }
        } catch (const SqliteError& error) {
            failure = error.code() == SQLITE_NOMEM ? "it is too complex" : error.what();
        }
        if (table.columns.empty())
            table.columns = {"unreadable"};
        const auto rows = std::make_shared<StoredRows>(file, entry.name, failure);
        table.rowCount = [rows] { return rows->rowCount(); };
        table.cell = [rows](std::size_t row, std::size_t column) {
            return rows->cell(row, column);
        };
        tables.push_back(std::move(table));
    }
}

/// "data1_" for data1.sqlite3; "data1_2_" for a second file of that name.
std::string tablePrefix(const Provenance& file, std::set<std::string>& taken) {
    std::string stem = file.fileName().substr(0, file.fileName().find('.'));
    std::replace_if(
        stem.begin(), stem.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    std::string prefix = stem + "_";
    for (int copy = 2; !taken.insert(asciiLower(prefix)).second; ++copy)
        prefix = fmt::format("{}_{}_", stem, copy);
    return prefix;
}

/// Every counter's tallies, one after another.
class CounterRows {
public:
    explicit CounterRows(std::vector<Source> sources) : m_sources(std::move(sources)) {}

    std::size_t rowCount() {
        if (!m_loaded)
            load();
        return m_tallies.size();
    }

    Value cell(std::size_t row, std::size_t column) {
        rowCount();
        const Tally& tally = m_tallies[row];
        const Run& run = *std::prev(
            std::upper_bound(m_runs.begin(), m_runs.end(), row,
                             [](std::size_t index, const Run& r) { return index < r.firstRow; }));
        switch (column) {
        case 0:
            return m_sources[run.source].path;
        case 1:
            return scopeName(run.scope);
        case 2:
            return std::int64_t{tally.place().x};
        case 3:
            return std::int64_t{tally.place().y};
        case 4:
            return run.scope == Scope::Core ? Value(std::int64_t{tally.place().p}) : Value();
        case 5:
            return run.counter->phase.empty() ? Value() : Value(run.counter->phase);
        case 6:
            return run.counter->name;
        default:
            return run.set->valueOf(column == 7 ? tally.latest : tally.total);
        }
    }

private:
    struct Run {
        std::size_t firstRow = 0;
        SourceId source = 0;
        Scope scope = Scope::Router;
        const CounterSet* set = nullptr;
        const Counter* counter = nullptr;
    };

    void load() {
        for (SourceId source = 0; source < m_sources.size(); ++source) {
            const ProvenancePtr file = provenanceOf(m_sources[source]);
            if (!file)
                continue;
            for (const Scope scope : kScopes)
                for (const Counter& counter : file->counters(scope).all()) {
                    m_runs.push_back(
                        {m_tallies.size(), source, scope, &file->counters(scope), &counter});
                    const std::vector<Tally> tallies = counter.tallies();
                    m_tallies.insert(m_tallies.end(), tallies.begin(), tallies.end());
                }
        }
        m_loaded = true;
    }

    std::vector<Source> m_sources;
    bool m_loaded = false;
    std::vector<Run> m_runs;
    std::vector<Tally> m_tallies;
};

} // namespace

std::vector<SqlTable> sqlTables(const TracePtr& trace) {
    const auto counters = std::make_shared<CounterRows>(trace->sources);
    std::vector<SqlTable> tables{
        {"spinnaker_counter",
         {"source", "scope", "x", "y", "p", "phase", "name", "latest", "total"},
         [counters] { return counters->rowCount(); },
         [counters](std::size_t row, std::size_t column) { return counters->cell(row, column); }}};
    std::set<std::string> prefixes;
    for (const Source& source : trace->sources)
        if (const ProvenancePtr file = provenanceOf(source))
            addOwnTables(tables, file,
                         trace->sources.size() == 1 ? "" : tablePrefix(*file, prefixes));
    return tables;
}

} // namespace stallview::spinnaker
