#include "core/formats/chrome/simulation.h"
#include "core/load/loader.h"
#include "tests/core/chrome/chrome_fixtures.h"
#include "tests/support/files.h"

#include <map>
#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

std::string onGpu(const std::string& category, const std::string& name, int stream, long time,
                  long duration, int correlation = 0) {
    return json(fmt::format("{{'ph':'X','cat':'{}','name':'{}','pid':0,'tid':{},'ts':{},'dur':{},"
                            "'args':{{'correlation':{}}}}},",
                            category, name, stream, time, duration, correlation));
}

std::string launchCall(long time, int correlation) {
    return complete("launch", 1, time, 2,
                    fmt::format("'cat':'cuda_runtime','args':{{'correlation':{}}}", correlation));
}

/// One gap of each class, and a kernel whose launch is known only by a flow.
std::string gpuTrace() {
    return onGpu("kernel", "k", 7, 0, 100) + complete("ProfilerStep#1", 1, 0, 900) +
           complete("load", 1, 90, 80) + launchCall(180, 1) + onGpu("kernel", "k", 7, 200, 100, 1) +
           onGpu("kernel", "ncclAllReduce", 20, 280, 80) + onGpu("kernel", "k", 8, 400, 100) +
           onGpu("gpu_memcpy", "copy", 7, 500, 60) + onGpu("kernel", "k", 7, 600, 50) +
           launchCall(640, 2) + onGpu("kernel", "k", 7, 700, 50, 2) +
           onGpu("kernel", "k", 7, 800, 50, 3) + complete("think", 2, 850, 90) +
           complete("queue", 2, 945, 2) + phased('s', "f", 2, 945, "'id':1") +
           onGpu("kernel", "last", 7, 950, 50) +
           json("{'ph':'f','name':'f','pid':0,'tid':7,'ts':950,'id':1,'bp':'e'},") +
           onGpu("gpu_user_annotation", "ProfilerStep#1", 7, 0, 1000);
}

TracePtr sharedTrace(const std::vector<std::string>& files) {
    std::vector<Trace> traces;
    traces.reserve(files.size());
    for (const std::string& file : files)
        traces.push_back(readChrome(file));
    return std::make_shared<const Trace>(chromeFormat().combine(std::move(traces), {}));
}

/// "kind:name" of the cause with the most time, or "none". Empty if an explanation is malformed.
std::string topCause(const TracePtr& trace, Nanos threshold) {
    const auto explainer = chromeFormat().explainer(trace, {});
    std::map<std::string, Nanos> totals{{"none", 0}};
    for (const Stall& stall : findStalls(*trace, threshold).stalls) {
        Nanos reach = stall.start;
        for (const Cause& cause : explainer->explain(stall, Explainer::Detail::CausesOnly).causes) {
            if (cause.range.begin < reach || cause.range.length() <= 0 ||
                cause.range.end > stall.end())
                return {};
            reach = cause.range.end;
            totals[cause.kind + ":" + cause.name] += cause.range.length();
        }
    }
    return std::max_element(totals.begin(), totals.end(),
                            [](const auto& a, const auto& b) { return a.second < b.second; })
        ->first;
}

std::string sentenceOf(const TracePtr& trace, std::size_t stall) {
    return chromeFormat()
        .explainer(trace, {})
        ->explain(findStalls(*trace, 1).stalls.at(stall), Explainer::Detail::Full)
        .sentence;
}

/// A section's rows or facts, with durations in microseconds.
std::string sectionOf(const TracePtr& trace, std::string_view panelKey, std::string_view key) {
    std::string text;
    const auto add = [&](const Column& column, const Value& value) {
        if (const auto* integer = std::get_if<std::int64_t>(&value))
            text += std::to_string(*integer / (column.kind == ColumnKind::Duration ? 1000 : 1));
        else if (const auto* real = std::get_if<double>(&value))
            text += fmt::format("{:.2f}", *real);
        else if (const auto* words = std::get_if<std::string>(&value))
            text += *words;
        text += '|';
    };
    for (const Panel& panel : chromeFormat().panels(trace, {1})) {
        if (panel.key != panelKey)
            continue;
        for (const Section& section : panel.compute({}, {}).sections) {
            if (const auto* table = std::get_if<Table>(&section.content);
                table && section.key == key) {
                for (const std::vector<Value>& row : table->rows) {
                    for (std::size_t i = 0; i < row.size(); ++i)
                        add(table->columns.at(i), row[i]);
                    text += '\n';
                }
            } else if (const auto* facts = std::get_if<Facts>(&section.content)) {
                for (const auto& [column, value] : facts->entries) {
                    if (section.key == key)
                        add(column, value);
                }
            }
        }
    }
    return text;
}

