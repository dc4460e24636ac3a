#include "tests/core/cmssw/logs.h"
#include "tests/support/cmssw_simulation.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <QFile>
#include <QRegularExpression>
#include <QTest>
#include <filesystem>

using namespace stallview;
using namespace stallview::test;

class GrapherTest : public QObject {
    Q_OBJECT
private slots:
    void printsTheGraphTableAndTimings();
    void equalsTheScriptOnTheSamples();
    void equalsTheScriptOnGeneratedLogs();
    void equalsTheScriptOnRecordedLogs();
    void takesTheScriptsSpellings();
    void refusesWhatTheScriptRefuses();
    void drawsInTheScriptsColours();
    void answersToTheScriptsName();
};

namespace {

const std::string kDebianPython = "/usr/bin/python3";
const std::string kSmallLog = kMonitorHeader +
                              "S 0 50\ns 0 1000\np 0 1 1005\nA 0 1 101010\na 0 1 102000\n"
                              "M 0 1 0 150000\nM 0 2 0 150001\nm 0 1 0 202001\nm 0 2 0 203000\n"
                              "R 0 3 400000\nr 0 3 400125\n";

Outcome grapher(const Scratch& scratch, std::vector<std::string> words) {
    words.insert(words.begin(), "grapher");
    return runStallview(words, {.folder = scratch.path()});
}

/// The script pads every StallMonitor label to 17, so longer ones push their line out.
QStringList withoutLabelPadding(const std::string& text) {
    static const QRegularExpression padding(" +(: [+-] )");
    return QString::fromStdString(text).replace(padding, "\\1").split('\n');
}

/// The stall table's lines, as stallLines() would give them for the same stalls.
QStringList tableFrom(const Trace& trace) {
    QStringList lines;
    for (const QString& line : stallLines(trace)) {
        QStringList words = line.split(' ');
        for (qsizetype i = 1; i < words.size(); ++i)
            words[i] = QString::fromStdString(fmt::format("{:.2f}", words[i].toDouble() / 1000));
        lines << words.join(' ');
    }
    return lines;
}

QStringList tableIn(const std::string& output) {
    static const QRegularExpression total(" *: [0-9.]+ +");
    return QString::fromStdString(output)
        .section("Stall Times\n", 1)
        .replace(total, " ")
        .remove(',')
        .split('\n', Qt::SkipEmptyParts);
}

} // namespace

void GrapherTest::printsTheGraphTableAndTimings() {
    const Scratch scratch;
    scratch.write("a.log", kSmallLog);
    const Outcome outcome = grapher(scratch, {"a.log", "-t"});
    QCOMPARE(outcome.err, "");
    QCOMPARE(QString::fromStdString(outcome.out),
             "> ... Parsing StallMonitor output.\n"
             "sourceFindEvent  : + * 0  -- 0.05 0 \n"
             "sourceFindEvent  : - * 0  -- 1.0 0 \n"
             "tracks           : + 1 0  -- 101.01 0  100.00 STALLED\n"
             "tracks           : - 0 0  -- 102.0 0 \n"
             "tracks           : + 1 0  -- 150.0 0 \n"
             "jets             : + 2 0  -- 150.001 0 \n"
             "tracks           : - 1 0  -- 202.001 0 \n"
             "jets             : - 0 0  -- 203.0 0 \n"
             "sourceDelayedRead: + 0 0  -- 400.0 0  197.00 STALLED\n"
             "sourceDelayedRead: - 0 0  -- 400.125 0 \n"
             "Stalled Module    Tot Stall Time  Stall Times\n"
             "sourceDelayedRead: 197.00         197.00\n"
             "tracks           : 100.00         100.00\n");
    QCOMPARE(
        readFile(scratch.path("module-timings.json")),
        "{\n    \"tracks\": [\n        52.001\n    ],\n    \"jets\": [\n        52.999\n    ]\n}");
    QCOMPARE(runStallview({"grapher", "-"}, {.input = gzipped(kSmallLog)}).out, outcome.out);

    scratch.write("b.log", kMonitorHeader + "#M 4 \xc3\xa9\x1b\nM 0 4 0 1\nm 0 4 0 2\nZ 1\n");
    const Outcome odd = grapher(scratch, {"b.log", "-t"});
    QVERIFY(odd.out.find('\x1b') == std::string::npos);
    QVERIFY(odd.err.find("line 11") != std::string::npos);
    QVERIFY(readFile(scratch.path("module-timings.json")).starts_with("{\n    \"\\u00e9\\u001b\""));
    QCOMPARE(grapher(scratch, {"b.log", "--strict"}).status, 1);
}

