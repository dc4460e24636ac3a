#pragma once

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/model/trace.h"

#include <span>
#include <string>
#include <vector>

namespace stallview {

/// A query that is wrong or not allowed. The message ends with the line and column, if known.
class QueryError : public UsageError {
public:
    QueryError(const std::string& message, std::optional<std::size_t> offset)
        : UsageError(message), m_offset(offset) {}

    /// The byte of the query at fault.
    [[nodiscard]] std::optional<std::size_t> offset() const noexcept { return m_offset; }

private:
    std::optional<std::size_t> m_offset;
};

struct QueryRequest {
    TracePtr trace;
    Nanos threshold = 0; ///< decides the rows of `stall`
    std::string sql;     ///< one statement that only reads
    std::vector<Value> parameters;
};

/// A running SQL query over a trace's tables. Rows are worked out as they are asked for, on the
/// thread that made it. Throws UsageError (mostly QueryError) for a fault in the query, Error past
/// the job's memory limit, and Cancelled.
class Query {
public:
    explicit Query(QueryRequest request, const Job& job = {});
    ~Query();

    /// No two are the same.
    [[nodiscard]] const std::vector<std::string>& columnNames() const noexcept;
    /// Replaces `row` with the next one; false when there is none.
    bool next(std::vector<Value>& row);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

/// Whether SQLite reserves the word, in any case.
[[nodiscard]] bool isSqlKeyword(std::string_view word);

/// A parameter as a user typed it: a number if it is written as one, else text. Digits with a
/// leading zero, or too many for 64 bits, are an id and stay text.
[[nodiscard]] Value typedValue(std::string_view text);

} // namespace stallview
