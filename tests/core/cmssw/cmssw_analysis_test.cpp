#include "core/model/building/merge.h"
#include "tests/core/cmssw/logs.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class CmsswAnalysisTest : public QObject {
    Q_OBJECT
private slots:
    void explainsInWordsAndSlices();
    void keepsMergedJobsApart();
    void blamesWhatWasPlantedInRecordedRuns_data();
    void blamesWhatWasPlantedInRecordedRuns();
    void namesTheModulesThatShareAResource();
    void givesEachKindOfCauseItsTime();
    void summarisesTheJob();
    void findsEvents();
};

namespace {

TracePtr sharedTrace(Trace trace) {
    return std::make_shared<const Trace>(std::move(trace));
}

TracePtr recordedJob(const std::string& name) {
    return sharedTrace(
        readLog(readGzipFile(sourcePath("tests/core/cmssw/recorded/" + name + ".log.gz"))));
}

const std::string kThreeThreads =
    "M 2 1 0 0\nM 3 1 0 0\nM 4 1 0 0\nm 2 1 0 9000\nm 3 1 0 9000\nm 4 1 0 9000\n";
/// "out" on stream 1 waits for 300 ms, of which it runs on stream 0 for 240.
const std::string kSerialisedRecords = kThreeThreads +
                                       "M 0 3 0 10000\np 1 3 20000\n"
                                       "m 0 3 0 260000\nM 1 3 0 320000\nm 1 3 0 330000\n";

/// Stalled time by "kind name". Throws if a stall's causes overlap or leave it.
std::map<std::string, Nanos> causeTotals(const TracePtr& trace) {
    const auto explainer = cmsswFormat().explainer(trace, {});
    std::map<std::string, Nanos> totals;
    for (const Stall& stall : findStalls(*trace, trace->rule.threshold).stalls) {
        Nanos reached = stall.start;
        for (const Cause& cause : explainer->explain(stall, Explainer::Detail::CausesOnly).causes) {
            if (cause.range.begin < reached || cause.range.end > stall.end())
                throw Error("a nanosecond is counted twice");
            reached = cause.range.end;
            totals[cause.kind + " " + cause.name] += cause.range.length();
        }
    }
    return totals;
}

const Section& sectionOf(const PanelContent& content, std::string_view key) {
    for (const Section& section : content.sections) {
        if (section.key == key)
            return section;
    }
    throw Error("no such section");
}

PanelContent panelOf(const TracePtr& trace, std::string_view key,
                     const PanelSettings& settings = {}) {
    for (const Panel& panel : cmsswFormat().panels(trace, {trace->rule.threshold})) {
        if (panel.key == key)
            return panel.compute(settings, {});
    }
    throw Error("no such panel");
}

/// One stream, in milliseconds: events of 100, 300, 200 and 100, in lumis 1, 1, 2 and a new run.
TracePtr fourEvents() {
    return sharedTrace(readLog(
        kMonitorHeader + "E 0 1 1 11 50\nM 0 1 0 50\nm 0 1 0 150\ne 0 1 1 11 150\n"
                         "E 0 1 1 12 160\np 0 1 160\nM 0 1 0 310\nm 0 1 0 460\ne 0 1 1 12 460\n"
                         "E 0 1 2 13 500\nM 0 1 0 500\nm 0 1 0 700\ne 0 1 2 13 700\n"
                         "E 0 2 1 11 800\nM 0 2 0 800\nm 0 2 0 900\ne 0 2 1 11 900\nM 1 1 -4 "
                         "950\nm 1 1 -4 1000\n",
        {.timeUnit = kMillisecond}));
}

Value ms(std::int64_t count) {
    return count * kMillisecond;
}

} // namespace