void GrapherTest::equalsTheScriptOnTheSamples() {
    REQUIRE_SHARED();
    const Scratch scratch;
    const std::string folder = sharedPath("samples/cmssw/");
    const std::pair<std::string, std::string> samples[] = {
        {"simulated-stallmonitor", "simulated-stallmonitor"},
        {"simulated-stallmonitor-ms", "simulated-stallmonitor-ms.scaled"},
        {"simulated-tracer", "simulated-tracer"},
        {"simulated-compact", "simulated-stallmonitor"},
        {"real-tracer-getby2-2013", "real-tracer-getby2-2013"}};
    for (const auto& [log, name] : samples) {
        const Outcome outcome = grapher(scratch, {folder + log + ".log", "-t"});
        const std::string expected =
            readFile(fmt::format("{}expected/{}.expected.txt", folder, name));
        QCOMPARE(outcome.status, 0);
        if (log == "simulated-compact")
            QCOMPARE(tableIn(outcome.out), tableIn(expected));
        else
            QCOMPARE(withoutLabelPadding(outcome.out), withoutLabelPadding(expected));
        QCOMPARE(readFile(scratch.path("module-timings.json")),
                 readFile(fmt::format("{}expected/{}.timings.json", folder, name)));
    }
    const Outcome unstamped = grapher(scratch, {folder + "real-tracer-getby1-2023.log"});
    QCOMPARE(unstamped.status, 1);
    QVERIFY(unstamped.err.find("printTimestamps") != std::string::npos);
}

void GrapherTest::equalsTheScriptOnGeneratedLogs() {
    REQUIRE_SHARED();
    if (!QFile::exists(kDebianPython.c_str()))
        QSKIP("needs Debian's python3");
    const Scratch scratch;
    std::mt19937 random(5);
    const auto between = [&](unsigned low, unsigned high) {
        return low + static_cast<unsigned>(random() % (high - low + 1));
    };
    qsizetype stalledModules = 0;
    for (std::uint32_t seed = 1; seed <= 60; ++seed) {
        const bool tracer = seed % 3 == 0;
        const bool padded = tracer || seed % 3 == 1;
        if (seed % 3 == 1) {
            // Overlapping lumis, ten modules at once on a stream, and no label over 17 letters.
            cmssw::SimulatedJob job = cmssw::demoJob();
            job.seed = seed;
            job.streams = between(1, 12);
            job.threads = between(1, 30);
            job.events = between(1, 20);
            job.eventsPerLumi = between(1, 8);
            job.stages[5].clear();
            for (unsigned i = between(1, 14); i > 0; --i)
                job.stages[5].push_back({.label = fmt::format("wide{}", i), .run = 30});
            scratch.write("a.log", cmssw::simulateLog(job));
        } else {
            const auto number = [&](unsigned low, unsigned high) {
                return std::to_string(between(low, high));
            };
            QCOMPARE(
                run(kDebianPython, {sharedPath("tools/make_cmssw_log.py"), "--seed",
                                    std::to_string(seed), "--streams", number(1, 12), "--threads",
                                    number(1, 12), "--modules", number(12, 40), "--events",
                                    number(1, 14), "--events-per-lumi", number(1, 8), "--format",
                                    tracer          ? "tracer"
                                    : seed % 2 == 0 ? "stall"
                                                    : "stall-framework",
                                    "-o", scratch.path("a.log")})
                    .status,
                0);
        }
        const Outcome script =
            run(kDebianPython, {sharedPath("reference/edmStreamStallGrapher.py"), "a.log", "-t"},
                {.folder = scratch.path()});
        QVERIFY2(script.status == 0, script.err.c_str());
        const std::string timings = readFile(scratch.path("module-timings.json"));
        std::filesystem::remove(scratch.path("module-timings.json"));

        const Outcome ours = grapher(scratch, {"a.log", "-t"});
        QCOMPARE(withoutLabelPadding(ours.out), withoutLabelPadding(script.out));
        QVERIFY(!padded || ours.out == script.out);
        QVERIFY(readFile(scratch.path("module-timings.json")) == timings);
        QCOMPARE(tableFrom(readLog(readFile(scratch.path("a.log")))), tableIn(script.out));
        stalledModules += tableIn(script.out).size();
    }
    QVERIFY(stalledModules > 100);
}

