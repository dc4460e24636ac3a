// The timeline, counters, findings and causes, on recorded fixtures.

#include "core/analysis/stall_set.h"
#include "tests/core/spinnaker/script_lines.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <cmath>
#include <fmt/ranges.h>
#include <map>

using namespace stallview;
using namespace stallview::test;

class SpinnakerAnalysisTest : public QObject {
    Q_OBJECT
private slots:
    void packsTimersWithoutALog();
    void placesTimersByTheirLogLines();
    void followsAClockThatJumps();
    void restoresLostDays();
    void leavesAnOpenStageOpen();
    void combinesReadingsByKindOfCounter();
    void mapsAllResetsByDefault();
    void resolvesCounterNames();
    void findsTroubleWorstFirst();
    void neverCallsUngatheredCountersHealthy();
    void explainsAStall();
    void blamesOnlyTheSlowAlgorithm();
    void demoHasAStoryToTell();
};

namespace {

/// The slices inside the stages of one lane: "name start-end state|", in seconds.
std::string insideOf(const Trace& trace, std::string_view category) {
    std::string text;
    for (const Lane& lane : trace.lanes)
        if (lane.name == category)
            lane.rows.at(1).forEach([&](const Slice& slice, std::size_t) {
                text += fmt::format("{} {}-{} {}|", trace.name(slice.label), slice.start / 1e9,
                                    slice.end() / 1e9, trace.state(slice.label).name);
            });
    return text;
}

std::string cellsOf(const TracePtr& trace, const PanelSettings& settings) {
    return fmt::format(
        "{}", fmt::join(sectionOf<HeatMap>(panelOf(trace, "map", settings), "map").cells, " "));
}

std::string findingKeys(const TracePtr& trace) {
    std::string keys;
    for (const Finding& finding :
         sectionOf<Findings>(panelOf(trace, "findings"), "findings").entries)
        keys += finding.key + ' ';
    return keys;
}

} // namespace

void SpinnakerAnalysisTest::packsTimersWithoutALog() {
    const TracePtr trace = traceOfLines(
        stageLine("WAITING", "1") + stageLine("MAPPING", "10") + timerLine("A", 2) +
        timerLine("B", 0.5, R"("virtual_board")") + timerLine("C", 1, R"("PacmanException")"));
    QCOMPARE(insideOf(*trace, "Mapping Stage"), "A 1-3 other work|B 3-3.5 skipped|C 3.5-4.5 failed|"
                                                "Unaccounted 4.5-11 unaccounted|");
    for (LabelId label = 0; label < trace->labels.size(); ++label)
        if (trace->name(label) == "Mapping Stage")
            QVERIFY(!trace->labels[label].has(Label::Estimated));
    const Table timers = sectionOf<Table>(panelOf(trace, "timers"), "timers");
    const std::optional<SliceRef> linked = trace->findSlice(timers.link(2).slice);
    QVERIFY(linked);
    QCOMPARE(trace->name(trace->slice(*linked).label), "C");
    QVERIFY(trace->labels[trace->slice(*linked).label].has(Label::Estimated));
}

void SpinnakerAnalysisTest::placesTimersByTheirLogLines() {
    const TracePtr trace =
        traceOfLines(stageLine("MAPPING", "10") + timerLine("A", 2) + timerLine("Twice", 1) +
                     timerLine("B", 1, R"("no route found")") + timerLine("C", 1, R"("NoError")") +
                     logLine("01 23:59:55", "start") + logLine("02 00:00:00", "A took 0:00:02 ") +
                     logLine("02 00:00:02", "Twice took 0:00:01 ") +
                     logLine("02 00:00:02", "Twice took 0:00:01 ") +
                     logLine("02 00:00:04.5", "B failed after 0:00:01 as no route found") +
                     logLine("02 00:00:05.25", "C skipped as NoError"));
    QCOMPARE(insideOf(*trace, "Mapping Stage"),
             "Unaccounted 0-3 unaccounted|A 3-5 other work|Twice 5-6 other work|"
             "Unaccounted 6-8 unaccounted|B 8-9 failed|C 9-10 skipped|");
    QCOMPARE(trace->totals.instants, 6U);
}

