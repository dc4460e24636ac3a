#include "tests/core/cmssw/logs.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <set>

using namespace stallview;
using namespace stallview::test;

class CmsswTracerTest : public QObject {
    Q_OBJECT
private slots:
    void readsAmongOtherOutput();
    void measuresAcrossClockChanges_data();
    void measuresAcrossClockChanges();
    void realLogsNeedStamps();
    void realLogsWithStamps_data();
    void realLogsWithStamps();
    void dropsACutLastLine();
    void readsTwoJobsInOneLog();
    void isTheSameInAnyPiecesAndSurvivesDamage();
};

namespace {

const std::string kTracks = "stream = 0 label = 'tracks' id = 12";

std::string atSecond(std::string_view second, const std::string& text) {
    return tracerLine(fmt::format("05-Mar-2024 14:20:{} CET", second), text);
}

std::string smallTracerLog() {
    const std::string event = "processing event : stream = 0 run = 7 lumi = 2 event = 9 time = 1";
    const std::string field = "processing esmodule: label = '' type = Field in record = FieldRcd";
    return "%MSG-i ThreadStreamSetup\nsetting # threads 3\n%MSG\n" +
           atSecond("00.50",
                    "preallocate: 1 concurrent runs, 1 concurrent luminosity sections, 2 streams") +
           atSecond("00.50", "starting: global begin run 7 : time = 1") +
           atSecond("00.60", "finished: global begin run 7 : time = 1") +
           atSecond("01.00", "starting: " + event) + "Begin processing the 1st record.\n" +
           atSecond("01.00", "starting: processing path 'p' : stream = 0") +
           atSecond("01.00", "starting: " + field) + atSecond("01.01", "finished: " + field) +
           atSecond("01.01",
                    "finished: prefetching before processing event for module: " + kTracks) +
           atSecond("01.12", "starting: processing event for module: " + kTracks) +
           atSecond("01.13", "starting: delayed processing event for module: " + kTracks) +
           atSecond("01.14", "finished: delayed processing event for module: " + kTracks) +
           atSecond("01.20", "finished: processing event for module: " + kTracks) +
           atSecond("01.21", "finished: " + event);
}

/// A real log as printTimestamps would have written it, 10 ms a line.
std::string withStamps(const std::string& log) {
    std::string stamped;
    int tick = 0;
    for (const QByteArray& line : QByteArray::fromStdString(log).split('\n')) {
        if (line.startsWith("++")) {
            stamped += fmt::format("05-Mar-2024 14:{:02}:{:02}.{:02} CET  ", tick / 6000,
                                   tick / 100 % 60, tick % 100);
            ++tick;
        }
        stamped += line.toStdString() + '\n';
    }
    return stamped;
}

std::string realLog(const std::string& name) {
    return readFile(sharedPath("samples/cmssw/real-tracer-" + name + ".log"));
}

} // namespace

void CmsswTracerTest::readsAmongOtherOutput() {
    const Trace trace = readLog(smallTracerLog());
    const QString event = " {\"run\":7,\"lumi\":2,\"event\":9}";
    QCOMPARE(sliceLines(trace),
             (QStringList{"global global begin run [global begin run] -500000+100000 {\"run\":7}",
                          "0 event [event] 0+210000" + event, "global Field [EventSetup] 0+10000",
                          "0 tracks [event] 120000+80000" + event,
                          "0 tracks [delayed get] 130000+10000" + event}));
    QCOMPARE(stallLines(trace), QStringList{"tracks 110000"});
    QCOMPARE(troubleIn(trace), "");
    QCOMPARE(trace.lanes.size(), 3U);
    QCOMPARE(trace.start(), 1709644801 * kSecond);
    QVERIFY(trace.sources[0].wallClock);

    const QString log = QString::fromStdString(smallTracerLog());
    for (const QString& variant :
         {QString(log).replace("\n", "\r\n"), log.trimmed(), QString(log).replace("++++", "--"),
          log + "++++ starting: write process block for module: label = 'out' id = 4\n",
          QString(log).replace("05-Mar", "[node-12] 05-Mar")})
        QCOMPARE(dump(readLog(variant.toStdString())), dump(trace));
}

void CmsswTracerTest::measuresAcrossClockChanges_data() {
    QTest::addColumn<QString>("ready");
    QTest::addColumn<QString>("start");
    QTest::newRow("midnight") << "05-Mar-2024 23:59:59.90 CET"
                              << "06-Mar-2024 00:00:00.10 CET";
    QTest::newRow("new year") << "31-Dec-2023 23:59:59.90 UTC"
                              << "01-Jan-2024 00:00:00.10 UTC";
    QTest::newRow("spring") << "31-Mar-2024 01:59:59.90 CET"
                            << "31-Mar-2024 03:00:00.10 CEST";
    QTest::newRow("autumn") << "03-Nov-2024 01:59:59.90 CDT"
                            << "03-Nov-2024 01:00:00.10 CST";
    QTest::newRow("unknown") << "07-Apr-2024 02:59:59.90 NZDT"
                             << "07-Apr-2024 02:00:00.10 NZST";
    QTest::newRow("Israel") << "29-Mar-2024 01:59:59.90 IST"
                            << "29-Mar-2024 03:00:00.10 IDT";
    QTest::newRow("Ireland") << "27-Oct-2024 01:59:59.90 IST"
                             << "27-Oct-2024 01:00:00.10 GMT";
    QTest::newRow("no rule") << "31-Mar-2024 01:59:59.90 AZT"
                             << "31-Mar-2024 03:00:00.10 AZST";
    QTest::newRow("offsets") << "06-Apr-2024 23:59:59.90 -03"
                             << "06-Apr-2024 23:00:00.10 -04";
}

