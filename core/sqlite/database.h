#pragma once

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/model/value.h"

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

// Owners of SQLite's handles. A connection and its statements are for one thread at a time.
namespace stallview {

/// A failure that SQLite reported, with its message.
class SqliteError : public Error {
public:
    SqliteError(const std::string& message, int code, std::optional<std::size_t> offset = {})
        : Error(message), m_code(code), m_offset(offset) {}

    /// The primary result code, such as SQLITE_BUSY.
    [[nodiscard]] int code() const noexcept { return m_code; }
    /// The byte of the SQL text at fault, where SQLite knows it.
    [[nodiscard]] std::optional<std::size_t> offset() const noexcept { return m_offset; }

private:
    int m_code;
    std::optional<std::size_t> m_offset;
};

class Statement;

/// Every failure is a SqliteError, or what the watched job's checkpoint threw.
class Database {
public:
    /// `flags` are those of sqlite3_open_v2(). For a path from a user, pass fileUri() and
    /// SQLITE_OPEN_URI: a bare name such as ":memory:" means something else to SQLite.
    Database(const std::string& name, int flags);

    [[nodiscard]] static Database inMemory();
    /// Reads a file's bytes, which must outlive it and have been through clearWalMark().
    [[nodiscard]] static Database overBytes(std::string_view bytes);

    /// Keeps a schema that anyone may have written from running code of its own.
    void distrustSchema();
    /// Holds what the connection reads from, until it has closed.
    void keepAlive(std::shared_ptr<const void> storage);

    /// From now on, running statements call job.checkpoint() many times a second, and `check`
    /// too, which may throw.
    void watch(const Job& job, std::function<void()> check = {});
    [[nodiscard]] const Job& job() const noexcept;

    /// Runs statements that take no parameters, and drops their rows.
    void execute(const std::string& sql);
    /// The first statement of `sql`, which is null if there are only comments. `rest` gets the
    /// text after it.
    [[nodiscard]] Statement prepare(std::string_view sql, std::string_view* rest = nullptr);
    /// The first cell of the result as an integer, or 0 if there is no row.
    [[nodiscard]] std::int64_t firstInteger(std::string_view sql);
    /// The size of the main database, with what its write-ahead log adds.
    [[nodiscard]] std::int64_t sizeInBytes();

    [[nodiscard]] sqlite3* handle() const noexcept;
    /// For callbacks, which exceptions must not cross: one that is stored here is thrown in place
    /// of the failure that SQLite reports next. Lives as long as the connection.
    [[nodiscard]] std::exception_ptr& pendingException() noexcept;

private:
    friend class Statement;
    struct Connection;

    std::shared_ptr<Connection> m_connection;
};

/// Keeps its connection open. Parameters count from 1 and columns from 0, as in SQLite.
class Statement {
public:
    explicit operator bool() const noexcept { return m_handle != nullptr; }

    Statement& bind(int parameter, const Value& value);
    Statement& bindInteger(int parameter, std::int64_t number);
    /// These two make no copy: the bytes must last until the statement is reset.
    Statement& bindText(int parameter, std::string_view text);
    Statement& bindBlob(int parameter, std::string_view bytes);

    /// Moves to the next row; false when there is none.
    bool step();
    /// Back to before the first row. Parameters keep their values.
    void reset() noexcept;
    /// Steps to the end and resets, for a statement that writes.
    void run();

    [[nodiscard]] int columnCount() const noexcept;
    [[nodiscard]] std::string columnName(int column) const;
    [[nodiscard]] bool isNull(int column) const noexcept;
    /// A blob becomes text of the form x'0aff'. Text is as stored, so it may not be valid UTF-8.
    [[nodiscard]] Value value(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const noexcept;
    [[nodiscard]] double real(int column) const noexcept;
    /// Text or a blob, good until the next step. NULL is empty.
    [[nodiscard]] std::string_view bytes(int column) const noexcept;

    [[nodiscard]] sqlite3_stmt* handle() const noexcept { return m_handle.get(); }

private:
    friend class Database;
    struct Finalize {
        void operator()(sqlite3_stmt* handle) const noexcept;
    };
    Statement(std::shared_ptr<Database::Connection> connection, sqlite3_stmt* handle) noexcept;
    Statement& checked(int result);

    std::shared_ptr<Database::Connection> m_connection;
    std::unique_ptr<sqlite3_stmt, Finalize> m_handle;
};

/// Returns any argument of a SQL function as text, which is empty for NULL.
[[nodiscard]] std::string_view argumentText(sqlite3_value* argument) noexcept;

/// Whether the file that starts with these bytes asks for a write-ahead log.
[[nodiscard]] bool hasWalMark(std::span<const char> file) noexcept;
/// Memory has no such log, and SQLite refuses an image whose header asks for one.
void clearWalMark(std::span<char> file) noexcept;

/// "file:/a%20b.sqlite?immutable=1", from any path and the part after the question mark.
[[nodiscard]] std::string fileUri(const std::string& path, std::string_view query = {});
/// A table's or column's name in double quotes, safe inside SQL.
[[nodiscard]] std::string quotedName(std::string_view name);

} // namespace stallview
