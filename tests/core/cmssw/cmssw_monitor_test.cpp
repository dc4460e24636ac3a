#include "core/formats/cmssw/summaries/job_events.h"
#include "core/formats/cmssw/vocabulary.h"
#include "tests/core/cmssw/logs.h"
#include "tests/support/cmssw_simulation.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <random>

using namespace stallview;
using namespace stallview::test;

class CmsswMonitorTest : public QObject {
    Q_OBJECT
private slots:
    void readsEveryKindOfRecord();
    void appliesTheStallRule();
    void findsTheTimeUnit();
    void numbersConcurrentLumisAndRuns();
    void survivesDisorder();
    void keepsEqualLabelsApart();
    void readsThousandsOfModulesAndManyHours();
    void reportsBadLines();
    void tellsACutLineFromAMissingNewline();
    void readsFilesAsPeopleHaveThem();
    void recognisesOnlyItsOwn();
    void readsCompactFiles();
    void samplesShowOneJob();
    void readsEachJobOfAJoinedFile();
    void countsAWaitThatNeverEnds();
    void pairsThousandsOfWaitsAndOpenCalls();
    void isTheSameInAnyPieces();
    void survivesCutsAndCorruption();
};

void CmsswMonitorTest::readsEveryKindOfRecord() {
    const Trace trace = readRecords("M 2 1 4 5\nm 2 1 4 9\nS 0 10\ns 0 20\n"
                                    "E 0 7 3 18446744073709551615 21\nR 0 1 22\nr 0 1 30\n"
                                    "N 2 0 5 31\nn 2 0 5 35\np 0 1 36\nA 0 1 40\na 0 1 45\n"
                                    "M 0 1 0 60\nm 0 1 0 70\ne 0 7 3 18446744073709551615 71\n");
    const QString event = " {\"run\":7,\"lumi\":3,\"event\":18446744073709551615}";
    QCOMPARE(
        sliceLines(trace),
        (QStringList{"global global begin run [global begin run] 5+4~ {\"run\":7}",
                     "global tracks [global begin run] 5+4 {\"run\":7}",
                     "0 sourceFindEvent [event] 10+10" + event, "0 event [event] 21+50" + event,
                     "0 sourceDelayedRead [delayed read] 22+8" + event.chopped(1) +
                         ",\"module\":\"tracks\"}",
                     "global field [EventSetup] 31+4", "0 tracks [acquire] 40+5" + event,
                     "0 tracks [external work] 45+15" + event, "0 tracks [event] 60+10" + event}));
    QCOMPARE(troubleIn(trace), "");
    QCOMPARE(trace.lanes.size(), 3U); // stream 1 did nothing, but the global row counts it
    QCOMPARE(trace.start(), 0);
    const Wait wait = trace.lanes[0].waits.at(1);
    QCOMPARE(wait.range(), (TimeRange{36'000, 40'000}));
    QCOMPARE(trace.category(trace.slice(*trace.findSlice(wait.slice)).label), "acquire");
}

void CmsswMonitorTest::appliesTheStallRule() {
    QCOMPARE(stallLines(readRecords("p 0 1 0\np 0 2 0\nM 0 1 0 100000\nM 0 2 0 100001\n")),
             QStringList{"jets 100001"});
    // External work is no wait, a later p replaces an earlier one, and the source clears them.
    QCOMPARE(stallLines(readRecords("p 0 1 0\nA 0 1 5\na 0 1 9\nM 0 1 0 500000\n"
                                    "p 1 2 0\np 1 2 450000\nM 1 2 0 500000\n"
                                    "p 2 3 0\nS 2 1\ns 2 2\nM 2 3 0 500000\n")),
             QStringList{});
    // A read has waited only if its stream was idle.
    QCOMPARE(stallLines(readRecords("S 0 1\ns 0 10\nR 0 1 200010\nr 0 1 200020\n"
                                    "M 0 1 0 200030\nR 0 1 900000\n")),
             QStringList{"sourceDelayedRead 200000"});
}

