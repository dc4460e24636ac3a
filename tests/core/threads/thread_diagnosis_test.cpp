#include "core/panels/verdict_panel.h"
#include "tests/core/threads/thread_answers.h"

#include <cmath>

using namespace stallview;
using namespace stallview::test;

namespace {

Diagnosis answerTo(const TracePtr& trace, TimeRange range = TimeRange::all()) {
    return diagnoseRuns(trace, range).front();
}

bool addsUp(const Budget& budget) {
    return budget.total() == static_cast<Nanos>(budget.resources) * budget.span;
}

/// A table's rows, with durations and times in microseconds.
std::string tableOf(const TracePtr& trace, std::string_view panelKey, std::string_view key,
                    const PanelScope& scope = {1}) {
    std::string text;
    for (const Panel& panel : chromeFormat().panels(trace, scope)) {
        for (const Section& section :
             panel.key == panelKey ? panel.compute({}, {}).sections : std::vector<Section>()) {
            const auto* table = section.key == key ? std::get_if<Table>(&section.content) : nullptr;
            for (std::size_t row = 0; table != nullptr && row < table->rows.size();
                 ++row, text += '\n') {
                for (std::size_t i = 0; i < table->columns.size(); ++i, text += '|') {
                    const Value& value = table->rows[row].at(i);
                    if (const auto* integer = std::get_if<std::int64_t>(&value))
                        text += std::to_string(
                            *integer / (table->columns[i].kind == ColumnKind::Integer ? 1 : 1000));
                    else if (const auto* real = std::get_if<double>(&value))
                        text += fmt::format("{:.2f}", *real);
                    else
                        text += std::get<std::string>(value);
                }
            }
        }
    }
    return text;
}

std::string about(const std::string& name, long time, long duration, const std::string& detail) {
    return complete(name, 1, time, duration, "'args':{'detail':'" + detail + "'}");
}

} // namespace

class ThreadDiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void namesThePlantedCauseAndItsGain_data();
    void namesThePlantedCauseAndItsGain();
    void onlyWorkIsGreenInTheBudget();
    void healthyRunsHaveNoWarning_data();
    void healthyRunsHaveNoWarning();
    void aRankIsLateOnlyInItsOwnGroup();
    void aMissingRankIsNotTakenForTheNetwork();
    void aGainOverARangeIsOfThatStretch();
    void theBudgetAgreesWithTheStalls();
    void theBudgetAddsUpOverAnyRange();
    void aLateRanksGainStopsAtTheNextSlowest();
    void anExcerptStandsForVeryManyWaits();
    void findsFileAccessAndASlowStep();
    void aHungRunIsUnfinished();
    void saysWhenTheTraceCannotSay();
    void namesHeadersAndTemplates();
    void listsTheCriticalPath();
    void reportsOnThreads();
};

void ThreadDiagnosisTest::namesThePlantedCauseAndItsGain_data() {
    QTest::addColumn<QString>("key");
    QTest::addColumn<QString>("culprit");
    QTest::addColumn<double>("measured");
    QTest::newRow("lock.json.gz") << "lock_contention"
                                  << "store_atlas" << 1.84;
    QTest::newRow("slow-producer.json.gz") << "slow_producer"
                                           << "parse_record" << 4.42;
    QTest::newRow("loader.json.gz") << "slow_loader"
                                    << "decode_tile" << 4.58;
    QTest::newRow("two-groups") << "late_rank"
                                << "rank 3, which comes late from “refresh_vocab" << 2.42;
    QTest::newRow("long-build-step.json.gz") << "long_build_step"
                                             << "schema.pb.h" << 2.17;
    QTest::newRow("two-sites.json.gz") << "lock_contention"
                                       << "commit_row" << 1.87;
    QTest::newRow("pipeline.json.gz") << "slow_producer"
                                      << "resize" << 3.25;
    QTest::newRow("pair.json.gz") << "long_build_step"
                                  << "“a.h” and “b.h”" << 2.16;
    QTest::newRow("chain.json.gz") << "serial_build_steps"
                                   << "mod" << 2.00;
}

