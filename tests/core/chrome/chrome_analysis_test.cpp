#include "core/formats/chrome/simulation.h"
#include "core/load/loader.h"
#include "tests/core/chrome/chrome_fixtures.h"
#include "tests/support/files.h"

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
    void reportsOnGpus();
    void mergesSmdebugFiles();
    void takesTensorFlowStartFromItsFolder();
    void demoShowsItsFaults();
};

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