void CmsswMonitorTest::findsTheTimeUnit() {
    const std::string typed = "# Transition Symbol\n" + kModuleNames;
    const std::string stall = "p 0 3 20\nM 0 3 0 220\nm 0 3 0 221\n";
    const std::string coarse = typed + "p 0 1 1\nM 0 1 0 1\np 0 2 1\nM 0 2 0 1\n" + stall;
    std::string fine = typed;
    for (int call = 0; call < 8; ++call)
        fine += "p 0 1 1\nM 0 1 0 3\nm 0 1 0 4\n";
    fine += stall;
    QVERIFY(errorOf([&] { readLog(typed + stall); }).find("--time-unit") != std::string::npos);

    // A large job begins with thousands of run calls, which say nothing about the unit.
    std::string large = typed;
    for (int call = 0; call < 3000; ++call)
        large += "M 1 1 4 0\nm 1 1 4 0\n";
    QCOMPARE(stallLines(readLog(large + coarse.substr(typed.size()))), QStringList{"out 200000"});
    QCOMPARE(stallLines(readLog(coarse)), QStringList{"out 200000"});
    QVERIFY(troubleIn(readLog(coarse)).contains("suggest ms"));
    QCOMPARE(stallLines(readLog(fine)), QStringList{});
    QCOMPARE(stallLines(readLog(fine, {.timeUnit = kMillisecond})), QStringList{"out 200000"});
    QCOMPARE(stallLines(readLog(coarse, {.timeUnit = kMicrosecond})), QStringList{});

    const Trace untyped = readLog("# Step Symbol\n" + kModuleNames + "M 0 1 4\nm 0 1 9\n");
    QCOMPARE(sliceLines(untyped), QStringList{"0 tracks [event] 4000+5000"});
}

void CmsswMonitorTest::numbersConcurrentLumisAndRuns() {
    const QStringList estimated = sliceLines(readRecords(
        "E 0 1 1 1 0\nE 1 1 1 2 0\ne 0 1 1 1 10\nM 0 1 -1 11\nm 0 1 -1 12\nM 0 2 -1 13\n"
        "m 0 2 -1 14\nM 0 1 -3 15\nm 0 1 -3 16\nM 0 1 1 20\nm 0 1 1 21\nE 0 2 5 9 22\n"
        "M 1 2 0 23\nm 1 2 0 24\ne 1 1 1 2 25\ne 0 2 5 9 30\n"));
    for (const char* line : {"0 stream end lumi [stream end lumi] 11+3~ {\"run\":1,\"lumi\":1}",
                             "0 tracks [stream end run] 15+1 {\"run\":1}",
                             "0 tracks [stream begin lumi] 20+1 {\"run\":2,\"lumi\":5}",
                             "1 jets [event] 23+1 {\"run\":1,\"lumi\":1,\"event\":2}"})
        QVERIFY2(estimated.contains(line), qPrintable(estimated.join('\n')));

    QCOMPARE(sliceLines(readRecords("F 2 1 1 -2 0\nF 2 1 2 -2 5\nf 2 1 1 -2 10\nM 2 3 -2 11\n"
                                    "m 2 3 -2 12\nf 2 1 2 -2 30\n")),
             (QStringList{"global global end lumi [global end lumi] 0+10 {\"run\":1,\"lumi\":1}",
                          "global global end lumi [global end lumi] 5+25 {\"run\":1,\"lumi\":2}",
                          "global out [global end lumi] 11+1 {\"run\":1,\"lumi\":2}"}));
}

void CmsswMonitorTest::survivesDisorder() {
    QCOMPARE(sliceLines(readRecords("R 0 1 0\nR 0 2 5\nr 0 1 10\nr 0 2 30\n")),
             (QStringList{"0 sourceDelayedRead [delayed read] 0+10 {\"module\":\"tracks\"}",
                          "0 sourceDelayedRead [delayed read] 5+25 {\"module\":\"jets\"}"}));

    const Trace swapped = readRecords("m 0 1 0 20\nM 0 1 0 10\nM 0 2 0 50\nm 0 2 0 48\n"
                                      "A 0 3 60\nM 0 3 0 63\na 0 3 62\nm 0 3 0 70\n");
    QCOMPARE(sliceLines(swapped), (QStringList{"0 tracks [event] 10+10", "0 jets [event] 50+0",
                                               "0 out [acquire] 60+2", "0 out [event] 63+7"}));
    QVERIFY(!swapped.diagnostics.hasWarnings());

    // A lost line must not shift every later pair.
    const Trace lost = readRecords("m 0 2 0 1\nS 0 2\ns 0 3\nM 0 1 0 10\nM 0 1 0 100\n"
                                   "m 0 1 0 110\nM 0 2 0 120\nm 0 2 0 125\nM 0 3 0 121\n");
    QCOMPARE(sliceLines(lost),
             (QStringList{"0 sourceFindEvent [event] 2+1 {}", "0 tracks [event] 10+0~ {}",
                          "0 tracks [event] 100+10 {}", "0 jets [event] 120+5 {}",
                          "0 out [event] 121+4... {}"}));
    for (const char* words : {"without a start were skipped x1 <jets", "finish is missing",
                              "still running where the log ends x1 <out"})
        QVERIFY2(troubleIn(lost).contains(words), qPrintable(troubleIn(lost)));

    // Reads may overlap, but those that never end must not pile up.
    std::string reads;
    for (int time = 1; time <= 100; ++time)
        reads += "R 0 1 " + std::to_string(time) + "\n";
    const Trace unended = readRecords(reads);
    QCOMPARE(unended.totals.unfinished, 32U);
    QCOMPARE(unended.totals.slices, 68U);
}

