#include "core/analysis/slice_relations.h"
#include "tests/gui/window/test_window.h"
#include "tests/support/paths.h"
#include "widgets/panels/panel_view.h"
#include "widgets/sql/sql_panel.h"
#include "widgets/timeline/axis_bar.h"
#include "widgets/timeline/legend_bar.h"
#include "widgets/timeline/overview_strip.h"
#include "widgets/timeline/stack_plot.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTabBar>
#include <QTextDocument>
#include <QToolButton>

using namespace stallview;
using namespace stallview::test;

class TimelineTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { setUpAppearance(); }
    void init() {
        m_window.emplace();
        m_window->dropSmallTrace();
    }
    void cleanup() {
        m_window.reset();
        BackgroundTask::waitForAll();
    }

    void wheelZoomsAtThePointerDownToNanoseconds();
    void dragsAndKeysMoveTheView();
    void doubleClickOnTheTopRowLandsOnItsStall();
    void choosingARowDimsTheRest();
    void clickingAStallSelectsItsRow();
    void clickingAnIdleStreamExplainsIt();
    void thresholdIsLiveAndScopeFollowsTheView();
    void tableSorts();
    void stackPlotSharesTheAxis();
    void sliceDetailsAndKeys();
    void tooltipsKeepMarkupAsText();
    void measuringGivesStatisticsThatLeadBack();
    void searchCountsAndSteps();
    void lanesPinHideFilterAndMove();
    void queryResultBecomesALane();
    void widePagesTakeTheFocusAndTheRoom();
    void thousandsOfLanesScrollAndFit();
    void ticksStayExactDeepInALongRun();

private:
    std::optional<TestWindow> m_window;
};

namespace {

constexpr TimeRange kLongStall{100 * kMs, 400 * kMs};

QStringList shownLanes(const TestWindow& window) {
    std::vector<PlacedTrack> placed = window.lanes().viewport().placed();
    std::stable_sort(placed.begin(), placed.end(), [](const PlacedTrack& a, const PlacedTrack& b) {
        return a.track.top < b.track.top;
    });
    QStringList names;
    for (const PlacedTrack& one : placed) {
        if (one.track.kind == Track::Kind::Lane)
            names.append(QString::fromStdString(window.state().trace().lanes[one.track.id].name));
    }
    return names;
}

} // namespace

void TimelineTest::wheelZoomsAtThePointerDownToNanoseconds() {
    LaneArea& lanes = m_window->lanes();
    const QPoint pointer(700, 40);
    const Nanos before = lanes.timeAt(pointer.x());
    turnWheel(&lanes, pointer, {0, 120});
    QVERIFY(m_window->state().range() == m_window->state().wholeRange());
    for (int notch = 0; notch < 100; ++notch)
        turnWheel(&lanes, pointer, {0, 120}, Qt::ControlModifier);
    QVERIFY(m_window->state().range().length() <= 10);
    QVERIFY(std::abs(lanes.timeAt(pointer.x()) - before) < 50);
    QVERIFY(!lanes.grab().isNull());
    for (int notch = 0; notch < 100; ++notch)
        turnWheel(&m_window->tab().timeline().stack(), pointer, {0, -120});
    QVERIFY(m_window->state().range() == m_window->state().wholeRange());
}

