#include "core/sqlite/database.h"

#include <climits>
#include <filesystem>
#include <fmt/format.h>
#include <sqlite3.h>
#include <utility>

namespace stallview {
namespace {

// In a file's header.
constexpr std::size_t kWriteVersionAt = 18;
constexpr std::size_t kReadVersionAt = 19;

} // namespace

struct Database::Connection {
    sqlite3* handle = nullptr;
    Job job;
    std::function<void()> extraCheck;
    std::optional<std::stop_callback<std::function<void()>>> onStop;
    std::exception_ptr pending;
    std::shared_ptr<const void> storage;

    Connection() = default;
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() {
        onStop.reset();
        sqlite3_close_v2(handle);
    }

    [[noreturn]] void fail(int result) {
        if (pending)
            std::rethrow_exception(std::exchange(pending, nullptr));
        const int code = result & 0xff;
        if (code == SQLITE_INTERRUPT)
            throw Cancelled();
        if (!handle || (sqlite3_errcode(handle) & 0xff) != code)
            throw SqliteError(sqlite3_errstr(result), code);
        std::optional<std::size_t> offset;
        if (const int position = sqlite3_error_offset(handle); position >= 0)
            offset = static_cast<std::size_t>(position);
        throw SqliteError(sqlite3_errmsg(handle), code, offset);
    }

    void check(int result) {
        if (result != SQLITE_OK)
            fail(result);
    }
};

Database::Database(const std::string& name, int flags)
    : m_connection(std::make_shared<Connection>()) {
    m_connection->check(
        sqlite3_open_v2(name.c_str(), &m_connection->handle, flags | SQLITE_OPEN_NOMUTEX, nullptr));
}

Database Database::inMemory() {
    return {":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
}

Database Database::overBytes(std::string_view bytes) {
    Database database = inMemory();
    const auto size = static_cast<sqlite3_int64>(bytes.size());
    auto* image = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    database.m_connection->check(sqlite3_deserialize(database.handle(), "main", image, size, size,
                                                     SQLITE_DESERIALIZE_READONLY));
    database.distrustSchema();
    return database;
}

void Database::distrustSchema() {
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    execute("pragma cell_size_check = on");
}

void Database::keepAlive(std::shared_ptr<const void> storage) {
    m_connection->storage = std::move(storage);
}

void Database::watch(const Job& job, std::function<void()> check) {
    constexpr int kInstructionsPerCheck = 10'000;
    m_connection->job = job;
    m_connection->extraCheck = std::move(check);
    // Counting instructions is not enough when each takes long.
    m_connection->onStop.emplace(job.stop, [handle = handle()] { sqlite3_interrupt(handle); });
    const auto checkpoint = [](void* context) {
        auto& connection = *static_cast<Connection*>(context);
        try {
            connection.job.checkpoint();
            if (connection.extraCheck)
                connection.extraCheck();
            return 0;
        } catch (...) {
            connection.pending = std::current_exception();
            return 1;
        }
    };
    sqlite3_progress_handler(handle(), kInstructionsPerCheck, checkpoint, m_connection.get());
}

const Job& Database::job() const noexcept {
    return m_connection->job;
}

void Database::execute(const std::string& sql) {
    m_connection->check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

Statement Database::prepare(std::string_view sql, std::string_view* rest) {
    if (sql.size() > INT_MAX)
        m_connection->fail(SQLITE_TOOBIG);
    if (sql.empty())
        sql = "";
    sqlite3_stmt* statement = nullptr;
    const char* tail = sql.data();
    m_connection->check(
        sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, &tail));
    if (rest)
        *rest = sql.substr(static_cast<std::size_t>(tail - sql.data()));
    return {m_connection, statement};
}

std::int64_t Database::firstInteger(std::string_view sql) {
    Statement statement = prepare(sql);
    return statement.step() ? statement.integer(0) : 0;
}

std::int64_t Database::sizeInBytes() {
    return firstInteger("pragma page_count") * firstInteger("pragma page_size");
}

sqlite3* Database::handle() const noexcept {
    return m_connection->handle;
}

std::exception_ptr& Database::pendingException() noexcept {
    return m_connection->pending;
}

void Statement::Finalize::operator()(sqlite3_stmt* handle) const noexcept {
    sqlite3_finalize(handle);
}

Statement::Statement(std::shared_ptr<Database::Connection> connection,
                     sqlite3_stmt* handle) noexcept
    : m_connection(std::move(connection)), m_handle(handle) {}

Statement& Statement::checked(int result) {
    m_connection->check(result);
    return *this;
}

Statement& Statement::bind(int parameter, const Value& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value))
        return bindInteger(parameter, *whole);
    if (const auto* number = std::get_if<double>(&value))
        return checked(sqlite3_bind_double(handle(), parameter, *number));
    if (const auto* text = std::get_if<std::string>(&value))
        return checked(sqlite3_bind_text64(handle(), parameter, text->data(), text->size(),
                                           SQLITE_TRANSIENT, SQLITE_UTF8));
    return checked(sqlite3_bind_null(handle(), parameter));
}