void ThreadDiagnosisTest::namesThePlantedCauseAndItsGain() {
    QFETCH(QString, key);
    QFETCH(QString, culprit);
    QFETCH(double, measured);
    const Diagnosis answer = answerTo(recordedRun(QTest::currentDataTag()));
    const Finding& first = answer.findings.at(0);
    COMPARE_TEXT(first.key, key.toStdString());
    QVERIFY2(QString::fromStdString(first.title).contains(culprit), first.title.c_str());
    QVERIFY(answer.verdict.starts_with(first.title) && first.link && addsUp(answer.budget));
    const double ratio = first.speedup.value_or(0) / measured;
    QVERIFY2(first.bound ? ratio >= 0.95 && ratio <= 1.5 : std::abs(ratio - 1) <= 0.15,
             std::to_string(ratio).c_str());
}

void ThreadDiagnosisTest::onlyWorkIsGreenInTheBudget() {
    Budget budget;
    budget.parts.push_back({"untraced", "", 49, false, {}});
    budget.parts.push_back({"absent", "", 43, false, {}});
    budget.parts.push_back({"working", "", 8, false, {}});
    const ShareBar bar = budgetBar(budget);
    QCOMPARE(bar.parts.size(), 3U);
    for (const ShareBar::Part& part : bar.parts)
        QCOMPARE(part.hue == Hue::Green, part.name == "working");
}

void ThreadDiagnosisTest::healthyRunsHaveNoWarning_data() {
    QTest::addColumn<QString>("file");
    for (const char* name : {"lock.fixed", "slow-producer.fixed", "long-build-step.fixed",
                             "own-locks", "sink", "healthy-build"})
        QTest::newRow(name) << QString(name) + ".json.gz";
}

void ThreadDiagnosisTest::healthyRunsHaveNoWarning() {
    QFETCH(QString, file);
    const Diagnosis answer = answerTo(recordedRun(file.toStdString()));
    QVERIFY2(answer.verdict.starts_with("No wait holds"), answer.verdict.c_str());
    for (const Finding& finding : answer.findings)
        QVERIFY2(finding.severity == Finding::Severity::Information, finding.title.c_str());
}

void ThreadDiagnosisTest::aRankIsLateOnlyInItsOwnGroup() {
    const TracePtr trace = recordedRun("two-groups");
    const auto explainer = explainerOf(trace, {});
    int blamed = 0;
    for (const Stall& stall : findStalls(*trace, 1).stalls) {
        for (const Cause& cause : explainer->explain(stall, Explainer::Detail::CausesOnly).causes) {
            if (cause.name != "rank 3")
                continue;
            COMPARE_TEXT(trace->sources[trace->lanes[stall.lane].source].node, "rank 2");
            QVERIFY(trace->findSlice(cause.slice));
            ++blamed;
        }
    }
    QCOMPARE(blamed, 8);
    // Without the late rank's trace, its lateness cannot be told from slow communication.
    COMPARE_TEXT(answerTo(recordedRun("two-groups/rank2.json.gz")).findings.at(0).key,
                 "unexplained_wait");
    const Pace pace = answerTo(trace).pace;
    COMPARE_TEXT(pace.unit, "step");
    QCOMPARE(pace.units, 8U);
}

void ThreadDiagnosisTest::theBudgetAgreesWithTheStalls() {
    for (const char* name : {"lock.json.gz", "slow-producer.json.gz", "two-groups"}) {
        const TracePtr trace = recordedRun(name);
        const CauseTotals stalls = totalCauses(findStalls(*trace, 1), explainerOf(trace, {}).get());
        const Budget budget = answerTo(trace).budget;
        const CauseTotal& cause = stalls.causes.at(0);
        QVERIFY2(std::any_of(budget.parts.begin(), budget.parts.end(),
                             [&](const BudgetPart& part) {
                                 return part.kind == cause.kind && part.name == cause.name &&
                                        part.total == cause.total;
                             }),
                 name);
    }
}

void ThreadDiagnosisTest::theBudgetAddsUpOverAnyRange() {
    for (const char* name : {"lock.json.gz", "long-build-step.json.gz", "two-groups"}) {
        const TracePtr trace = recordedRun(name);
        for (Nanos from = -kSecond; from < 6 * kSecond; from += 700 * kMillisecond) {
            const Diagnosis answer = answerTo(
                trace, {trace->start() + from, trace->start() + from + 900 * kMillisecond});
            QVERIFY2(addsUp(answer.budget) && answer.budget.span <= 900 * kMillisecond &&
                         !answer.verdict.empty(),
                     name);
        }
    }
}

