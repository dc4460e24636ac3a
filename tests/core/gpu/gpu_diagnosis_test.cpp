#include "core/formats/chrome/simulation.h"
#include "tests/core/gpu/gpu_answers.h"

#include <cmath>

using namespace stallview;
using namespace stallview::test;

namespace {

Diagnosis answerFor(const TracePtr& trace) {
    return diagnoseRuns(trace).front();
}

TracePtr realTrace(const std::string& name) {
    return loadTrace({.paths = {sharedPath("samples/chrome-trace/" + name + ".json.gz")}});
}

/// Each step has `hostWork` µs in the host's operator and then a kernel of `kernel` µs, for which
/// the host waits if `synchronises`.
std::string steadySteps(long hostWork, long kernel, bool synchronises, long firstStepExtra = 0) {
    std::string text;
    long host = 0;
    long device = 0;
    for (long step = 1; step <= 20; ++step) {
        const long start = host;
        const long work = hostWork + (step == 1 ? firstStepExtra : 0);
        text += complete("prepare", 1, host, work, "'cat':'cpu_op'") +
                launchCall(host + work, 2 * step);
        host += work + 2;
        device = std::max(device, host) + kernel;
        text += onGpu("kernel", "gemm", 7, device - kernel, kernel, 2 * step);
        if (synchronises) {
            text += complete("aten::item", 1, host, device - host + 1, "'cat':'cpu_op'") +
                    runtimeCall("cudaStreamSynchronize", host, device - host, 2 * step + 1);
            host = device + 1;
        }
        text += complete(fmt::format("ProfilerStep#{}", step), 1, start, host - start,
                         "'cat':'user_annotation'");
    }
    return text;
}

/// Twelve steps of a kernel and an all-reduce. The kernel takes 5 ms, or 8 ms on a rank that is
/// late in that step. At least one is in each step.
template <class IsLate>
std::vector<std::string> ranksInStep(int ranks, int worldSize, const IsLate& isLate,
                                     long collective = 100) {
    std::vector<std::string> files;
    files.reserve(static_cast<std::size_t>(ranks));
    for (int rank = 0; rank < ranks; ++rank) {
        std::string text = json(fmt::format(
            "{{'distributedInfo':{{'rank':{},'world_size':{}}},'traceEvents':[", rank, worldSize));
        for (int step = 0; step < 12; ++step) {
            const long start = 1 + step * (8000 + collective);
            const long work = isLate(rank, step) ? 8000 : 5000;
            text += onGpu("kernel", "gemm", 7, start, work);
            text += onGpu("kernel", "ncclKernel", 7, start + work, 8000 + collective - work, 0,
                          fmt::format(",'Process Group Name':'0','Seq':{}", step));
        }
        files.push_back(text + "{}]}");
    }
    return files;
}

/// Whether a finding's example lies in a row of the stall table.
bool linksToStall(const Trace& trace, const Finding& finding) {
    const StallSet set = findStalls(trace, trace.rule.threshold);
    return std::any_of(set.stalls.begin(), set.stalls.end(), [&](const Stall& stall) {
        return stall.lane == finding.link->lane &&
               stall.range().overlap(*finding.link->range) == finding.link->range->length();
    });
}

const Finding* findingOf(const Diagnosis& diagnosis, std::string_view key) {
    const auto found = std::find_if(diagnosis.findings.begin(), diagnosis.findings.end(),
                                    [key](const Finding& finding) { return finding.key == key; });
    return found == diagnosis.findings.end() ? nullptr : &*found;
}

} // namespace

class GpuDiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void theBudgetCoversTheStepsButNotTheTimeBetweenWindows() {
        const Diagnosis answer = answerFor(gpuCase("two-windows"));
        QCOMPARE(answer.budget.resources, 2U);
        QCOMPARE(answer.budget.total(), 48 * kMillisecond);
        QCOMPARE(answer.budget.parts.front().total, 26 * kMillisecond);
        COMPARE_TEXT(answer.findings.front().name, "rank 1");
    }

    void aCollectiveAfterTheLastKernelCounts() {
        const Finding first = answerFor(gpuCase("last-collective")).findings.front();
        COMPARE_TEXT(first.name, "rank 1");
        QCOMPARE(first.cost, 9 * kMillisecond);
    }

    void aLateRanksOwnCauseIsNoSecondFinding() {
        const Diagnosis answer = answerFor(gpuCase("custom-all-reduce"));
        QVERIFY(answer.findings.front().detail.ends_with("more than the others to “tokenize”."));
        QVERIFY(findingOf(answer, "host_work") == nullptr);
    }

    void theGainOfDroppingASynchronisationStopsAtTheNextLimit() {
        for (const auto& [hostWork, kernel] :
             {std::pair(3000L, 1000L), std::pair(1000L, 3000L), std::pair(2000L, 2000L)}) {
            const Diagnosis slow = answerFor(traceOfFiles({steadySteps(hostWork, kernel, true)}));
            const TracePtr fixed = traceOfFiles({steadySteps(hostWork, kernel, false)});
            const Finding* finding = findingOf(slow, "host_synchronisation");
            QVERIFY(finding != nullptr);
            COMPARE_TEXT(finding->name, "aten::item");
            const double gain = static_cast<double>(slow.budget.span) /
                                static_cast<double>(fixed->extent().length());
            QVERIFY2(std::abs(*finding->speedup / gain - 1) < 0.01,
                     fmt::format("{} for {}", *finding->speedup, gain).c_str());
        }
    }

    void ranksThatAreLateInTurnAreNoStragglers() {
        for (const int ranks : {2, 3, 4}) {
            const Diagnosis answer = answerFor(traceOfFiles(ranksInStep(
                ranks, ranks, [ranks](int rank, int step) { return rank == step % ranks; })));
            COMPARE_TEXT(answer.findings.front().key, "uneven_ranks");
            QVERIFY(findingOf(answer, "straggler") == nullptr);
        }
    }

    void ranksThatAreLateTogetherAreOneFinding() {
        const Diagnosis answer = answerFor(traceOfFiles(
            ranksInStep(8, 8, [](int rank, int step) { return rank == (step % 2 == 0 ? 2 : 6); })));
        COMPARE_TEXT(answer.findings.front().name, "rank 2, rank 6");
        QCOMPARE(answer.findings.front().cost, 36 * kMillisecond);
    }

    void theVerdictOnCommunicationSaysThatRanksAreMissing() {
        const Diagnosis answer = answerFor(traceOfFiles(ranksInStep(
            1, 8, [](int, int) { return true; }, 8000)));
        QVERIFY2(answer.verdict.find("Only 1 of the job's 8 ranks") != std::string::npos,
                 answer.verdict.c_str());
    }

    void aSynchronisationLinksToTheStallAfterIt() {
        const TracePtr trace = traceOfFiles({steadySteps(3000, 1000, true)});
        const Diagnosis answer = answerFor(trace);
        const Finding* finding = findingOf(answer, "host_synchronisation");
        QVERIFY(finding != nullptr && linksToStall(*trace, *finding));
        COMPARE_TEXT(
            trace->name(trace->slice(trace->findSlice(finding->link->slice).value()).label),
            "aten::item");
        QVERIFY(finding->detail.ends_with("other findings count it too."));
    }

    void onlyManyRangesThatDifferInNumbersShareAName() {
        std::string text = onGpu("kernel", "gemm", 7, 0, 10);
        long id = 0;
        long start = 10;
        const auto waitIn = [&](const std::string& name, long length) {
            text += complete(name, 1, start, length, "'cat':'user_annotation'") +
                    launchCall(start + length, ++id);
            text += onGpu("kernel", "gemm", 7, start + length + 10, 10, id);
            start += length + 20;
        };
        waitIn("phase 1", 1000);
        // The verdict names the range, whereas a stall is named after the innermost slice.
        text +=
            complete("<built-in function sleep>", 1, start + 1, 89'998, "'cat':'python_function'");
        waitIn("phase 2", 90'000);
        for (int read = 0; read < 32; ++read)
            waitIn(fmt::format("read {} {}", read / 4, read % 4), 1000);
        const TracePtr trace = traceOfFiles({text});
        COMPARE_TEXT(rowsOf(trace, "select name from wait group by name order by min(ts)"),
                     "phase 1;<built-in function sleep>;read * *;");
        COMPARE_TEXT(answerFor(trace).findings.front().name, "phase 2");
    }

    void slowLaunchesLinkToAStall() {
        REQUIRE_SHARED();
        const TracePtr trace = realTrace("diagnosis/bert-mi300");
        const Diagnosis answer = answerFor(trace);
        QVERIFY(linksToStall(*trace, answer.findings.front()));
        QVERIFY(findingOf(answer, "profiler_overhead")->name != "any");
        const TracePtr other = realTrace("diagnosis/bert-h100");
        QVERIFY(linksToStall(*other, answerFor(other).findings.front()));
    }

    void aStreamThatWasBusyBeforeTheRecordingPromisesNoGain() {
        for (const int stream : {7, 8}) {
            const Finding first =
                answerFor(traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, 10, 1) +
                                        launchCall(30, 2) +
                                        onGpu("kernel", "b", stream, 90'000, 1000, 2)}))
                    .findings.front();
            COMPARE_TEXT(first.key, "unexplained_delay");
            QCOMPARE(first.speedup.has_value(), stream == 7);
        }
    }

    void whatIsDoneOncePromisesNoGain_data() {
        QTest::addColumn<QString>("calls");
        QTest::addColumn<QString>("key");
        const auto row = [](const char* key, const std::string& calls) {
            QTest::newRow(key) << QString::fromStdString(calls) << key;
        };
        row("graph_capture", runtimeCall("hipStreamBeginCapture", 100, 2, 2) +
                                 complete("forward", 1, 110, 1'999'000, "'cat':'cpu_op'") +
                                 runtimeCall("hipStreamEndCapture", 1'999'900, 2, 3) +
                                 launchCall(1'999'990, 9));
        row("compilation", runtimeCall("cudaLaunchKernel", 100, 1'999'890, 9));
        row("memory_allocation",
            runtimeCall("cudaFree", 100, 1'999'000, 2) + launchCall(1'999'990, 9));
    }

    void whatIsDoneOncePromisesNoGain() {
        QFETCH(QString, calls);
        QFETCH(QString, key);
        const Diagnosis diagnosis = answerFor(
            traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, 10, 1) +
                          calls.toStdString() + onGpu("kernel", "b", 7, 2'000'000, 10, 9)}));
        QCOMPARE(std::ranges::count(diagnosis.findings, key.toStdString(), &Finding::key), 1);
        QVERIFY2(diagnosis.verdict.find("done once") != std::string::npos,
                 diagnosis.verdict.c_str());
        for (const Finding& finding : diagnosis.findings)
            QVERIFY2(finding.speedup.value_or(1) < 1.1, finding.key.c_str());
    }

    void aCopyCallOnAnIdleDeviceWaitsForNothing() {
        for (const long busy : {10, 8000}) {
            const Diagnosis diagnosis = answerFor(
                traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, busy, 1) +
                              runtimeCall("hipMemcpy", 100, 16'000, 2) +
                              onGpu("gpu_memcpy", "Memcpy HtoD", 7, 16'000, 90, 2) +
                              launchCall(16'110, 3) + onGpu("kernel", "a", 7, 16'120, 10, 3)}));
            COMPARE_TEXT(diagnosis.findings.front().key,
                         busy == 10 ? "host_work" : "host_synchronisation");
        }
    }

    void aSlowLaunchOfAKernelThatHasRunIsNoLoading() {
        const Diagnosis diagnosis =
            answerFor(traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, 10, 1) +
                                    runtimeCall("cudaLaunchKernel", 100, 99'890, 9) +
                                    onGpu("kernel", "a", 7, 100'000, 10, 9)}));
        COMPARE_TEXT(diagnosis.findings.front().key, "host_work");
    }

    void aDelayThatNothingExplainsBlamesNoSlice() {
        const TracePtr trace =
            traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, 10, 1) +
                          launchCall(30, 2) + onGpu("kernel", "b", 7, 90'000, 1000, 2)});
        const Stall stall = findStalls(*trace, trace->rule.threshold).stalls.at(0);
        QVERIFY(explainerOf(trace, {})->explain(stall, Explainer::Detail::Full).blamed.empty());
    }

    void aStallInUntracedCodeBlamesNoSliceBesideIt() {
        const TracePtr trace =
            traceOfFiles({launchCall(1, 1) + onGpu("kernel", "a", 7, 10, 10, 1) +
                          onGpu("gpu_memcpy", "Memcpy HtoD", 7, 25, 4) + launchCall(90'000, 2) +
                          onGpu("kernel", "b", 7, 90'010, 1000, 2)});
        const Stall stall = findStalls(*trace, trace->rule.threshold).stalls.at(0);
        const Explanation why = explainerOf(trace, {})->explain(stall, Explainer::Detail::Full);
        QVERIFY2(why.sentence.find("not traced") != std::string::npos, why.sentence.c_str());
        QVERIFY(why.blamed.empty());
    }

    void oneKernelInALongRunDoesNotLimitIt() {
        const Diagnosis answer = answerFor(
            traceOfFiles({complete("set up", 1, 0, 900'000, "'cat':'cpu_op'") +
                          launchCall(900'000, 1) + onGpu("kernel", "a", 7, 900'010, 10, 1)}));
        QVERIFY(findingOf(answer, "brief_gpu_use") != nullptr);
        QVERIFY2(answer.verdict.starts_with("The GPU is in use for only 10 µs") &&
                     answer.verdict.find("limit") == std::string::npos,
                 answer.verdict.c_str());
    }

    void numberedRangesAreOneCause() {
        std::string text;
        for (long round = 1; round <= 50; ++round)
            text += complete(fmt::format("read {}", round), 1, 2000 * round, 1000,
                             "'cat':'user_annotation'") +
                    launchCall(2000 * round + 1000, round) +
                    onGpu("kernel", "a", 7, 2000 * round + 1005, 995, round);
        const Finding first = answerFor(traceOfFiles({text})).findings.front();
        COMPARE_TEXT(first.key, "host_work");
        COMPARE_TEXT(first.name, "read *");
    }

    void theTimeOfLostKernelsIsNoGain() {
        const Diagnosis answer = answerFor(gpuCase("lost-kernels.json"));
        COMPARE_TEXT(answer.findings.front().key, "lost_kernels");
        QVERIFY2(answer.verdict.find("The profiler lost kernels") != std::string::npos,
                 answer.verdict.c_str());
    }

    void warmUpIsSetApart() {
        const Diagnosis answer = answerFor(traceOfFiles({steadySteps(10, 3000, true, 50'000)}));
        QCOMPARE(answer.pace.units, 19U);
        QVERIFY(findingOf(answer, "warm_up") != nullptr);
        QCOMPARE(answer.findings.front().severity, Finding::Severity::Information);
        QVERIFY(answer.budget.shareOf("warm-up") > 0.4);
        QVERIFY2(answer.verdict.find("99% of each step after the warm-up, so its kernels limit") !=
                     std::string::npos,
                 answer.verdict.c_str());
    }

    void aRangeHasItsOwnBudget() {
        const TracePtr trace = traceOfFiles({steadySteps(3000, 1000, true)});
        const Budget budget =
            diagnoseRuns(trace, {kMillisecond, 3500 * kMicrosecond}).front().budget;
        QCOMPARE(budget.total(), 2500 * kMicrosecond);
        QCOMPARE(budget.parts.front().total, 498 * kMicrosecond);
        QVERIFY(diagnoseRuns(trace, {-5, -1}).front().verdict.starts_with("No GPU"));
    }

    void aHostThatNeverReturnsIsAHang() {
        const Diagnosis answer = answerFor(
            traceOfFiles({launchCall(1, 1) + onGpu("kernel", "k", 7, 10, 10, 1) +
                          phased('B', "cudaStreamSynchronize", 1, 30, "'cat':'cuda_runtime'") +
                          complete("watchdog", 2, 0, 60'000'000)}));
        QVERIFY(answer.unfinished);
        COMPARE_TEXT(answer.findings.front().key, "hang");
    }

    void findsEachPlantedFault() {
        const std::pair<chrome::TrainingPlan, const char*> plans[] = {
            {{.slowLoader = true}, "data_loading"},
            {{.slowPython = true}, "host_work"},
            {{.largeCopies = true}, "exposed_transfer"},
            {{.slowNetwork = true}, "exposed_communication"},
            {{.slowRank = 2}, "straggler"}};
        for (const auto& [plan, key] : plans)
            COMPARE_TEXT(
                answerFor(traceOfFiles(chrome::simulateTraining(plan))).findings.front().key, key);
        QCOMPARE(answerFor(traceOfFiles(chrome::simulateTraining({}))).findings.front().severity,
                 Finding::Severity::Information);
    }

    void tellsAKernelsOperatorModuleAndRate() {
        const TracePtr trace =
            traceOfFiles({complete("ProfilerStep#3", 1, 0, 1000, "'cat':'user_annotation'") +
                          complete("nn.Module: Linear_4", 1, 10, 100, "'cat':'python_function'") +
                          complete("aten::mm", 1, 20, 50,
                                   "'cat':'cpu_op','args':{'Input Dims':[[1000,200],[200,500]]}") +
                          launchCall(30, 1) + onGpu("kernel", "gemm", 7, 40, 100, 1)});
        COMPARE_TEXT(
            rowsOf(trace,
                   "select name, shapes, host_ns, own_gpu_ns, own_idle_ns, tflops from operator"),
            "aten::mm|[1000, 200], [200, 500]|50000|100000|12000|2;");
        COMPARE_TEXT(rowsOf(trace, "select name, gpu_ns, idle_ns from module"),
                     "Linear|100000|22000;");
        std::string origin;
        for (const auto& [title, value] : explainerOf(trace, {})->originOf(*trace->findSlice(5)))
            origin += fmt::format("{}: {}; ", title, value);
        COMPARE_TEXT(origin, "Issued by: cudaLaunchKernel on Thread 1; Operator: aten::mm; Input "
                             "shapes: [1000, 200], "
                             "[200, 500]; Module: Linear_4; Step: ProfilerStep#3; ");
    }

    void listsCollectives() {
        const auto rank = [](int number, long start) {
            return json(fmt::format(
                       "{{'distributedInfo':{{'rank':{},'world_size':4}},'traceEvents':[",
                       number)) +
                   onGpu("kernel", "k", 7, 1, start - 1, 1) +
                   onGpu("kernel", "ncclKernel", 20, start, 1100 - start, 2,
                         ",'Collective name':'allreduce','Process Group Name':'5','Group "
                         "size':2,'Seq':1,'In msg nelems':250000,'dtype':'Float'") +
                   "{}]}";
        };
        const TracePtr trace = traceOfFiles({rank(0, 100), rank(1, 1000)});
        COMPARE_TEXT(rowsOf(trace, "select name, process_group, ranks, bytes, dur, bus_gb_per_s, "
                                   "skew_ns, last_rank from collective"),
                     "allreduce|5|2|1000000|100000|10|900000|rank 1;");
        QVERIFY(hasDiagnostic(*trace, "missing_ranks"));
    }

    void answersRealRuns_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("key");
        QTest::addColumn<int>("computePercent");
        QTest::newRow("BERT") << "diagnosis/bert-h100"
                              << "launch_bound" << 7;
        QTest::newRow("TimeSformer") << "diagnosis/timesformer-h100"
                                     << "host_work" << 40;
        QTest::newRow("vLLM with graphs") << "diagnosis/vllm-graphs"
                                          << "top_kernels" << 100;
        QTest::newRow("SGLang") << "diagnosis/sglang-decode"
                                << "unexplained_delay" << 2;
        QTest::newRow("ResNet-50") << "kineto-2021-resnet50-loader-bound"
                                   << "data_loading" << 56;
    }

    void answersRealRuns() {
        REQUIRE_SHARED();
        QFETCH(QString, file);
        QFETCH(QString, key);
        QFETCH(int, computePercent);
        const Diagnosis answer = answerFor(realTrace(file.toStdString()));
        COMPARE_TEXT(answer.findings.front().key, key.toStdString());
        QCOMPARE(std::lround(100 * answer.budget.shareOf("compute")), computePercent);
    }

    void operatorTimesOfARealRunAreThoseOfItsEvents() {
        REQUIRE_SHARED();
        COMPARE_TEXT(rowsOf(realTrace("diagnosis/bert-h100"),
                            "select round(sum(host_ns) / 1e3), round(sum(gpu_ns) / 1e3) from "
                            "operator where name = 'aten::addmm'"),
                     "826|198;");
    }
};

QTEST_GUILESS_MAIN(GpuDiagnosisTest)
#include "gpu_diagnosis_test.moc"