void SpinnakerAnalysisTest::followsAClockThatJumps() {
    const TracePtr trace = traceOfLines(
        stageLine("MAPPING", "2") + timerLine("A", 2) + stageLine("LOADING", "3") +
        timerLine("B", 3) + logLine("01 10:00:00", "start") +
        logLine("01 10:00:02", "A took 0:00:02 ") + logLine("01 11:00:05", "B took 0:00:03 "));
    QCOMPARE(trace->extent().end, 5 * kSecond);
}

void SpinnakerAnalysisTest::restoresLostDays() {
    const TracePtr trace =
        traceOfLines(stageLine("RUN_LOOP", "6") + timerLine("A", 5) + logLine("01 10:00:00", "go") +
                     logLine("03 10:00:05", "A took 2 days, 0:00:05 "));
    QCOMPARE(insideOf(*trace, "Running Stage"),
             "A 0-172805 other work|Unaccounted 172805-172806 unaccounted|");
}

void SpinnakerAnalysisTest::leavesAnOpenStageOpen() {
    const TracePtr trace =
        traceOfLines(stageLine("WAITING", "1") + stageLine("RUN_LOOP", "null") + timerLine("A", 2));
    QCOMPARE(trace->totals.unfinished, 1U);
    QCOMPARE(insideOf(*trace, "Running Stage"), "A 1-3 other work|");
    VERIFY_MENTIONS(findingKeys(trace), "unfinished");
}

void SpinnakerAnalysisTest::combinesReadingsByKindOfCounter() {
    const TracePtr trace = traceOfLines(
        routerLine(0, "RunLocal_P2P_Packets", 5) + routerLine(0, "RunLocal_P2P_Packets", 2) +
        routerLine(2, "RunLocal_P2P_Packets", 0) + routerLine(0, "LoadLocal_P2P_Packets", 1) +
        routerLine(0, "RunReinjected", 4) + routerLine(0, "RunReinjected", 6) +
        routerLine(0, "Running", 1) + coreLine(1, 2, "Spikes", 9) + coreLine(1, 2, "Spikes", 3) +
        coreLine(1, 3, "Spikes", 10) + routerLine(1, "RunLocal_P2P_Packets", 8, 1));
    QCOMPARE(pickText(sqlTableOf(trace, "spinnaker_counter"),
                      {"scope", "x", "p", "phase", "name", "latest", "total"}),
             "router,0,,Run,Local_P2P_Packets,2,7|router,2,,Run,Local_P2P_Packets,0,0|"
             "router,0,,Load,Local_P2P_Packets,1,1|router,0,,Run,Reinjected,6,6|"
             "router,0,,,Running,1,1|core,1,2,,Spikes,3,3|core,1,3,,Spikes,10,10|"
             "router,1,,Run,Local_P2P_Packets,8,8|");
    QCOMPARE(cellsOf(trace, {{"counter", "p2p"}}), "7 8 0");
    QCOMPARE(cellsOf(trace, {{"counter", "p2p"}, {"reset", "1"}}), "nan 8");
    QCOMPARE(cellsOf(trace, {{"counter", "p2p"}, {"reset", "0"}}), "7 nan 0");
    QCOMPARE(cellsOf(trace, {{"counter", "p2p"}, {"reset", "0"}, {"value", "latest"}}), "2 nan 0");
    QCOMPARE(cellsOf(trace, {{"counter", "p2p"}, {"reset", "0"}, {"phase", "load"}}), "1");
    QCOMPARE(cellsOf(trace, {{"counter", "Spikes"}}), "nan 13");
    VERIFY_MENTIONS(
        sectionOf<Paragraph>(panelOf(trace, "map", {{"counter", "Spikes"}, {"reset", "1"}}), "note")
            .text,
        "not gathered in reset 1");

    const Link link = sectionOf<HeatMap>(panelOf(trace, "map", {{"reset", "0"}}), "map").link(1, 0);
    QCOMPARE(pickText(sectionOf<Table>(panelOf(trace, link.panel, link.settings), "core"),
                      {"p", "latest"}),
             "2,3|3,10|");
}