void CmsswTracerTest::measuresAcrossClockChanges() {
    QFETCH(QString, ready);
    QFETCH(QString, start);
    const std::string call = "processing event for module: " + kTracks;
    QCOMPARE(
        stallLines(readLog(tracerLine(ready.toStdString(), "finished: prefetching before " + call) +
                           tracerLine(start.toStdString(), "starting: " + call))),
        QStringList{"tracks 200000"});
}

void CmsswTracerTest::realLogsNeedStamps() {
    REQUIRE_SHARED();
    for (const char* name : {"deepcall-2023", "getby1-2023", "getby2-2013", "getby2-2014",
                             "getby2-2023", "subprocess-2023"}) {
        QVERIFY2(cmsswFormat().recognises(realLog(name)), name);
        const std::string error = errorOf([&] { readLog(realLog(name)); });
        QVERIFY2(error.find("printTimestamps") != std::string::npos, error.c_str());
    }
}

void CmsswTracerTest::realLogsWithStamps_data() {
    // Events, module calls, their labels and ids, prefetches, delayed reads and gets, ES calls.
    QTest::addColumn<QList<int>>("counts");
    QTest::newRow("deepcall-2023") << QList{3, 21, 7, 7, 15, 0, 0, 0};
    QTest::newRow("getby1-2023") << QList{6, 36, 12, 12, 27, 0, 0, 0};
    QTest::newRow("getby2-2023") << QList{3, 21, 7, 7, 12, 24, 0, 0};
    QTest::newRow("subprocess-2023") << QList{180, 1110, 18, 37, 630, 0, 0, 2};
    QTest::newRow("getby2-2014") << QList{3, 15, 5, 5, 0, 0, 24, 0};
}

void CmsswTracerTest::realLogsWithStamps() {
    REQUIRE_SHARED();
    QFETCH(QList<int>, counts);
    const Trace trace = readLog(withStamps(realLog(QTest::currentDataTag())));
    QCOMPARE(troubleIn(trace), "");

    const QStringList slices = sliceLines(trace);
    const auto countOf = [&](const char* part) {
        return static_cast<int>(slices.filter(part).size());
    };
    int calls = 0;
    std::set<QString> labels;
    std::set<QString> modules;
    for (const QString& slice : slices.filter(" [event] ")) {
        const QString label = slice.section(' ', 1, 1);
        if (label != "event" && !label.startsWith("source")) {
            ++calls;
            labels.insert(label);
            modules.insert(label + slice.section("module_id", 1));
        }
    }
    int prefetches = 0;
    for (const Lane& lane : trace.lanes) {
        lane.waits.forEach(TimeRange::all(), 0, [&](const Wait& wait, std::size_t) {
            prefetches += trace.name(wait.label) == "sourceDelayedRead" ? 0 : 1;
        });
    }
    QCOMPARE((QList{countOf(" event [event] "), calls, static_cast<int>(labels.size()),
                    static_cast<int>(modules.size()), prefetches, countOf("[delayed read"),
                    countOf("[delayed get]"), countOf("[EventSetup]")}),
             counts);
}

void CmsswTracerTest::dropsACutLastLine() {
    const std::string first =
        atSecond("01.00", "starting: processing event for module: " + kTracks);
    const std::string last = atSecond("01.20", "finished: processing event for module: " + kTracks);
    for (std::size_t size = 1; size + 1 < last.size(); ++size) {
        const Trace trace = readLog(first + last.substr(0, size));
        QCOMPARE(trace.totals.unfinished, 1U);
        QVERIFY(troubleIn(trace).contains("cut off"));
    }
    QCOMPARE(troubleIn(readLog(first + last + "dropped waiting message count 0")), "");
}

void CmsswTracerTest::readsTwoJobsInOneLog() {
    const std::string second = QString::fromStdString(smallTracerLog())
                                   .replace("14:20", "15:20")
                                   .replace("tracks", "jets")
                                   .toStdString();
    QCOMPARE(stallLines(readLog(smallTracerLog() + second)),
             (QStringList{"tracks 110000", "jets 110000"}));
}

void CmsswTracerTest::isTheSameInAnyPiecesAndSurvivesDamage() {
    const std::string log = smallTracerLog();
    std::mt19937 random(3);
    QCOMPARE(dump(readLog(log, {1}, {.threads = 3})), dump(readLog(log)));
    QCOMPARE(dump(readInPieces(log, random)), dump(readLog(log)));
    QVERIFY(damagedCopiesRead(log) > 500);
}

QTEST_GUILESS_MAIN(CmsswTracerTest)
#include "cmssw_tracer_test.moc"