void TimelineTest::dragsAndKeysMoveTheView() {
    TestWindow& window = *m_window;
    LaneArea& lanes = window.lanes();
    const ViewState& state = window.state();
    const TimeRange dragged{lanes.timeAt(500), lanes.timeAt(800)};
    dragMouse(&lanes, Qt::MiddleButton, {500, 300}, {800, 300});
    QVERIFY(state.range() == dragged);
    const Nanos grabbed = lanes.timeAt(600);
    dragMouse(&lanes, Qt::RightButton, {600, 300}, {700, 300});
    QVERIFY(std::abs(lanes.timeAt(700) - grabbed) <= 1);
    window.press(Qt::Key_Left, Qt::AltModifier);
    QVERIFY(state.range() == dragged);
    window.press(Qt::Key_Right, Qt::AltModifier);
    QVERIFY(state.range().begin < dragged.begin);

    TimeRange last = state.range();
    window.press(Qt::Key_D);
    QVERIFY(state.range().begin > last.begin && state.range().length() == last.length());
    window.press(Qt::Key_W);
    QVERIFY(state.range().length() < last.length());
    last = state.range();
    turnWheel(&lanes, {600, 300}, {120, 0});
    QVERIFY(state.range().begin < last.begin);
    OverviewStrip& overview = window.tab().timeline().overview();
    window.click(&overview, {overview.xOf(800 * kMs), 15});
    QVERIFY(state.range().contains(800 * kMs));
    window.press(Qt::Key_0);
    QVERIFY(state.range() == state.wholeRange());
}

void TimelineTest::doubleClickOnTheTopRowLandsOnItsStall() {
    TestWindow& window = *m_window;
    QCOMPARE(window.cell(0, 0), "<b>merge</b>");
    QCOMPARE(window.cell(0, 2), "350 ms");
    QTest::mouseDClick(window.table().viewport(), Qt::LeftButton, {}, window.rowCentre(0));
    window.settle();
    QVERIFY(window.selected() == kLongStall);
    QVERIFY(window.state().range().overlap(kLongStall) == kLongStall.length() &&
            window.state().range().length() < 700 * kMs);
    QCOMPARE(window.table().currentIndex().row(), 1);
    QVERIFY(window.details().sentence.find("300 ms") != std::string::npos);
    QVERIFY(!window.state().relations().blamed.empty());

    window.press(Qt::Key_N);
    QVERIFY(window.selected() == (TimeRange{600 * kMs, 650 * kMs}));
    QCOMPARE(window.table().currentIndex().row(), 2);
    window.press(Qt::Key_N, Qt::ShiftModifier);
    QVERIFY(window.selected() == kLongStall);
    window.table().setFocus();
    window.press(Qt::Key_Left);
    window.press(Qt::Key_Down);
    window.press(Qt::Key_Return);
    QVERIFY(window.selected() == (TimeRange{700 * kMs, 800 * kMs}));
}

void TimelineTest::choosingARowDimsTheRest() {
    TestWindow& window = *m_window;
    const QColor stallColour = CurrentTheme::get().colour(Hue::Vermilion);
    const auto solidPixels = [&](std::size_t stall) {
        return pixelsLike(window.lanes().grab().toImage(),
                          window.lanes()
                              .rectOf(window.state().data()->stalls->stalls[stall])
                              ->toRect()
                              .adjusted(2, 0, -2, 0),
                          stallColour);
    };
    const auto sliceColour = [&] {
        return window.lanes().grab().toImage().pixelColor(window.rectOf(1).center().toPoint());
    };
    const QColor undimmed = sliceColour();
    QVERIFY(solidPixels(0) > 100 && solidPixels(2) > 100);
    window.click(window.table().viewport(), window.rowCentre(0));
    QVERIFY(solidPixels(0) > 100);
    QCOMPARE(solidPixels(2), 0);
    QVERIFY(sliceColour().lightness() > undimmed.lightness());
    window.press(Qt::Key_Escape);
    QVERIFY(solidPixels(2) > 100 && sliceColour() == undimmed);
    QVERIFY(!window.table().selectionModel()->hasSelection());
}

void TimelineTest::clickingAStallSelectsItsRow() {
    TestWindow& window = *m_window;
    window.click(&window.lanes(),
                 window.lanes().rectOf(window.state().data()->stalls->stalls[2])->center());
    QVERIFY(window.selected() == (TimeRange{700 * kMs, 800 * kMs}));
    const int row = window.table().currentIndex().row();
    QCOMPARE(window.cell(row - 1, 0), "=1+1");
    QCOMPARE(window.cell(row, 0), "at 700 ms on main");
    window.click(&window.lanes(), QPointF(600, window.lanes().height() - 5));
    QVERIFY(!window.table().selectionModel()->hasSelection());
}