/// Workers that run short tasks back to back. If `planted`, they all stop now and then while one
/// runs "link"; with `flows` the trace says so.
std::string workerRun(unsigned seed, bool planted, bool flows) {
    std::mt19937 random(seed);
    const auto upTo = [&](unsigned limit) { return static_cast<long>(random() % limit); };
    const int workers = 2 + static_cast<int>(upTo(6));
    std::string text = complete("main", 99, 0, 1'000'000);
    long now = 0;
    for (int phase = 0; phase < 4; ++phase) {
        const long end = now + 3000 + upTo(3000);
        const long serial = planted ? 2000 + upTo(8000) : 0;
        for (int worker = 0; worker < workers; ++worker) {
            if (flows && phase > 0 && worker > 0)
                text +=
                    phased('f', "ready", worker, now, fmt::format("'id':{}", phase * 100 + worker));
            for (long at = now; at < end;) {
                const long length = std::min(200 + upTo(900), end - at);
                text += complete(fmt::format("task {}", upTo(5)), worker, at, length);
                at += length + upTo(20);
            }
            if (flows)
                text += phased('s', "ready", 0, end + 1,
                               fmt::format("'id':{}", (phase + 1) * 100 + worker));
        }
        if (planted)
            text += complete("link", 0, end, serial);
        now = end + serial + upTo(20);
    }
    return text;
}

std::string smdebugFile(long start, const std::string& events) {
    return json(fmt::format("[{{'ph':'M','name':'process_name','pid':0,"
                            "'args':{{'start_time_since_epoch_in_micros':{}}}}},",
                            start)) +
           phased('M', "process_name", 0, 0, "'args':{'name':'Forward'}") + events;
}

} // namespace

class ChromeAnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void findsWorkerWaits();
    void blamesTheLastRankToNegotiate();
    void findsPlantedWorkerCauses();
    void reportsOnGpus();
    void reportsOnThreads();
    void mergesSmdebugFiles();
    void takesTensorFlowStartFromItsFolder();
    void demoShowsItsFaults();
};

void ChromeAnalysisTest::findsWorkerWaits() {
    const std::string text =
        complete("a", 1, 0, 10) + complete("overlap", 1, 5, 10) + complete("b", 1, 12, 1) +
        complete("c", 1, 30, 20) + complete("dataset::GetNext", 1, 32, 10) +
        complete("dataset::GetNext", 1, 33, 5) + complete("d", 1, 70, 1) +
        complete("make", 2, 40, 25) + phased('s', "f", 2, 60, "'id':1") +
        phased('f', "f", 1, 66, "'id':1") + complete("x", 3, 0, 1) + complete("x", 3, 50, 1) +
        phased('M', "thread_name", 3, 0, "'args':{'name':'Critical Path'}");
    COMPARE_TEXT(waitsOf(readChrome(text)),
                 "idle:c 15+15; wait:dataset::GetNext 32+10; flow:d 50+20");
    COMPARE_TEXT(waitsOf(readChrome(text, {.waitNames = {{"m*k*"}}})),
                 "idle:c 15+15; flow:d 50+20; wait:make 40+25");
    QVERIFY(
        sentenceOf(sharedTrace({text}), 2)
            .ends_with("needed “make” on Process 1 / Thread 2, which ended 15 µs into that time."));
}

void ChromeAnalysisTest::blamesTheLastRankToNegotiate() {
    const TracePtr trace = sharedTrace(
        {phased('B', "NEGOTIATE_ALLREDUCE", 0, 0) + complete("0", 0, 1, 0) +
         complete("3", 0, 90, 0) + complete("1", 0, 5, 0) + phased('E', "", 0, 100) +
         complete("ALLREDUCE", 0, 900, 5) + complete("0", 1, 1, 0) + complete("3", 1, 90, 0)});
    COMPARE_TEXT(waitsOf(*trace), "wait:NEGOTIATE_ALLREDUCE 0+100");
    COMPARE_TEXT(topCause(trace, 1), "straggler:rank 3");
}

void ChromeAnalysisTest::findsPlantedWorkerCauses() {
    for (unsigned seed = 52000; seed < 52040; ++seed) {
        const TracePtr plain = sharedTrace({workerRun(seed, true, false)});
        COMPARE_TEXT(topCause(plain, plain->rule.threshold), "idle:link");
        const TracePtr linked = sharedTrace({workerRun(seed, true, true)});
        COMPARE_TEXT(topCause(linked, linked->rule.threshold), "flow:link");
        const TracePtr healthy = sharedTrace({workerRun(seed, false, false)});
        COMPARE_TEXT(topCause(healthy, healthy->rule.threshold), "none");
    }
}

