#include "core/model/building/trace_builder.h"
#include "core/sql/query.h"
#include "core/sql/virtual_table.h"
#include "tests/support/bench.h"

#include <fmt/format.h>
#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

constexpr std::uint32_t kSqlBenchSlices = 10'000'000;

/// Simulated: 32 threads, each running operations that hold four shorter ones, under 200 names.
TracePtr makeQueriedTrace() {
    constexpr LaneId kLanes = 32;
    constexpr int kNames = 200;
    TraceBuilder builder("chrome", {{"running"}});
    const GroupId group = builder.addGroup({"process"});
    std::vector<LabelId> labels(kNames);
    for (int i = 0; i < kNames; ++i)
        labels[static_cast<std::size_t>(i)] = builder.label(fmt::format("aten::op_{}", i), "op", 0);
    std::mt19937 random(1);
    for (LaneId lane = 0; lane < kLanes; ++lane) {
        builder.addLane({group, fmt::format("thread {}", lane)});
        const auto add = [&](Nanos start, Nanos duration) {
            builder.addSlice(lane,
                             {start, duration, labels[random() % kNames], builder.newSliceIds()});
        };
        for (Nanos step = 0; step < kSqlBenchSlices / kLanes / 5; ++step) {
            add(step * kMillisecond, 900 * kMicrosecond);
            for (Nanos child = 0; child < 4; ++child)
                add(step * kMillisecond + child * 200 * kMicrosecond,
                    static_cast<Nanos>(1 + random() % 200'000));
        }
    }
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

using ResultRows = std::vector<std::vector<Value>>;

/// Each run starts from nothing: no table or index is kept from the last.
double secondsToQuery(const TracePtr& trace, const std::string& sql, int runs, ResultRows& rows) {
    return bestSeconds(runs, [&] {
        rows.clear();
        Query query({trace, 0, sql, {}});
        for (std::vector<Value> row; query.next(row);)
            rows.push_back(row);
    });
}

/// The ordinary table has only the two columns that the query reads, which favours it.
double secondsOnOrdinaryTable(const TracePtr& trace, const std::string& sql, ResultRows& rows) {
    Database database = Database::inMemory();
    addVirtualTables(database, sqlTablesOf(trace, 0, {}));
    database.execute("create table plain as select name, dur from slice;"
                     "drop table slice; alter table plain rename to slice");
    return bestSeconds(1, [&] {
        for (Statement statement = database.prepare(sql); statement.step();)
            rows.push_back({statement.value(0), statement.value(1)});
    });
}

} // namespace

int main() {
    const TracePtr trace = makeQueriedTrace();
    ResultRows rows;
    ResultRows expected;
    const std::string grouping = "select name, sum(dur) from slice group by name";
    const double ours = secondsToQuery(trace, grouping, 2, rows);
    const double ordinary = secondsOnOrdinaryTable(trace, grouping, expected);
    printRow("SQL: total by name, 10 million slices",
             fmt::format("{:.2f} s, {:.2f}× an ordinary table's {:.2f} s", ours, ours / ordinary,
                         ordinary),
             "≤ 1×, same rows", ours <= ordinary && rows == expected);

    const double narrow = secondsToQuery(
        trace, "select * from slice where ts between 30000000000 and 30004999999", 5, rows);
    printRow("SQL: 5 ms of `ts`, 10 million slices",
             fmt::format("{:.2f} ms for {} rows", narrow * 1e3, rows.size()), "< 10 ms",
             narrow < 0.010 && rows.size() == 800);
    return 0;
}
