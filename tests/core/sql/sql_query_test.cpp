#include "core/base/memory.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "core/sql/examples.h"
#include "core/sqlite/untrusted_file.h"
#include "core/write/sqlite_writer.h"
#include "tests/core/sql/sample_trace.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <filesystem>
#include <thread>

using namespace stallview;
using namespace stallview::test;

class SqlQueryTest : public QObject {
    Q_OBJECT
private slots:
    void tablesHoldTheTrace();
    void indexesAgreeWithOrdinaryTables();
    void joinsAreNotQuadratic();
    void statistics();
    void regularExpressions();
    void parameters();
    void mistakesHaveAPosition();
    void refusesAllButReading();
    void runawayQueryIsCancelled();
    void runawayQueryKeepsWithinMemory();
    void examplesRunOnEveryDemo();
};

namespace {

constexpr const char* kCountForEver =
    "with recursive n(i) as (select 1 union all select i + 1 from n) ";

QString said(const TracePtr& trace, const std::string& sql, std::vector<Value> parameters = {}) {
    return QString::fromStdString(answer(trace, sql, std::move(parameters)));
}

QString refusal(const std::string& sql, const Job& job = {}) {
    return QString::fromStdString(errorOf([&] { answer(singleTrace(), sql, {}, job); }));
}

} // namespace

void SqlQueryTest::tablesHoldTheTrace() {
    const TracePtr trace = singleTrace();
    QCOMPARE(said(trace, "select * from lane"), "0,host,main,7,007,a.json\n"
                                                "1,device,stream,0,,a.json\n"
                                                "2,host,memory,7,,a.json\n");
    QCOMPARE(said(trace, "select id, lane_id, ts, dur, depth, parent_id, category, state "
                         "from slice order by id"),
             "1,0,0,100,0,,loop,step\n2,0,10,30,1,1,op,running\n3,0,50,20,1,1,,blocked\n"
             "4,0,150,,0,,op,running\n5,1,0,200,0,,,step\n6,1,20,60,1,5,op,running\n"
             "7,1,40,105,1,5,op,running\n");
    QCOMPARE(said(trace, "select id, args ->> 'n', args ->> 'tag' from slice where args notnull"),
             "2,2,a\n");
    QCOMPARE(said(trace, "select key from slice, json_each(args) order by 1"), "n\ntag\n");
    QCOMPARE(said(trace, "select * from wait"), "1,1,5,15,load,host,6\n2,1,35,5,load,queued,7\n");
    QCOMPARE(said(trace, "select * from stall"), "1,1,5,15,load,host,6\n");
    QCOMPARE(said(trace, "select lane_id, ts, name, args ->> 'é' from instant"), "0,60,mark,[1]\n");
    QCOMPARE(said(trace, "select * from sample"), "0,61,tick,\n");
    QCOMPARE(said(trace, "select * from counter where ts >= 0"), "2,0,memory,1.5\n2,90,memory,4\n");
    QCOMPARE(said(trace, "select * from flow"), "2,6,launch\n");
    QCOMPARE(said(trace, "select key, typeof(value) from meta where source = 'a.json'"),
             "rank,integer\nversion,text\nrate,real\nnone,null\n");
    QCOMPARE(said(trace, "select count(*) from lane where pid = 7"), "2\n");
    QCOMPARE(said(trace, "select count(*) from pragma_table_info('slice')"), "10\n");
    QCOMPARE(said(mergedTrace(), "select * from flow"), "2,6,launch\n11,15,launch\n");

    // The rule of this trace leaves out a wait of exactly the threshold.
    std::vector<Value> row;
    QVERIFY(!Query({trace, 15, "select * from stall", {}}).next(row));
    QCOMPARE(Query({trace, 0, "select 1 a, 2 A", {}}).columnNames().back(), "A_2");
}

