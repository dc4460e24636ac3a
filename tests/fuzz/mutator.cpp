#include "tests/fuzz/mutator.h"

#include "core/formats/darshan/binary/encoder.h"
#include "core/sqlite/database.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

namespace stallview::test {
namespace {

constexpr std::string_view kSqliteMagic = "SQLite format 3";
constexpr std::string_view kDigits = "0123456789";

/// At the edges of the integer types, and of the range of times in ns, µs, ms and s.
constexpr std::string_view kOddNumbers[] = {"0",
                                            "1",
                                            "2",
                                            "-1",
                                            "-2",
                                            "255",
                                            "65535",
                                            "65536",
                                            "1000001",
                                            "2147483647",
                                            "-2147483648",
                                            "4294967295",
                                            "4294967296",
                                            "1000000000",
                                            "2305843009",
                                            "4611686018",
                                            "9223372036",
                                            "4611686018427",
                                            "9223372036854",
                                            "2305843009213693",
                                            "4611686018427387",
                                            "-4611686018427387",
                                            "9223372036854775",
                                            "2305843009213693951",
                                            "4611686018427387903",
                                            "-4611686018427387903",
                                            "9223372036854775807",
                                            "-9223372036854775808",
                                            "18446744073709551615",
                                            "1e-320",
                                            "1e-9",
                                            "0.5",
                                            "1e19",
                                            "1e308",
                                            "-1e308",
                                            "1e999"};

std::vector<std::string> firstColumnOf(Database& database, const std::string& sql) {
    std::vector<std::string> cells;
    for (Statement row = database.prepare(sql); cells.size() < 200 && row.step();)
        cells.emplace_back(row.bytes(0));
    return cells;
}

Database writableCopyOf(const std::string& bytes) {
    Database database = Database::inMemory();
    auto* copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size()));
    std::copy(bytes.begin(), bytes.end(), copy);
    sqlite3_deserialize(database.handle(), "main", copy, std::ssize(bytes), std::ssize(bytes),
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    return database;
}

} // namespace

void Mutator::mutate(std::string& bytes) {
    const std::size_t way = below(8);
    if (bytes.starts_with(kSqliteMagic) && way > 0) {
        try {
            return mutateDatabase(bytes);
        } catch (const SqliteError&) {
            return m_changeBytes(bytes);
        }
    }
    if (way < 5)
        m_changeBytes(bytes);
    else if (bytes.find('\0') == std::string::npos)
        replaceDigits(bytes);
    else
        replaceWord(bytes);
}

std::string_view Mutator::oddNumber() {
    return kOddNumbers[below(std::size(kOddNumbers))];
}

void Mutator::replaceDigits(std::string& text) {
    const std::size_t digit = text.find_first_of(kDigits, below(text.size() + 1));
    if (digit == std::string::npos)
        return m_changeBytes(text);
    const std::size_t begin = text.find_last_not_of(kDigits, digit) + 1;
    text.replace(begin, text.find_first_not_of(kDigits, digit) - begin, oddNumber());
}

/// Words are counted from the end, since texts of any length come first in a file.
void Mutator::replaceWord(std::string& bytes) {
    constexpr std::size_t kWordBytes = 8;
    if (bytes.size() < kWordBytes)
        return m_changeBytes(bytes);
    char* word = &bytes[bytes.size() - kWordBytes * (1 + below(bytes.size() / kWordBytes))];
    const std::string_view number = oddNumber();
    std::int64_t whole = 0;
    const bool isWhole = std::from_chars(number.begin(), number.end(), whole).ptr == number.end();
    const double real = below(20) == 0 ? NAN : std::strtod(number.data(), nullptr);
    if (isWhole && below(3) > 0)
        std::memcpy(word, &whole, kWordBytes);
    else
        std::memcpy(word, &real, kWordBytes);
}

void Mutator::mutateDatabase(std::string& bytes) {
    Database database = writableCopyOf(bytes);
    const auto oneOf = [&](const std::string& sql) {
        const std::vector<std::string> cells = firstColumnOf(database, sql);
        if (cells.empty())
            throw SqliteError("nothing to choose from", SQLITE_EMPTY);
        return cells[below(cells.size())];
    };
    const std::string table =
        quotedName(oneOf("select name from sqlite_schema where type='table'"));
    const Statement all = database.prepare("select * from " + table);
    const std::string column = quotedName(all.columnName(below(all.columnCount())));
    const std::string where =
        " where rowid = " + oneOf("select cast(rowid as integer) from " + table);
    const std::string update = fmt::format("update or replace {} set {} = ", table, column);
    const std::string cellOfRow = fmt::format("select {} from {}{}", column, table, where);

    Statement cell = database.prepare(cellOfRow);
    const int type = cell.step() ? sqlite3_column_type(cell.handle(), 0) : SQLITE_NULL;
    std::string stored(type == SQLITE_NULL ? "" : cell.bytes(0));
    cell.reset();

    const std::size_t way = below(20);
    if (type == SQLITE_BLOB && way > 0) {
        mutateBlob(stored);
        database.prepare(update + "?" + where).bindBlob(1, stored).run();
    } else if (way == 0) {
        database.execute(fmt::format("alter table {} rename {} to gone", table, column));
    } else if (way == 1) {
        database.execute("delete from " + table + where);
    } else if (way == 2) {
        database.execute(update + "null" + where);
    } else if (way == 3) {
        database.execute(fmt::format("{}{}", update, oddNumber()));
    } else if (way < 7) {
        database.execute(fmt::format("{}({}){}", update, cellOfRow, way == 4 ? " + 1" : ""));
    } else if (type == SQLITE_TEXT && way > 8) {
        mutate(stored);
        database.prepare(update + "?" + where).bindText(1, stored).run();
    } else {
        database.execute(fmt::format("{}{}{}", update, oddNumber(), where));
    }

    sqlite3_int64 size = 0;
    const unsigned char* image =
        sqlite3_serialize(database.handle(), "main", &size, SQLITE_SERIALIZE_NOCOPY);
    bytes.assign(image, image + size);
}

/// A format's saved data is a line with its version, then a database or a zlib stream.
void Mutator::mutateBlob(std::string& bytes) {
    if (const std::size_t at = bytes.find(kSqliteMagic); at != std::string::npos && below(8) > 0) {
        std::string database = bytes.substr(at);
        mutate(database);
        bytes.replace(at, std::string::npos, database);
        return;
    }
    const std::size_t at = bytes.find('\n') + 1;
    std::string plain(1 << 16, '\0');
    uLongf size = plain.size();
    if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                   reinterpret_cast<const Bytef*>(&bytes[at]), bytes.size() - at) != Z_OK)
        return m_changeBytes(bytes);
    plain.resize(size);
    mutate(plain);
    bytes.replace(at, std::string::npos, darshan::compressed(plain, darshan::Compression::Zlib, 1));
}

} // namespace stallview::test
