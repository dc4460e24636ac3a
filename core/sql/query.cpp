#include "core/sql/query.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/io/number_text.h"
#include "core/sql/functions.h"
#include "core/sql/query_limits.h"
#include "core/sql/virtual_table.h"

#include <algorithm>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview {
namespace {

constexpr std::string_view kReadOnlyMessage =
    "not authorized: SQL here is read-only, so a query must be a SELECT";

bool isAmong(const char* name, std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [name](const char* each) { return sqlite3_stricmp(name, each) == 0; });
}

int authorizeReading(void* /*context*/, int action, const char* first, const char* second,
                     const char* /*database*/, const char* /*view*/) {
    bool allowed = false;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        allowed = true;
        break;
    case SQLITE_FUNCTION:
        allowed = !isAmong(second, {"load_extension", "fts3_tokenizer"});
        break;
    case SQLITE_PRAGMA:
        allowed = isAmong(first, {"table_info", "table_xinfo", "table_list", "function_list"});
        break;
    case SQLITE_UPDATE:
        // SQLite asks this when it first sets up json_each, and then writes nothing.
        allowed = isAmong(first, {"sqlite_master"});
        break;
    default:
        break;
    }
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

void forbidWriting(Database& database) {
    database.execute("pragma query_only = on");
    sqlite3* handle = database.handle();
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(handle, authorizeReading, nullptr);
}

bool isNameCharacter(char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           (character >= 'a' && character <= 'z');
}

/// SQLite gives no position for some of the commonest mistakes.
std::optional<std::size_t> guessOffset(std::string_view message, std::string_view sql) {
    if (message == "incomplete input")
        return sql.find_last_not_of(" \t\r\n") + 1;
    const std::size_t colon = message.find(": ");
    if (!message.starts_with("no such ") || colon == std::string_view::npos)
        return {};
    const std::string name = asciiLower(message.substr(colon + 2));
    const std::string text = asciiLower(sql) + ' ';
    for (std::size_t at = text.find(name); at < sql.size(); at = text.find(name, at + 1)) {
        if ((at == 0 || !isNameCharacter(text[at - 1])) && !isNameCharacter(text[at + name.size()]))
            return at;
    }
    return {};
}

QueryError errorAt(std::string_view message, std::string_view sql,
                   std::optional<std::size_t> offset) {
    if (!offset || *offset > sql.size())
        return {std::string(message), {}};
    const std::string_view before = sql.substr(0, *offset);
    const auto line = std::count(before.begin(), before.end(), '\n') + 1;
    const std::size_t column = characterCount(before.substr(before.rfind('\n') + 1)) + 1;
    return {fmt::format("{} (line {}, column {})", message, line, column), offset};
}

/// Past what may follow a statement: spaces, semicolons and comments.
std::string_view withoutLeadingFiller(std::string_view text) {
    const auto skipPast = [&](std::string_view end) {
        const std::size_t found = text.find(end, 2);
        text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
    };
    while (true) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n\f;")));
        if (text.starts_with("--"))
            skipPast("\n");
        else if (text.starts_with("/*"))
            skipPast("*/");
        else
            return text;
    }
}

} // namespace

struct Query::Parts {
    Parts(QueryRequest wanted, const Job& job)
        : request(std::move(wanted)), heapLimit(job), database(openScratchDatabase(job)) {
        database.watch(job, [this] { heapLimit.check(); });
    }

    QueryRequest request;
    SqliteHeapLimit heapLimit;
    Database database;
    std::optional<Statement> statement;
    std::vector<std::string> names;
    bool done = false;

    [[nodiscard]] std::size_t offsetOf(std::string_view rest) const {
        return request.sql.size() - withoutLeadingFiller(rest).size();
    }

    void prepare() {
        const std::string_view sql = request.sql;
        std::string_view rest;
        statement = database.prepare(sql, &rest);
        if (!*statement)
            throw QueryError("the query is empty", {});
        if (!sqlite3_stmt_readonly(statement->handle()))
            throw errorAt(kReadOnlyMessage, sql, offsetOf(sql));
        if (offsetOf(rest) < sql.size())
            throw errorAt("a query is one statement, and another starts here", sql, offsetOf(rest));
        for (int column = 0; column < statement->columnCount(); ++column)
            names.push_back(statement->columnName(column));
        makeNamesUnique(names);
    }

