#include "core/diagnosis/diagnosis_tables.h"
#include "core/formats/answers.h"
#include "core/formats/slice_explanation.h"
#include "core/load/loader.h"
#include "core/model/building/merge.h"
#include "tests/core/cmssw/framework_simulation.h"
#include "tests/core/cmssw/logs.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class CmsswDiagnosisTest : public QObject {
    Q_OBJECT
private slots:
    void predictsRecordedGains_data();
    void predictsRecordedGains();
    void findsNothingLeftOfAFixedCause();
    void predictsGainsThatNoRecordedRunHas_data();
    void predictsGainsThatNoRecordedRunHas();
    void leavesHealthyJobsAlone();
    void predictsOtherSizes();
    void samplesALongLog();
    void explainsAnIdleStream();
    void tellsAKilledJobFromDroppedLines();
    void keepsJobsApart();
    void namesTheJobsOfOneFile();
    void givesNoGainForAStretchThatIsAllLost();
};

namespace {

TracePtr recordedLog(const std::string& name) {
    return loadTrace(
        {.paths = {sourcePath(name == "demo" ? "resources/cmssw-demo.log"
                                             : "tests/core/cmssw/recorded/" + name + ".log.gz")}});
}

TracePtr simulatedLog(const FrameworkSimulation& simulation) {
    return std::make_shared<const Trace>(readLog(simulation.log()));
}

Diagnosis checkedDiagnosis(const TracePtr& trace, TimeRange range = TimeRange::all()) {
    Diagnosis diagnosis = diagnoseRuns(trace, range).at(0);
    const Budget& budget = diagnosis.budget;
    if (budget.total() != budget.span * static_cast<Nanos>(budget.resources))
        throw Error("the budget does not add up");
    return diagnosis;
}

template <class Content = Table>
Content limitsSection(const TracePtr& trace, std::string_view key) {
    for (const Panel& panel : cmsswFormat().panels(trace, {})) {
        for (const Section& section :
             panel.key == "limits" ? panel.compute({}, {}).sections : std::vector<Section>()) {
            if (section.key == key)
                return std::get<Content>(section.content);
        }
    }
    throw Error("no such section");
}

/// A healthy job: a random graph of modules, with a serial module and a read too small to matter.
FrameworkJob randomJob(std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) {
        return low + static_cast<int>(random() % (high - low + 1));
    };
    FrameworkJob job{.seed = seed, .threads = between(4, 14)};
    job.streams = job.threads;
    job.events = job.streams * between(12, 20);
    const int width = between(1, 5);
    const double scale = between(1, 20) / 2.0;
    for (int id = 0, count = between(10, 22); id < count; ++id) {
        FrameworkModule module{fmt::format("m{}", id), scale * between(2, 20)};
        for (int inputs = id < width ? 0 : between(1, 2); inputs > 0; --inputs)
            module.inputs.push_back(static_cast<std::size_t>(id - between(1, width)));
        job.modules.push_back(module);
    }
    job.modules[0].read = scale / 4;
    job.modules.push_back({"small", scale / 2, {job.modules.size() - 1}, "small"});
    std::swap(job.modules[1].label, job.modules[between(1, 9)].label);
    return job;
}

/// A job with a planted limit, the same with only that fixed, and the finding that should lead.
struct PlantedLimit {
    FrameworkJob slow;
    FrameworkJob fixed;
    std::string key;
    std::string name;
};

