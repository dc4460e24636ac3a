// `record` and `export --map`, through the program.

#include "core/sqlite/untrusted_file.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <QTest>
#include <filesystem>

using namespace stallview;
using namespace stallview::test;

class SpinnakerCommandsTest : public QObject {
    Q_OBJECT
private slots:
    void recordsEveryInsert();
    void aBadLineWritesNothing_data();
    void aBadLineWritesNothing();
    void refusesAnOlderDatabase();
    void timesCommands();
    void recordsASignal();
    void recordersTakeTurns();
    void refusesWrongUsage();
    void exportsMaps();
};

namespace {

constexpr const char* kEveryInsert = R"(
{"insert": "version", "description": "numpy", "the_value": "1.20"}
{"insert": "category", "category": "RUN_LOOP", "machine_on": true, "n_loop": 1}
{"insert": "timing", "category": 1, "algorithm": "A", "work": "Running", "delta": "250ms", "skip_reason": null}
{"insert": "category_timing", "category_id": 1, "delta": "0:00:01.5"}
{"insert": "log", "level": 30, "message": "careful", "timestamp": "2026-01-02T03:04:05"}
{"insert": "power", "description": "Energy", "the_value": 2.5}
{"insert": "gatherer", "x": 1, "y": 2, "address": 4096, "bytes_read": 64, "run": 0, "description": "G", "the_value": 0.5}
{"insert": "monitor", "x": 1, "y": 2, "description": "M", "the_value": 3}
{"insert": "router", "x": 1, "y": 2, "description": "RunDropped_Multicast_Packets", "the_value": 4, "expected": false}
{"insert": "core", "x": 1, "y": 2, "p": 3, "description": "../C", "the_value": 5, "core_name": "pop"}
{"insert": "report", "message": "R"}
{"insert": "connector", "pre_population": "a", "post_population": "b", "the_type": "T", "description": "D", "the_value": 6}
{"insert": "board", "connections": {"4,8": "192.0.2.1"}}
)";

Outcome recordInto(const std::string& folder, const std::string& lines) {
    return runStallview({"record", folder}, {.input = lines});
}

std::string rowsOf(const std::string& path, const std::string& table) {
    Database database = openUntrustedFile(path, {});
    Statement rows = database.prepare("select * from " + table);
    std::string text;
    while (rows.step())
        for (int column = 0; column < rows.columnCount(); ++column)
            text.append(rows.bytes(column)).append(column + 1 < rows.columnCount() ? "," : "|");
    return text;
}

std::string timersIn(const std::string& folder, const std::vector<std::string>& keys) {
    return pickText(sectionOf<Table>(panelOf(openProvenance(folder), "timers"), "timers"), keys);
}

} // namespace

void SpinnakerCommandsTest::recordsEveryInsert() {
    const Scratch scratch;
    const std::string folder = scratch.path("new/report");
    QCOMPARE(recordInto(folder, kEveryInsert).err, "");
    const std::string global = folder + "/global_provenance.sqlite3";
    QCOMPARE(rowsOf(global, "version_provenance"), "1,numpy,1.20|");
    QCOMPARE(rowsOf(global, "category_timer_view"), "1,Running Stage,1500,1,0,1,1|");
    QCOMPARE(rowsOf(global, "timer_view"), "Running Stage,A,Running,1,250,0,1,1|");
    QCOMPARE(rowsOf(global, "p_log_view"), "2026-01-02 03:04:05,WARNING,careful|");
    const std::string data = folder + "/run_1/data.sqlite3";
    QCOMPARE(rowsOf(data, "power_provenance"), "1,1,Energy,2.5|");
    QCOMPARE(rowsOf(data, "gatherer_provenance"), "1,1,2,4096,64,0,G,0.5|");
    QCOMPARE(rowsOf(data, "monitor_provenance"), "1,1,2,M,3|");
    QCOMPARE(rowsOf(data, "router_provenance"), "1,1,2,RunDropped_Multicast_Packets,4,0|");
    QCOMPARE(rowsOf(data, "core_provenance_view"), "pop,1,2,3,../C,5|");
    QCOMPARE(rowsOf(data, "reports"), "R|");
    QCOMPARE(rowsOf(data, "connector_provenance"), "1,a,b,T,D,6|");
    QCOMPARE(rowsOf(data, "boards_provenance"), "1,192.0.2.1,4,8|");

    const Outcome added = recordInto(folder, R"({"insert": "report", "message": "S"}
{"insert": "category", "category": "waiting", "n_run": 2, "n_reset": 1}
{"insert": "report", "message": "T"})");
    QCOMPARE(added.status, 0);
    QCOMPARE(rowsOf(data, "reports"), "R|S|");
    QCOMPARE(rowsOf(folder + "/run_1/data1.sqlite3", "reports"), "T|");
    QCOMPARE(rowsOf(global, "run_reset_mapping"), "1,0|2,1|");
}