    void bindParameters() {
        const auto wanted =
            static_cast<std::size_t>(sqlite3_bind_parameter_count(statement->handle()));
        if (wanted != request.parameters.size())
            throw QueryError(fmt::format("the query has {} but was given {}",
                                         formatCount(wanted, "parameter"),
                                         formatCount(request.parameters.size(), "value")),
                             {});
        for (std::size_t i = 0; i < wanted; ++i)
            statement->bind(static_cast<int>(i + 1), request.parameters[i]);
    }

    [[noreturn]] void explain(const SqliteError& error) const {
        const std::string_view sql = request.sql;
        const std::string_view message = error.what();
        const std::string limit = formatBytes(memoryLimitOf(database.job()));
        if (error.code() == SQLITE_NOMEM || error.code() == SQLITE_TOOBIG)
            throw Error(fmt::format("the query needs more memory than it may use ({}): narrow it, "
                                    "or raise --max-memory from {}",
                                    message, limit));
        if (error.code() == SQLITE_FULL)
            throw Error(fmt::format("the query's temporary data filled the disk or passed the "
                                    "memory limit of {}: narrow it, or raise --max-memory",
                                    limit));
        if (error.code() == SQLITE_AUTH || message.ends_with("may not be modified"))
            throw errorAt(kReadOnlyMessage, sql, offsetOf(sql));
        if (error.code() != SQLITE_ERROR && error.code() != SQLITE_MISMATCH)
            throw Error(fmt::format("the query failed: {}", message));
        throw errorAt(message, sql, error.offset() ? error.offset() : guessOffset(message, sql));
    }
};

Query::Query(QueryRequest request, const Job& job)
    : m_parts(std::make_unique<Parts>(std::move(request), job)) {
    Parts& parts = *m_parts;
    addVirtualTables(parts.database,
                     sqlTablesOf(parts.request.trace, parts.request.threshold, job));
    addSqlFunctions(parts.database);
    forbidWriting(parts.database);
    try {
        parts.prepare();
        parts.bindParameters();
    } catch (const SqliteError& error) {
        parts.explain(error);
    }
}

Query::~Query() = default;

const std::vector<std::string>& Query::columnNames() const noexcept {
    return m_parts->names;
}

bool Query::next(std::vector<Value>& row) {
    // A copy of a cell, in hexadecimal or with escapes, can be several times its size.
    constexpr std::uint64_t kGrowth = 8;
    constexpr int kLargeCell = 1 << 20;
    Parts& parts = *m_parts;
    Statement& statement = *parts.statement;
    try {
        parts.done = parts.done || !statement.step();
    } catch (const SqliteError& error) {
        parts.explain(error);
    }
    if (parts.done)
        return false;

    row.resize(parts.names.size());
    std::uint64_t bytes = 0;
    for (int column = 0; column < static_cast<int>(row.size()); ++column) {
        const int type = sqlite3_column_type(statement.handle(), column);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
            bytes += static_cast<std::uint64_t>(sqlite3_column_bytes(statement.handle(), column));
            if (bytes > kLargeCell)
                parts.database.job().requireMemory(kGrowth * bytes);
        }
        row[static_cast<std::size_t>(column)] = statement.value(column);
    }
    return true;
}

bool isSqlKeyword(std::string_view word) {
    return sqlite3_keyword_check(word.data(), static_cast<int>(word.size())) != 0;
}

Value typedValue(std::string_view text) {
    const auto isDigit = [](char character) { return character >= '0' && character <= '9'; };
    const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
    const bool isPadded = digits.size() > 1 && digits[0] == '0' && isDigit(digits[1]);
    if (digits.empty() || !isDigit(digits.front()) || isPadded)
        return std::string(text);

    const auto orText = [text](auto number) { return number ? Value(*number) : std::string(text); };
    return std::ranges::all_of(digits, isDigit) ? orText(numberFrom(text))
                                                : orText(numberFrom<double>(text));
}

} // namespace stallview
