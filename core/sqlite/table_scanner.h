#pragma once

#include "core/sqlite/untrusted_file.h"

#include <set>
#include <unordered_map>

namespace stallview {

using ColumnNames = std::vector<std::string_view>;

/// The current row of a scan. Only the columns that the scan named can be asked for.
class ScannedRow {
public:
    ScannedRow(const Statement& statement, const ColumnNames& columns)
        : m_statement(statement), m_columns(columns) {}

    [[nodiscard]] Value value(std::string_view column) const;
    /// Empty unless the cell holds an integer.
    [[nodiscard]] std::optional<std::int64_t> find(std::string_view column) const;
    [[nodiscard]] std::int64_t integer(std::string_view column) const;
    /// A finite number, which may be stored as text.
    [[nodiscard]] std::optional<double> number(std::string_view column) const;
    /// As stored, and good until the next row.
    [[nodiscard]] std::string_view text(std::string_view column) const;

private:
    [[nodiscard]] int indexOf(std::string_view column) const;

    const Statement& m_statement;
    const ColumnNames& m_columns;
};

/// Texts by the ids that other tables refer to them with.
class TextsById {
public:
    void add(std::int64_t id, std::string_view text) { m_texts.try_emplace(id, text); }
    /// Empty for an unknown id.
    [[nodiscard]] std::string_view operator[](std::optional<std::int64_t> id) const;

private:
    std::unordered_map<std::int64_t, std::string> m_texts;
};

/// Reads named columns of an untrusted database's tables. It never reads a view or a generated
/// column, since those are SQL from the file.
class TableScanner {
public:
    explicit TableScanner(Database database);

    [[nodiscard]] const std::set<std::string>& tables() const noexcept { return m_tables; }
    [[nodiscard]] bool hasColumn(const std::string& table, std::string_view column);
    [[nodiscard]] std::int64_t rowCount(const std::string& table);
    /// Throws Error, which names the table, if the database lacks it.
    void require(const std::string& table) const;

    /// A missing table has no rows, and a missing `optional` column is NULL. Throws Error for a
    /// missing `required` column.
    void scan(const std::string& table, const ColumnNames& required, const ColumnNames& optional,
              const std::function<void(const ScannedRow&)>& visit);
    [[nodiscard]] TextsById texts(const std::string& table, std::string_view id,
                                  std::string_view text);

private:
    Database m_database;
    std::set<std::string> m_tables;
};

} // namespace stallview
