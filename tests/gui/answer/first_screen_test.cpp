// What a window says and shows before anything is clicked, and where the answer leads.
#include "app/window/export_dialog.h"
#include "core/model/building/trace_builder.h"
#include "tests/gui/window/test_window.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "widgets/inspect/budget_bar.h"
#include "widgets/inspect/prose_view.h"
#include "widgets/inspect/verdict_pane.h"
#include "widgets/panels/panel_exports.h"
#include "widgets/stalls/stall_model.h"
#include "widgets/state/findings.h"
#include "widgets/state/navigation.h"
#include "widgets/state/view_file.h"

#include <QComboBox>
#include <QScrollBar>
#include <QToolButton>
#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

namespace {

constexpr TimeRange kWorkersWait{100 * kMs, 400 * kMs};
constexpr TimeRange kMainsWait{700 * kMs, 800 * kMs};

/// An answer for smallTrace() whose top finding is not its longest stall.
Diagnosis madeUpDiagnosis() {
    return {
        .source = "run.json",
        .verdict = "<i>main</i> waits.",
        .budget = {"thread",
                   2,
                   500 * kMs,
                   {{"working", "", 600 * kMs},
                    {"idle", "merge", 400 * kMs, true, Link{.range = kWorkersWait, .lane = 1}}}},
        .findings = {{.key = "late",
                      .title = "<b>main</b> is late",
                      .link = Link{.range = kMainsWait, .lane = 0},
                      .advice = "Start sooner.",
                      .speedup = 2}}};
}

std::string nestedEvent(int thread, const std::string& name, int from, int to) {
    return fmt::format(R"({{"ph":"X","name":"{}","pid":1,"tid":{},"ts":{},"dur":{}}},)", name,
                       thread, from, to - from);
}

} // namespace

class FirstScreenTest : public QObject {
    Q_OBJECT

    std::optional<TestWindow> m_window;

    void answerWith(std::vector<Diagnosis> runs) {
        m_window->dropSmallTrace();
        m_window->state().setAnswers(std::make_shared<const Answers>(
            Answers{m_window->state().data()->trace, std::move(runs), {{0, 500 * kMs}}}));
        m_window->settle();
    }

    [[nodiscard]] ProseView& prose(const char* name) const {
        return *static_cast<ProseView*>(m_window->findChild<QTextBrowser*>(name));
    }

private slots:
    void initTestCase() { setUpAppearance(); }
    void init() {
        m_window.emplace();
        m_window->resize(1280, 720);
    }
    void cleanup() {
        m_window.reset();
        BackgroundTask::waitForAll();
    }

    void theDemosAnswerNeedsNoClickOrScroll() {
        TestWindow& window = *m_window;
        window.workspace().openDemo("cmssw");
        window.settle();
        QVERIFY(window.tab().dock().verdict().isVisible());
        QVERIFY(!window.state().diagnosis()->verdict.empty());
        QCOMPARE(prose("verdict").toPlainText().toStdString(), window.state().diagnosis()->verdict);
        QCOMPARE(prose("verdict").verticalScrollBar()->maximum(), 0);
        QCOMPARE(window.lanes().viewport().maxScroll(), 0);
    }

    void textStaysTextAndSharesAreOfTheBudget() {
        answerWith({madeUpDiagnosis()});
        QCOMPARE(prose("verdict").toPlainText(), "<i>main</i> waits.");
        const QString findings = prose("findings").toPlainText();
        QVERIFY(findings.contains("<b>main</b> is late") && findings.contains("2.0× faster"));
        QCOMPARE(m_window->findChild<BudgetBar*>()->legendTexts(),
                 (QStringList{"working 60%", "idle 40%"}));
        QCOMPARE(m_window->state().shareOfRun(1, 350 * kMs), 0.7);
        QCOMPARE(m_window->cell(0, 4), "70.0%");
    }

    void aFindingOrAPartOfTheBarLeadsToItsExample() {
        TestWindow& window = *m_window;
        answerWith({madeUpDiagnosis()});
        window.click(prose("findings").viewport(), {40, 8});
        QVERIFY(std::get<Stall>(window.state().selection()).range() == kMainsWait);
        QVERIFY(prose("detailsText").isVisible());
        QVERIFY(prose("detailsText").toPlainText().contains("Start sooner."));

        window.click(window.findChild<QToolButton*>("backToVerdict"), {5, 5});
        auto* bar = window.findChild<BudgetBar*>();
        QVERIFY(bar->isVisible());
        window.click(bar, bar->rectOf(1).center());
        QVERIFY(window.selected() == kWorkersWait);
    }