void CmsswMonitorTest::keepsEqualLabelsApart() {
    QCOMPARE(sliceLines(readRecords("#M 9 jets\nM 0 2 0 0\nM 0 9 0 1\nm 0 2 0 5\nm 0 9 0 20\n")),
             (QStringList{"0 jets [event] 0+5 {\"module_id\":2}",
                          "0 jets [event] 1+19 {\"module_id\":9}"}));
}

void CmsswMonitorTest::readsThousandsOfModulesAndManyHours() {
    constexpr std::int64_t kThirtyHours = 108'000'000'000;
    std::string names;
    std::string starts;
    std::string finishes;
    for (int id = 10; id < 5010; ++id) {
        names += fmt::format("#M {0} m{0}\n", id);
        starts += fmt::format("M 0 {} 0 {}\n", id, kThirtyHours + id);
        finishes += fmt::format("m 0 {} 0 {}\n", id, kThirtyHours + id + 9000);
    }
    const Trace trace = readRecords(names + starts + finishes);
    QCOMPARE(trace.totals.slices, 5000U);
    QCOMPARE(trace.totals.duration, Nanos{5000} * 9000 * kMicrosecond);
    QCOMPARE(sliceLines(trace).back(), "0 m5009 [event] 108000005009+9000");
}

void CmsswMonitorTest::reportsBadLines() {
    const Trace trace = readLog("a banner\n" + kMonitorHeader +
                                "Z 0 4\nM 0 1 5\nM 0 x 0 5\nM 0 1 77 5\nS -1 5\nS 0 -5\n"
                                "M 0 57 0 6\nm 0 57 0 8\nZ 1 9\n");
    QCOMPARE(sliceLines(trace), QStringList{"0 module_57 [event] 6+2"});
    for (const char* words : {"letter were skipped x2 <line 9: Z 0 4|line 17",
                              "malformed lines were skipped x5 <line 10: M 0 1 5|", "placeholder"})
        QVERIFY2(troubleIn(trace).contains(words), qPrintable(troubleIn(trace)));

    QVERIFY(errorOf([] {
                readRecords("S 0 1\nS 4000000000 2\n");
            }).starts_with("line 9: S 4000000000 2: the stream number"));
    QVERIFY(troubleIn(readRecords("")).contains("no records"));

    QVERIFY(errorOf([] {
                readLog(kCompactHeader + "# postModuleTransition m <Time> <# allocs>\n#M 1 a\n");
            }).starts_with("this is a ModuleAllocMonitor log"));
}

