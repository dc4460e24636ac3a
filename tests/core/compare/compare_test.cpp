#include "core/compare/compare_table.h"
#include "core/compare/compare_text.h"
#include "core/compare/gate.h"
#include "core/import/producers/kindred_names.h"
#include "core/load/loader.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QRegularExpression>
#include <QTest>
#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

class CompareTest : public QObject {
    Q_OBJECT

    /// Names with their microseconds, one after another.
    using Calls = std::vector<std::pair<std::string, int>>;

    static std::string slice(std::string_view name, int start, int duration,
                             std::string_view more = R"("pid":1,"tid":1)") {
        return fmt::format(R"({{"ph":"X","name":"{}","ts":{},"dur":{},{}}},)", name, start,
                           duration, more);
    }
    static std::string inTurn(const Calls& calls, int& now) {
        std::string events;
        for (const auto& [name, duration] : calls)
            events += slice(name, std::exchange(now, now + duration), duration);
        return events;
    }
    static std::string inTurn(const Calls& calls) {
        int now = 0;
        return inTurn(calls, now);
    }
    /// `startUp`, and then steps that each make `calls`, all inside "main".
    static std::string inSteps(const Calls& startUp, int steps, const Calls& calls,
                               int firstNumber = 0) {
        int now = 0;
        std::string events = inTurn(startUp, now);
        for (int step = 0; step < steps; ++step) {
            const int start = now++;
            events += inTurn(calls, now);
            ++now;
            events += slice(fmt::format("ProfilerStep#{}", firstNumber + step), start, now - start,
                            R"("pid":1,"tid":1,"cat":"user_annotation")");
        }
        return events + slice("main", 0, now);
    }

    static TracePtr load(const std::string& path) { return loadTrace({{path}}); }
    static Comparison compareFiles(const std::string& a, const std::string& b,
                                   bool normalise = true) {
        const TracePtr baseline = load(a);
        return compareTraces(baseline, load(b), {baseline->rule.threshold, normalise});
    }
    std::string fileOf(const std::string& name, std::string events) const {
        if (!events.empty())
            events.pop_back();
        return m_scratch.write(name, R"({"traceEvents":[)" + events + "]}");
    }
    Comparison compare(const std::string& a, const std::string& b, bool normalise = true) const {
        return compareFiles(fileOf("a.json", a), fileOf("b.json", b), normalise);
    }
    static std::vector<std::string> failures(const Comparison& comparison) {
        return applyGate(comparison, 10).regressions;
    }
    static const ComparedName& rowOf(const Comparison& comparison, std::string_view name) {
        const auto row = std::ranges::find(comparison.rows, name, &ComparedName::name);
        if (row == comparison.rows.end())
            throw std::runtime_error("no row for " + std::string(name));
        return *row;
    }
    static bool budgetAddsUp(const Comparison& comparison) {
        Nanos a = 0;
        Nanos b = 0;
        for (const BudgetChange& part : comparison.budget) {
            a += part.a;
            b += part.b;
        }
        return a == comparison.a.timePerUnit && b == comparison.b.timePerUnit;
    }

    Scratch m_scratch;

private slots:
    void biggestRegressionFirstWithNewAndVanished() {
        const Comparison result =
            compare(inTurn({{"gone", 300}, {"slow", 100}, {"fast", 90}, {"same", 7}}),
                    inTurn({{"slow", 900}, {"fast", 10}, {"same", 7}, {"added", 200}}));
        std::string rows;
        for (const ComparedName& row : result.rows)
            rows += row.name + ':' + std::string(verdictName(row.verdict)) + ' ';
        QCOMPARE(rows.c_str(), "slow:slower added:new same:same fast:faster gone:vanished ");
        const Table table = withSignedChanges(comparisonTable(result));
        QCOMPARE(std::get<std::string>(table.rows[0][4]).c_str(), "+800 µs");
        QCOMPARE(std::get<std::string>(table.rows[1][5]).c_str(), "");
        QVERIFY(budgetAddsUp(result));
    }