void CmsswAnalysisTest::explainsInWordsAndSlices() {
    const TracePtr trace = sharedTrace(readRecords(kSerialisedRecords));
    const Stall stall = findStalls(*trace, trace->rule.threshold).stalls.at(0);
    QCOMPARE(trace->category(stall.label), "serialised");
    const Explanation why =
        cmsswFormat().explainer(trace, {})->explain(stall, Explainer::Detail::Full);
    QCOMPARE(why.causes.size(), 1U);
    QCOMPARE(why.causes[0].range, (TimeRange{20 * kMillisecond, 260 * kMillisecond}));
    QCOMPARE(why.causes[0].evidence, Evidence::Coincident);
    QCOMPARE(why.blamed.size(), 1U);
    QCOMPARE(trace->slice(why.blamed[0]).id, stall.cause);
    for (const char* words : {"out waited 300 ms on Stream 1", "240 ms (80", "running on Stream 0",
                              "is unexplained", "coincided"})
        QVERIFY2(why.sentence.find(words) != std::string::npos, why.sentence.c_str());

    // Once the module is seen to run twice at once, it is not what held itself up.
    QVERIFY(causeTotals(
                sharedTrace(readRecords(kSerialisedRecords + "M 0 3 0 400000\nM 1 3 0 400000\n"
                                                             "m 0 3 0 410000\nm 1 3 0 410000\n")))
                .empty());
}

void CmsswAnalysisTest::keepsMergedJobsApart() {
    const Trace job = readRecords(kSerialisedRecords);
    const std::map<std::string, Nanos> expected{{"serialised out", 480 * kMillisecond}};
    QCOMPARE(causeTotals(sharedTrace(mergeTraces({job, job}))), expected);
}

void CmsswAnalysisTest::blamesWhatWasPlantedInRecordedRuns_data() {
    QTest::addColumn<QString>("expected");
    QTest::newRow("short-serial-calls") << "serialised quickFitter";
    QTest::newRow("two-serial-modules") << "serialised seedFinder, serialised vertexFitter";
    QTest::newRow("shared-resource")
        << "serialised alignReader, serialised calibReader, serialised fieldReader";
    QTest::newRow("delayed-reads") << "source sourceDelayedRead, source sourceFindEvent";
    // These limits keep no ready module waiting, so only the verdict can name them.
    for (const char* name : {"external-work", "few-threads", "lumi-boundaries", "slow-source"})
        QTest::newRow(name) << "";
}

void CmsswAnalysisTest::blamesWhatWasPlantedInRecordedRuns() {
    QFETCH(QString, expected);
    const TracePtr trace = recordedJob(QTest::currentDataTag());
    QStringList blamed;
    Nanos explained = 0;
    for (const auto& [cause, time] : causeTotals(trace)) {
        blamed << QString::fromStdString(cause);
        explained += time;
    }
    QCOMPARE(blamed.join(", "), expected);
    // The rest is the framework handing over from one call to the next.
    QVERIFY(explained >= findStalls(*trace, trace->rule.threshold).total / 100 * 97);
}

void CmsswAnalysisTest::namesTheModulesThatShareAResource() {
    const TracePtr trace = recordedJob("shared-resource");
    const StallSet found = findStalls(*trace, trace->rule.threshold);
    const Stall longest = found.stalls[found.groups.at(0).members.at(0)];
    const std::string sentence =
        cmsswFormat().explainer(trace, {})->explain(longest, Explainer::Detail::Full).sentence;
    for (const char* words : {"alignReader", "calibReader", "fieldReader", "share a resource"})
        QVERIFY2(sentence.find(words) != std::string::npos, sentence.c_str());
}

