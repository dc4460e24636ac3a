#include "core/formats/chrome/simulation.h"
#include "core/report/panel_list.h"
#include "tests/core/gpu/gpu_answers.h"

#include <map>
#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

/// One gap of each class, and a kernel whose launch is known only by a flow.
std::string gapOfEachClass() {
    return onGpu("kernel", "k", 7, 0, 100) + complete("ProfilerStep#1", 1, 0, 900) +
           complete("load", 1, 90, 80) + launchCall(180, 1) + onGpu("kernel", "k", 7, 200, 100, 1) +
           onGpu("kernel", "ncclAllReduce", 20, 280, 80) + onGpu("kernel", "k", 8, 400, 100) +
           onGpu("gpu_memcpy", "copy", 7, 500, 60) + onGpu("kernel", "k", 7, 600, 50) +
           launchCall(640, 2) + onGpu("kernel", "k", 7, 680, 70, 2) + launchCall(645, 3) +
           onGpu("cuda_sync", "Stream Wait Event", 7, 750, 50) +
           onGpu("kernel", "k", 7, 800, 50, 3) + complete("think", 1, 901, 40) +
           complete("queue", 1, 945, 2) + phased('s', "f", 1, 945, "'id':1") +
           onGpu("kernel", "last", 7, 950, 50) +
           json("{'ph':'f','name':'f','pid':0,'tid':7,'ts':950,'id':1,'bp':'e'},") +
           launchCall(948, 4) + onGpu("kernel", "k", 7, 3000, 50, 4) +
           onGpu("gpu_user_annotation", "ProfilerStep#1", 7, 0, 1000);
}

/// A rank's host and streams in no sensible pattern, with launches, flows and collectives.
std::string randomRank(std::mt19937& random, int rank) {
    const auto below = [&random](unsigned limit) { return static_cast<long>(random() % limit); };
    std::string text = json(fmt::format("{{'distributedInfo':{{'rank':{}}},'traceEvents':[", rank));
    for (long i = 1; i < 60; ++i) {
        const long at = 200 * i;
        text += complete(fmt::format("op {}", below(4)), 1 + static_cast<int>(below(2)),
                         at + below(100), below(300), "'cat':'cpu_op'");
        if (below(5) != 0) {
            text += launchCall(at + below(120) - 60, i);
        } else {
            const std::string id = fmt::format("'id':{}", i);
            text += complete("enqueue", 1, at - 30, 5) + phased('s', "f", 1, at - 29, id) +
                    json(fmt::format("{{'ph':'f','name':'f','pid':0,'tid':7,'ts':{},{},'bp':'e'}},",
                                     at + 70, id));
        }
        const long wait = below(130);
        if (i % 4 == 0)
            text += onGpu("kernel", "ncclKernel", 20, at + wait, 150 - wait, i);
        else
            text +=
                onGpu(below(6) == 0 ? "gpu_memcpy" : "kernel", "k", 7, at + 70, 1 + below(120), i);
    }
    return text + "{}]}";
}

/// "kind:name" of the cause with the most time. It is empty if the causes do not tile the stall.
std::vector<std::string> largestCauses(const Stall& stall, const Explainer& explainer) {
    std::map<std::string, Nanos> totals;
    Nanos reach = stall.start;
    Nanos most = 0;
    for (const Cause& cause : explainer.explain(stall, Explainer::Detail::Full).causes) {
        if (cause.range.begin != std::exchange(reach, cause.range.end))
            return {};
        most = std::max(most, totals[cause.kind + ":" + cause.name] += cause.range.length());
    }
    std::vector<std::string> largest;
    for (const auto& [name, total] : totals) {
        if (total == most && reach == stall.end())
            largest.push_back(name);
    }
    return largest;
}

} // namespace

class GpuAttributionTest : public QObject {
    Q_OBJECT

private slots:
    void namesEachGapAfterItsLargestPart() {
        const Trace trace = readChrome(gapOfEachClass());
        COMPARE_TEXT(
            waitsOf(trace),
            "host:load 100+100; transfer:copy 500+100; queued:launch latency 650+30; "
            "queued:Stream Wait Event 750+50; host:untraced or many small operations 850+100; "
            "unknown:held after its launch 1000+2000; communication:ncclAllReduce 300+100");
        const Wait first = trace.lanes[0].waits.at(0);
        COMPARE_TEXT(trace.name(trace.slice(*trace.findSlice(first.cause)).label), "load");
        QCOMPARE(trace.slice(*trace.findSlice(first.slice)).start, first.end());
    }

