// What holds for every input, through the program: files as people have them, and the limits.

#include "tests/core/cmssw/logs.h"
#include "tests/core/darshan/darshan_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/sanitizers.h"
#include "tests/support/small_trace.h"
#include "tests/support/text.h"

#include <QJsonDocument>
#include <QStringEncoder>
#include <QTest>
#include <filesystem>

using namespace stallview::test;

class InputsTest : public QObject {
    Q_OBJECT
private slots:
    void everyTextReaderTakesOrdinaryFiles_data();
    void everyTextReaderTakesOrdinaryFiles();
    void jsonMayBeLaidOutAnyWay();
    void localeAndTimeZoneChangeNothing();
    void aBombIsRefusedUnderAnAddressLimit();
    void theMemoryLimitHoldsBetweenCheckpoints();
    void tooManyLanesAreRefused();
    void tooLargeAFigureIsRefused();
    void aFullDiskLeavesNoOutput();

private:
    Scratch m_scratch;
};

namespace {

const std::string kEverything = "select ts, dur, name, lane_id from slice union all "
                                "select ts, dur, name, lane_id from wait order by 1, 2, 3, 4";

std::string contentsOf(const std::string& path) {
    const Outcome outcome = runStallview({"sql", path, "-q", kEverything, "--csv", "--strict"});
    return outcome.out + outcome.err;
}

std::string stampedTracerLog() {
    const std::string event = "processing event : stream = 0 run = 7 lumi = 2 event = 9 time = 1";
    const std::string module = "processing event for module: stream = 0 label = 'été 1' id = 12";
    const auto at = [](const std::string& second, const std::string& text) {
        return tracerLine("31-Mar-2024 01:59:" + second + " CET", text);
    };
    return at("01.00", "starting: " + event) +
           at("01.01", "finished: prefetching before " + module) +
           at("01.12", "starting: " + module) + at("01.20", "finished: " + module) +
           at("01.21", "finished: " + event);
}

/// One small file for each text reader, each with a slice whose name starts with "été".
std::vector<std::pair<const char*, std::string>> textFiles() {
    return {
        {"StallMonitor", kMonitorHeader + "#M 4 été\nS 0 10\ns 0 20\nE 0 1 1 1 20\np 0 4 20\n"
                                          "M 0 4 0 250020\nm 0 4 0 300020\ne 0 1 1 1 300030\n"},
        {"compact Tracer", kCompactHeader + "#M 1 été Producer\nP 0 1 1 0 0 0 9\n"
                                            "p 0 1 1 0 0 0 10\nM 0 1 1 0 0 0 200010\n"
                                            "m 0 1 1 0 0 0 200030\n"},
        {"Tracer text", stampedTracerLog()},
        {"Chrome", QString::fromStdString(smallTrace()).replace("produce", "été 1").toStdString()},
        {"Darshan text", kParserText}};
}

std::string utf16(const QString& text, QStringConverter::Encoding order) {
    return QByteArray(QStringEncoder(order, QStringConverter::Flag::WriteBom)(text)).toStdString();
}

/// Runs the program after `limit`, a command of the shell.
Outcome runLimited(const std::string& limit, std::vector<std::string> arguments,
                   const RunOptions& options = {}) {
    arguments.insert(arguments.begin(),
                     {"-c", limit + R"(; exec "$0" "$@")", buildPath("stallview")});
    return run("sh", arguments, options);
}

} // namespace

void InputsTest::everyTextReaderTakesOrdinaryFiles_data() {
    QTest::addColumn<QString>("text");
    for (const auto& [reader, text] : textFiles())
        QTest::newRow(reader) << QString::fromStdString(text);
}

void InputsTest::everyTextReaderTakesOrdinaryFiles() {
    QFETCH(QString, text);
    const std::string plain = text.toStdString();
    const std::string expected = contentsOf(m_scratch.write("plain.log", plain));
    QVERIFY2(expected.starts_with("ts,dur") && mentions(expected, "été"), expected.c_str());
    const QString windows = QString(text).replace("\n", "\r\n");
    const std::vector<std::pair<std::string, std::string>> forms = {
        {"crlf", windows.toStdString()},
        {"bom", "\xEF\xBB\xBF" + plain},
        {"powershell", utf16(windows, QStringConverter::Utf16LE)},
        {"big-endian", utf16(text, QStringConverter::Utf16BE)},
        {"blank-lines", "\n\n" + QString(text).replace("\n", "\n\n").toStdString()},
        {"below-other-output", "Loading modules\n[INFO] job 12 starts on {node1}\n" + plain},
        {"no-final-newline", plain.substr(0, plain.size() - 1)},
        {"wrong-extension.sqlite3.gz", plain},
        {"données de l'été/mon fichier", plain}};
    for (const auto& [name, bytes] : forms) {
        const std::string form = name + ": ";
        QCOMPARE(form + contentsOf(m_scratch.write(name, bytes)), form + expected);
    }
}

void InputsTest::jsonMayBeLaidOutAnyWay() {
    const std::string expected = contentsOf(m_scratch.write("plain.json", smallTrace()));
    const auto document = QJsonDocument::fromJson(QByteArray::fromStdString(smallTrace()));
    for (const auto layout : {QJsonDocument::Indented, QJsonDocument::Compact})
        QCOMPARE(contentsOf(m_scratch.write("laid.json", document.toJson(layout).toStdString())),
                 expected);
}