void CmsswMonitorTest::readsEachJobOfAJoinedFile() {
    const std::string killed = kMonitorHeader + "M 0 1 0 1000\nm 0 1 0 2000\nM 0 2 0 3";
    const std::string compact = kCompactHeader + "#M 1 hits\nM 0 3 1 0 0 0 5\nm 0 3 1 0 0 0 9\n";
    const std::string text =
        "setting # threads 2\n" +
        tracerLine("05-Mar-2024 14:20:02.37 CET",
                   "starting: processing event : stream = 0 run = 1 lumi = 1 event = 1 time = 1") +
        tracerLine("05-Mar-2024 14:20:02.47 CET",
                   "finished: processing event : stream = 0 run = 1 lumi = 1 event = 1 time = 1");
    const std::string log = text + text + killed + compact + kMonitorHeader + "S 0 1\ns 0 8\n";
    const Trace trace = readLog(log);
    QCOMPARE(trace.sources.size(), 5U);
    QCOMPARE(trace.sources[3].node, "input, job 4");
    QCOMPARE(trace.totals.duration, 201 * kMillisecond + 11 * kMicrosecond);
    QCOMPARE(trace.diagnostics.all().size(), 1U);
    QCOMPARE(trace.diagnostics.all()[0].key, "cut_line");
    for (const std::size_t chunkBytes : {1, 100})
        QVERIFY(dump(readLog(log, {chunkBytes}, {.threads = 3})) == dump(trace));
    std::mt19937 random(1);
    QVERIFY(dump(readInPieces(log, random)) == dump(trace));
}

void CmsswMonitorTest::countsAWaitThatNeverEnds() {
    // The module of stream 2 was skipped, since its event went on to finish.
    const Trace trace = readRecords("E 0 1 1 1 0\nE 1 1 1 2 0\nE 2 1 1 3 0\nM 0 1 0 12\np 1 2 20\n"
                                    "p 2 3 20\ne 2 1 1 3 30\nm 0 1 0 600020\n");
    QCOMPARE(stallLines(trace), QStringList{"jets 600000"});
    QVERIFY(trace.isUnfinished(trace.lanes[1].waits.at(0).label));
}

