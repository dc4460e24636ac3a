#include "core/formats/chrome/chrome_format.h"
#include "core/formats/export/export_format.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "core/model/building/trace_rebuilder.h"
#include "core/sql/table_data.h"
#include "core/sqlite/untrusted_file.h"
#include "core/write/chrome_writer.h"
#include "core/write/sqlite_writer.h"
#include "tests/core/sql/sample_trace.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/traces.h"

#include <QTest>
#include <filesystem>
#include <sqlite3.h>

using namespace stallview;
using namespace stallview::test;

class ConversionTest : public QObject {
    Q_OBJECT
private slots:
    void exportLosesNothing();
    void versionOneStillOpens();
    void exportKeepsTheChosenThreshold();
    void editedExportIsCheckedCellByCell();
    void corruptExportNeverCrashes();
    void jsonKeepsEveryRecord();
    void jsonThreadsAlwaysNest();
    void jsonTimesSurviveReadersThatTruncate();
    void demosConvertBothWays();
    void samplesConvertBothWays();
    void excerptHoldsWhatTouchesTheRange();
};

namespace {

QString qt(const std::string& text) {
    return QString::fromStdString(text);
}

std::string exportBytes(const TracePtr& trace, const std::string& edit = {}) {
    const Scratch scratch;
    writeSqliteExport(trace, trace->rule.threshold, scratch.path("out"));
    Database(scratch.path("out"), SQLITE_OPEN_READWRITE).execute(edit);
    return readFile(scratch.path("out"));
}

TracePtr reopened(std::string bytes) {
    return std::make_shared<const Trace>(readBytes(exportFormat(), std::move(bytes)));
}

std::string chromeJson(const Trace& trace) {
    std::string json;
    writeChromeJson(trace, [&](std::string_view piece) { json += piece; });
    return json;
}

TracePtr throughJson(const TracePtr& trace) {
    return std::make_shared<const Trace>(readBytes(chromeFormat(), chromeJson(*trace)));
}

/// What dump() has, and the rest.
QString everything(const TracePtr& trace) {
    std::string text = dump(*trace);
    const auto out = std::back_inserter(text);
    const Totals& totals = trace->totals;
    fmt::format_to(out, "{} {} {} {} {} {} {}\n", totals.slices, totals.unfinished, totals.instants,
                   totals.counterPoints, totals.duration, trace->extent().begin,
                   trace->extent().end);
    fmt::format_to(out, "{} {} {} {} {}\n", trace->rule.description, trace->rule.inclusive,
                   trace->rule.automatic, trace->stackTitle, trace->lastSliceId);
    for (const State& state : trace->states)
        fmt::format_to(out, "{} {} {}\n", state.name, static_cast<int>(state.hue),
                       static_cast<int>(state.role));
    for (const Group& group : trace->groups)
        fmt::format_to(out, "{} {}\n", group.sortIndex, group.mergeKey);
    for (const Lane& lane : trace->lanes)
        fmt::format_to(out, "{} {} {}\n", lane.source, lane.sortIndex, lane.unit);
    for (const Source& source : trace->sources)
        fmt::format_to(out, "{} {} {} {} {} {}\n", source.path, source.node, source.wallClock,
                       source.clockOffset, source.sliceIdBase, source.data != nullptr);
    text += answer(trace, "select *, typeof(value) from meta");
    return qt(text);
}

QString slicesIn(const TracePtr& trace) {
    return qt(
        answer(trace, "select ts, dur, name, category, args from slice order by 1, 2, 3, 4, 5") +
        answer(trace, "select ts, name, args from instant order by 1, 2, 3") +
        answer(trace, "select ts, value from counter order by 1, 2"));
}

QString flowsIn(const TracePtr& trace) {
    return qt(answer(trace, "select a.ts, a.name, b.ts, b.name, flow.name from flow "
                            "join slice a on a.id = from_slice_id "
                            "join slice b on b.id = to_slice_id order by 1, 2, 3, 4, 5"));
}

void checkBothConversions(const std::string& path) {
    const TracePtr trace = loadTrace({.paths = {path}});
    QVERIFY2(slicesIn(throughJson(trace)) == slicesIn(trace), path.c_str());

    const Scratch scratch;
    const Diagnostics notes = writeSqliteExport(trace, trace->rule.threshold, scratch.path("out"));
    const TracePtr again = loadTrace({.paths = {scratch.path("out")}});
    QVERIFY2(everything(again) == everything(trace), path.c_str());
    Database stored = openUntrustedFile(scratch.path("out"), {});
    for (const auto& table : sqlTablesOf(trace, 0, {})) {
        if (errorOf([&] { static_cast<void>(table->rowCount()); }) != "(nothing thrown)") {
            QVERIFY(!notes.all().empty());
            continue;
        }
        const std::string rows = "* from " + quotedName(table->name);
        QVERIFY2(answer(again, "select " + rows) == answer(trace, "select " + rows), rows.c_str());
        const std::string count = "select count(*) from " + quotedName(table->name);
        QCOMPARE(qt(fmt::format("{}\n", stored.firstInteger(count))), qt(answer(trace, count)));
    }
}

} // namespace

