#include "core/formats/answers.h"
#include "core/formats/darshan/causes/concurrency_index.h"
#include "core/formats/darshan/causes/explainer.h"
#include "core/model/building/merge.h"
#include "tests/core/darshan/darshan_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <cmath>
#include <random>

using namespace stallview;
using namespace stallview::darshan;
using namespace stallview::test;

class DarshanAnalysisTest : public QObject {
    Q_OBJECT
private slots:
    void filtersGroupsAndOrdersRecords();
    void mergedLogsKeepTheirOwnRecords();
    void concurrencyAgreesWithCounting();
    void findsWhatWasPlantedInRecordedRuns_data();
    void findsWhatWasPlantedInRecordedRuns();
    void leavesARecordedRunWithLittleIoAlone();
    void blamesTheLateRankAsFarAsProven();
    void splitsARecordsTimeWithoutDxt();
};

namespace {

/// Stalled time by class of cause, largest first.
std::vector<std::pair<Nanos, std::string>> causeTotals(const TracePtr& trace, Nanos threshold) {
    const auto explainer = darshanFormat().explainer(trace, {});
    std::map<std::string, Nanos> byKind;
    for (const Stall& stall : findStalls(*trace, threshold).stalls)
        for (const Cause& cause : explainer->explain(stall, Explainer::Detail::CausesOnly).causes)
            byKind[cause.kind] += cause.range.length();
    std::vector<std::pair<Nanos, std::string>> totals;
    totals.reserve(byKind.size());
    for (const auto& [kind, total] : byKind)
        totals.emplace_back(total, kind);
    std::sort(totals.rbegin(), totals.rend());
    return totals;
}

TracePtr recordedLog(const std::string& name) {
    return readDarshan(readFile(sourcePath("tests/core/darshan/recorded/" + name + ".darshan")));
}

Explanation explainFirstStall(const TracePtr& trace) {
    return darshanFormat().explainer(trace, {})->explain(findStalls(*trace, 0).stalls.front(),
                                                         Explainer::Detail::Full);
}

} // namespace

void DarshanAnalysisTest::filtersGroupsAndOrdersRecords() {
    HandMadeLog log;
    log.add(ModuleId::Posix, "/data/a(1", 0, {{"READS", 1}, {"MMAPS", -1}});
    log.add(ModuleId::Posix, "/data/a(1", 1, {{"READS", 2}, {"MMAPS", 5}});
    log.add(ModuleId::Posix, "/data/b", 1, {{"READS", 4}, {"MMAPS", -1}});
    log.add(ModuleId::Posix, "/data/c", kAllRanks, {{"READS", 9}, {"MMAPS", -1}});
    const TracePtr trace = log.read();
    const auto reads = [&](PanelSettings settings) {
        settings.insert({{"counter", "POSIX_READS"}, {"layout", "long"}});
        return recordsText(trace, settings);
    };
    QCOMPARE(reads({{"group", "counter"}}),
             "POSIX_READS 16 4 4 3.559026 1 1.750000 3 5.250000 9\n");
    QCOMPARE(reads({{"group", "counter"}, {"counter", "mmaps"}}),
             "POSIX_MMAPS 5 1 5 NULL 5 5 5 5 5\n");
    QVERIFY(reads({{"group", "rank"}, {"rank", "1"}}).starts_with("1 POSIX_READS 6 2 3 "));
    QVERIFY(reads({{"group", "name"}, {"order", "largest"}, {"by", "count"}})
                .starts_with("/data/a(1 POSIX_READS 3 2 "));
    QCOMPARE(reads({{"order", "largest"}, {"limit", "2"}}),
             "/data/c -1 POSIX_READS 9\n/data/b 1 POSIX_READS 4\n");
    QCOMPARE(reads({{"order", "smallest"}, {"limit", "1"}, {"counter", "MMAPS"}}),
             "/data/a(1 1 POSIX_MMAPS 5\n");
    QCOMPARE(reads({{"name", "/data/a(1"}, {"rank", "-1, 1-3"}}), "/data/a(1 1 POSIX_READS 2\n");
    QCOMPARE(reads({{"name", "[BC]$"}, {"rank", "-1"}}), "/data/c -1 POSIX_READS 9\n");
    QVERIFY(holds(errorOf([&] { reads({{"rank", "x"}}); }), "not a rank"));
    QVERIFY(holds(errorOf([&] { reads({{"module", "H5D"}}); }), "choose from: POSIX"));
    QVERIFY(holds(errorOf([&] { reads({{"limit", "-3"}}); }), "limit is a whole number"));
}