void TimelineTest::clickingAnIdleStreamExplainsIt() {
    TestWindow window;
    window.drop(sourcePath("tests/core/cmssw/recorded/slow-end-of-lumi.log.gz"));
    // The second lumi ends at this time, and no stream has an event.
    const std::vector<SliceRef> idle = slicesAt(window.state().trace(), 1, 1500 * kMs);
    QCOMPARE(idle.size(), 1U);
    window.click(&window.lanes(), window.lanes().rectOf(idle[0]).value().center());
    QVERIFY(window.details().sentence.find("lumiHarvester ran in global end lumi") !=
            std::string::npos);
}

void TimelineTest::thresholdIsLiveAndScopeFollowsTheView() {
    TestWindow& window = *m_window;
    auto* threshold = window.findChild<QLineEdit*>("threshold");
    threshold->selectAll();
    QTest::keyClicks(threshold, "200ms");
    window.settle();
    QCOMPARE(window.table().model()->rowCount(), 1);
    QCOMPARE(window.cell(0, 1), "1");
    QVERIFY(window.tab().timeline().legend().texts().contains("stall: a wait ≥ 200 ms"));
    window.state().setThreshold(kSecond);
    window.settle();
    QVERIFY(window.table().emptyText().contains("Lower the threshold"));

    window.state().setThreshold(10 * kMs);
    window.state().setRange({690 * kMs, 900 * kMs});
    window.settle();
    QCOMPARE(window.table().model()->rowCount(), 2);
    QTest::keyClick(window.findChild<QComboBox*>("stallScope"), Qt::Key_Down);
    QTRY_COMPARE(window.cell(0, 0), "=1+1");
    window.state().setRange({0, 200 * kMs});
    QTRY_COMPARE(window.cell(0, 2), "300 ms");
}

void TimelineTest::tableSorts() {
    TestWindow& window = *m_window;
    const QHeaderView* header = window.table().horizontalHeader();
    window.click(window.table().viewport(), window.rowCentre(0));
    window.click(header->viewport(), QPointF(header->sectionViewportPosition(2) + 20, 8));
    QCOMPARE(window.cell(0, 0), "=1+1");
    QCOMPARE(window.table().currentIndex().row(), 1);
}

void TimelineTest::stackPlotSharesTheAxis() {
    TestWindow& window = *m_window;
    StackPlot& stack = window.tab().timeline().stack();
    window.state().setRange({50 * kMs, 500 * kMs});
    QCOMPARE(stack.mapTo(&window, QPointF(stack.xOf(123 * kMs), 0)).x(),
             window.lanes().mapTo(&window, QPointF(window.lanes().xOf(123 * kMs), 0)).x());
    QVERIFY(stack.toolTipAt({stack.xOf(250 * kMs), 20}).contains("stalled: 1"));
    QVERIFY(stack.toolTipAt({stack.xOf(450 * kMs), 20}).contains(": 2"));
    const QImage picture = stack.grab().toImage();
    const auto hatching = [&](Nanos time) {
        return pixelsLike(picture, QRect(qRound(stack.xOf(time)), 0, 20, stack.height()),
                          StallColours::make(CurrentTheme::get()).lines);
    };
    QVERIFY(hatching(250 * kMs) > 50 && hatching(450 * kMs) == 0);
    window.click(&stack, {stack.xOf(250 * kMs), 20});
    QCOMPARE(window.detail("Waiting"), "1");
    QCOMPARE(window.detail("Running"), "1");
}

void TimelineTest::sliceDetailsAndKeys() {
    TestWindow& window = *m_window;
    window.click(&window.lanes(), window.rectOf(1).center());
    QCOMPARE(window.details().title, "produce");
    QCOMPARE(window.detail("Self time"), "510 ms");
    QCOMPARE(window.details().lines.back().children[0].children[1].value, "224");
    window.press(Qt::Key_I);
    QVERIFY(window.detail("Among its name").startsWith("the longest of 2; median 95 ms"));
    window.press(Qt::Key_Period);
    QVERIFY(window.selected() == (TimeRange{300 * kMs, 390 * kMs}));
    QCOMPARE(window.state().relations().flows.size(), 1U);
    window.press(Qt::Key_BracketRight);
    QCOMPARE(window.details().title, "<b>merge</b>");
    window.press(Qt::Key_C);
    QCOMPARE(window.state().relations().criticalPath.size(), 4U);
    window.press(Qt::Key_BracketLeft);
    window.press(Qt::Key_U);
    QCOMPARE(window.details().title, "produce");
}