void GrapherTest::equalsTheScriptOnRecordedLogs() {
    REQUIRE_SHARED();
    if (!QFile::exists(kDebianPython.c_str()))
        QSKIP("needs Debian's python3");
    for (const std::string name :
         {"delayed-reads", "lumi-boundaries", "slow-end-of-lumi", "slow-source", "killed",
          "tracer-text", "tracer-text.stallmonitor"}) {
        const Scratch scratch;
        scratch.write(
            "a.log",
            run("gzip", {"-dc", sourcePath("tests/core/cmssw/recorded/" + name + ".log.gz")}).out);
        const Outcome script =
            run(kDebianPython, {sharedPath("reference/edmStreamStallGrapher.py"), "a.log", "-t"},
                {.folder = scratch.path()});
        QVERIFY2(script.status == 0, script.err.c_str());
        const std::string timings = readFile(scratch.path("module-timings.json"));
        std::filesystem::remove(scratch.path("module-timings.json"));
        QVERIFY2(withoutLabelPadding(grapher(scratch, {"a.log", "-t"}).out) ==
                     withoutLabelPadding(script.out),
                 name.c_str());
        QVERIFY2(readFile(scratch.path("module-timings.json")) == timings, name.c_str());
    }
}

void GrapherTest::takesTheScriptsSpellings() {
    const std::pair<std::vector<std::string>, const char*> cases[] = {
        {{"a.log", "-g"}, "stall.pdf"},
        {{"-sg", "-eo", "a.log", "--no"}, "stall.pdf"},
        {{"-gx.svg", "-l", "-.5", "-u1e-1", "a.log"}, "x.svg"},
        {{"--gr=./my-x.png", "--up", "2", "--", "a.log"}, "my-x.png"},
        {{"a.log", "--graph", "bare"}, "bare.pdf"},
        {{"a.log", "--tim", "--no_streams"}, "module-timings.json"}};
    for (const auto& [words, written] : cases) {
        const Scratch scratch;
        scratch.write("a.log", kSmallLog);
        const Outcome outcome = grapher(scratch, words);
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        QVERIFY2(readFile(scratch.path(written)).size() > 50, written);
    }
    const Scratch scratch;
    scratch.write("a.log", kSmallLog);
    QCOMPARE(tableIn(grapher(scratch, {"a.log", "--time-unit", "ms"}).out).back(),
             "tracks 100005.00");
    QVERIFY(grapher(scratch, {"a.log", "-g", "-s"})
                .out.starts_with("> ... Parsing StallMonitor output.\n> ... Generating stack\n"
                                 "> ... Saving to file: 'stall.pdf'\nStalled Module "));
    QVERIFY(grapher(scratch, {"--he"}).out.find("--no_streams") != std::string::npos);
}

void GrapherTest::refusesWhatTheScriptRefuses() {
    const Scratch scratch;
    scratch.write("a.log", kSmallLog);
    scratch.write("other.txt", "hello\n");
    const std::pair<std::vector<std::string>, int> cases[] = {
        {{"a.log", "-s"}, 1},          {{"a.log", "-g", "--no_streams"}, 1},
        {{"a.log", "-g", "x.doc"}, 1}, {{"other.txt"}, 1},
        {{"-g", "a.log"}, 2},          {{"a.log", "-x"}, 2},
        {{"a.log", "-u"}, 2},          {{"a.log", "-u", "soon"}, 2},
        {{"a.log", "--stack=1"}, 2},   {{"absent.log"}, 2}};
    for (const auto& [words, status] : cases)
        QCOMPARE(grapher(scratch, words).status, status);
    QCOMPARE(grapher(scratch, {"other.txt"}).out, "Unknown input format.\n");
    QCOMPARE(readFile(scratch.path("a.log")), kSmallLog);
}

void GrapherTest::drawsInTheScriptsColours() {
    const Scratch scratch;
    scratch.write("a.log", cmssw::simulateLog(cmssw::demoJob()));
    const auto figure = [&](const std::string& flags) {
        grapher(scratch, {"a.log", flags, "x.svg"});
        return QString::fromStdString(readFile(scratch.path("x.svg"))).toLower();
    };
    const QString whole = figure("-sg");
    for (const char* part : {"#008000", "#32cd32", "#0000ff", "#ff0000", "#ffa500", "#9400d3",
                             "stalled module running", "external work", "# modules"})
        QVERIFY2(whole.contains(part), part);
    const QString plain = figure("-eg");
    QVERIFY(plain.contains("#008000"));
    QVERIFY(!plain.contains("#9400d3") && !plain.contains("# modules"));
}

void GrapherTest::answersToTheScriptsName() {
    const Scratch scratch;
    const std::string log = scratch.write("a.log", kSmallLog);
    const std::string link = scratch.path("edmStreamStallGrapher.py");
    std::filesystem::create_symlink(buildPath("stallview"), link);
    QCOMPARE(tableIn(run(link, {log}).out),
             (QStringList{"sourceDelayedRead 197.00", "tracks 100.00"}));
}

QTEST_GUILESS_MAIN(GrapherTest)
#include "grapher_test.moc"