void ConversionTest::exportLosesNothing() {
    for (const TracePtr& trace : {singleTrace(), mergedTrace(), randomTrace(4, 20'000, -99)}) {
        const std::string bytes = exportBytes(trace);
        QVERIFY(exportFormat().recognises(bytes));
        QCOMPARE(everything(reopened(bytes)), everything(trace));
    }
    QVERIFY(!exportFormat().recognises(exportBytes(singleTrace(), "pragma application_id = 0")));
}

void ConversionTest::versionOneStillOpens() {
    const TracePtr trace = reopened(readGzipFile(sourcePath("tests/core/sql/export-v1.sqlite.gz")));
    QCOMPARE(everything(trace), everything(mergedTrace()));
}

void ConversionTest::exportKeepsTheChosenThreshold() {
    const Scratch scratch;
    writeSqliteExport(singleTrace(), 2, scratch.path("a?b%20#c"));
    QCOMPARE(
        openUntrustedFile(scratch.path("a?b%20#c"), {}).firstInteger("select count(*) from stall"),
        2);
    QCOMPARE(loadTrace({.paths = {scratch.path("a?b%20#c")}})->rule.threshold, 2);
}

void ConversionTest::editedExportIsCheckedCellByCell() {
    const std::vector<std::pair<const char*, const char*>> edits = {
        {"pragma user_version = 2", "format version 2"},
        {"update slice set lane_id = 9 where id = 3", "table slice, row 3, lane_id is 9"},
        {"update slice set lane_id = 2", "a lane of another kind"},
        {"update slice set dur = -1", "dur is -1"},
        {"update slice set dur = 9223372036854775807", "out of range"},
        {"update slice set ts = 'soon'", "ts is not an integer"},
        {"update slice set id = 4000000000 where id = 1", "id is 4000000000"},
        {"update slice set state = 'new'", "state is not in table"},
        {"update slice set args = '{\"a\":'", "args is not a JSON object"},
        {"update instant set args = '[1]'", "args is not a JSON object"},
        {"update counter set value = 1e999", "not a finite number"},
        {"update stallview_wait set state = 3", "state is 3"},
        {"update stallview_lane set kind = 6", "kind is 6"},
        {"update stallview_lane set group_id = 0", "a group without lanes"},
        {"update stallview_trace set last_slice_id = 4000000000", "last_slice_id"},
        {"update stallview_trace set format = 'later'", "does not know the format"},
        {"delete from lane where id = 1", "table lane, row 2"},
        {"delete from stallview_source", "stallview_source is empty"},
        {"alter table slice drop args; alter table slice add args as ('{}')", "generated column"},
        {"drop table flow", "no such table: flow"},
        {"drop table counter; create view counter as with recursive n(i) as (select 1 union all "
         "select i + 1 from n) select 2 lane_id, i ts, 1 value from n",
         "damaged"},
    };
    for (const auto& edit : edits) {
        const std::string message =
            errorOf([&] { reopened(exportBytes(singleTrace(), edit.first)); });
        QVERIFY2(message.find(edit.second) != std::string::npos, message.c_str());
    }

    const TracePtr pruned = reopened(
        exportBytes(singleTrace(), "delete from slice where id = 6; create view mine as select 1;"
                                   "alter table slice add finish as (ts + dur);"
                                   "create index by_length on slice(length(name))"));
    QCOMPARE(qt(answer(pruned, "select slice_id from wait union all select name from flow")),
             "\n7\n");
    QCOMPARE(pruned->diagnostics.all().back().count, 2U);
}

void ConversionTest::corruptExportNeverCrashes() {
    const std::string whole = exportBytes(mergedTrace());
    std::vector<std::size_t> usedBytes;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        if (whole[at] != 0)
            usedBytes.push_back(at);
    }
    std::mt19937 random(5);
    int refused = 0;
    for (int round = 0; round < 1500; ++round) {
        std::string bytes = whole;
        if (round % 10 == 0)
            bytes.resize(random() % bytes.size());
        else
            bytes[usedBytes[random() % usedBytes.size()]] = static_cast<char>(random());
        refused += errorOf([&] { chromeJson(*reopened(bytes)); }) != "(nothing thrown)";
    }
    QVERIFY(refused > 150);
}

void ConversionTest::jsonKeepsEveryRecord() {
    for (const TracePtr& trace : {singleTrace(), mergedTrace()}) {
        const TracePtr again = throughJson(trace);
        QCOMPARE(slicesIn(again), slicesIn(trace));
        QCOMPARE(flowsIn(again), flowsIn(trace));
        QVERIFY(!again->diagnostics.hasWarnings());
    }
    QCOMPARE(qt(answer(throughJson(singleTrace()),
                       "select process, lane.name, group_concat(slice.name, ' ') from slice join "
                       "lane on lane.id = lane_id where process = 'device' group by 2")),
             "device,stream,event load\ndevice,stream (2),load\n");
}

void ConversionTest::jsonThreadsAlwaysNest() {
    for (unsigned seed = 0; seed < 10; ++seed) {
        const TracePtr trace = randomTrace(seed, 1500, seed % 2 == 0 ? -1000 : kSampleEpoch);
        QVERIFY(chromeJson(*trace).find("\"ts\":-") == std::string::npos);
        QCOMPARE(slicesIn(throughJson(trace)), slicesIn(trace));
        // Other viewers do not put the threads back together.
        const QString split = qt(chromeJson(*trace)).replace("stallview_overflow", "unknown");
        const auto again =
            std::make_shared<const Trace>(readBytes(chromeFormat(), split.toStdString()));
        QCOMPARE(slicesIn(again), slicesIn(trace));
        QCOMPARE(qt(answer(again, "select count(*) from slice a join slice b using (lane_id) "
                                  "where b.ts > a.ts and b.ts < a.ts + a.dur "
                                  "and b.ts + coalesce(b.dur, 1e9) > a.ts + a.dur")),
                 "0\n");
    }
}

void ConversionTest::jsonTimesSurviveReadersThatTruncate() {
    TraceBuilder builder("chrome", sampleStates());
    const LaneId lane = builder.addLane({builder.addGroup({})});
    for (Nanos duration = 0; duration < 5000; ++duration)
        builder.addSlice(
            lane, {duration * 5000, duration, builder.label("a", "", 0), builder.newSliceIds()});
    const std::string json = chromeJson(std::move(builder).build({}));
    Nanos expected = 0;
    for (std::size_t at = json.find("\"dur\":"); at != std::string::npos;
         at = json.find("\"dur\":", at + 1)) {
        const double microseconds = std::stod(json.substr(at + 6, 12));
        QCOMPARE(static_cast<Nanos>(microseconds * 1000), expected);
        QCOMPARE(std::llround(microseconds * 1000), expected++);
    }
    QCOMPARE(expected, 5000);
}

void ConversionTest::demosConvertBothWays() {
    for (const Format* format : allFormats()) {
        const Scratch scratch;
        if (const std::optional<Demo> demo = format->demo())
            checkBothConversions(demo->write(scratch.path()));
    }
}

void ConversionTest::samplesConvertBothWays() {
    REQUIRE_SHARED();
    for (const auto& entry :
         std::filesystem::directory_iterator(sharedPath("samples/chrome-trace/edge")))
        checkBothConversions(entry.path());
    for (const char* name :
         {"chrome-trace/smdebug", "chrome-trace/node20-trace.log", "cmssw/simulated-tracer.log",
          "darshan/heatmap-and-dxt-diagonal.darshan", "spinnaker/real-virtual-board"})
        checkBothConversions(sharedPath(std::string("samples/") + name));
    const TracePtr gpu =
        loadTrace({.paths = {sharedPath("samples/chrome-trace/kineto-multi-stream-sync.json.gz")}});
    QVERIFY(!flowsIn(gpu).isEmpty());
    QCOMPARE(flowsIn(throughJson(gpu)), flowsIn(gpu));
}

void ConversionTest::excerptHoldsWhatTouchesTheRange() {
    const TracePtr part = excerptOf(singleTrace(), {40, 60});
    QCOMPARE(qt(answer(part, "select id, parent_id, args ->> 'n' from slice order by id")),
             "1,,\n2,1,2\n3,1,\n5,,\n6,5,\n7,5,\n");
    QCOMPARE(qt(answer(part, "select ts from wait union all select ts from instant union all "
                             "select ts from counter union all select name from flow")),
             "35\n60\nlaunch\n");
    QCOMPARE(qt(answer(excerptOf(singleTrace(), {0, 9}), "select ts, slice_id from wait")), "5,\n");
    QCOMPARE(excerptOf(singleTrace(), {160, 170})->totals.unfinished, 1U);
}

QTEST_GUILESS_MAIN(ConversionTest)
#include "conversion_test.moc"