void SpinnakerAnalysisTest::mapsAllResetsByDefault() {
    const TracePtr trace = traceOfLines(
        routerLine(0, "RunDropped_Multicast_Packets", 90) + routerLine(0, "RunEntries", 7) +
        routerLine(0, "RunDropped_Multicast_Packets", 1, 1) + routerLine(0, "RunEntries", 5, 1) +
        routerLine(1, "Dropped_Multicast_Packets", 4, 2));
    QCOMPARE(cellsOf(trace, {}), "91 4");
    QCOMPARE(cellsOf(trace, {{"counter", "Entries"}}), "7");
    const HeatMap map = sectionOf<HeatMap>(panelOf(trace, "map"), "map");
    QCOMPARE(map.link(0, 0).settings.at("reset"), "0");
    QCOMPARE(map.link(1, 0).settings.at("reset"), "2");
    QCOMPARE(pickText(sectionOf<Table>(panelOf(trace, "values"), "values"), {"n_reset", "total"}),
             "0,90|2,4|1,1|");
}

void SpinnakerAnalysisTest::resolvesCounterNames() {
    const TracePtr trace =
        traceOfLines(routerLine(0, "RunDropped_Multicast_Packets", 1) +
                     routerLine(0, "LoadDropped_Multicast_Packets", 2) +
                     routerLine(0, "RunDropped_Multicast_Packets_via_local_transmission", 3));
    QCOMPARE(cellsOf(trace, {{"counter", "dropped multicast packets"}}), "1");
    QCOMPARE(cellsOf(trace, {{"counter", "LoadDropped_Multicast_Packets"}}), "2");
    QCOMPARE(cellsOf(trace, {{"counter", "via_local"}}), "3");
    VERIFY_MENTIONS(errorOf([&] {
                        cellsOf(trace, {{"counter", "Dropped"}});
                    }),
                    "Dropped_Multicast_Packets, Dropped_Multicast_Packets_via");
    VERIFY_MENTIONS(errorOf([&] { cellsOf(trace, {{"counter", "Lost"}}); }), "no such counter");
    VERIFY_MENTIONS(errorOf([&] { cellsOf(trace, {{"reset", "4"}}); }), "reset cannot be \"4\"");
}

void SpinnakerAnalysisTest::findsTroubleWorstFirst() {
    const TracePtr trace = traceOfLines(
        routerLine(0, "RunDropped_Multicast_Packets", 5) +
        routerLine(1, "RunDropped_Multicast_Packets", 4) +
        routerLine(1, "RunDropped_Multicast_Packets", 4) +
        routerLine(0, "RunDropped_P2P_Packets", 9) + coreLine(0, 1, "Max_backgrounds_queued", 1) +
        coreLine(0, 1, "Number_of_late_spikes", 2) + coreLine(0, 2, "Number_of_late_spikes", 6) +
        coreLine(0, 2, "max_number_of_times_timer_tic_over_ran", 1));
    QCOMPARE(
        findingKeys(trace),
        "number_of_late_spikes dropped_multicast_packets max_number_of_times_timer_tic_over_ran "
        "router_counters_not_gathered core_counters_not_gathered counters_clear ");
    const PanelContent content = panelOf(trace, "findings");
    QCOMPARE(pickText(sectionOf<Table>(content, "worst_chips"), {"x", "value"}), "1,8|0,5|");
    QCOMPARE(pickText(sectionOf<Table>(content, "worst_cores"), {"p", "value"}), "2,6|1,2|2,1|");
    VERIFY_MENTIONS(sectionOf<Findings>(content, "findings").entries[1].detail, "13 on 2 chips");
}