void CmsswMonitorTest::pairsThousandsOfWaitsAndOpenCalls() {
    constexpr int kModules = 20'000;
    std::string names;
    std::string ready;
    std::string starts;
    std::string finishes;
    for (int id = 10; id < 10 + kModules; ++id) {
        names += fmt::format("#M {0} m{0}\n", id);
        ready += fmt::format("p 0 {} 1\n", id);
        starts += fmt::format("M 0 {} 0 {}\n", id, 200'000 + id);
        finishes += id % 2 == 0 ? fmt::format("m 0 {} 0 {}\n", id, 300'000 + id) : "";
    }
    const Trace trace = readRecords(names + ready + starts + finishes);
    QCOMPARE(stallLines(trace).size(), kModules);
    QCOMPARE(trace.totals.unfinished, kModules / 2U);
    QCOMPARE(trace.totals.duration, kModules / 2 * 100 * kMillisecond);
}

void CmsswMonitorTest::tellsACutLineFromAMissingNewline() {
    const std::string first = "M 0 1 0 123000\n";
    const std::string last = "m 0 1 0 123456";
    QCOMPARE(dump(readRecords(first + last)), dump(readRecords(first + last + "\n")));
    for (std::size_t size = 1; size < last.size(); ++size) {
        const Trace trace = readRecords(first + last.substr(0, size));
        QCOMPARE(trace.totals.unfinished, 1U);
        QVERIFY(troubleIn(trace).contains("cut off"));
    }
}

void CmsswMonitorTest::readsFilesAsPeopleHaveThem() {
    const QString log = QString::fromStdString(cmssw::simulateLog(cmssw::demoJob()));
    const std::string expected = dump(readLog(log.toStdString()));
    for (const QString& variant :
         {QString(log).replace("\n", "\r\n"), QString(log).replace("\n", " \n\n"),
          QString(log).replace("\nM ", "\n  M\t "), log.trimmed(),
          "== Job 17 ==\n# Step 1: set up\nS 0 1\n" + log}) {
        QVERIFY(cmsswFormat().recognises(variant.toStdString()));
        QVERIFY(dump(readLog(variant.toStdString())) == expected);
    }
    const std::string bareReturns = QString(log).replace('\n', '\r').toStdString();
    QVERIFY(errorOf([&] { readLog(bareReturns); }).starts_with("its lines end with"));
}

void CmsswMonitorTest::recognisesOnlyItsOwn() {
    for (const char* text : {"", "# Step 1\nM 0 1 0 5\n", "# Transition\nto a new home\n",
                             "[{\"name\": \"++ starting: x\"}]", "Job starting: now\n"})
        QVERIFY2(!cmsswFormat().recognises(text), text);
}

void CmsswMonitorTest::readsCompactFiles() {
    // A late generation: start-up phases in the legend, and types in the name tables.
    const Trace trace = readLog(
        kCompactHeader + "# finalize modules 17\n#M 1 tracks TrackProducer\n#N 1 field Field\n" +
        "F 17 0 0 0 0 1\nf 17 0 0 0 0 2\nF 14 -1 1 4294967295 0 2\nS 15 3\ns 15 4\n"
        "N 0 4294967295 1 2 0 1 0 5\nN 0 4294967295 1 3 0 1 0 6\nn 0 4294967295 1 2 0 1 0 7\n"
        "n 0 4294967295 1 3 0 1 0 9\nP 0 1 1 0 0 0 9\np 0 1 1 0 0 0 10\nM 0 1 1 1 0 0 20\n"
        "M 0 1 1 0 0 0 200010\nm 0 1 1 1 0 0 200020\nm 0 1 1 0 0 0 200030\nM 0 1 1 0 7\n");
    QCOMPARE(sliceLines(trace),
             (QStringList{"global finalize modules [start-up] 1+1",
                          "global source [next transition] 3+1", "global field [EventSetup] 5+2",
                          "global field [EventSetup] 6+3", "1 tracks [event] 20+200000",
                          "1 tracks [event] 200010+20"}));
    QCOMPARE(stallLines(trace), QStringList{"tracks 200000"});
    QVERIFY(troubleIn(trace).startsWith("malformed lines were skipped x1"));

    // An early one: other numbers, and no call ids.
    QCOMPARE(sliceLines(readLog(kCompactHeader + "# streamBeginLumi 1\n# preModuleTransition M\n"
                                                 "#M 1 tracks\nM 1 0 1 0 5\nm 1 0 1 0 8\n"))
                 .back(),
             "0 tracks [stream begin lumi] 5+3 {}");
}

void CmsswMonitorTest::samplesShowOneJob() {
    REQUIRE_SHARED();
    const auto sample = [](const std::string& name) {
        return readLog(readFile(sharedPath("samples/cmssw/simulated-" + name + ".log")));
    };
    QCOMPARE(stallLines(sample("compact")), stallLines(sample("stallmonitor")));
    for (const char* name : {"stallmonitor", "stallmonitor-ms", "compact", "tracer"}) {
        const Trace trace = sample(name);
        QVERIFY2(!trace.diagnostics.hasWarnings(), qPrintable(troubleIn(trace)));
        QCOMPARE(findStalls(trace, trace.rule.threshold).stalls.size(), 10U);
        QCOMPARE(trace.lanes.size(), 5U);
        QCOMPARE(cmssw::threadsOf(trace.sources[0]).count, 4);
        QCOMPARE(cmssw::finishedEvents(trace, {}).size(), 12U);
    }
}

void CmsswMonitorTest::isTheSameInAnyPieces() {
    const std::string modern = cmssw::simulateLog(cmssw::demoJob()) + "Z 1 2\nM 0 99 0 5";
    const std::string unitless =
        QString::fromStdString(modern).remove("eventSetupCall").toStdString();
    std::mt19937 random(1);
    for (const std::string& log : {modern, unitless}) {
        const std::string expected = dump(readLog(log));
        for (const std::size_t chunkBytes : {1, 100, 5000}) {
            for (const unsigned threads : {1U, 3U})
                QVERIFY(dump(readLog(log, {chunkBytes}, {.threads = threads})) == expected);
        }
        QVERIFY(dump(readInPieces(log, random)) == expected);
    }
}

void CmsswMonitorTest::survivesCutsAndCorruption() {
    cmssw::SimulatedJob job = cmssw::demoJob();
    job.events = 4;
    job.eventsPerLumi = 2;
    QVERIFY(damagedCopiesRead(cmssw::simulateLog(job)) > 500);
    QVERIFY(damagedCopiesRead(kCompactHeader + kModuleNames +
                              "F 0 0 1 1 1 4\np 0 0 1 0 0 0 5\nA 0 0 1 0 0 0 6\na 0 0 1 0 0 0 7\n"
                              "N 0 0 0 1 0 1 0 8\nn 0 0 0 1 0 1 0 9\nS 15 9\ns 15 9\n"
                              "M 0 0 1 0 0 0 10\nm 0 0 1 0 0 0 11\nf 0 0 1 1 1 12\n") > 400);
}

QTEST_GUILESS_MAIN(CmsswMonitorTest)
#include "cmssw_monitor_test.moc"
