#include "widgets/sql/query_result.h"

#include "core/base/text.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace stallview {
namespace {

using ColumnIndex = std::optional<std::size_t>;

template <class Matches>
ColumnIndex firstColumn(const Table& table, Matches matches) {
    const auto found = std::find_if(table.columns.begin(), table.columns.end(), matches);
    if (found == table.columns.end())
        return {};
    return static_cast<std::size_t>(found - table.columns.begin());
}

ColumnIndex columnCalled(const Table& table, std::string_view name) {
    return firstColumn(table, [name](const Column& each) { return asciiLower(each.key) == name; });
}

std::optional<std::int64_t> integerIn(const std::vector<Value>& row, ColumnIndex column) {
    if (!column)
        return {};
    if (const auto* whole = std::get_if<std::int64_t>(&row[*column]))
        return *whole;
    const auto* number = std::get_if<double>(&row[*column]);
    if (number && std::abs(*number) <= static_cast<double>(kTimeLimit))
        return std::llround(*number);
    return {};
}

/// A row without a duration is a point in time.
std::optional<TimeRange> rangeIn(const std::vector<Value>& row, ColumnIndex ts, ColumnIndex dur) {
    const std::optional<Nanos> start = integerIn(row, ts);
    const Nanos duration = integerIn(row, dur).value_or(0);
    if (!start || !isValidTime(*start) || duration < 0 || duration > kTimeLimit - *start)
        return {};
    return TimeRange{*start, *start + duration};
}

/// SQL has no units, so a column's name decides how its numbers are shown.
ColumnKind kindOfNumbers(const std::string& name, bool areIntegers) {
    const auto isOver = [&](std::string_view column) {
        for (const char* function : {"min", "max", "avg", "median"}) {
            if (name == std::string(function) + "(" + std::string(column) + ")")
                return true;
        }
        return name == column;
    };
    if (isOver("ts"))
        return ColumnKind::Time;
    if (isOver("dur") || name.ends_with("_dur") || name == "sum(dur)" || name == "stddev(dur)")
        return ColumnKind::Duration;
    return areIntegers ? ColumnKind::Id : ColumnKind::Real;
}

void chooseColumnKinds(Table& table) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const auto anyHolds = [&](auto sample) {
            return std::any_of(table.rows.begin(), table.rows.end(), [&](const auto& row) {
                return std::holds_alternative<decltype(sample)>(row[i]);
            });
        };
        if (!anyHolds(std::string()))
            table.columns[i].kind = kindOfNumbers(asciiLower(table.columns[i].key), !anyHolds(0.0));
    }
}

/// The table owns the function, so the rows outlive it.
void addLinks(Table& table) {
    const ColumnIndex ts = columnCalled(table, "ts");
    const ColumnIndex slice = columnCalled(table, ts ? "id" : "slice_id");
    if (!ts && !slice)
        return;
    table.link = [rows = &table.rows, ts, slice, dur = columnCalled(table, "dur"),
                  lane = columnCalled(table, "lane_id")](std::size_t index) {
        const std::vector<Value>& row = (*rows)[index];
        const auto idIn = [&](ColumnIndex column) -> std::optional<std::uint32_t> {
            const std::int64_t id = integerIn(row, column).value_or(-1);
            if (id < 0 || id > UINT32_MAX)
                return {};
            return static_cast<std::uint32_t>(id);
        };
        Link link{.slice = idIn(slice).value_or(0), .range = rangeIn(row, ts, dur)};
        if (ts && !link.range)
            return Link{};
        if (link.range)
            link.lane = idIn(lane);
        return link;
    };
}

} // namespace

QueryResult collectResult(QueryRequest request, const Job& job) {
    const auto began = std::chrono::steady_clock::now();
    QueryResult result;
    try {
        Query query(std::move(request), job);
        auto table = std::make_shared<Table>();
        for (const std::string& name : query.columnNames())
            table->columns.push_back({name, name});
        for (std::vector<Value> row; !result.truncated && query.next(row);) {
            job.checkpoint();
            result.truncated = table->rows.size() == QueryResult::kMaxRows;
            if (!result.truncated)
                table->rows.push_back(row);
        }
        chooseColumnKinds(*table);
        addLinks(*table);
        result.table = std::move(table);
    } catch (const QueryError& error) {
        result.error = error.what();
        result.errorOffset = error.offset();
    } catch (const Error& error) {
        result.error = error.what();
    }
    result.elapsed = std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count();
    return result;
}

Link confirmedLink(Link link, const Trace& trace) {
    if (link.lane && *link.lane >= trace.lanes.size())
        link.lane.reset();
    const std::optional<SliceRef> ref = trace.findSlice(link.slice);
    if (!ref || (link.range && trace.slice(*ref).start != link.range->begin) ||
        (link.lane && ref->lane != *link.lane))
        link.slice = 0;
    return link;
}

bool hasSpans(const Table& table) {
    return columnCalled(table, "ts") && columnCalled(table, "dur");
}

std::vector<ResultSpan> spansOf(const Table& table) {
    const ColumnIndex ts = columnCalled(table, "ts");
    const ColumnIndex dur = columnCalled(table, "dur");
    ColumnIndex name = columnCalled(table, "name");
    if (!name)
        name = firstColumn(table, [](const Column& each) { return each.kind == ColumnKind::Text; });
    std::vector<ResultSpan> spans;
    for (const std::vector<Value>& row : table.rows) {
        if (const std::optional<TimeRange> range = rangeIn(row, ts, dur))
            spans.push_back({range->begin, range->length(),
                             name ? validUtf8(displayText(row[*name], ColumnKind::Text)) : ""});
    }
    return spans;
}

} // namespace stallview