void SpinnakerAnalysisTest::neverCallsUngatheredCountersHealthy() {
    QCOMPARE(findingKeys(traceOfLines(stageLine("WAITING", "1"))),
             "script_code router_counters_not_gathered core_counters_not_gathered ");
}

void SpinnakerAnalysisTest::explainsAStall() {
    const TracePtr trace = traceOfLines(stageLine("RUN_LOOP", "100") +
                                        timerLine("Application runner", 70, "null", "RUNNING") +
                                        timerLine("Buffer extractor", 25, "null", "EXTRACT_DATA") +
                                        timerLine("Buffer extractor", 0.5, "null", "EXTRACT_DATA") +
                                        timerLine("Report", 2, R"("it is off")"));
    const StallSet stalls = findStalls(*trace, kSecond);
    QCOMPARE(stalls.stalls.size(), 1U);
    const Explanation explanation =
        spinnakerFormat().explainer(trace, {})->explain(stalls.stalls[0], Explainer::Detail::Full);
    QCOMPARE(explanation.causes.at(0).kind, "Extracting Data");
    QCOMPARE(trace->slice(explanation.blamed.at(0)).duration, 25 * kSecond);
    VERIFY_MENTIONS(explanation.sentence, "in Buffer extractor");
    VERIFY_MENTIONS(explanation.sentence, "25");
    VERIFY_MENTIONS(explanation.sentence, "2 uses");
}

/// The simulation, a slow script and untimed gaps are all longer, and none of them is a cause.
void SpinnakerAnalysisTest::blamesOnlyTheSlowAlgorithm() {
    using Algorithm = std::pair<std::string, std::string>;
    const Algorithm algorithms[] = {{"Placer", "Other"},
                                    {"Compressor", "Compressing"},
                                    {"Expander", "Expanding Synapse"},
                                    {"Buffer extractor", "Extracting Data"},
                                    {"Energy report", "Reporting"}};
    for (const Algorithm& slow : algorithms) {
        std::string lines;
        for (int run = 0; run < 6; ++run) {
            lines += stageLine("WAITING", "40") + stageLine("RUN_LOOP", "90") +
                     timerLine("Application runner", 30, "null", "RUNNING");
            for (const Algorithm& algorithm : algorithms)
                lines += timerLine(algorithm.first, algorithm == slow && run % 2 == 0 ? 4 : 0.5,
                                   "null", algorithm.second);
        }
        const TracePtr trace = traceOfLines(lines);
        const auto explainer = spinnakerFormat().explainer(trace, {});
        std::map<Algorithm, Nanos> totals;
        for (const Stall& stall : findStalls(*trace, kSecond).stalls)
            for (const Cause& cause :
                 explainer->explain(stall, Explainer::Detail::CausesOnly).causes)
                totals[{cause.name, cause.kind}] += cause.range.length();
        QCOMPARE(totals, (std::map<Algorithm, Nanos>{{slow, 12 * kSecond}}));
        const StallSet byDefault = findStalls(*trace, trace->rule.threshold);
        QCOMPARE(trace->strings[byDefault.groups.at(0).name], slow.first);
    }
}

void SpinnakerAnalysisTest::demoHasAStoryToTell() {
    const Scratch scratch;
    const TracePtr trace = openProvenance(spinnakerFormat().demo().value().write(scratch.path()));
    QVERIFY(trace->diagnostics.all().empty());
    const StallSet stalls = findStalls(*trace, trace->rule.threshold);
    QCOMPARE(trace->strings[stalls.groups.at(0).name], "Buffer extractor");
    VERIFY_MENTIONS(findingKeys(trace), "number_of_late_spikes");
    const std::vector<double> cells = sectionOf<HeatMap>(panelOf(trace, "map"), "map").cells;
    QCOMPARE(std::count_if(cells.begin(), cells.end(), [](double c) { return !std::isnan(c); }),
             47);
}

QTEST_GUILESS_MAIN(SpinnakerAnalysisTest)
#include "spinnaker_analysis_test.moc"