void InputsTest::localeAndTimeZoneChangeNothing() {
    const Outcome made =
        run("localedef", {"-i", "de_DE", "-f", "UTF-8", m_scratch.path("de_DE.UTF-8")});
    QVERIFY2(made.status == 0, made.err.c_str());
    const std::string home = "export LC_ALL=C TZ=UTC0";
    const std::string abroad =
        "export LOCPATH='" + m_scratch.path() + "' LC_ALL=de_DE.UTF-8 TZ=NPT-5:45";
    QCOMPARE(run("sh", {"-c", abroad + "; locale decimal_point"}).out, ",\n");
    const std::string figure = m_scratch.path("été.svg");
    for (const auto& [reader, text] : textFiles()) {
        const std::string path = m_scratch.write("été.log", text);
        const auto results = [&](const std::string& setting) {
            std::filesystem::remove(figure);
            const std::string printed = runLimited(setting, {"info", path}).out +
                                        runLimited(setting, {"sql", path, "-q", kEverything}).out +
                                        runLimited(setting, {"export", path, "--size", "7.5x3.25in",
                                                             "--threshold", "1.5ms", "-o", figure})
                                            .err;
            return printed + readFile(figure);
        };
        QVERIFY2(results(abroad) == results(home), reader);
    }
}

void InputsTest::aBombIsRefusedUnderAnAddressLimit() {
    const std::string member = gzipped(std::string(1 << 20, 'x'));
    for (const std::string& start :
         {kMonitorHeader, std::string(R"([{"ph":"X","ts":0,"name":")")}) {
        std::string bomb = gzipped(start);
        for (int i = 0; i < 4000; ++i)
            bomb += member;
        const std::string path = m_scratch.write("bomb.gz", bomb);
        const Outcome outcome = runLimited("ulimit -v 500000", {"info", path, "--jobs", "2"});
        QVERIFY2(outcome.status == 1 && mentions(outcome.err, path) &&
                     mentions(outcome.err, "limit"),
                 outcome.err.c_str());
    }
}

void InputsTest::theMemoryLimitHoldsBetweenCheckpoints() {
    if (kSanitized)
        QSKIP("a sanitizer has its own allocator");
    // The table of stalls has a row for each name, and takes more memory than the trace.
    std::string events = "[";
    for (int i = 0; i < 100'000; ++i)
        events += fmt::format(R"({{"ph":"X","name":"n{}","ts":{},"dur":1,"pid":1,"tid":1}},)", i,
                              100 * i);
    const std::string path = m_scratch.write("names.json", events);
    const auto peakKiB = [&](const std::string& limit) {
        const std::string peak = m_scratch.path("peak");
        run("/usr/bin/time", {"-qf", "%M", "-o", peak, buildPath("stallview"), "stalls", path,
                              "--threshold", "1us", "--jobs", "2", "--max-memory", limit});
        return std::stoll(readFile(peak));
    };
    const long long limit = peakKiB("4G") * 3 / 4;
    QCOMPARE_LE(peakKiB(std::to_string(limit) + "K"), limit * 11 / 10);
}

void InputsTest::tooManyLanesAreRefused() {
    std::string events = "[";
    for (int thread = 0; thread <= 1'000'000; ++thread)
        events += fmt::format(R"({{"ph":"X","ts":0,"dur":1,"pid":1,"tid":{}}},)", thread);
    const Outcome outcome = runStallview({"info", "-"}, {.input = events});
    QCOMPARE(outcome.status, 1);
    VERIFY_MENTIONS(outcome.err, "the limit of 1,000,000 lanes");
}

void InputsTest::tooLargeAFigureIsRefused() {
    const Scratch folder;
    const auto draw = [&](const std::string& limit, std::vector<std::string> options) {
        options.insert(options.begin(), {"export", "--demo", "-o", folder.path("large.png")});
        return runLimited(limit, options).err;
    };
    VERIFY_MENTIONS(draw(":", {"--size", "32001x100"}), "32,000 pixels a side");
    VERIFY_MENTIONS(draw(":", {"--size", "20001x20000"}), "400 million in all");
    VERIFY_MENTIONS(draw(":", {"--size", "16384x16384", "--max-memory", "500M"}), "needs 1 GiB");
    VERIFY_MENTIONS(draw("ulimit -v 1000000", {"--size", "16384x16384", "--jobs", "1"}),
                    "needs 1 GiB");
    QVERIFY(std::filesystem::is_empty(folder.path()));
}

void InputsTest::aFullDiskLeavesNoOutput() {
    const std::string log = m_scratch.write("job.log", textFiles().front().second);
    const std::string trace = m_scratch.write("job.json", smallTrace());
    const std::vector<std::vector<std::string>> commands = {
        {"export", log, "-o", "out.pdf"},       {"export", log, "-o", "out.svg"},
        {"export", log, "-o", "out.png"},       {"convert", trace, "-o", "out.json"},
        {"convert", trace, "-o", "out.sqlite"}, {"report", log, "-o", "out.html"},
        {"report", log, "-o", "out.pdf"},       {"compare", log, log, "-o", "out.pdf"},
        {"grapher", log, "-g", "out.pdf"}};
    for (const std::vector<std::string>& command : commands) {
        const Scratch folder;
        const Outcome outcome = runLimited("ulimit -f 1", command, {.folder = folder.path()});
        QCOMPARE(outcome.status, 1);
        VERIFY_MENTIONS(outcome.err, "cannot write " + command.back());
        QVERIFY(std::filesystem::is_empty(folder.path()));
    }
}

QTEST_GUILESS_MAIN(InputsTest)
#include "inputs_test.moc"
