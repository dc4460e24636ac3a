#pragma once

#include "core/model/table.h"
#include "core/sql/query.h"

namespace stallview {

/// A row of a result, as a slice of a new lane.
struct ResultSpan {
    Nanos start = 0;
    Nanos duration = 0;
    std::string name;
};

/// A query's rows, or why there are none.
struct QueryResult {
    static constexpr std::size_t kMaxRows = 100'000;

    /// A row's link has the `range` and `lane` that its columns give. Its `slice` is only a guess
    /// from a column called id: see confirmedLink().
    std::shared_ptr<const Table> table;
    bool truncated = false;
    Nanos elapsed = 0;
    std::string error; ///< set in place of `table`
    std::optional<std::size_t> errorOffset;
};

/// For a worker. Throws only Cancelled and what is not an Error.
[[nodiscard]] QueryResult collectResult(QueryRequest request, const Job& job);

/// Drops the link's slice unless `trace` has it at the link's time: the id may be a wait's.
[[nodiscard]] Link confirmedLink(Link link, const Trace& trace);

/// Whether the table has columns called ts and dur.
[[nodiscard]] bool hasSpans(const Table& table);
/// The rows whose ts and dur make a span, named by the column called name or the first of text.
[[nodiscard]] std::vector<ResultSpan> spansOf(const Table& table);

} // namespace stallview