PlantedLimit plantLimit(std::uint32_t seed, const std::string& kind) {
    FrameworkJob job = randomJob(seed);
    double work = 0;
    for (const FrameworkModule& module : job.modules)
        work += module.run;
    // The planted limit allows one event in this many milliseconds.
    const double pace = work / job.threads * (2 + seed % 4 * 0.5);
    const std::size_t at = 2 + seed % 5;
    PlantedLimit planted{job, job, "serial_module", job.modules[at].label};
    FrameworkJob& slow = planted.slow;
    FrameworkJob& fixed = planted.fixed;
    const auto makeSerial = [&](std::size_t id, double time, const std::string& resource) {
        fixed.modules[id].run = slow.modules[id].run = time;
        slow.modules[id].resource = resource;
    };
    if (kind == "a serial module") {
        makeSerial(at, pace, "a");
    } else if (kind == "a module limited to two calls") {
        makeSerial(at, pace * 2, "a");
        slow.modules[at].concurrency = 2;
    } else if (kind == "delayed reads and a serial module") {
        makeSerial(at, pace * 1.2, "a");
        std::tie(slow.modules[0].read, fixed.modules[0].read) = std::pair(pace * 1.15, 0.0);
        planted.key = "several_limits";
    } else if (kind == "threads and a serial module") {
        // Alone, the module allows about the rate that a third of the threads do.
        slow.threads = std::max(2, job.threads / 3);
        makeSerial(at, work / slow.threads, "a");
        planted.key = "several_limits";
    } else if (kind == "external work and a serial module") {
        makeSerial(at, pace * 1.2, "a");
        slow.modules[at + 3].external = pace * job.streams;
        fixed.modules[at + 3].external = 0.1;
        planted.key = "several_limits";
    } else if (kind == "a source that is slow in its calls") {
        slow.source = pace;
        planted.key = "slow_source";
        planted.name = "source";
    }
    return planted;
}

} // namespace

void CmsswDiagnosisTest::predictsRecordedGains_data() {
    QTest::addColumn<QString>("finding");
    QTest::addColumn<double>("measured");
    const auto row = [](const char* log, const char* finding, double measured) {
        QTest::newRow(log) << finding << measured;
    };
    row("demo", "serial_module: legacyTracker", 1.88);
    row("short-serial-calls", "serial_module: quickFitter", 1.81);
    row("two-serial-modules", "several_limits: seedFinder, vertexFitter", 2.07);
    row("shared-resource", "shared_resource: fieldReader, calibReader, alignReader", 2.35);
    row("few-threads", "few_threads: threads", 3.04);
    row("external-work", "external_work: gpuTracks", 2.17);
    row("delayed-reads", "delayed_reads: out, pixelDigis, ecalDigis, stripDigis, hcalDigis", 2.13);
    row("slow-source", "slow_source: source", 2.08);
    row("lumi-boundaries", "lumi_boundaries: lumi boundaries", 1.27);
    row("slow-end-of-lumi", "boundary_module: lumiHarvester", 2.02);
}

void CmsswDiagnosisTest::predictsRecordedGains() {
    QFETCH(QString, finding);
    QFETCH(double, measured);
    const Diagnosis diagnosis = checkedDiagnosis(recordedLog(QTest::currentDataTag()));
    const Finding& first = diagnosis.findings.at(0);
    QCOMPARE(QString::fromStdString(first.key + ": " + first.name), finding);
    QVERIFY(!first.bound && first.link && !diagnosis.unfinished);
    QVERIFY2(std::abs(*first.speedup / measured - 1) < 0.05, diagnosis.verdict.c_str());
    QVERIFY(diagnosis.verdict.starts_with(first.title));
    QCOMPARE(diagnosis.pace.unit, "event");
    QCOMPARE(diagnosis.pace.startUp + diagnosis.pace.steady + diagnosis.pace.shutDown,
             diagnosis.budget.span);
}

void CmsswDiagnosisTest::findsNothingLeftOfAFixedCause() {
    REQUIRE_SHARED();
    QVERIFY(checkedDiagnosis(
                loadTrace({.paths = {sharedPath("samples/recorded/cmssw/healthy.log.gz")}}))
                .findings.empty());
    // Two of the fixed jobs keep a smaller limit, which is told in place of the planted one.
    const std::map<std::string, std::string> left{{"short-serial-calls", "few_streams"},
                                                  {"slow-end-of-lumi", "lumi_boundaries"}};
    for (const std::string name :
         {"delayed-reads", "external-work", "few-threads", "lumi-boundaries", "serial-module",
          "shared-resource", "short-serial-calls", "slow-end-of-lumi", "slow-source",
          "two-serial-modules"}) {
        const Diagnosis diagnosis = checkedDiagnosis(
            loadTrace({.paths = {sharedPath("samples/recorded/cmssw/" + name + ".fixed.log.gz")}}));
        for (const Finding& finding : diagnosis.findings)
            QVERIFY2(finding.severity == Finding::Severity::Information ||
                         (left.contains(name) && left.at(name) == finding.key),
                     (name + ": " + finding.title).c_str());
    }
}