void DarshanAnalysisTest::mergedLogsKeepTheirOwnRecords() {
    const TracePtr first = readDarshan(kParserText);
    const TracePtr second = readDarshan(simulateLog({.stragglers = 0.5}));
    Trace merged = darshanFormat().combine({*first, *second}, {});
    setClockOffset(merged, 1, kSecond);
    const auto both = std::make_shared<const Trace>(std::move(merged));
    QCOMPARE(sectionIn<Table>(darshanPanel(both, "job"), "jobs").rows.size(), 2U);
    QCOMPARE(recordsText(both, {{"log", "1"}}), recordsText(second, {}));
    const SqlTable segments = darshanTable(both, "darshan_dxt");
    QCOMPARE(segments.rowCount(), both->totals.slices);
    QCOMPARE(std::stoll(cellText(segments.cell(3, 10))),
             std::stoll(cellText(darshanTable(second, "darshan_dxt").cell(0, 10))) + kSecond);
    QVERIFY(!causeTotals(second, 0).empty());
    QVERIFY(causeTotals(both, 0) == causeTotals(second, 0));
}

void DarshanAnalysisTest::concurrencyAgreesWithCounting() {
    std::mt19937_64 random(1);
    const auto someRange = [&] {
        const Nanos begin = 1'700'000'000 * kSecond + static_cast<Nanos>(random() % 20'000);
        return TimeRange{begin, begin + static_cast<Nanos>(random() % 300)};
    };
    std::vector<TimeRange> operations(5000);
    ConcurrencyIndex index;
    for (TimeRange& operation : operations)
        index.add(operation = someRange());
    index.sortStarts({});
    index.sortEnds({});
    for (int round = 0; round < 500; ++round) {
        TimeRange range = someRange();
        ++range.end;
        ConcurrencyIndex::Load expected;
        for (const TimeRange operation : operations) {
            expected.operations += operation.begin < range.end && operation.end > range.begin;
            expected.time += operation.overlap(range);
        }
        QCOMPARE(index.loadIn(range).operations, expected.operations);
        QCOMPARE(index.loadIn(range).time, expected.time);
    }
}

void DarshanAnalysisTest::findsWhatWasPlantedInRecordedRuns_data() {
    QTest::addColumn<QString>("key");
    QTest::addColumn<QString>("culprit");
    QTest::addColumn<QString>("stallCause");
    const auto row = [](const char* log, const char* key, const char* culprit, const char* cause) {
        QTest::newRow(log) << key << culprit << cause;
    };
    row("late-to-collective", "late_rank", "rank 2", "straggler");
    row("re-reads", "repeated_reads", "mesh.dat", "contention");
    row("tiny-writes", "small_accesses", "particles.2.dat", "slow operation");
    // DXT records no opens, so they are no stalls.
    row("metadata-storm", "metadata_time", "params.cfg", "");
}

void DarshanAnalysisTest::findsWhatWasPlantedInRecordedRuns() {
    QFETCH(QString, key);
    QFETCH(QString, culprit);
    QFETCH(QString, stallCause);
    const std::string name = QTest::currentDataTag();
    const TracePtr trace = recordedLog(name);
    const Diagnosis slow = diagnoseRuns(trace).front();
    const Diagnosis fixed = diagnoseRuns(recordedLog(name + ".fixed")).front();
    const Finding& first = slow.findings.at(0);
    QCOMPARE(QString::fromStdString(first.key), key);
    QVERIFY2(first.name.ends_with(culprit.toStdString()), first.name.c_str());
    QCOMPARE(slow.findings.at(1).severity, Finding::Severity::Information);
    QCOMPARE(fixed.findings.at(0).severity, Finding::Severity::Information);
    // Repeats of these runs differ by up to 7%.
    const double gain =
        static_cast<double>(slow.pace.steady) / static_cast<double>(fixed.pace.steady);
    QVERIFY2(std::abs(first.speedup.value_or(0) / gain - 1) < 0.07, slow.verdict.c_str());

    const auto totals = causeTotals(trace, trace->rule.threshold);
    QCOMPARE(QString::fromStdString(totals.empty() ? "" : totals.front().second), stallCause);
}