    void xGoesToTheTopFindingAndSaysSo() {
        answerWith({madeUpDiagnosis()});
        m_window->press(Qt::Key_X);
        QVERIFY(m_window->selected() == kMainsWait);
        QVERIFY(
            prose("detailsText").toPlainText().startsWith("The worst stall of the top finding"));
    }

    void aChipNamesStallsAsTheTableDoes() {
        m_window->dropSmallTrace();
        m_window->state().setHighlight(std::string("torch/nn/linear.py(125): forward"));
        QStringList texts;
        for (const QToolButton* button : m_window->findChildren<QToolButton*>())
            texts.append(button->text());
        QVERIFY(texts.contains("Stalls of forward (linear.py:125)"));
    }

    void theFilesMetadataIsOneClickAway() {
        TestWindow& window = *m_window;
        window.dropSmallTrace();
        window.click(window.findChild<QToolButton*>("fileDetails"), {5, 5});
        QVERIFY(window.tab().dock().details().isVisible());
        QVERIFY(window.detail("File").endsWith("run.json"));
        window.press(Qt::Key_Escape);
        QVERIFY(window.tab().dock().verdict().isVisible());
    }

    void anotherRunOpensOnItsWorkAndDoubtGetsABanner() {
        Diagnosis other = madeUpDiagnosis();
        other.source = "other.json";
        other.verdict = "Packets were dropped.";
        other.pace.range = {600 * kMs, 900 * kMs};
        other.findings.front().resultsInDoubt = true;
        answerWith({madeUpDiagnosis(), other});
        QVERIFY(m_window->tab().banner().text().contains("other.json may be wrong"));
        QTest::keyClick(m_window->findChild<QComboBox*>("runs"), Qt::Key_Down);
        QCOMPARE(prose("verdict").toPlainText(), "Packets were dropped.");
        QVERIFY(m_window->state().range() == (TimeRange{597 * kMs, 903 * kMs}));
    }