void ThreadDiagnosisTest::aLateRanksGainStopsAtTheNextSlowest() {
    // Rank 0 needs 900 µs for a round, rank 1 needs 400, and the others 100.
    std::string text;
    for (long at = 0; at < 5000; at += 1000) {
        for (int rank = 0; rank < 4; ++rank) {
            const long work = rank == 0 ? 900 : rank == 1 ? 400 : 100;
            text += complete(rank == 0 ? "refine" : "solve", rank, at, work) +
                    complete("MPI_Allreduce", rank, at + work, 1000 - work);
        }
    }
    const Finding first = answerTo(traceOfFiles({text})).findings.at(0);
    COMPARE_TEXT(first.title,
                 "Collectives wait for Process 1 / Thread 0, which comes late from “refine”");
    QCOMPARE(first.speedup.value_or(0), 2.0);
}

void ThreadDiagnosisTest::anExcerptStandsForVeryManyWaits() {
    // The reads take half of the first half of the run.
    std::string text = complete("main", 1, 0, 480'000);
    for (long at = 0; at < 240'000; at += 10)
        text += inCategory("POSIX", "read", 1, at, 5);
    const Diagnosis answer = answerTo(traceOfFiles({text}));
    QCOMPARE(answer.budget.shareOf("file access"), 0.25);
    QCOMPARE(answer.findings.size(), 1U);
    QVERIFY(std::abs(answer.findings[0].speedup.value_or(0) - 4.0 / 3) < 0.01);
}

void ThreadDiagnosisTest::findsFileAccessAndASlowStep() {
    const Finding reads = answerTo(traceOfFiles({complete("main", 1, 0, 1000) +
                                                 inCategory("POSIX", "pread", 1, 100, 600)}))
                              .findings.at(0);
    COMPARE_TEXT(reads.key + " " + reads.name, "file_access pread");
    QCOMPARE(reads.speedup.value_or(0), 2.5);

    std::string steps;
    for (long step = 0, at = 0; step < 6; at += step++ == 3 ? 700 : 100) {
        const long checkpoint = step == 3 ? 600 : 0;
        steps += complete(fmt::format("ProfilerStep#{}", step), 1, at, 100 + checkpoint) +
                 complete("forward", 1, at, 99) +
                 complete("checkpoint", 1, at + 100 - 1, checkpoint);
    }
    const Finding slow = answerTo(traceOfFiles({steps})).findings.at(0);
    COMPARE_TEXT(slow.key + " " + slow.name, "slow_steps checkpoint");
    QCOMPARE(slow.speedup.value_or(0), 2.0);
}

void ThreadDiagnosisTest::aHungRunIsUnfinished() {
    const std::string work = complete("a", 1, 0, 100) + complete("b", 2, 0, 900'000);
    const Diagnosis hung = answerTo(traceOfFiles({work + phased('B', "MPI_Barrier", 1, 100)}));
    QVERIFY(hung.unfinished);
    COMPARE_TEXT(hung.findings.at(0).key, "endless_wait");
    QVERIFY(!answerTo(traceOfFiles({work})).unfinished);
    QVERIFY(answerTo(traceOfFiles({"[" + work + json("{'ph':'X','na")})).unfinished);
}

void ThreadDiagnosisTest::saysWhenTheTraceCannotSay() {
    const Diagnosis answer =
        answerTo(traceOfFiles({complete("a", 1, 0, 10) + complete("a", 1, 990, 10)}));
    QVERIFY2(answer.verdict.starts_with("The trace cannot say"), answer.verdict.c_str());
    QCOMPARE(answer.budget.shareOf("untraced"), 0.98);
    QVERIFY(answer.findings.empty());
}

void ThreadDiagnosisTest::namesHeadersAndTemplates() {
    const TracePtr trace = traceOfFiles(
        {complete("ExecuteCompiler", 1, 0, 1000) + about("Source", 0, 300, "/inc/big.h") +
         about("Source", 10, 200, "/inc/inner.h") +
         phased('b', "Source", 1, 300, "'cat':'Source','id':0,'args':{'detail':'/inc/big.h'}") +
         phased('e', "Source", 1, 500, "'cat':'Source','id':0") +
         about("InstantiateClass", 600, 200, "Tuple<int, A<B>>") +
         about("InstantiateClass", 610, 100, "Tuple<int>")});
    const Diagnosis answer = answerTo(trace);
    QCOMPARE(answer.findings.size(), 2U);
    COMPARE_TEXT(answer.findings[0].name + " " + answer.findings[1].name, "/inc/big.h Tuple<>");
    COMPARE_TEXT(tableOf(trace, "build_costs", "headers"),
                 "/inc/big.h|2|500|300|\n/inc/inner.h|1|200|200|\n");
    COMPARE_TEXT(tableOf(trace, "build_costs", "templates"), "Tuple<>|1|200|200|\n");
}

void ThreadDiagnosisTest::listsTheCriticalPath() {
    const TracePtr trace = traceOfFiles(
        {inCategory("targets", "gen", 0, 0, 500) + inCategory("targets", "a.o", 0, 500, 100) +
         inCategory("targets", "b.o", 1, 500, 400) + inCategory("targets", "app", 0, 900, 100)});
    COMPARE_TEXT(tableOf(trace, "critical_path", "steps"),
                 "gen|0|500|0.50|1.00|\nb.o|500|400|0.40|1.25|\napp|900|100|0.10|1.00|\n");
}

void ThreadDiagnosisTest::reportsOnThreads() {
    const TracePtr trace = traceOfFiles(
        {complete("a", 1, 0, 40) + complete("b", 1, 10, 15) + complete("a", 1, 60, 40) +
         complete("b", 1, 60, 5) + complete("b", 2, 0, 30) + complete("WAIT_FOR_DATA", 2, 20, 10)});
    COMPARE_TEXT(
        tableOf(trace, "names", "names"),
        "a|2|60|0.55|80|40|40|\nb|3|40|0.36|50|16|30|\nWAIT_FOR_DATA|1|10|0.09|10|10|10|\n");
    COMPARE_TEXT(tableOf(trace, "threads", "threads"),
                 "Process 1|Thread 1|4|80|0.80|20|\nProcess 1|Thread 2|2|20|0.20|10|\n");
    const PanelScope scope{1, {50 * kMicrosecond, 70 * kMicrosecond}, {0}};
    COMPARE_TEXT(tableOf(trace, "names", "names", scope),
                 "a|1|5|0.50|10|10|10|\nb|1|5|0.50|5|5|5|\n");
    COMPARE_TEXT(tableOf(trace, "threads", "threads", scope), "Process 1|Thread 1|2|10|0.50|10|\n");

    // Children that overlap each other cover their parent once.
    const TracePtr overlapping = traceOfFiles(
        {complete("parent", 1, 0, 100) + complete("a", 1, 10, 50) + complete("b", 1, 40, 50)});
    QVERIFY(tableOf(overlapping, "names", "names").find("parent|1|20|") != std::string::npos);

    std::string many;
    for (long i = 0; i < 1200; ++i)
        many += complete(fmt::format("n{}", i), 1, i, 1);
    const std::string rows = tableOf(traceOfFiles({many}), "names", "names");
    QCOMPARE(std::count(rows.begin(), rows.end(), '\n'), 1200);
}

void ThreadDiagnosisTest::aMissingRankIsNotTakenForTheNetwork() {
    const Diagnosis answer = answerTo(recordedRun("two-groups/rank2.json.gz"));
    QVERIFY(answer.findings.at(0).evidence == Evidence::None);
    QVERIFY(answer.verdict.find("a rank whose trace is missing") != std::string::npos);
    QVERIFY(answer.verdict.find("Open the traces of all ranks") != std::string::npos);
}

void ThreadDiagnosisTest::aGainOverARangeIsOfThatStretch() {
    const TracePtr trace = recordedRun("lock.json.gz");
    QVERIFY(answerTo(trace).verdict.find("make the run") != std::string::npos);
    QVERIFY(answerTo(trace, {trace->start(), trace->start() + kSecond})
                .verdict.find("make this stretch") != std::string::npos);
}

QTEST_GUILESS_MAIN(ThreadDiagnosisTest)
#include "thread_diagnosis_test.moc"