void ChromeAnalysisTest::reportsOnGpus() {
    const TracePtr trace = sharedTrace({gpuTrace()});
    COMPARE_TEXT(sectionOf(trace, "gpu", "ranks"), "GPU 0|1000|500|80|60|0.25|60|380|0.38|\n");
    COMPARE_TEXT(sectionOf(trace, "kernels", "kernels"), "GPU 0|k|6|450|75|100|0.78|\n"
                                                         "GPU 0|ncclAllReduce|1|80|80|80|0.14|\n"
                                                         "GPU 0|last|1|50|50|50|0.09|\n");
    COMPARE_TEXT(sectionOf(trace, "launches", "delays"), "GPU 0|3|18|54|58|\n");
    COMPARE_TEXT(sectionOf(trace, "steps", "steps"),
                 "Process 1|1|900|900|900|900|ProfilerStep#1|\n");

    std::vector<std::string> files = chrome::simulateTraining({.steps = 3, .slowRank = 2});
    std::reverse(files.begin(), files.end());
    const TracePtr ranks = sharedTrace(files);
    COMPARE_TEXT(sectionOf(ranks, "gpu", "slowest"), "rank 2|");
    COMPARE_TEXT(ranks->groups[0].name, "rank 0 · GPU 0");
    QCOMPARE(chromeFormat().workDone(*ranks).value().first, 3U);
}

void ChromeAnalysisTest::reportsOnThreads() {
    const TracePtr trace = sharedTrace(
        {complete("a", 1, 0, 40) + complete("b", 1, 10, 15) + complete("a", 1, 60, 40) +
         complete("b", 1, 60, 5) + complete("b", 2, 0, 30) + complete("WAIT_FOR_DATA", 2, 20, 10)});
    COMPARE_TEXT(
        sectionOf(trace, "names", "names"),
        "a|2|60|0.55|80|40|40|\nb|3|40|0.36|50|16|30|\nWAIT_FOR_DATA|1|10|0.09|10|10|10|\n");
    COMPARE_TEXT(sectionOf(trace, "threads", "threads"),
                 "Process 1|Thread 1|4|80|0.80|20|\nProcess 1|Thread 2|2|20|0.20|10|\n");
    COMPARE_TEXT(sectionOf(trace, "parallelism", "summary"), "2|1.00|");
}

void ChromeAnalysisTest::mergesSmdebugFiles() {
    const Scratch scratch;
    const std::string folder = "framework/pevents/2020071317/";
    scratch.write(folder + "100_905-algo-1_model_timeline.json",
                  smdebugFile(10, phased('B', "WAIT_FOR_DATA", 0, 1, "'args':{'a':1}") +
                                      phased('B', "open", 5, 2)));
    scratch.write(folder + "150_905-algo-2_model_timeline.json",
                  smdebugFile(100, complete("other", 0, 0, 1) + phased('E', "", 5, 3)));
    scratch.write(
        folder + "200_905-algo-1_model_timeline.json",
        smdebugFile(50, phased('E', "", 0, 1, "'args':{'b':2}") + complete("next", 0, 2, 1)));
    const TracePtr trace = loadTrace({.paths = {scratch.path()}});
    COMPARE_TEXT(slicesOf(*trace), json("WAIT_FOR_DATA 11000+40000{'a':1,'b':2}; open 12000+?; "
                                        "other 100000+1000; next 52000+1000"));
    COMPARE_TEXT(lanesOf(*trace), "Forward / algo-1-905_0; Forward / algo-1-905_0; "
                                  "Forward / algo-1-905_5; Forward / algo-2-905_0");
    COMPARE_TEXT(waitsOf(*trace), "wait:WAIT_FOR_DATA 11+40");
    QCOMPARE(trace->totals.slices, 3U);
    QCOMPARE(trace->totals.unfinished, 1U);
    QCOMPARE(troubleCount(*trace, "no begin"), 1);
}

void ChromeAnalysisTest::takesTensorFlowStartFromItsFolder() {
    const Scratch scratch;
    scratch.write("run/905-host_1596659864545103_1596659864854168.metadata", "");
    const TracePtr trace =
        loadTrace({.paths = {scratch.write("run/plugins/profile/1/host.example.trace.json.gz",
                                           gzipped(complete("x", 1, 7, 1)))}});
    QCOMPARE(trace->start(), 1596659864545110000);
    COMPARE_TEXT(trace->sources[0].node, "host");
}

void ChromeAnalysisTest::demoShowsItsFaults() {
    const Scratch scratch;
    const TracePtr trace = loadTrace({.paths = {chromeFormat().demo()->write(scratch.path())}});
    QVERIFY(trace->diagnostics.all().empty());
    QVERIFY(findStalls(*trace, trace->rule.threshold).groups.size() >= 4);
    QVERIFY(!trace->findFlows().empty());
}

QTEST_GUILESS_MAIN(ChromeAnalysisTest)
#include "chrome_analysis_test.moc"
