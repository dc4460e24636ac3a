#include "core/formats/registry.h"
#include "core/model/building/trace_builder.h"
#include "core/model/roles.h"
#include "core/panels/flame_panel.h"
#include "core/report/report.h"
#include "tests/support/traces.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class FlameTest : public QObject {
    Q_OBJECT

    /// Blames the first 30 ns of each stall on slice 3, and the next 5 ns on no slice.
    struct FixedBlame : Explainer {
        [[nodiscard]] Explanation explain(const Stall& stall, Detail) const override {
            return {{{{stall.start, stall.start + 30}, "host", "load", Evidence::Proven, 3},
                     {{stall.start + 30, stall.start + 35}, "queued", "latency"}}};
        }
    };

    /// Two steps of a host thread, a device with one stall, and a thread that idles by design.
    static TracePtr twoSteps() {
        TraceBuilder builder("test", {{"running"}, {"annotation", Hue::Grey, StateRole::Span}});
        const GroupId group = builder.addGroup({"job"});
        const LaneId host =
            builder.addLane({.group = group, .name = "host", .role = LaneRole::Host});
        const LaneId device =
            builder.addLane({.group = group, .name = "gpu", .role = LaneRole::Device});
        const LaneId pool =
            builder.addLane({.group = group, .name = "pool", .role = LaneRole::Background});
        const auto add = [&](LaneId lane, const char* name, Nanos from, Nanos to,
                             SliceRole role = {}) {
            builder.addSlice(lane, {from, to - from, builder.label(name, "", 0, 0, role),
                                    builder.newSliceIds()});
        };
        add(host, "ProfilerStep#1", 0, 100);
        add(host, "_call_impl", 0, 90, SliceRole::FrameworkCode);
        add(host, "load", 10, 50);
        add(host, "a;b", 60, 70);
        add(host, "ProfilerStep#2", 100, 200);
        add(host, "load", 100, 160);
        add(device, "gemm", 70, 90);
        add(pool, "sleep", 0, 200);
        builder.addSlice(device, {50, 100, builder.label("forward", "", 1), builder.newSliceIds()});
        builder.addWait(device, {20, 50, builder.label("gap", "idle", 0), 7});
        return std::make_shared<const Trace>(std::move(builder).build({}));
    }

    static Report reportOf(const TracePtr& trace, const PanelSettings& settings,
                           const PanelScope& scope = {}) {
        const auto blame = [](const Job&) { return std::make_shared<FixedBlame>(); };
        return makeReport(*trace, 0, {flamePanel(trace, scope, blame)}, settings);
    }
    static QString folded(const TracePtr& trace, const PanelSettings& settings,
                          const PanelScope& scope = {}) {
        return QString::fromStdString(toText(reportOf(trace, settings, scope)));
    }
    static TracePtr chromeTrace(const std::string& json) {
        return std::make_shared<const Trace>(readBytes(formatOf(Trace{.format = "chrome"}), json));
    }

private slots:
    void stepsMergeAndEachStackGetsItsOwnTime() {
        QCOMPARE(folded(twoSteps(), {}),
                 "ProfilerStep 90\nProfilerStep;load 100\nProfilerStep;a,b 10\n"
                 "On the device;forward;gemm 20\n");
        QVERIFY(folded(twoSteps(), {{"all_frames", "true"}})
                    .contains("ProfilerStep;_call_impl;load 40\n"));
    }

    void theRangeAndLanesAreHonoured() {
        QCOMPARE(folded(twoSteps(), {}, {.range = {40, 110}, .lanes = {0}}),
                 "ProfilerStep 40\nProfilerStep;load 20\nProfilerStep;a,b 10\n");
        QCOMPARE(folded(twoSteps(), {}, {.lanes = {2}}), "sleep 200\n");
        QVERIFY(folded(twoSteps(), {}, {.range = {300, 400}}).contains("no time in this range"));
    }

    void bottomUpStartsFromTheInnermostFrame() {
        QCOMPARE(folded(twoSteps(), {{"direction", "bottom up"}}, {.lanes = {0}}),
                 "load;ProfilerStep 100\nProfilerStep 90\na,b;ProfilerStep 10\n");
    }

    void aStallGoesToTheStackThatIsBlamed() {
        QCOMPARE(folded(twoSteps(), {{"weight", "stalled time caused"}}),
                 "ProfilerStep;load 30\nunexplained 15\nqueued;latency 5\n");
    }

    void deviceTimeGoesToTheStackThatLaunchedIt() {
        const TracePtr trace = chromeTrace(R"([
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":0,"dur":10},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":2,"dur":4,"args":{"correlation":5}},
{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":20,"dur":300,"args":{"correlation":5,"device":0,"stream":7}},
{"ph":"X","cat":"kernel","name":"lost","pid":0,"tid":7,"ts":400,"dur":7,"args":{"correlation":6,"device":0,"stream":7}}])");
        QCOMPARE(folded(trace, {{"weight", "GPU time launched"}}, {.range = {15'000, 500'000}}),
                 "aten::mm;cudaLaunchKernel;gemm 300000\nLaunch not recorded;lost 7000\n");
    }

    void aSampleIsWorthThePeriodOfItsLane() {
        const TracePtr trace = chromeTrace(R"({"traceEvents":[],
"stackFrames":{"1":{"name":"main"},"2":{"name":"work","parent":"1"}},
"samples":[{"tid":1,"ts":10,"sf":2},{"tid":1,"ts":12,"sf":2},{"tid":1,"ts":14,"sf":1},{"tid":1,"ts":90,"sf":2}]})");
        QCOMPARE(folded(trace, {}), "Sampled;main 2000\nSampled;main;work 6000\n");
    }

    void aSearchDimsTheRestAndFramesLeadToTheirSlices() {
        const Report report = reportOf(twoSteps(), {{"search", "LOAD"}}, {.lanes = {0}});
        const Section& section = report.panels[0].sections[0];
        const auto& graph = std::get<FlameGraph>(section.content);
        QVERIFY(section.title.find("50.0% matches") != std::string::npos);
        QVERIFY(graph.frames[0].dimmed && !graph.frames[1].dimmed);
        QCOMPARE(graph.link(1).slice, SliceId{6});
        QCOMPARE(graph.link(0).name, std::string("ProfilerStep#1"));
    }
};

QTEST_GUILESS_MAIN(FlameTest)
#include "flame_test.moc"