    void aVersion1ViewFindsAGroupByItsNameInTheFile() {
        const Scratch folder;
        const TracePtr trace = loadTrace({.paths = {folder.write("run.json", R"([
{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":5,"dur":9,"args":{"correlation":1}}])")}});
        std::string stored = readFile(sourcePath("tests/cli/commands/view-v1.stallview"));
        const std::string groups = R"("groups_expanded": {)";
        stored.insert(stored.find(groups) + groups.size(), R"("Process 0": false)");
        const Arrangement found = viewFromJson(stored, folder.path()).arrangementFor(*trace);
        QVERIFY(trace->groups.front().name == "GPU 0");
        QVERIFY(found.groupExpanded.contains("GPU 0") && !found.groupExpanded.at("GPU 0"));
    }

    void theFigureAndTheSavedViewKeepTheSelection() {
        TestWindow& window = *m_window;
        window.dropSmallTrace();
        landOn(window.state(), window.state().data()->stalls->stalls.front());
        window.trigger("export");
        auto* dialog = window.findChild<ExportDialog*>();
        FigureOptions options = dialog->options();
        dialog->resize(900, 555);
        dialog->reject();
        QCOMPARE(window.preferences().figure.dialogSize, QSize(900, 555));
        const Page page = figurePage(window.state().trace(), options);
        const auto svg = [&] {
            return renderPage(page, PageFormat::Svg,
                              timelineFigure(window.state().data(), options, page));
        };
        QVERIFY(svg().contains("Stalled 300 ms: &lt;b&gt;merge") && svg().contains("Points to "));
        options.focus.reset();
        QVERIFY(!svg().contains("Stalled 300 ms"));

        const std::string path = window.scratch.path("a.stallview");
        for (const Selection& selection :
             {window.state().selection(), Selection(SliceRef{0, 1, 1}), Selection(Moment{5 * kMs}),
              Selection(Area{kMainsWait, {1}})}) {
            window.state().select(selection);
            writeViewFile(path,
                          SavedView::capture(window.state(), window.tab().origin().request, {}));
            window.drop(path);
            QVERIFY(window.state().selection() == selection);
        }
    }

    void exportDrawsAFindingByItsNumber() {
        const std::string path = m_window->scratch.path("finding.svg");
        const auto exported = [&](const char* number) {
            return runStallview({"export", "--demo", "cmssw", "--finding", number, "-o", path})
                .status;
        };
        QCOMPARE(exported("0"), 2);
        QCOMPARE(exported("99"), 2);
        QCOMPARE(exported("1"), 0);
        const QString svg = QString::fromStdString(readFile(path));
        QVERIFY(svg.contains("Stalled ") && svg.contains("Points to "));
    }

    void aFindingThatLeadsToAChartIsExportedAsThatChart() {
        REQUIRE_SHARED();
        const std::string log = sharedPath("samples/darshan/imbalanced-io.darshan");
        m_window->drop(log);
        QVERIFY(chartOnScreen(*m_window) == nullptr);
        m_window->tab().dock().verdict().openFinding(0);
        QTRY_VERIFY(chartOnScreen(*m_window) != nullptr);

        const std::string path = m_window->scratch.path("finding.svg");
        QCOMPARE(runStallview({"export", log, "--finding", "1", "-o", path}).status, 0);
        const QString svg = QString::fromStdString(readFile(path));
        QVERIFY(svg.contains("Time by OST") && !svg.contains("POSIX spans"));
    }

    void aFigureOfARecordedRunNamesItsCause() {
        REQUIRE_SHARED();
        const auto written = [&](std::vector<std::string> words, const char* file) {
            const std::string path = m_window->scratch.path(file);
            words[1] = sharedPath("samples/" + words[1]);
            words.insert(words.end(), {"-o", path});
            return runStallview(words).status == 0 ? QString::fromStdString(readFile(path))
                                                   : QString();
        };
        const std::string starved = "recorded/cmssw/slow-source.log.gz";
        QVERIFY(
            written({"export", starved, "--finding", "1"}, "a.svg").contains("Idle for 281.5 ms<"));
        QVERIFY(written({"export", starved, "--finding", "1", "--title", "Mine"}, "a.svg")
                    .contains("Idle for 281.5 ms. The source"));
        const QString captioned = written(
            {"export", "recorded/cmssw/serial-module.log.gz", "--finding", "1", "--caption"},
            "a.svg");
        QVERIFY(captioned.contains("Letting legacyTracker") &&
                !captioned.contains("busy. Letting"));
        QVERIFY(written({"export", "nsight/2025.3-cupy-capture-range.sqlite.gz", "--finding", "2"},
                        "a.svg")
                    .contains("Points to cudaMemcpyAsync"));
        const std::string tiny = "recorded/darshan/tiny-writes/slow";
        QVERIFY(
            written({"export", tiny, "--finding", "1"}, "b.svg").contains("POSIX access sizes"));
        QVERIFY(written({"report", tiny}, "b.html").contains("too small. POSIX access sizes"));
        QVERIFY(written({"export", "recorded/threads/late-rank/slow", "--collapse"}, "c.svg")
                    .contains("write_metrics"));
        QVERIFY(written({"report", "darshan/imbalanced-io.darshan"}, "d.html")
                    .contains(". Time by OST"));
    }

    void aGpuThatLagsBehindItsHostOpensOnItsKernels() {
        REQUIRE_SHARED();
        m_window->drop(sharedPath("samples/chrome-trace/diagnosis/vllm-graphs.json.gz"));
        const ViewState& state = m_window->state();
        QVERIFY(state.diagnosis() != nullptr);
        const TimeRange range = openingRange(state);
        QVERIFY(range.begin - state.trace().start() > 140 * kMs && range.length() > 150 * kMs);
    }

    void idleStreamsLeadToTheGlobalTransitionThatHoldsThem() {
        REQUIRE_SHARED();
        m_window->drop(sharedPath("samples/recorded/cmssw/slow-end-of-lumi.log.gz"));
        ViewState& state = m_window->state();
        goToFinding(state, 0);
        const auto* culprit = std::get_if<SliceRef>(&state.selection());
        QVERIFY(culprit != nullptr);
        QVERIFY(state.trace().name(state.trace().slice(*culprit).label) == "lumiHarvester");
    }

    void theTableCountsOverlapOnceAndMarksWhatNeverEnded() {
        TraceBuilder builder("chrome", {{"running"}});
        const GroupId group = builder.addGroup({});
        const LabelId ended = builder.label("lock", "", 0);
        for (const LabelId label : {ended, builder.label("lock", "", 0, Label::Unfinished)}) {
            const LaneId lane = builder.addLane({.group = group, .name = "t"});
            builder.addSlice(lane, {0, 1000, ended, builder.newSliceIds()});
            builder.addWait(lane, label == ended ? Wait{500, 300, label} : Wait{600, 400, label});
        }
        const AnalysedPtr analysed =
            analyse(std::make_shared<const Trace>(std::move(builder).build({})), 1);
        StallModel model;
        model.setListing(StallListing::sorted(analysed->trace, analysed->stalls, {},
                                              StallListing::Total, Qt::DescendingOrder));
        model.setOpen(0, true);
        QCOMPARE(model.index(0, StallListing::Name).data().toString(), "lock (1 unfinished)");
        QCOMPARE(model.index(0, StallListing::Share).data().toString(), "50.0%");
        QVERIFY(model.index(1, StallListing::Name).data().toString().endsWith(", unfinished"));
    }

    void framesThatSpanTheViewFoldUntilTheyDoNot() {
        std::string events = "[";
        for (int depth = 0; depth < 10; ++depth)
            events += nestedEvent(1, "outer " + std::to_string(depth), depth, 100'000 - depth);
        for (const int start : {1000, 50'000}) {
            for (int depth = 0; depth < 4; ++depth)
                events += nestedEvent(1, "inner", start + depth, start + 40'000 - depth);
        }
        TestWindow& window = *m_window;
        window.drop(window.scratch.write("deep.json", events));
        const auto folded = [&] {
            return window.lanes().viewport().scrolling().trackOf(0)->firstRow;
        };
        QCOMPARE(folded(), 9U);
        window.click(&window.lanes(), window.rectOf(11).center());
        QVERIFY(window.selected() == (TimeRange{1 * kMs, 41 * kMs}));
        window.press(Qt::Key_Escape);
        window.state().setRange({10 * kMs, 20 * kMs});
        QCOMPARE(folded(), 13U);
        zoomAround(window.state(), 15 * kMs, 8);
        QCOMPARE(folded(), 9U);
        show(window.state(), SliceRef{0, 2, 0});
        QVERIFY(window.lanes().rectOf(SliceRef{0, 2, 0}).has_value());
    }

    void sixteenStreamsFitAndFitAllFillsTheHeight() {
        TraceBuilder builder("chrome", {{"running"}});
        const GroupId group = builder.addGroup({"Streams"});
        for (int stream = 0; stream < 16; ++stream) {
            const LaneId lane = builder.addLane(
                {.group = group, .name = std::to_string(stream), .kind = LaneKind::Concurrent});
            for (const Nanos start : {0, 50})
                builder.addSlice(lane,
                                 {start, 100, builder.label("m", "", 0), builder.newSliceIds()});
        }
        ViewState state;
        LaneArea lanes(state, nullptr);
        lanes.resize(1280, 250);
        lanes.show();
        state.setTrace(std::make_shared<const Trace>(std::move(builder).build({})));
        QTRY_VERIFY(state.data() != nullptr);
        QCOMPARE(lanes.viewport().maxScroll(), 0);
        state.rearrange([](Arrangement& arrangement) { arrangement.fitAll = true; });
        for (const int height : {100, 900}) {
            lanes.resize(1280, height);
            QTRY_COMPARE(lanes.viewport().scrolling().height(), height);
        }
    }

    void aDraftOfManyLanesGivesWayToEveryLine() {
        // Each lane is one line high, and busy in one half of the run: the other than its
        // neighbour.
        constexpr int kLanes = 600;
        TraceBuilder builder("chrome", {{"running"}});
        const GroupId group = builder.addGroup({"Ranks"});
        for (Nanos rank = 0; rank < kLanes; ++rank)
            builder.addSlice(
                builder.addLane({.group = group, .name = std::to_string(rank)}),
                {rank % 2 * 100, 100, builder.label("m", "", 0), builder.newSliceIds()});
        ViewState state;
        LaneArea lanes(state, nullptr);
        lanes.resize(1280, kLanes + 40);
        lanes.show();
        state.setTrace(std::make_shared<const Trace>(std::move(builder).build({})));
        QTRY_VERIFY(state.data() != nullptr);
        state.rearrange([](Arrangement& arrangement) { arrangement.fitAll = true; });
        const auto stripes = [&lanes] {
            const QImage picture = lanes.grab().toImage();
            const int x = qRound(lanes.xOf(53));
            int changes = 0;
            for (int y = 1; y < picture.height(); ++y)
                changes += picture.pixel(x, y) != picture.pixel(x, y - 1) ? 1 : 0;
            return changes;
        };
        QVERIFY(stripes() < kLanes / 4);
        QTRY_VERIFY(stripes() >= kLanes - 1);
    }
};

QTEST_MAIN(FirstScreenTest)
#include "first_screen_test.moc"
