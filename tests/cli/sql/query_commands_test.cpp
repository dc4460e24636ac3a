#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <filesystem>

using namespace stallview::test;

class QueryCommandsTest : public QObject {
    Q_OBJECT
private slots:
    void eventsSortAndFilter_data();
    void eventsSortAndFilter();
    void eventsGiveBothIdentities();
    void sqlPrintsEachStyle();
    void sqlAlignsLongResultsUnderOneHeader();
    void mistakesAreWrongUsage();
    void textFromTheTraceStaysText();
    void runawayQueryStopsAtTheMemoryLimit();
    void closedPipeEndsQuietly();
    void convertedFilesOpenAgain();
    void convertNeverHarmsOtherFiles();
};

namespace {

constexpr const char* kPhaseTrace = R"([
{"ph":"M","name":"process_name","pid":0,"args":{"start_time_since_epoch_in_micros":1594662624000000}},
{"ph":"M","name":"process_name","pid":1,"args":{"name":"Step:TRAIN"}},
{"ph":"M","name":"process_name","pid":2,"args":{"name":"Loader"}},
{"ph":"M","name":"thread_name","pid":2,"tid":8,"args":{"name":"worker"}},
{"ph":"X","name":"inner","pid":1,"ts":10,"dur":10.5,"args":{"pid":905,"thread_id":140001}},
{"ph":"X","name":"outer","pid":1,"ts":0,"dur":100,"args":{"pid":905,"thread_id":"18446744073709551615"}},
{"ph":"X","name":"fetch","pid":2,"tid":8,"ts":5,"dur":30},
{"ph":"B","name":"open","pid":2,"tid":8,"ts":50}
])";

/// A trace in a folder of its own, named as SageMaker Debugger does.
struct PhaseFile {
    Scratch scratch;
    std::string path =
        scratch.write("pevents/1594662624000100_905-algo-1_pythontimeline.json", kPhaseTrace);

    [[nodiscard]] Outcome ask(const std::string& command, std::vector<std::string> words) const {
        words.insert(words.begin(), {command, path});
        return runStallview(words);
    }
};

QString textOf(const std::string& bytes) {
    return QString::fromStdString(bytes);
}

QJsonArray rowsOf(const Outcome& outcome) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(outcome.out)).array();
}

/// Runs a line of bash, in which $0 is the program and $1 is `path`.
Outcome inShell(const std::string& line, const std::string& path) {
    return run("bash", {"-c", line, buildPath("stallview"), path});
}

constexpr const char* kCounting =
    "with recursive n(i) as (select 1 union all select i + 1 from n) ";

} // namespace

void QueryCommandsTest::eventsSortAndFilter_data() {
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("names");
    const auto expect = [](const char* options, const char* names) {
        QTest::newRow(options) << options << names;
    };
    expect("--sort start", "outer fetch inner open");
    expect("--sort end", "inner fetch outer open");
    expect("--sort dur", "outer fetch inner open");
    expect("--sort file", "inner outer fetch open");
    expect("--from 35us --to 50us", "outer fetch open");
    expect("--from 35001ns --to 49999ns", "outer");
    expect("--from @1594662624000000us --to @1594662624000005us", "outer fetch");
    expect("--from 2020-07-13T17:50:24.000036Z", "outer open");
    expect("--process 2", "fetch open");
    expect("--process TRAIN", "outer inner");
    expect("--process 905", "outer inner");
    expect("--process 905 --thread 140001", "inner");
    expect("--thread 18446744073709551615", "outer");
    expect("--thread worker --name ^o", "open");
    expect("--process 77", "");
}

void QueryCommandsTest::eventsSortAndFilter() {
    QFETCH(const QString, options);
    QFETCH(const QString, names);
    std::vector<std::string> words = {"--json"};
    for (const QString& word : options.split(' '))
        words.push_back(word.toStdString());
    const Outcome outcome = PhaseFile().ask("events", words);
    QCOMPARE(outcome.status, 0);
    QStringList found;
    for (const QJsonValueRef row : rowsOf(outcome))
        found << row.toObject()["name"].toString();
    QCOMPARE(found.join(' '), names);
}