void SpinnakerCommandsTest::aBadLineWritesNothing_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("fault");
    QTest::newRow("cut") << R"({"insert": "report")"
                         << "not one JSON object";
    QTest::newRow("insert") << R"({"insert": "spike"})"
                            << "no insert";
    QTest::newRow("absent") << R"({"insert": "report"})"
                            << "needs \"message\"";
    QTest::newRow("key") << R"({"insert": "report", "text": "a"})"
                         << "has no \"text\"";
    QTest::newRow("type") << R"({"insert": "monitor", "x": 1.5})"
                          << "whole number";
    QTest::newRow("enum") << R"({"insert": "category", "category": "X"})"
                          << "MAPPING";
    QTest::newRow("time") << R"({"insert": "category_timing", "delta": -1})"
                          << "negative";
    QTest::newRow("id") << R"({"insert": "category_timing", "category_id": 9, "delta": 1})"
                        << "no category with id 9";
}

void SpinnakerCommandsTest::aBadLineWritesNothing() {
    QFETCH(QString, line);
    QFETCH(QString, fault);
    const Scratch scratch;
    const std::string lines = kEveryInsert + line.toStdString();
    const Outcome outcome = recordInto(scratch.path("a/b"), lines);
    QCOMPARE(outcome.status, 1);
    VERIFY_MENTIONS(outcome.err, "line 15");
    VERIFY_MENTIONS(outcome.err, fault.toStdString());
    QVERIFY(std::filesystem::is_empty(scratch.path()));

    recordLines(scratch.path(), kEveryInsert);
    const auto both = [&] {
        return readFile(scratch.path("global_provenance.sqlite3")) +
               readFile(scratch.path("run_1/data.sqlite3"));
    };
    const std::string before = both();
    QCOMPARE(recordInto(scratch.path(), lines).status, 1);
    QVERIFY(both() == before);
}

void SpinnakerCommandsTest::refusesAnOlderDatabase() {
    const Scratch scratch;
    openToWrite(scratch.path("global_provenance.sqlite3"))
        .execute("create table category_timer_provenance(category_id)");
    VERIFY_MENTIONS(recordInto(scratch.path(), kEveryInsert).err, "newest generation");
}

void SpinnakerCommandsTest::timesCommands() {
    const Scratch scratch;
    const auto timed = [&](const std::string& timer, std::vector<std::string> words) {
        words.insert(words.begin(), {"record", scratch.path(), "--time", timer, "--"});
        return runStallview(words);
    };
    QCOMPARE(timed("MAPPING:OTHER:Nap: short", {"sleep", "0.2"}).status, 0);
    QCOMPARE(timed("MAPPING:OTHER:Echo", {"echo", "--help", "[a,b]"}).out, "--help [a,b]\n");
    QCOMPARE(timed("LOADING:REPORT:Fail", {"sh", "-c", "exit 7"}).status, 7);
    QCOMPARE(timed("LOADING:REPORT:Absent", {scratch.path("absent")}).status, 127);
    QCOMPARE(timersIn(scratch.path(), {"algorithm", "category", "work", "outcome"}),
             "Nap: short,Mapping Stage,Other,done|Echo,Mapping Stage,Other,done|"
             "Fail,Loading Stage,Reporting,failed|Absent,Loading Stage,Reporting,failed|");
    QVERIFY(std::stoll(timersIn(scratch.path(), {"dur_ns"})) >= 200 * kMillisecond);
    QCOMPARE(openProvenance(scratch.path())->totals.unfinished, 0U);
}

