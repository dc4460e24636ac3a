// What the commands print while they follow a trace or lose their reader, and what they replace.

#include "core/formats/darshan/simulation/simulation.h"
#include "tests/core/cmssw/logs.h"
#include "tests/core/perfetto/perfetto_fixtures.h"
#include "tests/core/rocpd/rocpd_fixtures.h"
#include "tests/support/database_traces.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/small_trace.h"
#include "tests/support/text.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>
#include <array>
#include <chrono>
#include <filesystem>
#include <tuple>
#include <unistd.h>

using namespace stallview::test;

class OutputTest : public QObject {
    Q_OBJECT
private slots:
    void aPipedTraceGivesOnlyItsFinalStalls();
    void aFollowedTraceIsPrintedOnceItIsClosed();
    void aFinishedFileOfAnyKindIsPrinted();
    void aFileWithNoEndMarkIsPrintedOnceItRests();
    void aKilledJobsFolderIsPrintedWithItsWarning();
    void aCmsswLogStaysLive();
    void unfinishedStallsAreMarked();
    void aClosedPipeKeepsTheStatusAndTheFiles();
    void noCommandReplacesAnothersTrace();
    void noCommandReplacesItsInput();
    void ownOutputIsReplaced();
    void jsonReportsHaveEveryRow();
};

namespace {

// The GPU looks idle between two kernels, until a later record fills most of the gap.
const std::string kKernelsWithAGap = R"({"traceEvents":[
{"ph":"X","cat":"kernel","name":"a \"]}","pid":0,"tid":7,"ts":0,"dur":1000,"args":{"device":0,"stream":7}},
{"ph":"X","cat":"kernel","name":"c","pid":0,"tid":7,"ts":500000,"dur":1000,"args":{"device":0,"stream":7}})";
const std::string kKernelInTheGap = R"(,
{"ph":"X","cat":"kernel","name":"b","pid":0,"tid":7,"ts":1000,"dur":449000,"args":{"device":0,"stream":7}}
]})";
const std::string kOneStallLog = kMonitorHeader + "S 0 10\ns 0 20\nE 0 1 1 1 20\np 0 1 20\n"
                                                  "M 0 1 0 250020\nm 0 1 0 300020\n";
const std::string kHungLog = kOneStallLog + "p 0 2 300030\nS 1 900030\n";

/// A running `stalls --follow --json`.
class Following {
public:
    explicit Following(const std::string& path, const char* threshold = "10ms") {
        m_process.start(buildPath("stallview").c_str(),
                        {"stalls", "--follow", "--json", "--threshold", threshold, path.c_str()});
    }
    Following(const Following&) = delete;
    Following& operator=(const Following&) = delete;
    ~Following() {
        m_process.kill();
        m_process.waitForFinished();
    }

    void feed(const std::string& bytes) { m_process.write(QByteArray::fromStdString(bytes)); }
    bool end() {
        m_process.closeWriteChannel();
        return m_process.waitForFinished();
    }
    bool hasSaid(const char* words) {
        return (m_messages += m_process.readAllStandardError()).contains(words);
    }
    /// The duration in ms of each stall so far, with a plus after an unfinished one.
    QString printed() {
        while (m_process.canReadLine()) {
            const QJsonObject stall = QJsonDocument::fromJson(m_process.readLine()).object();
            m_stalls << QString::number(stall["dur"].toDouble() / 1e6) +
                            (stall["unfinished"] == true ? "+" : "");
        }
        return m_stalls.join(' ');
    }

private:
    QProcess m_process;
    QByteArray m_messages;
    QStringList m_stalls;
};

int statusWithClosedOutput(const Scratch& folder, const QStringList& words) {
    QProcess process;
    process.setWorkingDirectory(folder.path().c_str());
    process.setChildProcessModifier([] {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0 || dup2(ends[1], STDOUT_FILENO) < 0 || close(ends[0]) != 0)
            _exit(99);
    });
    process.start(buildPath("stallview").c_str(), words);
    return process.waitForFinished() ? process.exitCode() : -1;
}

QJsonValue outputJson(const std::vector<std::string>& words) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(runStallview(words).out)).object();
}

/// Each way to write a file.
const std::vector<std::vector<std::string>> kWriters = {
    {"convert", "run.log", "-o", "out.json"},
    {"convert", "run.log", "-o", "out.sqlite"},
    {"export", "run.log", "-o", "out.svg"},
    {"export", "run.log", "-o", "figure.svg", "--numbers", "out.csv"},
    {"report", "run.log", "-o", "out.html"},
    {"compare", "run.log", "run.log", "-o", "out.pdf"},
    {"grapher", "run.log", "-g", "out.png"},
    {"grapher", "run.log", "-t"},
    {"run.log", "--screenshot", "window.png"}};