void QueryCommandsTest::eventsGiveBothIdentities() {
    const PhaseFile file;
    const Outcome outcome = file.ask("events", {"--json", "--sort", "file"});
    const QJsonObject inner = rowsOf(outcome).at(0).toObject();
    QCOMPARE(inner["pid"].toInt(), 905);
    QCOMPARE(inner["tid"].toInt(), 140001);
    QCOMPARE(inner["phase_pid"].toInt(), 1);
    QCOMPARE(inner["phase_tid"].toInt(-1), 0);
    QCOMPARE(inner["node"].toString(), "algo-1-905");
    QCOMPARE(inner["process"].toString(), "Step:TRAIN");
    QCOMPARE(inner["end_ns"].toInteger(), 1'594'662'624'000'020'500);
    QCOMPARE(inner["args"].toObject()["thread_id"].toInt(), 140001);
    QVERIFY(textOf(outcome.out).contains(R"("ph":"X","ts":1594662624000010,"dur":10.5,)"));
    const QJsonObject open = rowsOf(outcome).at(3).toObject();
    QCOMPARE(open["tid"].toInt(), 8);
    QVERIFY(open["dur_ns"].isNull() && !open.contains("args"));

    QVERIFY(textOf(file.ask("events", {"--csv"}).out).startsWith("name,pid,tid,start_ns,end_ns,"));
    QVERIFY(textOf(file.ask("events", {}).out).contains("unfinished"));
}

void QueryCommandsTest::sqlPrintsEachStyle() {
    const PhaseFile file;
    const auto print = [&](const char* style, const char* least) {
        std::vector<std::string> words = {
            "-q", "select name, dur from slice where coalesce(dur, 1e9) > ? order by id", "--param",
            least};
        if (*style != '\0')
            words.emplace_back(style);
        return textOf(file.ask("sql", words).out);
    };
    QCOMPARE(print("", "30000"), "name      dur\nouter  100000\nopen\n");
    QCOMPARE(print("--csv", "30000"), "name,dur\nouter,100000\nopen,\n");
    QCOMPARE(print("--json", "30000"),
             "[\n{\"name\":\"outer\",\"dur\":100000},\n{\"name\":\"open\",\"dur\":null}\n]\n");
    QCOMPARE(print("--json", "2e9"), "[]\n");
    QCOMPARE(print("--csv", "2e9"), "name,dur\n");
    QCOMPARE(textOf(file.ask("sql", {"-q", "select count(*) n from slice", "--to", "5us"}).out),
             "n\n2\n");
}

