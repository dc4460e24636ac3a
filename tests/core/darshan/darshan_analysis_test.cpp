#include "core/formats/darshan/causes/concurrency_index.h"
#include "core/formats/darshan/causes/explainer.h"
#include "core/model/building/merge.h"
#include "tests/core/darshan/darshan_fixtures.h"

#include <QTest>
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
    void putsThePlantedCauseFirst();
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

void DarshanAnalysisTest::putsThePlantedCauseFirst() {
    constexpr int kRuns = 60;
    const std::pair<double Simulation::*, std::string_view> plants[] = {
        {&Simulation::contention, kContentionKind},
        {&Simulation::stragglers, kStragglerKind},
        {&Simulation::slowReads, kSlowOperationKind}};
    std::mt19937_64 random(271828);
    const auto someJob = [&] {
        return Simulation{.seed = random(),
                          .ranks = static_cast<int>(3 + random() % 22),
                          .steps = static_cast<int>(5 + random() % 8),
                          .readsPerStep = static_cast<int>(2 + random() % 12),
                          .sharedInput = random() % 2 == 0,
                          .encoding = {.compression = Compression::None}};
    };
    for (const auto& [share, kind] : plants) {
        int right = 0;
        for (int run = 0; run < kRuns; ++run) {
            Simulation simulation = someJob();
            simulation.*share = 0.25 + static_cast<double>(random() % 50) / 100;
            const TracePtr trace = readDarshan(simulateLog(simulation));
            const auto totals = causeTotals(trace, trace->rule.threshold);
            right += !totals.empty() && totals.front().second == kind;
        }
        qInfo("%s first in %d of %d runs", std::string(kind).c_str(), right, kRuns);
        QVERIFY(right * 100 >= kRuns * 95);
    }
    for (int run = 0; run < kRuns; ++run)
        QVERIFY(causeTotals(readDarshan(simulateLog(someJob())), 0).empty());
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