void TimelineTest::tooltipsKeepMarkupAsText() {
    QTextDocument tip;
    tip.setHtml(m_window->lanes().toolTipAt(m_window->rectOf(6).center()));
    QVERIFY2(tip.toPlainText().startsWith("<b>merge</b>\n200 ms, from 400 ms"),
             qPrintable(tip.toPlainText()));
}

void TimelineTest::measuringGivesStatisticsThatLeadBack() {
    TestWindow& window = *m_window;
    const QRectF first = window.rectOf(2);
    const QRectF second = window.rectOf(3);
    dragMouse(&window.lanes(), Qt::LeftButton,
              QPointF(first.left() + 3, first.center().y()).toPoint(),
              QPointF(second.right() - 3, second.center().y()).toPoint());
    QVERIFY(window.selected() == (TimeRange{100 * kMs, 390 * kMs}));
    QCOMPARE(window.tab().dock().page(), LowerDock::Statistics);
    auto* statistics = window.tab().dock().viewOf(LowerDock::Statistics);
    QTRY_VERIFY(statistics->content() != nullptr &&
                statistics->content()->sections[0].title.find("290 ms") != std::string::npos);
    const auto& names = std::get<Table>(statistics->content()->sections[0].content);
    QCOMPARE(names.rows.size(), 2U);
    QVERIFY(names.rows[0][2] == Value(290 * kMs) && names.rows[0][3] == Value(100 * kMs));
    emit statistics->linkActivated(names.link(1));
    window.settle();
    QCOMPARE(window.state().hits()->count(), 2U);
    emit statistics->linkActivated(
        std::get<BarChart>(statistics->content()->sections[1].content).link(0));
    window.settle();
    window.press(Qt::Key_F3);
    QVERIFY(window.selected() == (TimeRange{300 * kMs, 390 * kMs}));
}

