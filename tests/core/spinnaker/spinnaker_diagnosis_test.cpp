// The verdict, budget and findings, on made-up scripts and on the samples.

#include "core/formats/answers.h"
#include "tests/core/spinnaker/script_lines.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class SpinnakerDiagnosisTest : public QObject {
    Q_OBJECT
private slots:
    void budgetCoversAnyRangeOnce();
    void doubtLeadsAnyGain();
    void findsEachTroubleCounter();
    void boundsTheGainOfLongerRuns();
    void tellsResetsFromContinuedRuns();
    void measuresSlowWritesFromTheLog();
    void admitsWhatItCannotExplain();
    void usualSetUpIsNoWarning();
    void takesCountersOfTheResetsInRange();
    void scriptsAreSeparateRuns();
    void panelShowsTheSameFindings();
    void judgesTheSamples();
};

namespace {

Diagnosis diagnosisOf(const TracePtr& trace, TimeRange range = TimeRange::all()) {
    return diagnoseRuns(trace, range).front();
}

std::string partsOf(const Diagnosis& diagnosis) {
    std::string text;
    for (const BudgetPart& part : diagnosis.budget.parts)
        text += fmt::format("{} {}|", part.name.empty() ? part.kind : part.name,
                            part.total / kMillisecond);
    return text;
}

/// Returns a finding with no key if there is none.
Finding findingOf(const Diagnosis& diagnosis, std::string_view key) {
    for (const Finding& finding : diagnosis.findings)
        if (finding.key == key)
            return finding;
    return {};
}

std::string runStageLine(std::string_view category, int seconds, int run, int reset = 0) {
    return stageLine(category,
                     fmt::format(R"({}, "n_run": {}, "n_reset": {})", seconds, run, reset));
}

std::string simulationLine(double seconds) {
    return timerLine("Application runner", seconds, "null", "RUNNING");
}

std::string slowExtraction() {
    return stageLine("WAITING", "1") + stageLine("RUN_LOOP", "9") + simulationLine(2) +
           timerLine("Buffer extractor", 5, "null", "EXTRACT_DATA");
}

} // namespace

void SpinnakerDiagnosisTest::budgetCoversAnyRangeOnce() {
    const TracePtr trace = traceOfLines(slowExtraction());
    const Diagnosis all = diagnosisOf(trace);
    QCOMPARE(partsOf(all), "simulation 2000|script 1000|Extracting Data 5000|unaccounted 2000|");
    QCOMPARE(all.budget.lost(), 7 * kSecond);
    QCOMPARE(all.pace.steady, 10 * kSecond);
    QCOMPARE(all.findings.at(0).name, "Buffer extractor");
    QCOMPARE(describeGain(all.findings.at(0)), "at most 2.0× faster");
    VERIFY_MENTIONS(all.verdict, "is unaccounted");
    QCOMPARE(partsOf(diagnosisOf(trace, {2 * kSecond, 4 * kSecond})),
             "simulation 1000|Extracting Data 1000|");
    QCOMPARE(diagnosisOf(trace, {20 * kSecond, 30 * kSecond}).budget.span, 0);
    QCOMPARE(partsOf(diagnosisOf(traceOfLines(stageLine("MAPPING", "1") + timerLine("Long", 3)))),
             "Other 1000|");
}

void SpinnakerDiagnosisTest::doubtLeadsAnyGain() {
    const Diagnosis diagnosis =
        diagnosisOf(traceOfLines(slowExtraction() + coreLine(1, 2, "Number_of_late_spikes", 3)));
    QCOMPARE(diagnosis.findings.at(0).name, "core 1,0,2");
    QVERIFY(diagnosis.findings.at(0).resultsInDoubt);
    QVERIFY(diagnosis.verdict.starts_with("The results are in doubt: spikes arrived late"));

    const Diagnosis killed =
        diagnosisOf(traceOfLines(slowExtraction() + stageLine("RUN_LOOP", "null")));
    QVERIFY(killed.unfinished);
    QCOMPARE(killed.findings.at(0).key, "unfinished");
}

