#include "core/analysis/canonical_name.h"
#include "core/analysis/lane_identity.h"
#include "core/base/interval_set.h"
#include "core/base/json_members.h"
#include "core/base/pattern.h"
#include "core/import/argument_facts.h"
#include "core/import/classifier.h"
#include "core/import/producers/short_name.h"
#include "core/write/chrome_writer.h"
#include "tests/core/gpu/gpu_answers.h"
#include "tests/support/files.h"

#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

std::string document(const std::string& members, const std::string& events) {
    return json("{" + members + (members.empty() ? "" : ",") + "'traceEvents':[") + events + "{}]}";
}

std::string workOf(int pid, long time) {
    return json(
        fmt::format("{{'ph':'X','cat':'cpu_op','name':'work','pid':{},'tid':1,'ts':{},'dur':{}}},",
                    pid, time, 100 + pid));
}

std::size_t runCount(const std::vector<std::string>& files) {
    return runsOf(traceOfFiles(files)).size();
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

private slots:
    void eachJoinedDocumentKeepsItsTimeBaseAndPids() {
        const Trace trace =
            readChrome(document("'baseTimeNanoseconds':1000000", complete("a", 1, 0, 10)) +
                       document("'baseTimeNanoseconds':9000000", complete("b", 1, 0, 10)));
        COMPARE_TEXT(slicesOf(trace), "a 1000000+10000; b 9000000+10000");
        QCOMPARE(trace.lanes.size(), 2U);
        COMPARE_TEXT(waitsOf(trace), "");
    }

    void onlyATopLevelKeyIsACorrelation() {
        QCOMPARE(correlationIn(json("{'a':1,'correlation':12,'b':2}")), correlationKey("12"));
        QCOMPARE(correlationIn(json("{'correlation': 12}")), correlationKey("12"));
        QCOMPARE(correlationIn(json("{'correlation':3,'correlation_id':12}")),
                 correlationKey("12"));
        QCOMPARE(correlationIn(json("{'a':{'correlation':12}}")), 0U);
        QCOMPARE(correlationIn(json("{'a\\'correlation':12}")), 0U);
    }

    void savedViewsFindDeviceLanesByTheNamesInTheFile() {
        std::string events;
        for (const int gpu : {0, 1})
            events += json(fmt::format("{{'ph':'X','cat':'kernel','name':'k','pid':{0},'tid':7,"
                                       "'ts':5,'dur':9,'args':{{'device':{0},'stream':7,"
                                       "'correlation':1{0}}}}},",
                                       gpu));
        const Trace trace = readChrome(events);
        std::string paths;
        for (const auto lane : findLanes(trace, {{"Process 2 / Thread 7", "7"},
                                                 {"Process 1 / Thread 7", "7"},
                                                 {"Process 0 / Stream 7", "7"}})) {
            paths += lane ? trace.lanePath(*lane) : "none";
            paths += ';';
        }
        COMPARE_TEXT(paths, "none;GPU 1 / Stream 7;GPU 0 / Stream 7;");
    }

    void savedViewsFindTensorFlowStreamsThatShareATid() {
        std::string events;
        for (const int stream : {17, 18})
            events += json(fmt::format("{{'ph':'M','name':'process_name','pid':{0},'args':"
                                       "{{'name':'/device:GPU:0/stream:{0} Compute'}}}},"
                                       "{{'ph':'X','cat':'Op','name':'k','pid':{0},'tid':0,"
                                       "'ts':5,'dur':9}},",
                                       stream));
        const Trace trace = readChrome(events);
        const auto lanes = findLanes(trace, {{"/device:GPU:0/stream:18 Compute / Thread 0", "0"},
                                             {"/device:GPU:0/stream:17 Compute / Thread 0", "0"}});
        QVERIFY(lanes[0] && lanes[1]);
        COMPARE_TEXT(trace.groups[trace.lanes[*lanes[0]].group].name, "GPU 0");
        COMPARE_TEXT(trace.lanes[*lanes[0]].pid + " " + trace.lanes[*lanes[1]].pid, "18 17");
    }

    void takesVizTracersTimeBase() {
        COMPARE_TEXT(
            slicesOf(readChrome(document("'viztracer_metadata':{'baseTimeNanoseconds':5000}",
                                         complete("a", 1, 1, 1)))),
            "a 6000+1000");
    }

    void pairsThatTouchDoNotDependOnTheirOrder() {
        const std::string first = phased('B', "first", 1, 100) + phased('E', "", 1, 500);
        const std::string second = phased('B', "second", 1, 500) + phased('E', "", 1, 530);
        COMPARE_TEXT(slicesOf(readChrome(first + second)),
                     "first 100000+400000; second 500000+30000");
        COMPARE_TEXT(slicesOf(readChrome(second + first)),
                     "second 500000+30000; first 100000+400000");
    }

    void aFoldersNameChangesNothing() {
        const Scratch scratch;
        for (const char* folder : {"stepevents", "pevents"})
            COMPARE_TEXT(
                lanesOf(*loadTrace({.paths = {scratch.write(std::string(folder) + "/rank_0.json",
                                                            complete("a", 1, 0, 1))}})),
                "Process 1 / Thread 1");
    }

    void aWaitThatNeverEndsIsAStallToTheEnd() {
        const Trace trace =
            readChrome(phased('B', "NEGOTIATE_ALLREDUCE", 1, 100) + complete("b", 2, 0, 600));
        COMPARE_TEXT(waitsOf(trace), "wait:NEGOTIATE_ALLREDUCE 100+500");
        QVERIFY(trace.isUnfinished(trace.lanes[0].waits.at(0).label));
    }

    void theCategoryKernelAloneMakesNoGpu() {
        for (const int thread : {1, 2}) {
            const Trace trace = readChrome(complete("task", 1, 0, 100) +
                                           complete("sys_read", thread, 10, 5, "'cat':'kernel'"));
            QVERIFY(trace.rule.description.find("GPU") == std::string::npos);
            COMPARE_TEXT(trace.state(trace.slice(*trace.findSlice(2)).label).name, "Running");
        }
    }

    void eachSourceKeepsItsRule() {
        const TracePtr trace = traceOfFiles(
            {complete("task", 1, 0, 100) + complete("task", 1, 900, 100) +
                 complete("other", 2, 0, 1000),
             onGpu("kernel", "k", 7, 1, 99, 1) + onGpu("kernel", "k", 7, 200, 100, 2)});
        COMPARE_TEXT(waitsOf(*trace), "idle:task 100+800; unknown:no launch in the trace 100+100");
        QVERIFY(trace->rule.description.find("GPU") != std::string::npos);
        QVERIFY(trace->rule.description.find("thread") != std::string::npos);
    }

    void tellsRunsApart() {
        const auto rank = [](int number, int pid, long time) {
            return document(fmt::format("'distributedInfo':{{'rank':{}}}", number),
                            workOf(pid, time));
        };
        QCOMPARE(runCount({rank(0, 1, 0), rank(1, 2, 90'000'000)}), 1U);
        constexpr long kDay = 86'400'000'000;
        QCOMPARE(runCount({rank(0, 1, 0), rank(1, 2, 10 * kDay)}), 1U);
        QCOMPARE(runCount({rank(0, 1, 20'000 * kDay), rank(1, 2, 20'010 * kDay)}), 2U);
        QCOMPARE(runCount({rank(0, 1, 0), rank(0, 1, 5000)}), 1U);
        QCOMPARE(runCount({rank(0, 1, 0), rank(1, 2, 0), rank(0, 3, 5000), rank(1, 4, 5000)}), 2U);
        QCOMPARE(runCount({workOf(1, 0), workOf(2, 50)}), 1U);
        QCOMPARE(runCount({workOf(1, 0), workOf(2, 5000)}), 2U);
        QCOMPARE(runCount({complete("a", 1, 0, 10), complete("b", 1, 0, 20)}), 2U);
    }

    void memoryEventsMakeACounterThatTheTotalsLeaveOut() {
        const TracePtr trace = traceOfFiles(
            {phased('i', "[memory]", 1, 5, "'args':{'Total Allocated':3145728,'Device Id':0}")});
        COMPARE_TEXT(rowsOf(trace, "select name, ts, value from counter"),
                     "Memory on GPU 0|5000|3;");
        QCOMPARE(trace->totals.counterPoints, 0U);
    }

    void convertedJsonKeepsItsStalls() {
        for (const char* name : {"custom-all-reduce", "jax-gpu.trace.json.gz", "ascend.json"}) {
            const TracePtr trace = gpuCase(name);
            std::string text;
            writeChromeJson(*trace, [&text](std::string_view piece) { text += piece; });
            const TracePtr copy = traceOfFiles({text});
            const std::string sql = "select ts, dur, kind, name from stall order by 1, 2, 3";
            COMPARE_TEXT(rowsOf(copy, sql), rowsOf(trace, sql));
            QCOMPARE(causesOf(copy).stalled, causesOf(trace).stalled);
        }
    }

    void convertedJsonKeepsSlicesThatOverlapOnOneThread() {
        const TracePtr trace =
            traceOfFiles({complete("a", 1, 0, 100) + complete("b", 1, 50, 1000) +
                          complete("c", 1, 200, 100) + complete("d", 2, 0, 2000)});
        std::string text;
        writeChromeJson(*trace, [&text](std::string_view piece) { text += piece; });
        const TracePtr copy = traceOfFiles({text});
        COMPARE_TEXT(rowsOf(copy, "select tid, count(*) from slice join lane on lane.id = lane_id "
                                  "group by lane.id order by 1"),
                     "1|3;2|1;");
        COMPARE_TEXT(diagnoseRuns(copy).front().verdict, diagnoseRuns(trace).front().verdict);
    }

    void everyPatternOfEveryProducerCompiles() {
        std::vector<std::string_view> patterns;
        for (const Producer& producer : allProducers()) {
            patterns.push_back(producer.signature);
            for (const SliceRule& rule : producer.slices)
                patterns.push_back(rule.names);
            for (const LaneRule& rule : producer.lanes)
                patterns.insert(patterns.end(), {rule.process, rule.thread});
        }
        for (const SliceRule& rule : kernelRules())
            patterns.push_back(rule.names);
        for (const std::string_view pattern : patterns)
            COMPARE_TEXT(
                errorOf([pattern] { static_cast<void>(Pattern(pattern, Pattern::Syntax::Regex)); }),
                "(nothing thrown)");
    }

    void shortensNames() {
        for (const auto& [name, expected] :
             {std::pair("void at::native::reduce_kernel<512, at::native::MeanOps<float> >(int)",
                        "reduce_kernel<MeanOps>"),
              std::pair("torch/nn/linear.py(125): forward", "forward (linear.py:125)"),
              std::pair(
                  "std::enable_if<((8)>(0)), void>::type ns::norm<c10::Half, 8>(c10::Half*, int)",
                  "norm"),
              std::pair("_ZN2ns6kernelEPf.kd", "kernel"),
              std::pair("_ZN2ns3mulIfTnPFT_RKS1_EXadL_Z4siluIfES1_S3_EEEEvPS1_i", "mul"),
              std::pair("_ZN2ns5entryILi256ELi2ENS_9AttentionINS_", "entry<Attention>"),
              std::pair("_ZN99short", "_ZN99short"),
              std::pair("Cijk_Alik_Bljk_BBS_BH_Bias_MT256x224x64_MI16x16x1_SN_WS64_WG32_8_1",
                        "Cijk_Alik_Bljk_MT256x224x64"),
              std::pair("Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD (Pinned -> Device)"),
              std::pair("aten::mm", "aten::mm")})
            COMPARE_TEXT(shortName(name), expected);
        COMPARE_TEXT(canonicalName("model.py(52): forward"),
                     canonicalName("model.py(60): forward"));
        COMPARE_TEXT(canonicalName("nn.Module: Linear_12"), "nn.Module: Linear");
    }

    void readsJsonMembersAsText() {
        const std::string text = json("{ 'a\\'' : [1, {'b':2}] , 'c':{'d':'}'} ,'e': 1e400 }");
        std::string found;
        for (const JsonMember& member : membersOf(text))
            found += fmt::format("{}={};", member.key, member.value);
        COMPARE_TEXT(found, json("a\\'=[1, {'b':2}];c={'d':'}'};e=1e400;"));
        QCOMPARE(membersOf("[[], [3], 4]").size(), 3U);
        QVERIFY(membersOf("7").empty());
    }

    void intervalSetsAgreeWithCountingPoints() {
        std::mt19937 random(1);
        const auto randomSet = [&random] {
            std::vector<TimeRange> ranges(random() % 8);
            for (TimeRange& range : ranges) {
                range.begin = static_cast<Nanos>(random() % 60);
                range.end = range.begin + 1 + static_cast<Nanos>(random() % 15);
            }
            return IntervalSet(std::move(ranges));
        };
        for (int round = 0; round < 300; ++round) {
            const IntervalSet a = randomSet();
            const IntervalSet b = randomSet();
            for (Nanos time = 0; time < 80; ++time) {
                QCOMPARE(a.united(b).contains(time), a.contains(time) || b.contains(time));
                QCOMPARE(a.without(b).contains(time), a.contains(time) && !b.contains(time));
            }
        }
    }
};

QTEST_GUILESS_MAIN(ImportTest)
#include "import_test.moc"