void QueryCommandsTest::sqlAlignsLongResultsUnderOneHeader() {
    const QString out =
        textOf(PhaseFile()
                   .ask("sql", {"-q", std::string(kCounting) + "select i from n limit 150000"})
                   .out);
    QCOMPARE(out.count('\n'), 150'001);
    QCOMPARE(out.count('i'), 1);
}

void QueryCommandsTest::mistakesAreWrongUsage() {
    const PhaseFile file;
    const Outcome wrong = file.ask("sql", {"-q", "select nme from slice", "--json"});
    QCOMPARE(wrong.status, 2);
    QVERIFY(wrong.out.empty());
    QVERIFY(textOf(wrong.err).contains("no such column: nme (line 1, column 8)"));
    QCOMPARE(file.ask("sql", {"-q", "delete from slice"}).status, 2);
    QCOMPARE(file.ask("events", {"--sort", "size"}).status, 2);
    QCOMPARE(file.ask("events", {"--name", "("}).status, 2);
    QCOMPARE(file.ask("convert", {"-o", file.scratch.path("out.txt")}).status, 2);
}

void QueryCommandsTest::textFromTheTraceStaysText() {
    const Scratch scratch;
    const std::string path =
        scratch.write("a.json", "[{\"ph\":\"X\",\"name\":\"=1+1\\u001b[2J\",\"ts\":0,\"dur\":1,"
                                "\"args\":{\"a\":\"\\u001b\x7f\xc2\x9b\xe2\x80\xae\xc3\xa9\"}}]");
    for (const char* line :
         {"events $1", "events $1 --csv", "events $1 --json", "convert $1 -o -",
          "sql $1 -q 'select * from slice'", "sql $1 -q 'select * from slice' --csv",
          "sql $1 -q 'select * from slice' --json"}) {
        const QString out = textOf(inShell(std::string("$0 ") + line, path).out);
        QVERIFY2(out.contains("=1+1"), line);
        for (const char16_t control : {0x1b, 0x7f, 0x9b, 0x202e})
            QVERIFY2(!out.contains(QChar(control)), line);
        QCOMPARE(out.contains("'=1+1"), QString(line).endsWith("--csv"));
    }
    const QJsonObject event = rowsOf(runStallview({"events", path, "--json"})).at(0).toObject();
    QCOMPARE(event["args"].toObject()["a"].toString(), "\x1b\x7f\xc2\x9b\xe2\x80\xae\xc3\xa9");
}

void QueryCommandsTest::runawayQueryStopsAtTheMemoryLimit() {
    const Outcome outcome = PhaseFile().ask(
        "sql", {"--max-memory", "200M", "-q",
                std::string(kCounting) + "select group_concat(hex(zeroblob(500))) from n"});
    QCOMPARE(outcome.status, 1);
    QVERIFY2(textOf(outcome.err).contains("--max-memory"), outcome.err.c_str());
}

void QueryCommandsTest::closedPipeEndsQuietly() {
    const PhaseFile file;
    for (const char* style : {"", "--csv", "--json"}) {
        const Outcome outcome = inShell(std::string("$0 sql $1 ") + style + " -q '" + kCounting +
                                            "select i from n' | head -n 2 | wc -l",
                                        file.path);
        QCOMPARE(textOf(outcome.out), "2\n");
        QCOMPARE(textOf(outcome.err), "");
    }
}

void QueryCommandsTest::convertedFilesOpenAgain() {
    const PhaseFile file;
    const std::string sql = "select name, ts, dur, args from slice order by ts";
    const std::string expected = file.ask("sql", {"-q", sql}).out;
    for (const char* name : {"out.json", "out.sqlite"}) {
        const std::string out = file.scratch.path(name);
        QCOMPARE(file.ask("convert", {"-o", out}).status, 0);
        QCOMPARE(textOf(runStallview({"sql", out, "-q", sql}).out), textOf(expected));
        QCOMPARE(textOf(inShell("gzip < $1 | $0 sql - -q '" + sql + "'", out).out),
                 textOf(expected));
    }
    QCOMPARE(textOf(runStallview({"info", file.scratch.path("out.sqlite"), "--json"}).out),
             textOf(file.ask("info", {"--json"}).out));
}

void QueryCommandsTest::convertNeverHarmsOtherFiles() {
    const PhaseFile file;
    const std::string exported = file.scratch.path("out/a.sqlite");
    const std::string json = file.scratch.write("out/a.json", "earlier");
    QCOMPARE(file.ask("convert", {"-o", exported}).status, 0);
    const std::string before = readFile(exported);

    QCOMPARE(file.ask("convert", {"-o", file.path}).status, 1);
    QCOMPARE(runStallview({"convert", file.scratch.path("pevents"), "-o", file.path}).status, 1);
    QCOMPARE(runStallview({"convert", exported, "-o", exported}).status, 1);
    // A limit on the size of files stands in for a full disk.
    for (const std::string& out : {json, exported}) {
        const Outcome outcome = inShell("ulimit -f 1; $0 convert $1 -o " + out, file.path);
        QCOMPARE(outcome.status, 1);
        QVERIFY2(textOf(outcome.err).contains(textOf("cannot write " + out)), outcome.err.c_str());
    }
    QCOMPARE(readFile(file.path), kPhaseTrace);
    QCOMPARE(readFile(json), "earlier");
    QVERIFY(readFile(exported) == before);
    QCOMPARE(std::distance(std::filesystem::directory_iterator(file.scratch.path("out")), {}), 2);
}

QTEST_GUILESS_MAIN(QueryCommandsTest)
#include "query_commands_test.moc"
