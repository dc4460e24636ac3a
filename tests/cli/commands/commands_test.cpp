#include "tests/support/cmssw_simulation.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/small_trace.h"
#include "tests/support/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <QXmlStreamReader>
#include <filesystem>

using namespace stallview::test;

class CommandsTest : public QObject {
    Q_OBJECT
private slots:
    void helpAndVersion();
    void windowWithoutDisplayNamesTheCommands();
    void wrongUsageExitsWithTwo();
    void badInputNamesFileAndCause();
    void infoCounts();
    void stallsInEveryStyle();
    void stallsNeedNoSlices();
    void operandsStayAsTheyAre();
    void surveyInEveryStyle();
    void whyAddsUp();
    void pdfHasRealTextAndItsSize();
    void svgKeepsNamesAsText();
    void outputNeverReplacesInput();
    void viewFileOfVersionOneStillOpens();
    void provenanceInAnExportOfVersionOneStillOpens();
    void everyDemoHasStallsAndAFigure();
    void summaryLanesDoNotCrowdAFigure();

private:
    Scratch m_scratch;
    std::string m_trace = m_scratch.write("run.json", smallTrace());
};

namespace {

QJsonValue jsonOf(const Outcome& outcome) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(outcome.out)).object();
}

} // namespace

void CommandsTest::helpAndVersion() {
    const Outcome help = runStallview({"--help"});
    QCOMPARE(help.status, 0);
    for (const std::string name : {"info", "stalls", "why", "events", "sql", "export", "convert",
                                   "report", "compare", "survey", "record", "grapher"}) {
        QVERIFY2(mentions(help.out, "\n  " + name + " "), name.c_str());
        QCOMPARE(runStallview({name, "--help"}).status, 0);
    }
    QVERIFY(runStallview({"--version"}).out.starts_with("stallview 0."));
}

void CommandsTest::windowWithoutDisplayNamesTheCommands() {
    for (const Outcome& outcome :
         {runStallview({m_trace}),
          run("env", {"QT_QPA_PLATFORM=no-such-platform", buildPath("stallview")})}) {
        QCOMPARE(outcome.status, 1);
        QVERIFY2(mentions(outcome.err, "info, stalls") && mentions(outcome.err, "export"),
                 outcome.err.c_str());
    }
}

void CommandsTest::wrongUsageExitsWithTwo() {
    const std::string figure = m_scratch.path("never.png");
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{"stals", m_trace}, "no command"},
        {{"stalls"}, "needs FILE"},
        {{"stalls", m_trace, "--bogus"}, "--bogus"},
        {{"stalls", m_trace, "--threshold", "5"}, "unit"},
        {{"stalls", m_trace, "--json", "--csv"}, "not both"},
        {{"stalls", m_trace, "--from", "2s", "--to", "1s"}, "ends before"},
        {{"info", m_trace, "--jobs", "0"}, "--jobs"},
        {{"info", m_trace, "-j1", "-j2"}, "--jobs is given more than once"},
        {{"export", m_trace}, "-o"},
        {{"export", m_trace, "-o", "x.gif"}, ".pdf"},
        {{"export", m_trace, "-o", figure, "--size", "40000x100"}, "32,000"},
        {{"export", m_trace, "-o", figure, "--lanes", "nothing"}, "no lane"},
    };
    for (const auto& [words, hint] : cases) {
        const Outcome outcome = runStallview(words);
        QVERIFY2(outcome.status == 2 && mentions(outcome.err, hint), outcome.err.c_str());
    }
    QVERIFY(!std::filesystem::exists(figure));
}

void CommandsTest::badInputNamesFileAndCause() {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {m_scratch.write("nothing", ""), "empty"},
        {m_scratch.write("notes.txt", "hello\n"), "format"},
        {m_scratch.path("absent"), "o such file"}};
    for (const auto& [path, cause] : cases) {
        const Outcome outcome = runStallview({"info", path});
        QVERIFY2(outcome.status == 1 && mentions(outcome.err, path) && mentions(outcome.err, cause),
                 outcome.err.c_str());
    }
    const std::string cut =
        m_scratch.write("cut.json", smallTrace().substr(0, smallTrace().size() - 20));
    const Outcome lenient = runStallview({"info", cut, "--json"});
    QCOMPARE(jsonOf(lenient)["slices"], 6);
    QVERIFY(lenient.status == 0 && mentions(lenient.err, "warning"));
    QCOMPARE(runStallview({"info", cut, "--strict"}).status, 1);
}