    void explainsInWords() {
        const TracePtr trace = traceOfFiles({gapOfEachClass()});
        const StallSet stalls = findStalls(*trace, 1);
        const auto sentence = [&](std::size_t stall) {
            return explainerOf(trace, {})
                ->explain(stalls.stalls.at(stall), Explainer::Detail::Full)
                .sentence;
        };
        QVERIFY(sentence(0).starts_with(
            "GPU 0 ran no compute for 100 µs. For 70 µs it had no work, while "
            "Thread 1 was in “load”, inside “ProfilerStep#1”."));
        QVERIFY(sentence(6).ends_with("nothing in the trace says what held it."));
    }

    void theTableSqlWhyAndTheReportAgree() {
        int stragglers = 0;
        for (unsigned seed = 1; seed <= 25; ++seed) {
            std::mt19937 random(seed);
            const TracePtr trace = traceOfFiles({randomRank(random, 0), randomRank(random, 1)});
            const StallSet stalls = findStalls(*trace, trace->rule.threshold);
            const auto explainer = explainerOf(trace, {});
            std::string table;
            for (const Stall& stall : stalls.stalls) {
                const std::string name =
                    fmt::format("{}:{}", trace->category(stall.label), trace->name(stall.label));
                const std::vector<std::string> largest = largestCauses(stall, *explainer);
                QVERIFY2(std::find(largest.begin(), largest.end(), name) != largest.end(),
                         name.c_str());
                stragglers += name.starts_with("straggler") ? 1 : 0;
                table += name + ";";
            }
            COMPARE_TEXT(
                rowsOf(trace, "select kind || ':' || name from stall order by ts, lane_id"), table);

            const std::vector<Panel> panels = panelsOf(trace, {trace->rule.threshold});
            const auto causes = std::find_if(panels.begin(), panels.end(), [](const Panel& panel) {
                return panel.key == "causes";
            });
            const std::vector<Section> sections = causes->compute({}, {}).sections;
            const auto shown =
                std::find_if(sections.begin(), sections.end(), [](const Section& section) {
                    return std::holds_alternative<Table>(section.content);
                });
            QVERIFY(std::get<Table>(shown->content).rows == causeTable(causesOf(trace)).rows);

            // Every gap is in the budget, so no class has less there than its stalls have.
            const Budget budget = diagnoseRuns(trace).front().budget;
            for (const char* kind :
                 {"host", "straggler", "communication", "transfer", "queued", "unknown"})
                QVERIFY(budget.shareOf(kind) * static_cast<double>(budget.total()) + 1 >=
                        static_cast<double>(microsecondsOf(trace, kind) * kMicrosecond));
        }
        QVERIFY(stragglers > 0);
    }