void SqlQueryTest::indexesAgreeWithOrdinaryTables() {
    const TracePtr trace = randomTrace(1, 3000, -700);
    const Scratch scratch;
    writeSqliteExport(trace, trace->rule.threshold, scratch.path("copy"));
    Database ordinary = openUntrustedFile(scratch.path("copy"), {});

    std::vector<std::string> queries = {
        "select name, count(*), sum(dur) from slice group by name",
        "select distinct name from slice order by name",
        "select distinct name from slice order by name desc",
        "select name, max(args) from slice where category = 'a' group by name",
        "select id, args from slice where ts > 0 order by id",
        "select id, (select sum(dur) from slice where parent_id = s.id) from slice s order by 1",
        "select s.id, w.id from slice s left join wait w on w.slice_id = s.id order by 1, 2",
        "select count(*) from slice a cross join slice b using (name, dur, category)",
        "select count(*) from wait cross join slice on slice.name = wait.dur",
        "select count(*) from wait cross join slice on slice.dur = wait.name",
        "select count(*) from lane cross join slice on category = 'A' collate nocase",
        "select count(*) from slice where name in ('1', 2, '3', '03')",
        "select count(*) from slice where ts in (5, 5.5, '6', 7) or id < 40 or lane_id = 3",
        "select count(*) from stall w join slice s on s.ts between w.ts and w.ts + w.dur",
    };
    for (const char* table : {"slice", "wait", "stall", "instant"}) {
        for (const char* column : {"ts", "lane_id", table[0] == 'i' ? "ts" : "id"}) {
            for (const char* condition :
                 {"= 2", "= 2.0", "= '2'", "> 1.5", "< 2.5", ">= -3", "< 'x'", "> x'00'", "= null",
                  "between 3 and 90", "between 9 and 2", "< 1e30", "> -1e30", "= 4294967298",
                  "> 9223372036854775807", ">= -9223372036854775808"})
                queries.push_back(fmt::format("select count(*), sum(ts) from {} where {} {}", table,
                                              column, condition));
        }
    }
    for (const std::string& sql : queries) {
        std::string expected;
        for (Statement rows = ordinary.prepare(sql); rows.step();) {
            std::vector<Value> row(static_cast<std::size_t>(rows.columnCount()));
            for (int column = 0; column < rows.columnCount(); ++column)
                row[static_cast<std::size_t>(column)] = rows.value(column);
            appendCsvRow(expected, row);
        }
        QVERIFY2(answer(trace, sql) == expected, sql.c_str());
    }
}