void CmsswDiagnosisTest::predictsGainsThatNoRecordedRunHas_data() {
    QTest::addColumn<QString>("kind");
    for (const char* kind : {"a module limited to two calls", "a source that is slow in its calls",
                             "delayed reads and a serial module", "threads and a serial module",
                             "external work and a serial module"})
        QTest::newRow(kind) << kind;
}

void CmsswDiagnosisTest::predictsGainsThatNoRecordedRunHas() {
    QFETCH(QString, kind);
    for (std::uint32_t seed = 1; seed <= 12; ++seed) {
        const PlantedLimit planted = plantLimit(seed, kind.toStdString());
        // With few threads, two calls at once are hardly a limit.
        if (kind.contains("two calls") && planted.slow.threads < 8)
            continue;
        const FrameworkSimulation slow(planted.slow);
        const double measured = slow.seconds() / FrameworkSimulation(planted.fixed).seconds();
        const Diagnosis diagnosis = checkedDiagnosis(simulatedLog(slow));
        const Finding& first = diagnosis.findings.at(0);
        QVERIFY2(
            first.key == planted.key && first.name.find(planted.name) != std::string::npos &&
                !first.bound && std::abs(first.speedup.value_or(1) / measured - 1) < 0.06,
            fmt::format("seed {}, measured {:.2f}: {}", seed, measured, diagnosis.verdict).c_str());
    }
}

void CmsswDiagnosisTest::leavesHealthyJobsAlone() {
    for (std::uint32_t seed = 1; seed <= 20; ++seed) {
        const FrameworkJob job = randomJob(seed);
        const Diagnosis diagnosis = checkedDiagnosis(simulatedLog(FrameworkSimulation(job)));
        QVERIFY2(diagnosis.verdict.starts_with("No limit"), diagnosis.verdict.c_str());
        QCOMPARE(diagnosis.budget.resources, static_cast<std::uint64_t>(job.threads));
    }
}

void CmsswDiagnosisTest::predictsOtherSizes() {
    double worst = 0;
    for (std::uint32_t seed = 1; seed <= 4; ++seed) {
        FrameworkJob job = plantLimit(seed, "a serial module").slow;
        job.modules[2 + seed % 5].run /= 3;
        const auto chart =
            limitsSection<LineChart>(simulatedLog(FrameworkSimulation(job)), "sizing");
        QVERIFY(chart.x.size() >= 6);
        QCOMPARE(chart.series.at(2).name, "1 stream a thread");
        for (std::size_t i = 0; i < chart.x.size(); ++i) {
            job.threads = job.streams = static_cast<int>(chart.x[i]);
            const double measured = job.events / FrameworkSimulation(job).seconds();
            worst = std::max(worst, std::abs(chart.series[2].values[i] / measured - 1));
        }
    }
    qInfo("error %.1f%% at worst", 100 * worst);
    QVERIFY(worst < 0.15);

    const Table resources = limitsSection(recordedLog("demo"), "resources");
    QCOMPARE(resources.rows.at(0)[0], Value(std::string("legacyTracker")));
    QCOMPARE(resources.rows[0][5], Value(12.5)); // Its calls take 80.2 ms.
}

void CmsswDiagnosisTest::samplesALongLog() {
    PlantedLimit planted = plantLimit(1, "a serial module");
    planted.slow.events = planted.fixed.events = 1500;
    const double measured =
        FrameworkSimulation(planted.slow).seconds() / FrameworkSimulation(planted.fixed).seconds();
    planted.slow.events = 260'000 / static_cast<int>(planted.slow.modules.size());
    const Diagnosis diagnosis = checkedDiagnosis(simulatedLog(FrameworkSimulation(planted.slow)));
    QCOMPARE(diagnosis.pace.units, static_cast<std::uint64_t>(planted.slow.events));
    QCOMPARE(diagnosis.findings.at(0).name, planted.name);
    QVERIFY(!diagnosis.findings[0].bound);
    QVERIFY(std::abs(*diagnosis.findings[0].speedup / measured - 1) < 0.05);
}

