// The panel builder, and the panels that every trace has.

#include "core/panels/panel_builder.h"
#include "core/panels/statistics_panel.h"
#include "core/report/panel_list.h"
#include "tests/core/spinnaker/script_lines.h"
#include "tests/support/traces.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class CommonPanelsTest : public QObject {
    Q_OBJECT
private slots:
    void readsSettingsAndMakesTheirControls();
    void refusesSettingsThatMakeNoSense();
    void listsTheCommonPanelsAroundTheFormats();
    void causesAndStatisticsHonourTheScope();
};

namespace {

/// Two lanes, with one stall each: Placer from 0 to 4 s, and Loader from 4 to 6 s.
TracePtr twoStalls() {
    return traceOfLines(stageLine("MAPPING", "4") + timerLine("Placer", 4) +
                        stageLine("LOADING", "2") + timerLine("Loader", 2));
}

PanelContent computed(const TracePtr& trace, const PanelScope& scope, std::string_view key) {
    for (const Panel& panel : panelsOf(trace, scope))
        if (panel.key == key)
            return panel.compute({}, {});
    return {};
}

} // namespace

void CommonPanelsTest::readsSettingsAndMakesTheirControls() {
    const PanelSettings settings{{"log", "2"}, {"sort", "BYTES"}, {"limit", " 7 "}, {"mode", ""}};
    const Job job;
    PanelBuilder panel(settings, job);
    QCOMPARE(panel.choice("log", "Log", {"1: ior", "2: mdtest"}), "2: mdtest");
    QCOMPARE(panel.choice("sort", "Sort", {"time", "bytes"}), "bytes");
    QCOMPARE(panel.choice("mode", "Mode", {"a", "b"}, "b"), "b");
    QCOMPARE(panel.rowLimit(50), 7U);
    QVERIFY(!panel.toggle("all", "All"));
    panel.addTable("files", "", {}, "There are none.");
    const PanelContent content = std::move(panel).finish();
    QCOMPARE(content.controls.size(), 5U);
    QCOMPARE(content.sections.at(0).key, "files_note");
}

void CommonPanelsTest::refusesSettingsThatMakeNoSense() {
    const PanelSettings settings{{"sort", "age"}, {"limit", "0"}, {"x", "12"}, {"all", "yes"}};
    const Job job;
    PanelBuilder panel(settings, job);
    VERIFY_MENTIONS(errorOf([&] { panel.choice("sort", "", {"time", "bytes"}); }), "time, bytes");
    VERIFY_MENTIONS(errorOf([&] { panel.rowLimit(5); }), "from 1 up");
    VERIFY_MENTIONS(errorOf([&] { panel.number("x", "", 0, 0, 9); }), "from 0 to 9");
    VERIFY_MENTIONS(errorOf([&] { panel.toggle("all", ""); }), "true or false");
}

void CommonPanelsTest::listsTheCommonPanelsAroundTheFormats() {
    std::string keys;
    for (const Panel& panel : panelsOf(twoStalls(), {kSecond}))
        keys += panel.key + ' ';
    QVERIFY2(keys.starts_with("verdict trace findings "), keys.c_str());
    QVERIFY2(keys.ends_with(" versions causes statistics flame "), keys.c_str());
}

void CommonPanelsTest::causesAndStatisticsHonourTheScope() {
    const TracePtr trace = twoStalls();
    const auto totals = [&](const PanelScope& scope, const char* panel, const char* section) {
        return pickText(sectionOf<Table>(computed(trace, scope, panel), section),
                        {"name", "total_ns"});
    };
    const PanelScope middle{kSecond, {3 * kSecond, 6 * kSecond}};
    QCOMPARE(totals(middle, "causes", "causes"), "Loader,2000000000|Placer,1000000000|");

    PanelScope oneLane = middle;
    for (LaneId lane = 0; lane < trace->lanes.size(); ++lane)
        if (trace->lanes[lane].name == "Mapping Stage")
            oneLane.lanes = {lane};
    QCOMPARE(totals(oneLane, "causes", "causes"), "Placer,1000000000|");
    VERIFY_MENTIONS(totals(oneLane, "statistics", "names"), "Placer,1000000000|");
    QVERIFY(!mentions(totals(oneLane, "statistics", "names"), "Loader"));

    const PanelContent statistics = computed(trace, oneLane, "statistics");
    QCOMPARE(sectionOf<Table>(statistics, "lanes").rows.size(), 1U);
    const Link bar = sectionOf<BarChart>(statistics, "durations").link(0);
    QVERIFY(linkedDurations(bar) == (TimeRange{kSecond, 2 * kSecond}));
}

QTEST_GUILESS_MAIN(CommonPanelsTest)
#include "common_panels_test.moc"