void SqlQueryTest::joinsAreNotQuadratic() {
    // Scanning for each row would take hours, and the test would time out.
    const TracePtr trace = randomTrace(2, 300'000);
    QCOMPARE(said(trace, "select count(w.id) from slice s left join wait w on w.slice_id = s.id"),
             said(trace, "select count(*) from wait"));
    QCOMPARE(said(trace, "select count(*) from slice c cross join slice p on p.id = c.parent_id"),
             said(trace, "select count(parent_id) from slice"));
}

void SqlQueryTest::statistics() {
    const auto over = [](const char* expression, const char* values) {
        return said(singleTrace(),
                    fmt::format("with t(x) as (values {}) select {} from t", values, expression));
    };
    QCOMPARE(over("stddev(x), median(x)", "(2), (4), (null), (6)"), "2,4\n");
    QCOMPARE(over("stddev(x), median(x)", "(5)"), ",5\n");
    QCOMPARE(over("stddev(x), median(x)", "(null)"), ",\n");
    QCOMPARE(over("median(x), percentile(x, 0), percentile(x, 25), percentile(x, 100)",
                  "(40), (10), (30), (20)"),
             "25,10,17.5,40\n");
    QCOMPARE(over("stddev(x + 1712195495519689047)", "(1), (2), (3)"), "1\n");
    QCOMPARE(over("median(x) over (rows 1 preceding)", "(1), (3), (9)"), "1\n2\n6\n");
    QCOMPARE(over("stddev(x) over (rows 2 preceding)", "(7), (7), (7), (7)"), "\n0\n0\n0\n");
    QVERIFY(refusal("select percentile(dur, 101) from slice").contains("from 0 to 100"));
    QVERIFY(refusal("select percentile(dur, id) from slice").contains("the same in every row"));
    QVERIFY(refusal("select median(name) from slice").contains("take numbers"));
}

void SqlQueryTest::regularExpressions() {
    const TracePtr trace = singleTrace();
    QCOMPARE(said(trace, "select id from slice where name regexp '<.*, [0-9]>$'"), "2\n");
    QCOMPARE(said(trace, "select null regexp 'a'"), "\n");
    QCOMPARE(said(trace, "select printf('%.*c!', 100000, 'a') regexp '^(a+)+$'"), "0\n");
    QVERIFY_THROWS_EXCEPTION(UsageError, answer(trace, "select 'a' regexp '('"));
}

void SqlQueryTest::parameters() {
    QCOMPARE(said(singleTrace(), "select id from slice where name = ? and dur > ?",
                  {typedValue("load"), typedValue("60")}),
             "7\n");
    QCOMPARE(typedValue("-12"), Value{std::int64_t{-12}});
    QCOMPARE(typedValue("1.5e3"), Value{1500.0});
    for (const char* text : {"", "007", "18446744073709551615", "1.2.3", "nan", "-", "1e999"})
        QCOMPARE(typedValue(text), Value{text});
    QCOMPARE(refusal("select ?"), "the query has 1 parameter but was given 0 values");
}

void SqlQueryTest::mistakesHaveAPosition() {
    QCOMPARE(refusal("select 'é',\n  'é', nme from slice"),
             "no such column: nme (line 2, column 8)");
    QCOMPARE(refusal("selec 1"), "near \"selec\": syntax error (line 1, column 1)");
    QCOMPARE(refusal("select 1 as lanes2 from Lanes"), "no such table: Lanes (line 1, column 25)");
    QCOMPARE(refusal("select * from "), "incomplete input (line 1, column 14)");
    QVERIFY(refusal("select 1; select 2").endsWith("another starts here (line 1, column 11)"));
    QCOMPARE(refusal(" -- nothing"), "the query is empty");
    QCOMPARE(said(singleTrace(), "select 1; -- done\n/* and */ ;"), "1\n");
}

void SqlQueryTest::refusesAllButReading() {
    const Scratch scratch;
    const std::string file = scratch.path("made");
    for (const std::string& sql : std::vector<std::string>{
             "delete from slice", "update lane set name = 'x'", "insert into meta values (1, 2, 3)",
             "drop table slice", "create table t(a)", "create temp view v as select 1",
             "update sqlite_master set sql = ''", "pragma query_only = off", "begin", "vacuum",
             "attach '" + file + "' as other", "vacuum into '" + file + "'",
             "select load_extension('" + file + "')"})
        QVERIFY2(refusal(sql).contains("not authorized"), qPrintable(refusal(sql)));
    QVERIFY(!std::filesystem::exists(file));
}

void SqlQueryTest::runawayQueryIsCancelled() {
    std::stop_source stop;
    Query query({singleTrace(), 0, std::string(kCountForEver) + "select count(*) from n", {}},
                {.stop = stop.get_token()});
    const std::jthread stopper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        stop.request_stop();
    });
    std::vector<Value> row;
    QVERIFY_THROWS_EXCEPTION(Cancelled, query.next(row));
}

void SqlQueryTest::runawayQueryKeepsWithinMemory() {
    const std::string endless = kCountForEver;
    for (const std::string& sql : std::vector<std::string>{
             "select length(randomblob(900000000))",
             endless + "select length(group_concat(zeroblob(1000) || i)) from n",
             endless + "select i, zeroblob(1000) from n order by -i",
             endless + "select median(i) from n"}) {
        const QString message = refusal(sql, {.memoryLimit = memoryInUse() + (24 << 20)});
        QVERIFY2(message.contains("memory"), qPrintable(message));
    }
    QCOMPARE(said(singleTrace(), "select length(randomblob(40000000))"), "40000000\n");
}

void SqlQueryTest::examplesRunOnEveryDemo() {
    for (const ExampleQuery& example : generalExampleQueries())
        QVERIFY2(!answer(randomTrace(3, 500), example.sql).empty(), example.title.c_str());
    for (const Format* format : allFormats()) {
        const std::optional<Demo> demo = format->demo();
        if (!demo)
            continue;
        const Scratch scratch;
        const TracePtr trace = loadTrace({.paths = {demo->write(scratch.path())}});
        for (const ExampleQuery& example : format->exampleQueries())
            QCOMPARE(QString::fromStdString(errorOf([&] { answer(trace, example.sql); })),
                     "(nothing thrown)");
    }
}

QTEST_GUILESS_MAIN(SqlQueryTest)
#include "sql_query_test.moc"