Statement& Statement::bindInteger(int parameter, std::int64_t number) {
    return checked(sqlite3_bind_int64(handle(), parameter, number));
}

// SQLite takes a null pointer for NULL, and an empty view may hold one.
Statement& Statement::bindText(int parameter, std::string_view text) {
    return checked(sqlite3_bind_text64(handle(), parameter, text.empty() ? "" : text.data(),
                                       text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

Statement& Statement::bindBlob(int parameter, std::string_view bytes) {
    return checked(sqlite3_bind_blob64(handle(), parameter, bytes.empty() ? "" : bytes.data(),
                                       bytes.size(), SQLITE_STATIC));
}

bool Statement::step() {
    const int result = sqlite3_step(handle());
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        m_connection->fail(result);
    return result == SQLITE_ROW;
}

void Statement::reset() noexcept {
    sqlite3_reset(handle());
}

void Statement::run() {
    while (step()) {
    }
    reset();
}

int Statement::columnCount() const noexcept {
    return sqlite3_column_count(handle());
}

std::string Statement::columnName(int column) const {
    const char* name = sqlite3_column_name(handle(), column);
    return name ? name : "";
}

bool Statement::isNull(int column) const noexcept {
    return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

Value Statement::value(int column) const {
    switch (sqlite3_column_type(handle(), column)) {
    case SQLITE_INTEGER:
        return integer(column);
    case SQLITE_FLOAT:
        return real(column);
    case SQLITE_TEXT:
        return std::string(bytes(column));
    case SQLITE_BLOB: {
        constexpr std::string_view kDigits = "0123456789abcdef";
        std::string text = "x'";
        for (const char byte : bytes(column)) {
            text += kDigits[static_cast<unsigned char>(byte) >> 4];
            text += kDigits[static_cast<unsigned char>(byte) & 15];
        }
        return text + '\'';
    }
    default:
        return {};
    }
}

std::int64_t Statement::integer(int column) const noexcept {
    return sqlite3_column_int64(handle(), column);
}

double Statement::real(int column) const noexcept {
    return sqlite3_column_double(handle(), column);
}

std::string_view Statement::bytes(int column) const noexcept {
    // Asking for text converts it if the file is in UTF-16.
    const void* data = sqlite3_column_type(handle(), column) == SQLITE_BLOB
                           ? sqlite3_column_blob(handle(), column)
                           : sqlite3_column_text(handle(), column);
    if (!data)
        return {};
    return {static_cast<const char*>(data),
            static_cast<std::size_t>(sqlite3_column_bytes(handle(), column))};
}

std::string_view argumentText(sqlite3_value* argument) noexcept {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(argument));
    if (!text)
        return {};
    return {text, static_cast<std::size_t>(sqlite3_value_bytes(argument))};
}

bool hasWalMark(std::span<const char> file) noexcept {
    return file.size() > kReadVersionAt && file[kReadVersionAt] == 2;
}

void clearWalMark(std::span<char> file) noexcept {
    if (hasWalMark(file))
        file[kWriteVersionAt] = file[kReadVersionAt] = 1;
}

std::string fileUri(const std::string& path, std::string_view query) {
    std::error_code failure;
    const std::string absolute = std::filesystem::absolute(path, failure).string();
    std::string uri = failure ? "file:" : "file://";
    for (const char character : failure ? path : absolute) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte <= ' ' || byte > '~' || byte == '%' || byte == '?' || byte == '#')
            uri += fmt::format("%{:02X}", byte);
        else
            uri += character;
    }
    return query.empty() ? uri : fmt::format("{}?{}", uri, query);
}

std::string quotedName(std::string_view name) {
    std::string quoted = "\"";
    for (const char character : name) {
        if (character == '"')
            quoted += '"';
        if (character != '\0')
            quoted += character;
    }
    return quoted + '"';
}

} // namespace stallview