void CmsswAnalysisTest::givesEachKindOfCauseItsTime() {
    using Totals = std::map<std::string, Nanos>;
    const auto causesIn = [](const std::string& records) {
        return causeTotals(sharedTrace(readRecords(kThreeThreads + records)));
    };
    constexpr Nanos kWait = 280 * kMillisecond;
    const auto besideTheWait = [](const std::string& call) {
        return fmt::format(
            "M {0} 10000\np 1 3 20000\nm {0} 300000\nM 1 3 0 300000\nm 1 3 0 310000\n", call);
    };
    QCOMPARE(causesIn(besideTheWait("0 1 1")), (Totals{{"boundary tracks", kWait}}));
    QCOMPARE(causesIn("M 2 1 0 10000\nM 3 1 0 10000\n" + besideTheWait("0 1 0") +
                      "m 2 1 0 400000\nm 3 1 0 400000\n"),
             (Totals{{"threads tracks", kWait}}));
    QCOMPARE(causesIn("A 0 2 10000\na 0 2 11000\np 1 2 20000\nM 0 2 0 300000\nm 0 2 0 301000\n"
                      "A 1 2 301000\na 1 2 302000\nM 1 2 0 400000\nm 1 2 0 401000\n"),
             (Totals{{"external jets", kWait}}));
    // A module that only runs meanwhile, with threads to spare, is not to blame.
    QCOMPARE(stallLines(readRecords(kThreeThreads + besideTheWait("0 1 0"))),
             QStringList{"out 280000"});
    QCOMPARE(causesIn(besideTheWait("0 1 0")), Totals());
}

void CmsswAnalysisTest::summarisesTheJob() {
    const TracePtr trace = fourEvents();
    const PanelContent job = panelOf(trace, "job");
    std::map<std::string, Value> facts;
    for (const auto& [column, value] : std::get<Facts>(sectionOf(job, "summary").content).entries)
        facts[column.key] = value;
    QCOMPARE(facts["streams"], Value(std::int64_t{1}));
    QCOMPARE(facts["threads"], Value(std::int64_t{1}));
    QCOMPARE(std::get<double>(facts["events_per_second"]), 4 / 0.85);
    QCOMPARE(std::get<double>(facts["cpu_efficiency"]), 0.6);
    QCOMPARE(facts["startup_ns"], ms(50));
    QCOMPARE(facts["shutdown_ns"], ms(100));
    QCOMPARE(facts["lumi_boundary_ns"], ms(30));
    QCOMPARE(facts["run_boundary_ns"], ms(90));

    const auto& chart = std::get<LineChart>(sectionOf(job, "throughput").content);
    double events = 0;
    for (const double rate : chart.series[0].values)
        events += rate * (chart.x[1] - chart.x[0]) / kSecond;
    QCOMPARE(events, 4.0);

    const PanelContent modules = panelOf(trace, "modules");
    QCOMPARE(std::get<Table>(sectionOf(modules, "modules").content).rows[0],
             (std::vector<Value>{std::string("tracks"), std::int64_t{3}, ms(150), ms(199), ms(450),
                                 ms(150), ms(0), ms(0), ms(50)}));
    const PanelContent boundaries = panelOf(trace, "boundaries");
    QCOMPARE(std::get<Table>(sectionOf(boundaries, "boundaries").content).link(1).range,
             (TimeRange{700 * kMillisecond, 800 * kMillisecond}));
}

void CmsswAnalysisTest::findsEvents() {
    const TracePtr trace = fourEvents();
    const auto found = [&](const std::string& filter) {
        const PanelContent content = panelOf(trace, "events", {{"event", filter}});
        const auto& table = std::get<Table>(sectionOf(content, "slowest").content);
        QList<Nanos> starts;
        for (std::size_t row = 0; row < table.rows.size(); ++row)
            starts << trace->slice(*trace->findSlice(table.link(row).slice)).start / kMillisecond;
        return starts;
    };
    QCOMPARE(found(""), (QList<Nanos>{160, 500, 50, 800}));
    QCOMPARE(found("11"), (QList<Nanos>{50, 800}));
    QCOMPARE(found("2:11"), QList<Nanos>{800});
    QCOMPARE(found("1:1:"), (QList<Nanos>{160, 50}));
    QVERIFY(errorOf([&] { found("a:b"); }).starts_with("give an event"));

    const SqlTable table = cmsswFormat().tables(trace).at(0);
    QCOMPARE(table.rowCount(), 4U);
    QCOMPARE(table.cell(2, 4), Value(std::int64_t{13}));
}

QTEST_GUILESS_MAIN(CmsswAnalysisTest)
#include "cmssw_analysis_test.moc"