void SpinnakerCommandsTest::recordsASignal() {
    const Scratch scratch;
    const Outcome outcome = runStallview({"record", scratch.path(), "--time", "MAPPING:OTHER:A",
                                          "--", "sh", "-c", "kill -TERM $PPID; exec sleep 20"});
    QCOMPARE(outcome.status, 143);
    QCOMPARE(timersIn(scratch.path(), {"outcome", "reason"}), "failed,killed by signal 15|");
}

void SpinnakerCommandsTest::recordersTakeTurns() {
    const Scratch scratch;
    const Outcome outcome = run(
        "sh",
        {"-c", R"(for i in 1 2 3 4; do "$0" record "$1" --time MAPPING:OTHER:A true & done; wait)",
         buildPath("stallview"), scratch.path("report")});
    QCOMPARE(outcome.err, "");
    QCOMPARE(timersIn(scratch.path(), {"algorithm"}), "A|A|A|A|");
}

void SpinnakerCommandsTest::refusesWrongUsage() {
    const Scratch scratch;
    const std::string folder = scratch.path("report");
    QCOMPARE(runStallview({"record", folder, "--time", "MAPPING:OTHER:A"}).status, 2);
    QCOMPARE(runStallview({"record", folder, "--time", "MAPPING:A", "--", "true"}).status, 2);
    QCOMPARE(runStallview({"record", folder, "--time", "X:OTHER:A", "--", "true"}).status, 2);
    QCOMPARE(runStallview({"record", folder, "extra"}).status, 2);
    QVERIFY(!std::filesystem::exists(folder));
}

void SpinnakerCommandsTest::exportsMaps() {
    const Scratch scratch;
    const std::string folder = scratch.path("report");
    recordLines(folder, kEveryInsert);
    const auto map = [&](std::vector<std::string> words) {
        words.insert(words.begin(), {"export", folder, "--map"});
        return runStallview(words, {.folder = scratch.path()});
    };
    VERIFY_MENTIONS(map({"list"}).out, "Dropped_Multicast_Packets");
    QCOMPARE(map({"dropped", "--dpi", "96"}).status, 0);
    QVERIFY(readFile(scratch.path("Plot.png")).starts_with("\x89PNG"));
    QCOMPARE(map({"dropped", "--dpi", "96", "--colours", "viridis", "-o", "v.png"}).status, 0);
    QVERIFY(readFile(scratch.path("v.png")) != readFile(scratch.path("Plot.png")));

    QCOMPARE(map({"all", "-o", "maps", "--map-format", "svg"}).out,
             "maps/Dropped_Multicast_Packets.svg\nmaps/M.svg\nmaps/___C.svg\n");
    QVERIFY(mentions(readFile(scratch.path("maps/M.svg")), "<svg"));

    VERIFY_MENTIONS(map({"spikes"}).err, "no such counter");
    QCOMPARE(map({"dropped", "--value", "most"}).status, 2);
    const Outcome absent = map({"dropped", "--phase", "Load", "-o", "absent.png"});
    QCOMPARE(absent.status, 1);
    VERIFY_MENTIONS(absent.err, "not gathered");
    QVERIFY(!std::filesystem::exists(scratch.path("absent.png")));
}

QTEST_GUILESS_MAIN(SpinnakerCommandsTest)
#include "spinnaker_commands_test.moc"