void CommandsTest::infoCounts() {
    const QJsonValue info = jsonOf(runStallview({"info", "-", "--json", "--threshold", "10ms"},
                                                {.input = gzipped(smallTrace())}));
    QCOMPARE(info["format"], "chrome");
    QCOMPARE(info["lanes"], 2);
    QCOMPARE(info["slices"], 7);
    QCOMPARE(info["total_dur_ns"].toInteger(), 1'740'000'000);
    QCOMPARE(info["last_ns"].toInteger(), 1'000'000'000);
    QCOMPARE(info["stalls"], 3);
    QVERIFY(jsonOf(runStallview({"info", m_scratch.write("none.json", "[]"), "--json"}))["first_ns"]
                .isNull());
}

void CommandsTest::stallsInEveryStyle() {
    const QJsonValue table =
        jsonOf(runStallview({"stalls", m_trace, "--threshold=10ms", "--json"}));
    QCOMPARE(table["threshold_ns"], 10'000'000);
    QCOMPARE(table["rows"][0]["name"], "<b>merge</b>");
    QCOMPARE(table["rows"][0]["durations_ns"].toArray(), (QJsonArray{300'000'000, 50'000'000}));
    QCOMPARE(
        runStallview({"stalls", m_trace, "--threshold", "10ms", "--from", "700ms", "--csv"}).out,
        "name,count,total_ns,max_ns,share\n'=1+1,1,100000000,100000000,1\n");
    QVERIFY(
        mentions(runStallview({"stalls", m_trace, "--threshold", "1s"}).out, "Lower --threshold"));
    const std::string loud = m_scratch.write(
        "loud.json",
        QString::fromStdString(smallTrace()).replace("=1+1", "\\u001b[2J").toStdString());
    const std::string text = runStallview({"stalls", loud}).out;
    QVERIFY(mentions(text, "\\x1b[2J") && !mentions(text, "\x1b"));
}

void CommandsTest::stallsNeedNoSlices() {
    const std::string log =
        m_scratch.write("job.log", stallview::cmssw::simulateLog(stallview::cmssw::demoJob()));
    const Outcome waitsOnly = runStallview({"stalls", log, "--json", "--threshold", "1ms"});
    QVERIFY(jsonOf(waitsOnly)["rows"].toArray().size() > 2);
    QCOMPARE(waitsOnly.out,
             runStallview({"stalls", log, "--json", "--threshold", "1ms", "--from", "0"}).out);
}

void CommandsTest::operandsStayAsTheyAre() {
    for (const char* name : {"[a,b]", "info", "why", "--json"}) {
        m_scratch.write(name, smallTrace());
        const Outcome outcome =
            runStallview({"info", "--json", "--", name}, {.folder = m_scratch.path()});
        QCOMPARE(jsonOf(outcome)["sources"][0]["path"], name);
    }
    QCOMPARE(runStallview({"info", "why"}, {.folder = m_scratch.path()}).status, 0);
    const Outcome timed = runStallview(
        {"record", m_scratch.path("report"), "--time", "MAPPING:OTHER:A", "--", "sh", "-c",
         "printf 'caf\\351' | xargs \"$0\" record \"$1\" --time MAPPING:OTHER:B -- echo",
         buildPath("stallview"), m_scratch.path("report")});
    QCOMPARE(timed.out, "caf\351\n");
}

void CommandsTest::surveyInEveryStyle() {
    const std::string notes = m_scratch.write("notes.txt", "hello\n");
    const Outcome csv = runStallview({"survey", notes, m_trace, "--csv"});
    QCOMPARE(csv.status, 0);
    QVERIFY(csv.out.starts_with(
        "source,format,job,resources,length_ns,lost_ns,lost_share,finding,name,speedup,verdict\n" +
        m_trace + ",chrome,"));
    VERIFY_MENTIONS(csv.err, "warning: " + notes);
    VERIFY_MENTIONS(runStallview({"survey", m_trace, "--json"}).out, R"("format":"chrome")");
    VERIFY_MENTIONS(runStallview({"survey", m_trace}).out, "run.json");
    QCOMPARE(runStallview({"survey", notes, m_trace, "--strict"}).status, 1);
    QCOMPARE(runStallview({"survey", notes}).status, 1);
    QCOMPARE(runStallview({"survey", m_trace, "--shard", "5/4"}).status, 2);
}

void CommandsTest::whyAddsUp() {
    const QJsonValue why = jsonOf(runStallview({"why", m_trace, "--threshold", "10ms", "--json"}));
    qint64 sum = 0;
    for (const QJsonValue cause : why["causes"].toArray())
        sum += cause["total_ns"].toInteger();
    QCOMPARE(why["stalled_ns"].toInteger(), 450'000'000);
    QCOMPARE(sum, 450'000'000);
    QCOMPARE(why["causes"][0]["name"], "kernel<float, 4>");
}

void CommandsTest::pdfHasRealTextAndItsSize() {
    const std::string pdf = m_scratch.path("figure.pdf");
    QCOMPARE(runStallview({"export", m_trace, "-o", pdf, "--size", "7x4in", "--title",
                           "Two threads", "--unit", "ms", "--threshold", "10ms"})
                 .status,
             0);
    const std::string text = run("pdftotext", {pdf, "-"}).out;
    for (const char* part :
         {"Two threads", "worker", "produce", "<b>merge</b>", "Time (ms)", "stall: a wait"})
        QVERIFY2(mentions(text, part), part);
    const std::string about = run("pdfinfo", {pdf}).out;
    QVERIFY2(mentions(about, "504 x 288 pts") && mentions(about, "run.json") &&
                 mentions(about, "threshold 10 ms"),
             about.c_str());
    QCOMPARE(QString::fromStdString(run("pdfimages", {"-list", pdf}).out).count('\n'), 2);
    QVERIFY(mentions(run("pdffonts", {pdf}).out, " yes "));
}

void CommandsTest::svgKeepsNamesAsText() {
    const std::string svg = m_scratch.path("figure.svg");
    QCOMPARE(runStallview({"export", m_trace, "-o", svg, "--title", "</title><script>&", "--lanes",
                           "^worker$"})
                 .status,
             0);
    QXmlStreamReader reader(QByteArray::fromStdString(readFile(svg)));
    QStringList texts;
    while (!reader.atEnd()) {
        if (reader.readNext() != QXmlStreamReader::StartElement)
            continue;
        QVERIFY(reader.name() != u"script" && reader.name() != u"b" && reader.name() != u"image");
        if (reader.name() == u"text")
            texts.append(reader.readElementText());
    }
    QVERIFY(!reader.hasError());
    QVERIFY(texts.contains("</title><script>&") && texts.contains("<b>merge</b>") &&
            texts.contains("worker"));
    QVERIFY(!texts.contains("produce"));
}

void CommandsTest::outputNeverReplacesInput() {
    const std::string disguised = m_scratch.write("trace.png", smallTrace());
    QVERIFY(runStallview({"export", disguised, "-o", disguised}).status != 0);
    QCOMPARE(readFile(disguised), smallTrace());
    const Outcome nowhere =
        runStallview({"export", m_trace, "-o", m_scratch.path("no/folder.pdf")});
    QVERIFY(nowhere.status == 1 && mentions(nowhere.err, "folder.pdf"));
}

void CommandsTest::viewFileOfVersionOneStillOpens() {
    const std::string stored = readFile(sourcePath("tests/cli/commands/view-v1.stallview"));
    const std::string view = m_scratch.write("moved/view.stallview", stored);
    m_scratch.write("moved/traces/run.json", smallTrace());
    const std::string pdf = m_scratch.path("view.pdf");
    QCOMPARE(runStallview({"export", "--view", view, "-o", pdf}).status, 0);
    const std::string text = run("pdftotext", {pdf, "-"}).out;
    QVERIFY(mentions(text, "the long wait") && mentions(text, "worker") && !mentions(text, "main"));
    QVERIFY(mentions(run("pdfinfo", {pdf}).out, "50 ms to 500 ms; stall threshold 20 ms"));

    const std::string newer = m_scratch.write(
        "newer.stallview",
        QString::fromStdString(stored).replace("view\": 1", "view\": 2").toStdString());
    QVERIFY(mentions(runStallview({"export", "--view", newer, "-o", pdf}).err, "newer Stallview"));
    QVERIFY(mentions(runStallview({"export", "--view",
                                   m_scratch.write("half", stored.substr(0, 200)), "-o", pdf})
                         .err,
                     "at byte"));
}

void CommandsTest::provenanceInAnExportOfVersionOneStillOpens() {
    const std::string stored =
        sourcePath("tests/cli/commands/simulated-spinnaker-export-v1.sqlite.gz");
    const std::string query = "select count(*) as n, sum(latest) as total from spinnaker_counter";
    QCOMPARE(runStallview({"sql", stored, "-q", query, "--csv", "--strict"}).out,
             "n,total\n752,369647033\n");
}

void CommandsTest::everyDemoHasStallsAndAFigure() {
    for (const std::string format : {"cmssw", "chrome", "darshan", "spinnaker"}) {
        QVERIFY2(!jsonOf(runStallview({"stalls", "--demo", format, "--json"}))["rows"]
                      .toArray()
                      .isEmpty(),
                 format.c_str());
        const std::string pdf = m_scratch.path(format + ".pdf");
        QCOMPARE(runStallview({"export", "--demo", format, "-o", pdf}).status, 0);
        QVERIFY(mentions(run("pdftotext", {pdf, "-"}).out, "stall: a wait"));
    }
}

void CommandsTest::summaryLanesDoNotCrowdAFigure() {
    std::string events = R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"clang"}},
{"ph":"X","name":"ExecuteCompiler","pid":1,"tid":1,"ts":0,"dur":900},
{"ph":"X","name":"Frontend","pid":1,"tid":1,"ts":0,"dur":500})";
    for (int thread = 2; thread < 42; ++thread)
        events += QString(R"(,{"ph":"X","name":"Total Pass%1","pid":1,"tid":%1,"ts":0,"dur":800,)"
                          R"("args":{"count":1,"avg ms":0}})")
                      .arg(thread)
                      .toStdString();
    const std::string path = m_scratch.write("compile.json", events + "]");
    const std::string svg = m_scratch.path("compile.svg");
    VERIFY_MENTIONS(runStallview({"export", path, "-o", svg}).err, "left out 40 lanes");
    QVERIFY(mentions(readFile(svg), "Frontend") && !mentions(readFile(svg), "Total"));
    QCOMPARE(runStallview({"export", path, "-o", svg, "--lanes", "."}).err, "");
    QVERIFY(mentions(readFile(svg), "Total"));
}

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