void SpinnakerDiagnosisTest::findsEachTroubleCounter() {
    const Diagnosis diagnosis = diagnosisOf(traceOfLines(
        coreLine(0, 3, "Late spikes", 40) + coreLine(0, 3, "Number_of_late_spikes", 0) +
        coreLine(0, 3, "Invalid Master Pop hits", 7) + coreLine(0, 3, "invalid_key_count", 3)));
    VERIFY_MENTIONS(findingOf(diagnosis, "late_spikes").detail, "40 on 1 core");
    VERIFY_MENTIONS(findingOf(diagnosis, "invalid_master_pop_hits").detail, "7 on 1 core");
    QCOMPARE(diagnosis.findings.at(0).key, "invalid_key_count");
    QCOMPARE(findingOf(diagnosis, "number_of_late_spikes").key, "");
}

/// Each call takes 4 s, of which the simulation's timer has 1 s and the machine needs 0.5 s.
void SpinnakerDiagnosisTest::boundsTheGainOfLongerRuns() {
    std::string stages;
    std::string log;
    for (int run = 1; run <= 5; ++run) {
        stages += runStageLine("RUN_LOOP", 4, run) + simulationLine(1);
        log += logLine("01 00:00:00",
                       "Simulating for 50 1.0 ms timesteps using a hardware timestep of 10000 us");
    }
    QCOMPARE(findingOf(diagnosisOf(traceOfLines(stages)), "short_runs").cost, 12 * kSecond);
    const Finding finding = diagnosisOf(traceOfLines(stages + log)).findings.at(0);
    QCOMPARE(finding.cost, 14 * kSecond);
    QVERIFY(finding.bound);
    QCOMPARE(finding.speedup.value_or(0), 20.0 / 6);
}

void SpinnakerDiagnosisTest::tellsResetsFromContinuedRuns() {
    std::string lines;
    for (int run = 1; run <= 3; ++run)
        lines += runStageLine("LOADING", 5, run, run - 1) + timerLine("Loader", 5) +
                 runStageLine("RUN_LOOP", 2, run, run - 1) + simulationLine(1);
    const Diagnosis diagnosis = diagnosisOf(traceOfLines(lines));
    QCOMPARE(diagnosis.findings.at(0).key, "repeated_loading");
    QCOMPARE(diagnosis.findings.at(0).cost, 10 * kSecond);
    QCOMPARE(findingOf(diagnosis, "short_runs").key, "");
}

/// Twenty skipped timers are logged 1 s apart, in a stage of 30 s.
void SpinnakerDiagnosisTest::measuresSlowWritesFromTheLog() {
    std::string lines = stageLine("MAPPING", "30");
    for (int i = 0; i < 20; ++i)
        lines += timerLine("Report", 0, R"("it is off")") +
                 logLine(fmt::format("01 00:00:{:02}", i), "Report skipped as it is off");
    const Diagnosis diagnosis = diagnosisOf(traceOfLines(lines));
    QCOMPARE(diagnosis.findings.at(0).key, "provenance_writes");
    QCOMPARE(diagnosis.findings.at(0).cost, 20 * kSecond);
    QCOMPARE(findingOf(diagnosis, "unaccounted_time").cost, 10 * kSecond);
    QCOMPARE(findingOf(diagnosis, "unaccounted_time").evidence, Evidence::None);
}

void SpinnakerDiagnosisTest::admitsWhatItCannotExplain() {
    const auto verdictOf = [](const char* stageSeconds) {
        return diagnosisOf(traceOfLines(stageLine("RUN_LOOP", stageSeconds) + simulationLine(10)))
            .verdict;
    };
    VERIFY_MENTIONS(verdictOf("100"), "to see what the unaccounted time is, profile the script");
    VERIFY_MENTIONS(verdictOf("10"), "No counters say whether spikes were lost; nothing in the");
}