void TimelineTest::searchCountsAndSteps() {
    TestWindow& window = *m_window;
    const auto* count = window.findChild<QLabel*>("searchCount");
    const auto type = [&](const char* text) {
        window.press(Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(window.focusWidget(), text);
        window.settle();
    };
    type("KERNEL<");
    QCOMPARE(count->text(), "2 hits");
    window.press(Qt::Key_Return);
    window.press(Qt::Key_Return);
    QCOMPARE(count->text(), "2 of 2");
    QVERIFY(window.selected() == (TimeRange{300 * kMs, 390 * kMs}));
    type("needle");
    QCOMPARE(count->text(), "No hits");
    window.click(window.findChild<QToolButton*>("searchArguments"), {5, 5});
    QCOMPARE(count->text(), "1 hit");
    window.click(window.findChild<QToolButton*>("searchRegex"), {5, 5});
    type("(");
    QVERIFY(count->text().startsWith("bad regular expression"));
    window.press(Qt::Key_Escape);
    QVERIFY(!window.state().search() && window.lanes().hasFocus());
}

void TimelineTest::lanesPinHideFilterAndMove() {
    TestWindow& window = *m_window;
    QCOMPARE(shownLanes(window), (QStringList{"main", "worker"}));
    window.trigger("orderByStalled");
    QCOMPARE(shownLanes(window), (QStringList{"worker", "main"}));
    dragMouse(&window.lanes(), Qt::LeftButton, {60, qRound(window.rectOf(1).center().y())},
              {60, qRound(window.rectOf(5).center().y())});
    QCOMPARE(shownLanes(window), (QStringList{"main", "worker"}));
    window.click(&window.lanes(), window.rectOf(5).center());
    window.press(Qt::Key_P);
    QCOMPARE(shownLanes(window), (QStringList{"worker", "main"}));
    window.press(Qt::Key_H);
    QCOMPARE(shownLanes(window), QStringList{"main"});
    QTest::keyClicks(&window.tab().timeline().axis().laneFilter(), "WORK");
    QVERIFY(shownLanes(window).isEmpty());
    window.trigger("worstStall");
    QCOMPARE(shownLanes(window), (QStringList{"main", "worker"}));
    window.click(&window.lanes(), {60, 8});
    QVERIFY(shownLanes(window).isEmpty());
}

void TimelineTest::queryResultBecomesALane() {
    TestWindow& window = *m_window;
    emit window.findChild<SqlPanel*>()->laneRequested(
        "long ones", {{0, 500 * kMs, "first"}, {100 * kMs, 600 * kMs, "second"}});
    window.settle();
    QVERIFY(window.lanes().viewport().pinnedHeight() > 0);
    QVERIFY(window.lanes().toolTipAt({window.lanes().xOf(300 * kMs), 10}).contains("first"));
}

void TimelineTest::widePagesTakeTheFocusAndTheRoom() {
    TestWindow& window = *m_window;
    const LowerDock& dock = window.tab().dock();
    window.trigger("worstStall");
    auto* bar = dock.findChild<QTabBar*>();
    window.click(bar, bar->tabRect(LowerDock::Sql).center());
    QVERIFY(!dock.details().isVisible());
    window.press(Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(dock.findChild<SqlPanel*>()->findChild<QLabel*>("status")->text().startsWith("3 rows"));

    auto* button = dock.findChild<QToolButton*>("resizeTables");
    const int height = dock.height();
    window.click(button, {5, 5});
    QVERIFY(dock.height() > 3 * height / 2);
    QCOMPARE(button->text(), "Shrink");
}

void TimelineTest::thousandsOfLanesScrollAndFit() {
    std::string json = "[";
    for (int thread = 0; thread < 5000; ++thread) {
        for (const int start : {0, thread == 4321 ? 900 : 100})
            json +=
                QString("{\"ph\":\"X\",\"name\":\"w\",\"pid\":1,\"tid\":%1,\"ts\":%2,\"dur\":100},")
                    .arg(thread)
                    .arg(start)
                    .toStdString();
    }
    TestWindow& window = *m_window;
    window.drop(window.scratch.write("wide.json", json));
    QVERIFY(window.state().arrangement().fitAll);
    window.trigger("fitLanes");
    QVERIFY(shownLanes(window).size() < 60);
    turnWheel(&window.lanes(), {600, 100}, {0, -120});
    QVERIFY(window.lanes().scrollBar().value() > 0);
    window.trigger("worstStall");
    const Stall stall = std::get<Stall>(window.state().selection());
    QVERIFY(QRectF(window.lanes().rect()).contains(*window.lanes().rectOf(stall)));
    window.trigger("fitLanes");
    window.trigger("clear");
    QCOMPARE(window.lanes().viewport().maxScroll(), 0);
    QVERIFY(pixelsLike(window.lanes().grab().toImage(), window.lanes().plotRect(),
                       CurrentTheme::get().colour(Hue::Vermilion)) > 300);
}

void TimelineTest::ticksStayExactDeepInALongRun() {
    constexpr Nanos kEpoch = 1'712'195'495'519'689'047;
    const Nanos begin = kEpoch + 5025 * kSecond + 120 * kMs + 3;
    const TimeTicks ticks = timeTicks({begin, begin + 50}, 10, {kEpoch});
    QCOMPARE(ticks.title(), "Time (ns) after 1:23:45.12");
    QCOMPARE(ticks.ticks.front().label, "5");
    QCOMPARE(ticks.ticks.front().time, begin + 2);
    QCOMPARE(timeTicks({12 * kSecond, 13 * kSecond}, 5, {}).ticks.front().label, "12.0");
}

QTEST_MAIN(TimelineTest)
#include "timeline_test.moc"