    void aParentDoesNotRepeatItsChildAndLinesMayMove() {
        const Comparison result =
            compare(slice("train.py(10): run", 0, 1000) + slice("net.py(5): solve", 100, 400),
                    slice("train.py(12): run", 0, 1500) + slice("net.py(7): solve", 100, 900));
        QCOMPARE(result.rows.size(), 2U);
        QCOMPARE(result.rows[0].name.c_str(), "net.py: solve");
        QCOMPARE(result.rows[0].cost.difference(), 500'000);
        QCOMPARE(result.rows[1].cost.difference(), 0);
        QCOMPARE(result.rows[1].total.difference(), 500'000);
    }

    void theGateIsStrictWithoutNoiseAndIgnoresSmallNames() {
        const auto against = [&](const Calls& calls) {
            return failures(
                compare(inTurn({{"big", 10'000}, {"mid", 1000}, {"tiny", 20}}), inTurn(calls)));
        };
        QVERIFY(against({{"big", 10'000}, {"mid", 1100}, {"tiny", 90}}).empty());
        const auto mid = against({{"big", 10'000}, {"mid", 1101}, {"tiny", 20}});
        QVERIFY(mid.size() == 1 && mid[0].starts_with("mid:"));
        QCOMPARE(against({{"big", 10'000}, {"mid", 1000}, {"added", 500}}).size(), 1U);
        const auto length = failures(compare(slice("a", 0, 100) + slice("b", 100, 100),
                                             slice("a", 0, 100) + slice("b", 150, 100)));
        QVERIFY(length.size() == 1 && length[0].starts_with("the job's time"));
    }

    void onlyTheStepsAreScaled() {
        const Calls step{{"track", 1000}, {"write", 200}};
        const std::string few = inSteps({{"start", 30'000}}, 5, step, 7);
        const std::string many = inSteps({{"start", 30'000}}, 15, step);
        for (const Comparison& result : {compare(few, many), compare(many, few)}) {
            QCOMPARE(result.headline().a, 1'202'000);
            QCOMPARE(result.headline().b, 1'202'000);
            QCOMPARE(result.b.apart.startUp, 30 * kMillisecond);
            QVERIFY(failures(result).empty() && budgetAddsUp(result));
            for (const ComparedName& row : result.rows)
                QVERIFY2(row.verdict == Verdict::Same, row.name.c_str());
        }
        QVERIFY(!failures(compare(few, many, false)).empty());
        const Comparison slowStart = compare(many, inSteps({{"start", 60'000}}, 5, step));
        QCOMPARE(slowStart.headline().difference(), 0);
        QVERIFY(std::ranges::any_of(failures(slowStart), [](const std::string& sentence) {
            return sentence.starts_with("start in start-up");
        }));
    }

    void aDoubledNameFailsThoughTheStepHardlyMoves() {
        const auto found = failures(compare(inSteps({}, 3, {{"solve", 950}, {"pack", 50}}),
                                            inSteps({}, 6, {{"solve", 950}, {"pack", 100}})));
        QVERIFY(found.size() == 1 && found[0].starts_with("pack:"));
    }

    void aRunThatEndedEarlyNeverPasses() {
        const std::string whole = inTurn(Calls(100, {"work", 1000}));
        const std::string start = inTurn(Calls(3, {"work", 1000}));
        const auto endOf = [&](const std::string& b) {
            const Comparison result = compareFiles(fileOf("whole.json", whole), b);
            const std::vector<std::string> found = applyGate(result, 1e9).regressions;
            return found.size() == 1 && found[0] + '.' == describeHeadline(result)
                       ? QString::fromStdString(found[0]).section(':', 0, 0)
                       : QString("passes");
        };
        const std::string open =
            R"({"ph":"B","name":"pthread_cond_wait","ts":3000,"pid":1,"tid":1},)";
        QCOMPARE(endOf(fileOf("empty.json", "")), "B is empty");
        QCOMPARE(endOf(fileOf("died.json", start + open)), "B is cut short");
        QCOMPARE(endOf(fileOf("stopped.json", start)), "B is cut short");
        QCOMPARE(endOf(m_scratch.write("cut.json", '[' + whole.substr(0, whole.size() - 9))),
                 "B is cut short");
        const std::string packed = gzipped('[' + whole);
        QCOMPARE(endOf(m_scratch.write("cut.json.gz", packed.substr(0, packed.size() - 30))),
                 "B is cut short");
        QCOMPARE(endOf(fileOf("hung.json",
                              start + open + slice("tick", 600'000'000, 1, R"("pid":1,"tid":2)"))),
                 "B hung");
        QCOMPARE(endOf(fileOf("quick.json", inTurn(Calls(100, {"work", 30})))), "passes");
    }

    void aRunThatStopsBetweenEventsIsCutShort() {
        const Calls step{{"load", 100}, {"solve", 900}};
        const std::string whole = inSteps({}, 20, step);
        const std::string few = inSteps({}, 8, step);
        const auto endOf = [&](const std::string& b) {
            const Comparison result = compareFiles(fileOf("whole.json", whole), b);
            return QString::fromStdString(result.b.earlyEnd.value_or(EarlyEnd()).phrase);
        };
        QCOMPARE(endOf(fileOf("few.json", few)), "");
        QCOMPARE(endOf(fileOf("saved.json", few + slice("save", 9000, 100))), "");
        QCOMPARE(endOf(fileOf("stopped.json", few + slice("load", 9000, 100))),
                 "is cut short: it stops inside a step");
        QCOMPARE(endOf(m_scratch.write("open.json", '[' + few)),
                 "is cut short: its list of events is not closed, and A's is");
    }

    void aRunThatNeverReachesTheEndingIsCutShort() {
        const auto run = [](int calls, int each, const Calls& ending) {
            Calls all(calls, {"work", each});
            all.insert(all.end(), ending.begin(), ending.end());
            return inTurn(all);
        };
        const std::string whole = run(100, 1000, {{"save", 5000}});
        const Comparison stopped = compare(whole, run(80, 1000, {}));
        QVERIFY(describeHeadline(stopped).ends_with("without “save”, which ends A."));
        QVERIFY(!compare(whole, run(80, 1000, {{"save", 5000}})).b.earlyEnd);
        QVERIFY(!compare(whole, run(80, 1000, {{"store", 5000}})).b.earlyEnd);
        QVERIFY(!compare(whole, run(100, 600, {})).b.earlyEnd);
    }

    void aNewNameMayReplaceOneThatIsGone() {
        const std::string before = inTurn({{"big", 10'000}, {"sort", 1000}});
        QVERIFY(failures(compare(before, inTurn({{"big", 10'000}, {"radix", 900}}))).empty());
        const auto found = failures(compare(before, inTurn({{"big", 10'000}, {"radix", 1500}})));
        QVERIFY(found.size() == 1 && found[0].starts_with("radix:"));
    }

    void numberedRangesMeet() {
        const Comparison result =
            compare(inTurn({{"batch 1", 100}, {"batch 2", 100}, {"phase 1", 50}, {"phase 2", 50}}),
                    inTurn({{"batch 8", 300}, {"batch 9", 300}, {"phase 1", 50}, {"phase 2", 50}}));
        QCOMPARE(result.rows.size(), 3U);
        QCOMPARE(rowOf(result, "batch *").total.difference(), 400'000);
    }

    void vendorsNamesMeet() {
        const auto isKin = [](const char* a, const char* b, bool isOnDevice) {
            return withoutVendor(a, isOnDevice) == withoutVendor(b, isOnDevice);
        };
        QVERIFY(isKin("cudaLaunchKernelExC", "hipExtModuleLaunchKernel", false));
        QVERIFY(isKin("cudaMemcpyAsync", "hipMemcpyWithStream", false));
        QVERIFY(isKin("cuMemAlloc_v2", "hipMalloc", false));
        QVERIFY(isKin("cudaGetDeviceProperties_v2", "hipGetDevicePropertiesR0600", false));
        QVERIFY(!isKin("cudaStreamSynchronize", "hipDeviceSynchronize", false));
        QVERIFY(isKin("Memcpy HtoD (Pinned -> Device)", "MEMORY_COPY_HOST_TO_DEVICE", true));
        QVERIFY(isKin("Memcpy DtoH (Device -> Pageable)", "CopyDeviceToHost", true));
        QVERIFY(!isKin("Memcpy DtoH (Device -> Pageable)", "CopyHostToDevice", true));
        QVERIFY(isKin("Memset (Device)", "FillBuffer", true));
    }

    void oneProgramComparesAcrossProfilersAndVendors() {
        REQUIRE_SHARED();
        const Comparison result =
            compareFiles(sharedPath("samples/nsight/2023.4-hip-on-cuda.sqlite.gz"),
                         sharedPath("samples/rocpd/made-calls-and-copies.db.gz"));
        QVERIFY(!result.b.earlyEnd && budgetAddsUp(result));
        const ComparedName& kernel = result.rows.at(0);
        QVERIFY2(kernel.name.starts_with("mat_mult"), kernel.name.c_str());
        QVERIFY(kernel.a.count == 1 && kernel.b.count == 1 && kernel.verdict == Verdict::Slower);
        QCOMPARE(rowOf(result, "cudaLaunchKernel / hipLaunchKernel").b.count, 1U);
        QVERIFY(failures(result).at(0).starts_with("the job's time") ||
                failures(result).at(0).starts_with("mat_mult"));
        // The runtime's first call takes 243 ms, before the GPU has any work.
        QVERIFY(result.b.apart.startUp > 243 * kMillisecond);
    }

    void aRunWithoutAGpuMeetsTheWholeOfOneWithIt() {
        const std::string start = slice("load", 0, 9000);
        const std::string_view call = R"("pid":1,"tid":1,"cat":"cuda_runtime")";
        const std::string onGpu = start + slice("cudaLaunchKernel", 9000, 10, call) +
                                  slice("solve", 9020, 480, R"("pid":0,"tid":7,"cat":"kernel")");
        const Comparison ported = compare(start + slice("solve", 9000, 1000), onGpu);
        QCOMPARE(ported.a.timePerUnit, 10'000 * kMicrosecond);
        QCOMPARE(ported.b.timePerUnit, 9500 * kMicrosecond);
        QCOMPARE(ported.b.apart.startUp, 0);
        QVERIFY(budgetAddsUp(ported));
        const Comparison cut = compare(onGpu, start + slice("cudaGetDevice", 9000, 500, call));
        QVERIFY(cut.b.earlyEnd && cut.b.earlyEnd->phrase.ends_with("has no kernel"));
    }

    void aRunThatTakesNoTimeIsEmpty() {
        const auto found = failures(compare(inTurn(Calls(5, {"work", 1000})), slice("work", 0, 0)));
        QVERIFY(found.size() == 1 && found[0].starts_with("B is empty"));
    }

    void aLongNewWarmUpFails() {
        const auto withFirstStep = [](int first) {
            std::string events;
            for (int step = 0, now = 0; step < 10; ++step) {
                const int duration = step == 0 ? first : 1000 + step;
                events += slice(fmt::format("ProfilerStep#{}", step), now, duration,
                                R"("pid":1,"tid":1,"cat":"user_annotation")");
                events += slice("work", now + 1, duration - 2);
                now += duration;
            }
            return events;
        };
        const auto found = failures(compare(withFirstStep(1000), withFirstStep(50'000)));
        QVERIFY(found.size() == 1 && found[0].starts_with("the warm-up"));
        QVERIFY(failures(compare(withFirstStep(1400), withFirstStep(1600))).empty());
        QVERIFY(failures(compare(withFirstStep(40'000), withFirstStep(50'000))).empty());
    }

    void killedAndHungJobsAreCalledThat() {
        REQUIRE_SHARED();
        const auto endOf = [](const char* a, const char* b) {
            const Comparison result = compareFiles(sharedPath(a), sharedPath(b));
            return QString::fromStdString(result.b.earlyEnd.value_or(EarlyEnd()).key);
        };
        const char* log = "samples/recorded/cmssw/serial-module.log.gz";
        QCOMPARE(endOf(log, "samples/recorded/cmssw/killed.log.gz"), "cut_short");
        QCOMPARE(endOf(log, "cases/cmssw/hang.log"), "hung");
        QCOMPARE(endOf("cases/compare/full.json", "cases/threads/hang.json"), "hung");
        QCOMPARE(endOf("samples/recorded/darshan/re-reads/slow/job.darshan",
                       "cases/darshan/killed-job.darshan.gz"),
                 "cut_short");
    }

    void runsOnDifferentGpusMeetByOperator() {
        REQUIRE_SHARED();
        const Comparison result =
            compareFiles(sharedPath("samples/chrome-trace/diagnosis/bert-h100.json.gz"),
                         sharedPath("samples/chrome-trace/diagnosis/bert-mi300.json.gz"));
        QVERIFY(std::abs(result.headline().ratio().value() + 0.095) < 0.005);
        QVERIFY(budgetAddsUp(result));
        Change onGpu;
        for (const ComparedName& row : result.rows) {
            if (row.where == kOnDevice && row.name.starts_with("aten::addmm")) {
                QVERIFY(row.a.count > 0 && row.b.count > 0);
                onGpu = {onGpu.a + row.total.a, onGpu.b + row.total.b};
            }
        }
        // These are the sums of the four matrix kernels in each file.
        QCOMPARE(onGpu.a, 197'598);
        QCOMPARE(onGpu.b, 174'130);
        QVERIFY(rowOf(result, "aten::addmm").total.difference() < 0);
        QCOMPARE(rowOf(result, "cudaLaunchKernel / hipLaunchKernel").a.count, 60U);
    }

    void theCallersOfARegressionAreNotInDoubt() {
        const Comparison result =
            compareFiles(sourcePath("tests/core/threads/recorded/loader.fixed.json.gz"),
                         sourcePath("tests/core/threads/recorded/loader.json.gz"));
        const GateResult gate = applyGate(result, 10);
        QVERIFY(!gate.regressions.empty());
        QVERIFY2(gate.doubts.empty(), gate.doubts.empty() ? "" : gate.doubts.front().c_str());
    }

    void theLargestGrowthIsNamedEvenWithinItsSpread() {
        const Comparison result =
            compare(inTurn({{"copy", 100}, {"copy", 170}, {"copy", 180}, {"launch", 100}}),
                    inTurn({{"copy", 8000}, {"copy", 120}, {"copy", 8000}, {"launch", 600}}));
        QVERIFY(rowOf(result, "copy").verdict == Verdict::WithinSpread);
        const std::string text = describeCauses(result);
        QVERIFY2(text.starts_with("What grew most: “copy” (+15.67 ms), though its times vary too "
                                  "much to be sure. Next: “launch” (+500 µs)."),
                 text.c_str());
    }

    void aTemporaryFolderIsLeftOutVisibly() {
        const Comparison result = compare(inTurn({{"run (/tmp/a1/service.py:24)", 100}}),
                                          inTurn({{"run (/tmp/b2/service.py:25)", 200}}));
        QVERIFY(rowOf(result, "run (/tmp/…/service.py)").verdict == Verdict::Slower);
    }

    void recordedPairsGiveTheirRatioAndCause() {
        REQUIRE_SHARED();
        const std::string folder = sharedPath("samples/recorded/");
        int pairs = 0;
        for (const QString& line :
             QString::fromStdString(readFile(folder + "truth.tsv")).split('\n').mid(1)) {
            const QStringList fields = line.split('\t');
            if (fields.size() < 8 || fields[2] == "-")
                continue;
            ++pairs;
            const Comparison result =
                compareFiles(folder + fields[2].toStdString(), folder + fields[1].toStdString());
            const std::string context =
                fields[1].toStdString() + ": " + describeHeadline(result) + describeCauses(result);
            const double ratio = result.headline().b / result.headline().a;
            QVERIFY2(std::abs(ratio / (fields[5].toDouble() / fields[6].toDouble()) - 1) < 0.1,
                     context.c_str());
            // A cause that is several modules has a row for each.
            const qsizetype culprits = fields[3].startsWith("three modules") ? 3
                                       : fields[3].contains("are both")      ? 2
                                                                             : 1;
            QString first;
            for (qsizetype row = 0; row < culprits; ++row) {
                first += QString::fromStdString(result.rows.at(row).name) + ' ';
                QVERIFY2(culprits == 1 || (result.rows[row].verdict == Verdict::Slower &&
                                           result.rows[row].b.count > 0),
                         context.c_str());
            }
            QVERIFY2(first.contains(QRegularExpression(fields[4])), context.c_str());
            QVERIFY2(budgetAddsUp(result) && !result.b.earlyEnd && !failures(result).empty(),
                     context.c_str());
        }
        QVERIFY(pairs >= 20);
    }
};

QTEST_GUILESS_MAIN(CompareTest)
#include "compare_test.moc"