std::string targetOf(const std::vector<std::string>& writer) {
    return writer.back() == "-t" ? "module-timings.json" : writer.back();
}

} // namespace

void OutputTest::aPipedTraceGivesOnlyItsFinalStalls() {
    Following following("-");
    following.feed(kKernelsWithAGap);
    QTRY_VERIFY_WITH_TIMEOUT(following.hasSaid("until it is complete"), 30'000);
    following.feed(kKernelInTheGap);
    QVERIFY(following.end());
    QCOMPARE(following.printed(), "50");
}

void OutputTest::aFollowedTraceIsPrintedOnceItIsClosed() {
    const Scratch scratch;
    QFile file(scratch.write("run.json", kKernelsWithAGap).c_str());
    Following following(scratch.path("run.json"));
    QTRY_VERIFY_WITH_TIMEOUT(following.hasSaid("until it is complete"), 30'000);
    QVERIFY(file.open(QFile::Append | QFile::Unbuffered) &&
            file.write(kKernelInTheGap.c_str()) > 0);
    QTRY_COMPARE_WITH_TIMEOUT(following.printed(), "50", 30'000);
}

void OutputTest::aFinishedFileOfAnyKindIsPrinted() {
    const Scratch scratch;
    const auto aged = [](const std::string& path) {
        std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) -
                                                   std::chrono::minutes(1));
        return path;
    };
    const std::string database = aged(writeDatabase(scratch, "run.rpd", kRpdTables));
    const std::string packets = proto::rocprofTrace(2);
    aged(scratch.write("folder/run.pftrace", packets));
    const std::string openList = kKernelsWithAGap.substr(kKernelsWithAGap.find('['));
    for (const auto& [path, stalls, isMarked] :
         {std::tuple(database, "0.796", false),
          {scratch.write("run.rpd.gz", gzipped(readFile(database))), "0.796", true},
          {scratch.path("folder/run.pftrace"), "1.02", false},
          {scratch.path("folder"), "1.02", false},
          {scratch.write("run.pftrace.gz", gzipped(packets)), "1.02", true},
          {aged(scratch.write("list.json", openList)), "499", false}}) {
        Following following(path, "100us");
        QTRY_COMPARE_WITH_TIMEOUT(following.printed(), stalls, 30'000);
        QCOMPARE(following.hasSaid("nothing marks the end"), !isMarked);
    }
}

void OutputTest::aFileWithNoEndMarkIsPrintedOnceItRests() {
    const Scratch scratch;
    const std::string openList = kKernelsWithAGap.substr(kKernelsWithAGap.find('['));
    QFile file(scratch.write("run.json", openList).c_str());
    Following following(scratch.path("run.json"));
    QTRY_VERIFY_WITH_TIMEOUT(following.hasSaid("nothing marks the end"), 30'000);
    const std::string event = kKernelInTheGap.substr(0, kKernelInTheGap.rfind(']'));
    QVERIFY(file.open(QFile::Append | QFile::Unbuffered) && file.write(event.c_str()) > 0);
    QTRY_COMPARE_WITH_TIMEOUT(following.printed(), "50", 60'000);
}

void OutputTest::aKilledJobsFolderIsPrintedWithItsWarning() {
    const Scratch scratch;
    const std::string path = scratch.write("run.pftrace", proto::rocprofTrace(2) + "\n\x7f\x40");
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) -
                                               std::chrono::minutes(1));
    // A log that always seems new does not hold the trace back.
    QFile log(scratch.write("slurm-1.out", "step\n").c_str());
    QVERIFY(log.open(QFile::Append | QFile::Unbuffered));
    Following following(scratch.path(), "100us");
    QTRY_VERIFY_WITH_TIMEOUT(log.write("step\n") > 0 && following.printed() == "1.02", 30'000);
    QTRY_VERIFY_WITH_TIMEOUT(following.hasSaid("ends inside a packet"), 30'000);
}

void OutputTest::aCmsswLogStaysLive() {
    Following following("-");
    following.feed(kOneStallLog);
    QTRY_COMPARE_WITH_TIMEOUT(following.printed(), "250", 30'000);
    following.feed("p 0 2 300030\nS 1 400030\n");
    QTest::qWait(500);
    following.feed("S 2 900030\n");
    QVERIFY(following.end());
    QCOMPARE(following.printed(), "250 600+");
}

void OutputTest::unfinishedStallsAreMarked() {
    const Scratch scratch;
    const std::string hung = scratch.write("hung.log", kHungLog);
    const QJsonValue rows = outputJson({"stalls", hung, "--json"})["rows"];
    QCOMPARE(rows[0]["unfinished"], 1);
    QCOMPARE(rows[1]["unfinished"], 0);
    VERIFY_MENTIONS(runStallview({"stalls", hung}).out, "1 had not ended");
    QVERIFY(!mentions(runStallview({"stalls", scratch.write("ok.log", kOneStallLog)}).out,
                      "Unfinished"));
}

void OutputTest::aClosedPipeKeepsTheStatusAndTheFiles() {
    const Scratch scratch;
    scratch.write("a.json", R"([{"ph":"X","name":"work","pid":1,"tid":1,"ts":0,"dur":1000}])");
    scratch.write("b.json", R"([{"ph":"X","name":"work","pid":1,"tid":1,"ts":0,"dur":2000}])");
    scratch.write("odd.log", kOneStallLog + "Z 1\n");
    QCOMPARE(statusWithClosedOutput(scratch, {"compare", "a.json", "b.json", "--fail-above", "10"}),
             3);
    QCOMPARE(statusWithClosedOutput(scratch, {"grapher", "odd.log", "--strict"}), 1);
    QCOMPARE(statusWithClosedOutput(scratch, {"convert", "a.json", "-o", "-"}), 0);
    QCOMPARE(statusWithClosedOutput(scratch, {"stalls", "--follow", "odd.log"}), 0);
    QCOMPARE(statusWithClosedOutput(scratch, {"grapher", "odd.log", "-t"}), 0);
    QVERIFY(std::filesystem::exists(scratch.path("module-timings.json")));
}

void OutputTest::noCommandReplacesAnothersTrace() {
    for (std::vector<std::string> words : kWriters) {
        const Scratch scratch;
        scratch.write("run.log", kOneStallLog);
        const std::string target = scratch.write(targetOf(words), smallTrace());
        const Outcome refused = runStallview(words, {.folder = scratch.path()});
        QVERIFY2(refused.status == 1 && mentions(refused.err, "did not write"), target.c_str());
        QCOMPARE(readFile(target), smallTrace());
        words.emplace_back("--force");
        QCOMPARE(runStallview(words, {.folder = scratch.path()}).status, 0);
        QVERIFY2(readFile(target) != smallTrace(), target.c_str());
    }
}

void OutputTest::noCommandReplacesItsInput() {
    const Scratch scratch;
    const std::string stored = readFile(sourcePath("tests/cli/commands/view-v1.stallview"));
    const std::string view = scratch.write("view.stallview", stored);
    const std::string trace = scratch.write("traces/run.json", smallTrace());
    VERIFY_MENTIONS(
        runStallview({"export", "--view", view, "-o", scratch.path("a.svg"), "--numbers", view})
            .err,
        "one of the inputs");
    QCOMPARE(readFile(view), stored);
    QVERIFY(!std::filesystem::exists(scratch.path("a.svg")));

    VERIFY_MENTIONS(runStallview({"export", trace, "-o", scratch.path("a.svg"), "--numbers",
                                  scratch.path("./a.svg")})
                        .err,
                    "the same file");

    const std::string own = scratch.path("traces/own.json");
    QCOMPARE(runStallview({"convert", trace, "-o", own}).status, 0);
    VERIFY_MENTIONS(runStallview({"stalls", scratch.path("traces")}).err, own + " repeats");
    VERIFY_MENTIONS(runStallview({"convert", scratch.path("traces"), "-o", own}).err,
                    "one of the inputs");
    QCOMPARE(runStallview({"convert", own, "--to", "1ms", "-o", own, "--force"}).status, 0);
}

void OutputTest::ownOutputIsReplaced() {
    const Scratch scratch;
    scratch.write("run.log", kOneStallLog);
    for (const std::vector<std::string>& words : kWriters) {
        for (int turn = 0; turn < 2; ++turn) {
            const Outcome outcome = runStallview(words, {.folder = scratch.path()});
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
        }
    }
}

void OutputTest::jsonReportsHaveEveryRow() {
    const Scratch scratch;
    const std::string log = scratch.write(
        "job.darshan",
        stallview::darshan::simulateLog({.ranks = 120, .steps = 1, .readsPerStep = 1}));
    const auto rowCount = [&](const std::vector<std::string>& more) {
        std::vector<std::string> words{"report", log, "--panel", "files", "--json"};
        words.insert(words.end(), more.begin(), more.end());
        return outputJson(words)["panels"]["files"]["sections"]["files"].toArray().size();
    };
    // Each rank has an input file, and two files are shared.
    QCOMPARE(rowCount({}), 122);
    QCOMPARE(rowCount({"--set", "limit=7"}), 7);
}

QTEST_GUILESS_MAIN(OutputTest)
#include "output_test.moc"