void DarshanAnalysisTest::leavesARecordedRunWithLittleIoAlone() {
    const TracePtr trace = recordedLog("negligible-io");
    QVERIFY(causeTotals(trace, 0).empty());
    const Diagnosis diagnosis = diagnoseRuns(trace).front();
    QVERIFY2(holds(diagnosis.verdict, "does not matter"), diagnosis.verdict.c_str());
    QCOMPARE(diagnosis.findings.at(0).severity, Finding::Severity::Information);
}

void DarshanAnalysisTest::blamesTheLateRankAsFarAsProven() {
    const auto traceWith = [](const CounterValues& counters) {
        HandMadeLog log;
        for (std::int64_t rank = 0; rank < 4; ++rank) {
            const Nanos start = rank == 2 ? 900 * kMillisecond : 0;
            log.addSegments(ModuleId::DxtMpiIo, "/data/a", rank, {},
                            {{0, 64, start, kSecond - start}});
        }
        return log.add(ModuleId::MpiIo, "/data/a", kAllRanks, counters).read();
    };
    const TracePtr collective = traceWith({{"COLL_WRITES", 4}});
    const Explanation proven = explainFirstStall(collective);
    QCOMPARE(proven.causes.size(), 1U);
    QCOMPARE(proven.causes[0].kind, kStragglerKind);
    QCOMPARE(proven.causes[0].name, "/data/a");
    QCOMPARE(proven.causes[0].range.length(), 900 * kMillisecond);
    QCOMPARE(proven.causes[0].evidence, Evidence::Proven);
    QVERIFY(holds(proven.sentence, "rank 2 entered it 900 ms later"));
    QCOMPARE(collective->lanes[proven.blamed.at(0).lane].name, "rank 2");

    const Explanation mixed =
        explainFirstStall(traceWith({{"COLL_WRITES", 4}, {"INDEP_WRITES", 1}}));
    QCOMPARE(mixed.causes.at(0).kind, kStragglerKind);
    QCOMPARE(mixed.causes[0].evidence, Evidence::Coincident);

    const Explanation independent = explainFirstStall(traceWith({{"INDEP_WRITES", 4}}));
    QCOMPARE(independent.causes.at(0).kind, kContentionKind);
    QCOMPARE(independent.causes[0].evidence, Evidence::Coincident);
    QCOMPARE(independent.blamed.size(), 3U);
}

void DarshanAnalysisTest::splitsARecordsTimeWithoutDxt() {
    const CounterValues values{{"F_WRITE_TIME", 3},         {"F_META_TIME", 1},
                               {"F_SLOWEST_RANK_TIME", 3},  {"SLOWEST_RANK", 2},
                               {"F_OPEN_END_TIMESTAMP", 1}, {"F_CLOSE_END_TIMESTAMP", 9}};
    using ByKind = std::vector<std::pair<Nanos, std::string>>;
    QVERIFY(causeTotals(HandMadeLog().add(ModuleId::Posix, "/a", 0, values).read(), 0) ==
            ByKind({{3 * kSecond, "write"}, {kSecond, "metadata"}}));
    const TracePtr shared = HandMadeLog().add(ModuleId::Posix, "/a", kAllRanks, values).read();
    QVERIFY(causeTotals(shared, 0) == ByKind({{2 * kSecond, "straggler"},
                                              {750 * kMillisecond, "write"},
                                              {250 * kMillisecond, "metadata"}}));
    QVERIFY(holds(explainFirstStall(shared).sentence, "rank 2"));
    const TracePtr printed =
        HandMadeLog().add(ModuleId::Stdio, "<STDOUT>", kAllRanks, values).read();
    QCOMPARE(printed->lanes.at(0).role, LaneRole::Background);
    QCOMPARE(shared->lanes.at(0).role, LaneRole::Worker);
    QCOMPARE(causeTotals(printed, 0).front().second, "write");
}

QTEST_GUILESS_MAIN(DarshanAnalysisTest)
#include "darshan_analysis_test.moc"