void CmsswDiagnosisTest::explainsAnIdleStream() {
    const TracePtr trace = recordedLog("slow-end-of-lumi");
    const TimeRange boundary{520 * kMillisecond, 965 * kMillisecond};
    const Diagnosis diagnosis = checkedDiagnosis(trace, boundary);
    QCOMPARE(diagnosis.budget.span, boundary.length());
    QCOMPARE(diagnosis.findings.at(0).name, "lumiHarvester");
    QVERIFY(diagnosis.budget.shareOf("boundary") > 0.75);

    std::vector<Explanation> explained;
    const std::vector<Row>& rows = trace->lanes[0].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        rows[row].forEach(rows[row].touching(boundary), [&](const Slice&, std::size_t index) {
            Explanation why = explainSlice(*trace, {0, row, static_cast<std::uint32_t>(index)}, {});
            if (!why.sentence.empty())
                explained.push_back(std::move(why));
        });
    }
    QCOMPARE(explained.size(), 1U);
    for (const char* words :
         {"lumi 1 could not end", "400.2 ms, lumiHarvester ran in global end lumi"})
        QVERIFY2(explained[0].sentence.find(words) != std::string::npos,
                 explained[0].sentence.c_str());
    QCOMPARE(trace->name(trace->slice(explained[0].blamed.at(0)).label), "lumiHarvester");
}

void CmsswDiagnosisTest::tellsAKilledJobFromDroppedLines() {
    const Diagnosis killed = checkedDiagnosis(recordedLog("killed"));
    QVERIFY(killed.unfinished && killed.verdict.starts_with("The job was killed"));
    QCOMPARE(killed.budget.shareOf("shut-down"), 0.0);
    QCOMPARE(killed.findings.at(0).name, "legacyTracker");

    const TracePtr dropped = recordedLog("tracer-text-dropped-lines");
    QVERIFY(troubleIn(*dropped).contains("drops none x945"));
    const Diagnosis rough = checkedDiagnosis(dropped);
    QVERIFY(!rough.unfinished && rough.verdict.ends_with("dropped 945 lines."));

    const Diagnosis hung = checkedDiagnosis(std::make_shared<const Trace>(
        readRecords("E 0 1 1 1 0\nE 1 1 1 2 0\nM 0 1 0 12\np 1 2 20\nm 0 1 0 600000000\n")));
    QCOMPARE(hung.findings.at(0).name, "jets");
    QVERIFY(hung.verdict.starts_with("The job hung"));
}

void CmsswDiagnosisTest::keepsJobsApart() {
    const TracePtr first = recordedLog("demo");
    const TracePtr second = recordedLog("slow-source");
    const auto both = std::make_shared<const Trace>(mergeTraces({*first, *second}));
    const std::vector<Diagnosis> diagnoses = diagnoseRuns(both);
    QCOMPARE(diagnoses.size(), 2U);
    for (const Diagnosis& diagnosis : diagnoses) {
        const Diagnosis alone = checkedDiagnosis(diagnosis.pace.units == 180 ? first : second);
        QCOMPARE(diagnosis.verdict, alone.verdict);
        QCOMPARE(diagnosis.budget.span, alone.budget.span);
    }
    QCOMPARE(limitsSection(both, "resources").rows, limitsSection(first, "resources").rows);
    QCOMPARE(limitsSection(both, "resources_2").rows, limitsSection(second, "resources").rows);
}

void CmsswDiagnosisTest::namesTheJobsOfOneFile() {
    const Table table = runTable({{.source = "logs/both.log", .job = "both.log, job 2"},
                                  {.source = "logs/both.log", .job = "both.log, job 1"},
                                  {.source = "logs/one.log", .job = "one.log"}});
    QCOMPARE(std::get<std::string>(table.rows.at(0).at(0)), "logs/both.log, job 2");
    QCOMPARE(std::get<std::string>(table.rows.at(1).at(0)), "logs/both.log, job 1");
    QCOMPARE(std::get<std::string>(table.rows.at(2).at(0)), "logs/one.log");
}

void CmsswDiagnosisTest::givesNoGainForAStretchThatIsAllLost() {
    const TracePtr trace = recordedLog("slow-end-of-lumi");
    const Nanos begin = trace->start() + 1400 * kMillisecond;
    const Diagnosis held = checkedDiagnosis(trace, {begin, begin + 100 * kMillisecond});
    QCOMPARE(held.findings.at(0).name, "lumiHarvester");
    QVERIFY(!held.findings[0].speedup);
    QVERIFY(held.verdict.ends_with("All of this stretch is lost to that."));
}

QTEST_GUILESS_MAIN(CmsswDiagnosisTest)
#include "cmssw_diagnosis_test.moc"