void SpinnakerDiagnosisTest::usualSetUpIsNoWarning() {
    const auto firstFinding = [](int seconds) {
        return diagnosisOf(traceOfLines(stageLine("MAPPING", std::to_string(seconds)) +
                                        timerLine("Placer", seconds) + stageLine("RUN_LOOP", "20") +
                                        simulationLine(20)))
            .findings.at(0);
    };
    QCOMPARE(firstFinding(10).name, "Placer");
    QCOMPARE(firstFinding(10).severity, Finding::Severity::Information);
    QCOMPARE(firstFinding(600).severity, Finding::Severity::Problem);
}

void SpinnakerDiagnosisTest::takesCountersOfTheResetsInRange() {
    const TracePtr trace =
        traceOfLines(runStageLine("RUN_LOOP", 5, 1, 0) + runStageLine("RUN_LOOP", 5, 2, 1) +
                     routerLine(0, "RunReinjection_Overflows", 9, 0) +
                     routerLine(0, "RunReinjection_Overflows", 0, 1));
    QVERIFY(diagnosisOf(trace, {kSecond, 2 * kSecond}).findings.at(0).resultsInDoubt);
    QVERIFY(!diagnosisOf(trace, {6 * kSecond, 9 * kSecond}).findings.at(0).resultsInDoubt);
}

void SpinnakerDiagnosisTest::scriptsAreSeparateRuns() {
    const Scratch scratch;
    recordLines(scratch.path("a/report"), slowExtraction() + coreLine(0, 1, "Skipped synapses", 1));
    recordLines(scratch.path("b/report"), stageLine("RUN_LOOP", "3") + simulationLine(3));
    const TracePtr trace = openProvenance(scratch.path());
    const std::vector<Diagnosis> runs = diagnoseRuns(trace);
    QCOMPARE(runs.size(), 2U);
    QCOMPARE(partsOf(runs[1]), "simulation 3000|");
    QVERIFY(!runs[1].findings.at(0).resultsInDoubt);
    const Link link = runs[0].findings.at(0).link.value_or(Link{});
    QCOMPARE(sectionOf<HeatMap>(panelOf(trace, link.panel, link.settings), "map").cells.at(0), 1.0);
}

void SpinnakerDiagnosisTest::panelShowsTheSameFindings() {
    const TracePtr trace = traceOfLines(slowExtraction() + routerLine(0, "RunError status", 4));
    const auto textOf = [](const std::vector<Finding>& findings) {
        std::string text;
        for (const Finding& finding : findings)
            text +=
                fmt::format("{}: {} {}\n", finding.title, finding.detail, describeGain(finding));
        return text;
    };
    QCOMPARE(textOf(sectionOf<Findings>(panelOf(trace, "findings"), "findings").entries),
             textOf(diagnosisOf(trace).findings));
}

void SpinnakerDiagnosisTest::judgesTheSamples() {
    REQUIRE_SHARED();
    const auto sample = [](const std::string& name) {
        return diagnosisOf(openProvenance(sharedPath("samples/spinnaker/" + name)));
    };
    const Diagnosis manyRuns = sample("real-hardware-120-runs");
    QCOMPARE(qRound(100 * manyRuns.budget.shareOf("unaccounted")), 71);
    QCOMPARE(manyRuns.findings.at(0).key, "short_runs");
    QCOMPARE(manyRuns.findings.at(1).key, "provenance_writes");
    for (const char* healthy : {"simulated-healthy", "real-tables-2021"})
        QCOMPARE(sample(healthy).findings.at(0).severity, Finding::Severity::Information);
    for (const char* broken : {"simulated-congested-resets", "simulated-v71-killed",
                               "real-failed-mapping", "real-flat-2021"})
        QVERIFY2(sample(broken).findings.at(0).resultsInDoubt, broken);
}

QTEST_GUILESS_MAIN(SpinnakerDiagnosisTest)
#include "spinnaker_diagnosis_test.moc"