    void blamesTheRightCause_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("microseconds");
        const auto row = [](const char* file, const char* kind, const char* name,
                            int microseconds) {
            QTest::addRow("%s, %s", file, name) << file << kind << name << microseconds;
        };
        row("two-flows.json", "host", "load", 70);
        row("nested-correlation.json", "host", "load", 70);
        row("mostly-queued.json", "unknown", "held", 99'755);
        row("custom-all-reduce", "straggler", "rank 1", 50'000);
        row("expert-parallel", "straggler", "rank 1", 9000);
        row("collective-by-arguments", "straggler", "rank 1", 9000);
        row("two-groups", "straggler", "rank 1", 5000);
        row("two-groups", "straggler", "rank 3", 1000);
        row("clock-skew", "straggler", "rank 1", 36'000);
        row("lazy-loading.json", "host", "Lazy", 9900);
        row("profiler-overhead.json", "host", "Buffer Request", 9800);
        row("late-collective.json", "host", "slow_python", 3900);
        row("rocm-copies.json", "transfer", "", 10'000);
        row("jax-gpu.trace.json.gz", "host", "next_batch", 9950);
        row("mtia.json", "host", "slow_preprocess", 9820);
        row("xpu.json", "host", "slow_preprocess", 9800);
        row("ascend.json", "unknown", "no launch", 10'000);
        row("onnxruntime-cuda.json", "host", "nms", 6000);
        row("ts-zero.json", "host", "load", 990);
        row("dur-overflow.json", "host", "load", 19'810);
        row("kernel-before-launch.json", "host", "load", 1910);
    }

    void blamesTheRightCause() {
        QFETCH(QString, file);
        QFETCH(QString, kind);
        QFETCH(QString, name);
        QFETCH(int, microseconds);
        QCOMPARE(
            microsecondsOf(gpuCase(file.toStdString()), kind.toStdString(), name.toStdString()),
            microseconds);
    }

    void warnsOfRecordsThatCannotBeTrue() {
        QVERIFY(hasDiagnostic(*gpuCase("ts-zero.json"), "work_at_time_zero"));
        QVERIFY(hasDiagnostic(*gpuCase("dur-overflow.json"), "kernel_overruns"));
        QVERIFY(hasDiagnostic(*gpuCase("kernel-before-launch.json"), "work_before_launch"));
        const TracePtr lost = gpuCase("lost-kernels.json");
        QVERIFY(hasDiagnostic(*lost, "lost_kernels"));
        QVERIFY(microsecondsOf(lost, "host") < 1000);
        QVERIFY(!gpuCase("late-collective.json")->diagnostics.hasWarnings());
    }

    void launchesThatAGraphCapturesAreNotLost() {
        const TracePtr trace = traceOfFiles(
            {launchCall(1, 1) + onGpu("kernel", "k", 7, 10, 10, 1) +
             runtimeCall("cudaStreamBeginCapture", 100, 2, 2) + launchCall(200, 3) +
             runtimeCall("cudaStreamEndCapture", 300, 2, 4) +
             runtimeCall("cudaGraphLaunch", 400, 2, 5) + onGpu("kernel", "k", 7, 410, 10, 5)});
        QVERIFY(!trace->diagnostics.hasWarnings());
        QCOMPARE(microsecondsOf(trace, "unknown"), 0);
    }

    void aCaptureMayOverlapAnotherOrOutlastAGap() {
        const TracePtr trace =
            traceOfFiles({launchCall(1, 1) + onGpu("kernel", "k", 7, 10, 10, 1) +
                          runtimeCall("cudaStreamBeginCapture", 100, 2, 2) + launchCall(150, 3) +
                          runtimeCall("cudaStreamBeginCapture", 200, 2, 4) + launchCall(250, 5) +
                          launchCall(300, 6) + onGpu("kernel", "k", 7, 310, 10, 6) +
                          runtimeCall("cudaStreamEndCapture", 400, 2, 7) + launchCall(450, 8) +
                          runtimeCall("cudaStreamEndCapture", 500, 2, 9) + launchCall(600, 10) +
                          launchCall(700, 11) + onGpu("kernel", "k", 7, 710, 10, 11)});
        // Only the launch at 600 is outside both captures.
        QCOMPARE(microsecondsOf(trace, "unknown", "kernels missing"), 100);
    }

    void aCaptureMayLackItsBeginOrItsEnd() {
        const auto lostAround = [](const char* call, long time) {
            const TracePtr trace =
                traceOfFiles({launchCall(1, 1) + onGpu("kernel", "k", 7, 10, 10, 1) +
                              runtimeCall(call, time, 2, time < 300 ? 2 : 4) + launchCall(300, 3) +
                              launchCall(700, 5) + onGpu("kernel", "k", 7, 710, 10, 5)});
            return microsecondsOf(trace, "unknown", "kernels missing");
        };
        QCOMPARE(lostAround("cudaStreamEndCapture", 500), 0);
        QCOMPARE(lostAround("cudaStreamBeginCapture", 100), 400);
    }

    void everyKernelOfAGraphLinksToItsLaunch() {
        const TracePtr trace =
            traceOfFiles({runtimeCall("hipGraphLaunch", 1, 2, 5) +
                          onGpu("kernel", "a", 7, 10, 10, 5) + onGpu("kernel", "b", 7, 20, 10, 5)});
        COMPARE_TEXT(rowsOf(trace, "select from_slice_id, to_slice_id from flow"), "1|2;1|3;");
    }

    void namesEachDeviceAndCountsNoSummary() {
        for (const auto& [file, lane] :
             {std::pair("jax-gpu.trace.json.gz", "GPU 0 / Stream #13(Compute)"),
              std::pair("ascend.json", "NPU 0 / Stream 3"),
              std::pair("onnxruntime-cuda.json", "GPU 0 / Stream -1"),
              std::pair("xpu.json", "GPU 0 / Stream 7")}) {
            const TracePtr trace = gpuCase(file);
            QVERIFY2(lanesOf(*trace).find(lane) != std::string::npos, lanesOf(*trace).c_str());
            QCOMPARE(findStalls(*trace, trace->rule.threshold).stalls.size(), 1U);
        }
    }

    void aUserCanNameCommunication() {
        const std::string text = onGpu("kernel", "k", 7, 0, 100, 1) +
                                 onGpu("kernel", "my_ring", 7, 100, 900, 2) +
                                 onGpu("kernel", "k", 7, 1000, 100, 3);
        COMPARE_TEXT(waitsOf(readChrome(text)), "");
        COMPARE_TEXT(waitsOf(readChrome(text, {.communicationNames = {"my_*"}})),
                     "communication:my_ring 100+900");
    }

    void alignsClocksWithoutSequenceNumbers() {
        const TracePtr trace = traceOfFiles(
            chrome::simulateTraining({.ranks = 3, .clockError = 3 * kSecond, .slowRank = 1}));
        COMPARE_TEXT(causesOf(trace).causes.front().name, "rank 1");
    }
};

QTEST_GUILESS_MAIN(GpuAttributionTest)
#include "gpu_attribution_test.moc"
