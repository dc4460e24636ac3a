#include "app/window/export_dialog.h"
#include "app/window/reading_dialog.h"
#include "app/window/survey_tab.h"
#include "core/base/memory.h"
#include "tests/gui/window/test_window.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "widgets/compare/compare_view.h"
#include "widgets/state/view_figure.h"
#include "widgets/state/view_file.h"
#include "widgets/tables/table_view.h"
#include "widgets/timeline/legend_bar.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QScopeGuard>
#include <QScrollBar>
#include <QSettings>
#include <QTabWidget>
#include <QTableWidget>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;

class FilesTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { setUpAppearance(); }
    void init() { m_window.emplace(); }
    void cleanup() {
        m_window.reset();
        BackgroundTask::waitForAll();
    }

    void emptyWindowOffersTheDemo();
    void badFilesLeaveOpenTabsAlone();
    void cutFileOpensWithABanner();
    void loadThatWaitsCanBeCancelled();
    void secondFileCanJoinTheTimeline();
    void twoTabsCanBeCompared();
    void aFolderOfManyRunsGetsATable();
    void followingKeepsSelectionAndZoom();
    void followingLeavesTheStallTableWhereItIs();
    void reloadKeepsChoicesWithTheirLanes();
    void theThresholdFlagOverridesASavedView();
    void aTraceWithNoLanesLeavesTheLayoutAlone();
    void movementKeysComeBeforeShortcuts();
    void followingAnEmptyFileWaitsForItsTrace();
    void tooLargeATraceLeavesOpenTabsWorking();
    void displayChoicesReachEveryTab();
    void aStallAndItsCauseAreBothInView();
    void exportedPngShowsTheStall();
    void savedViewReopensAfterAMove();
    void settingsOfVersionOneStillOpen();
    void realTracesLandOnTheirWorstStall();

private:
    std::optional<TestWindow> m_window;
};

namespace {

QPushButton* buttonSaying(const QWidget& parent, const QString& text) {
    for (QPushButton* button : parent.findChildren<QPushButton*>()) {
        if (button->isVisible() && button->text().startsWith(text))
            return button;
    }
    return nullptr;
}

std::string eventOn(int thread, const std::string& name, int microseconds) {
    return fmt::format(R"({{"ph":"X","name":"{}","pid":1,"tid":{},"ts":{},"dur":10}},)", name,
                       thread, microseconds);
}

} // namespace

void FilesTest::emptyWindowOffersTheDemo() {
    TestWindow& window = *m_window;
    QVERIFY(!window.findChild<QAction*>("export")->isEnabled());
    window.click(window.findChild<QPushButton*>("demo-cmssw"), {5, 5});
    QCOMPARE(window.state().trace().format, "cmssw");
    QVERIFY(window.findChild<QAction*>("export")->isEnabled());
    const QString legend = window.tab().timeline().legend().texts().join('|');
    for (const char* state :
         {"running event", "multiple modules", "stalled module", "read from input"})
        QVERIFY2(legend.contains(state), state);

    const Track stream = window.lanes().viewport().placed()[1].track;
    QVERIFY(!stream.expanded);
    window.click(&window.lanes(), QPointF(60, stream.top + stream.height / 2.0));
    QVERIFY(window.lanes().viewport().placed()[1].track.expanded);
    window.trigger("closeTab");
    QVERIFY(window.findChild<QPushButton*>("demo-cmssw")->isVisible());
}

void FilesTest::badFilesLeaveOpenTabsAlone() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    window.trigger("worstStall");
    const TimeRange range = window.state().range();
    for (const std::string& path :
         {window.scratch.write("nothing.log", ""), window.scratch.write("<b>notes.txt", "hello"),
          window.scratch.path("absent")}) {
        window.drop(path);
        QVERIFY2(window.workspace().banner().text().contains(QString::fromStdString(path)),
                 qPrintable(window.workspace().banner().text()));
        QCOMPARE(window.workspace().tabs().count(), 1);
        QVERIFY(window.state().range() == range);
    }
    QCOMPARE(window.preferences().recentFiles,
             QStringList{QString::fromStdString(window.scratch.path("run.json"))});
}

void FilesTest::cutFileOpensWithABanner() {
    TestWindow& window = *m_window;
    window.drop(window.scratch.write("cut.json", smallTrace().substr(0, smallTrace().size() - 20)));
    QCOMPARE(window.state().trace().totals.slices, 6U);
    QVERIFY(window.tab().banner().text().startsWith("cut.json"));
    window.click(buttonSaying(window.tab().banner(), "Details"), {5, 5});
    QCOMPARE(window.tab().dock().page(), LowerDock::Messages);
}

void FilesTest::loadThatWaitsCanBeCancelled() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const std::string pipe = window.scratch.path("pipe");
    QCOMPARE(mkfifo(pipe.c_str(), 0600), 0);
    const int writer = open(pipe.c_str(), O_RDWR);
    dropFiles(&window, {QString::fromStdString(pipe)});
    QTRY_VERIFY(buttonSaying(window, "Cancel") != nullptr);
    QCOMPARE(window.workspace().tabs().count(), 2);
    QTest::keyClick(&window, Qt::Key_Escape);
    window.settle();
    close(writer);
    QCOMPARE(window.workspace().tabs().count(), 1);
    QCOMPARE(window.state().trace().totals.slices, 7U);
    QVERIFY(window.workspace().banner().text().isEmpty());
}

void FilesTest::secondFileCanJoinTheTimeline() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    std::string other = smallTrace();
    other.replace(other.find("produce"), 3, "de"); // or it would be left out as a copy
    window.drop(window.scratch.write("other.json.gz", gzipped(other)));
    QCOMPARE(window.workspace().tabs().count(), 2);
    window.click(buttonSaying(window, "Add to"), {5, 5});
    QCOMPARE(window.workspace().tabs().count(), 1);
    QCOMPARE(window.state().trace().lanes.size(), 4U);

    window.trigger("reading");
    auto* dialog = window.findChild<ReadingDialog*>();
    dialog->findChild<QTableWidget*>()->item(1, 1)->setText("2.5s");
    dialog->accept();
    window.settle();
    QCOMPARE(window.state().trace().extent().end, 3500 * kMs);
}

void FilesTest::twoTabsCanBeCompared() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    window.drop(window.scratch.write("other.json", smallTrace()));
    window.click(buttonSaying(window, "Compare"), {5, 5});
    auto* view = window.findChild<CompareView*>();
    QVERIFY(view != nullptr && view->comparison() != nullptr);
    window.trigger("zoomIn");
    QCOMPARE(view->views().state(1).range().length(), 500 * kMs);
    window.trigger("closeTab");
    QCOMPARE(window.workspace().tabs().count(), 2);
}

void FilesTest::aFolderOfManyRunsGetsATable() {
    TestWindow& window = *m_window;
    for (int run = 1; run <= 6; ++run)
        window.scratch.write(fmt::format("jobs/{}/trace.json", run),
                             "[" + eventOn(1, "a", 0) + eventOn(1, "b", 1000 * run));
    window.drop(window.scratch.path("jobs"));
    auto* survey = window.findChild<SurveyTab*>();
    QVERIFY(survey != nullptr);
    TableView& table = survey->table();
    QCOMPARE(table.model()->rowCount(), 6);
    const auto centreOf = [&](int row) {
        return table.visualRect(table.model()->index(row, 0)).center();
    };
    window.click(table.viewport(), centreOf(2));
    QTest::mouseDClick(table.viewport(), Qt::LeftButton, {}, centreOf(2));
    window.settle();
    QCOMPARE(window.state().trace().sources.size(), 1U);
    QVERIFY(QString::fromStdString(window.state().trace().sources.front().path)
                .contains("jobs/" + table.model()->index(2, 0).data().toString()));

    window.trigger("closeTab");
    QTest::mouseClick(table.viewport(), Qt::LeftButton, Qt::ControlModifier, centreOf(4));
    window.click(survey->findChild<QPushButton*>("compareRuns"), {5, 5});
    QVERIFY(window.findChild<CompareView*>() != nullptr);
}

void FilesTest::followingKeepsSelectionAndZoom() {
    TestWindow& window = *m_window;
    const std::string whole = smallTrace();
    const std::string path =
        window.scratch.write("growing.json", whole.substr(0, whole.size() - 2));
    window.drop(path);
    window.findChild<QAction*>("follow")->trigger();
    QTRY_VERIFY(window.tab().isFollowing() && !window.tab().isLoading());
    const auto append = [&path](int second) {
        std::ofstream(path, std::ios::app)
            << ",{\"ph\":\"X\",\"name\":\"late\",\"pid\":1,\"tid\":1,\"dur\":1000000,\"ts\":"
            << second << "000000}\n";
    };
    append(1);
    QTRY_COMPARE(window.state().range().end, 2 * kSecond);

    QTest::mouseClick(&window.lanes(), Qt::LeftButton, {}, window.rectOf(6).center().toPoint());
    window.state().setRange({300 * kMs, 700 * kMs});
    append(2);
    QTRY_COMPARE(window.state().trace().extent().end, 3 * kSecond);
    QVERIFY(window.state().range() == (TimeRange{300 * kMs, 700 * kMs}));
    QVERIFY(window.selected() == (TimeRange{400 * kMs, 600 * kMs}));

    window.scratch.write("growing.json", "[{\"ph\":\"X\",\"name\":\"anew\",\"ts\":0,\"dur\":5}\n");
    QTRY_COMPARE(window.state().trace().totals.slices, 1U);
    QVERIFY(window.tab().banner().text().contains("growing.json"));
    QVERIFY(!window.grab().isNull());
}

void FilesTest::followingLeavesTheStallTableWhereItIs() {
    TestWindow& window = *m_window;
    std::string events = "[" + eventOn(2, "other", 0);
    for (int i = 0; i < 200; ++i)
        events += eventOn(1, "step " + std::to_string(i), i * 1000);
    const std::string path = window.scratch.write("growing.json", events);
    window.workspace().open({{path}}, {.follow = true, .threshold = 100 * kMicrosecond});
    QTRY_COMPARE(window.workspace().tabs().count(), 1);
    QTRY_COMPARE(window.table().model()->rowCount(), 199);
    QTRY_VERIFY(window.table().isVisible() && window.table().verticalScrollBar()->maximum() > 100);
    window.table().selectRow(0);
    window.table().verticalScrollBar()->setValue(100);
    std::ofstream(path, std::ios::app) << eventOn(1, "last", 200'000);
    QTRY_COMPARE(window.table().model()->rowCount(), 200);
    QVERIFY(window.table().selectionModel()->hasSelection());
    QCOMPARE(window.table().verticalScrollBar()->value(), 100);
}

void FilesTest::reloadKeepsChoicesWithTheirLanes() {
    TestWindow& window = *m_window;
    const std::string one = eventOn(1, "one", 0);
    const std::string two = eventOn(2, "two", 0);
    window.drop(window.scratch.write("run.json", "[" + one + two));
    window.state().rearrange([](Arrangement& arrangement) { arrangement.hidden = {0}; });
    window.state().select(SliceRef{1, 0, 0});
    window.scratch.write("run.json", "[" + two + one);
    window.trigger("reload");
    QCOMPARE(window.state().trace().lanes[1].tid, "1");
    QVERIFY(window.state().arrangement().hidden == std::set<LaneId>{1});
    QVERIFY(laneOf(window.state().selection()) != 1U);

    // The same id and time, but another slice.
    window.state().select(SliceRef{0, 0, 0});
    window.scratch.write("run.json", "[" + eventOn(2, "three", 0) + one);
    window.trigger("reload");
    QVERIFY(window.state().selection() == Selection());
}

void FilesTest::theThresholdFlagOverridesASavedView() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const std::string path = window.scratch.path("run.stallview");
    writeViewFile(path, SavedView::capture(window.state(), window.tab().origin().request,
                                           Palette::ColourBlindSafe));
    window.workspace().open({{path}}, {.threshold = 70 * kMs});
    window.settle();
    QCOMPARE(window.workspace().tabs().count(), 2);
    QCOMPARE(window.state().threshold(), 70 * kMs);
}

void FilesTest::aTraceWithNoLanesLeavesTheLayoutAlone() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const QByteArray usual = window.preferences().panes.main;
    for (int round = 0; round < 2; ++round) {
        window.drop(window.scratch.write("empty.json", R"({"traceEvents":[]})"));
        QVERIFY(window.tab().dock().height() > window.tab().timeline().height());
        QCOMPARE(window.preferences().panes.main, usual);
    }
}

void FilesTest::movementKeysComeBeforeShortcuts() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const auto overrides = [&](quint32 scanCode) {
        QKeyEvent event(QEvent::ShortcutOverride, Qt::Key_E, Qt::NoModifier, scanCode, 0, 0, "e");
        event.ignore();
        QApplication::sendEvent(&window.lanes(), &event);
        return event.isAccepted();
    };
    constexpr quint32 kDvorakE = 40;
    constexpr quint32 kQwertyE = 26;
    QVERIFY(overrides(kDvorakE) && !overrides(kQwertyE));

    constexpr quint32 kXQuartzW = 21;
    for (const QEvent::Type type : {QEvent::KeyPress, QEvent::KeyRelease}) {
        QKeyEvent event(type, Qt::Key_W, Qt::NoModifier, kXQuartzW, 0, 0, "w");
        QApplication::sendEvent(&window.lanes(), &event);
    }
    QVERIFY(window.state().range().length() < window.state().wholeRange().length());
}

void FilesTest::followingAnEmptyFileWaitsForItsTrace() {
    TestWindow& window = *m_window;
    const std::string path = window.scratch.write("later.json", "");
    window.workspace().open({{path}}, {.follow = true});
    QTRY_VERIFY(window.workspace().currentTrace() != nullptr &&
                window.tab().banner().text().contains("waiting"));
    std::ofstream(path, std::ios::app) << smallTrace();
    QTRY_VERIFY(!window.tab().isLoading());
    QCOMPARE(window.tab().banner().text(), "");
}

void FilesTest::tooLargeATraceLeavesOpenTabsWorking() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    std::string events = "[";
    for (int thread = 0; thread < 400'000; ++thread)
        events += R"({"ph":"X","ts":0,"dur":1,"pid":1,"tid":)" + std::to_string(thread) + "},";
    const std::string path = window.scratch.write("large.json", events);
    BackgroundTask::setLimits(2, memoryInUse() + (60 << 20));
    const auto unlimit = qScopeGuard([] { BackgroundTask::setLimits(0, 0); });
    window.drop(path);
    QVERIFY(window.workspace().banner().text().contains("memory limit"));
    QCOMPARE(window.workspace().tabs().count(), 1);
    window.state().setThreshold(70 * kMs);
    window.settle();
    QCOMPARE(window.state().data()->stalls->stalls.size(), 2U);
}

void FilesTest::displayChoicesReachEveryTab() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const QImage byState = window.lanes().grab().toImage();
    window.trigger("colourByName");
    QVERIFY(window.lanes().grab().toImage() != byState);
    window.drop(window.scratch.write("other.json", smallTrace()));
    window.click(buttonSaying(window, "Compare"), {5, 5});
    window.trigger("wheelZooms");
    QCOMPARE(window.workspace().allStates().size(), 4U);
    for (const ViewState* state : window.workspace().allStates())
        QVERIFY(state->display().colourMode == ColourMode::ByName && state->display().wheelZooms);
}

void FilesTest::aStallAndItsCauseAreBothInView() {
    // Sixty threads that never wait lie between "main" and "worker".
    QString events = QString::fromStdString(smallTrace()).trimmed().chopped(1);
    for (int thread = 10; thread < 70; ++thread)
        events +=
            QString(R"(,{"ph":"M","name":"thread_name","pid":1,"tid":%1,"args":{"name":"pool"}},)"
                    R"({"ph":"X","name":"spin","pid":1,"tid":%1,"ts":0,"dur":1000000})")
                .arg(thread);
    TestWindow& window = *m_window;
    window.drop(window.scratch.write("tall.json", events.toStdString() + "]"));
    const auto pinnedNames = [&window] {
        QStringList names;
        for (const LaneId lane : window.state().arrangement().pinned)
            names.append(QString::fromStdString(window.state().trace().lanes[lane].name));
        return names;
    };
    QCOMPARE(pinnedNames(), QStringList{"worker"});

    window.trigger("resetLanes");
    window.trigger("worstStall");
    QCOMPARE(pinnedNames(), QStringList{"worker"});
    const SliceRef blamed = window.state().relations().blamed.at(0);
    const QPointF centre = window.lanes().rectOf(blamed)->center();
    const PlacedTrack* shown = window.lanes().viewport().trackAt(qRound(centre.y()));
    QVERIFY(shown != nullptr && shown->track.kind == Track::Kind::Lane &&
            shown->track.id == blamed.lane);
}

void FilesTest::exportedPngShowsTheStall() {
    TestWindow& window = *m_window;
    window.dropSmallTrace();
    const auto exported = [&](TimeRange range) {
        window.state().setRange(range);
        window.trigger("export");
        const QString path = QString::fromStdString(window.scratch.path("figure.png"));
        window.findChild<ExportDialog*>()->exportTo(path);
        window.settle();
        return QImage(path);
    };
    const QColor stallColour = Theme::make(false).colour(Hue::Vermilion);
    window.trigger("darkTheme");
    const QImage stalled = exported({50 * kMs, 450 * kMs});
    QCOMPARE(stalled.width(), qRound(175 / 25.4 * 300));
    QCOMPARE(qRound(stalled.dotsPerMeterX() * 0.0254), 300);
    QCOMPARE(stalled.pixelColor(1, 1), QColor(Qt::white));
    QVERIFY(pixelsLike(stalled, stalled.rect(), stallColour) > 5000);
    const QImage busy = exported({410 * kMs, 590 * kMs});
    QCOMPARE(pixelsLike(busy, busy.rect(), stallColour), 0);
    window.trigger("copyFigure");
    QCOMPARE(QApplication::clipboard()->image().width(), 1920);
}

void FilesTest::savedViewReopensAfterAMove() {
    TestWindow& window = *m_window;
    window.drop(window.scratch.write("before/traces/run.json", smallTrace()));
    window.state().setThreshold(70 * kMs);
    window.trigger("worstStall");
    window.trigger("mark");
    window.findChild<QInputDialog*>()->setTextValue("look <here>");
    window.findChild<QInputDialog*>()->accept();
    window.state().rearrange([](Arrangement& arrangement) {
        arrangement.pinned = {1};
        arrangement.laneExpanded[0] = false;
    });
    const TimeRange range = window.state().range();
    const Arrangement arrangement = window.state().arrangement();
    writeViewFile(window.scratch.path("before/a.stallview"),
                  SavedView::capture(window.state(), window.tab().origin().request,
                                     Palette::ColourBlindSafe));
    FigureOptions options = figureOfView(window.state());
    options.title.clear();
    const Page page = figurePage(window.state().trace(), options);
    const QImage figure = renderImage(page, timelineFigure(window.state().data(), options, page));
    window.trigger("closeTab");

    std::filesystem::rename(window.scratch.path("before"), window.scratch.path("after"));
    const std::string view = window.scratch.path("after/a.stallview");
    window.drop(view);
    QVERIFY(window.state().range() == range && window.state().arrangement() == arrangement);
    QCOMPARE(window.state().data()->stalls->threshold, 70 * kMs);
    QVERIFY(window.state().markers() ==
            (std::vector<Marker>{{{100 * kMs, 400 * kMs}, "look <here>"}}));
    QCOMPARE(runStallview(
                 {"export", "--view", view, "--caption", "-o", window.scratch.path("again.png")})
                 .status,
             0);
    QVERIFY(QImage(QString::fromStdString(window.scratch.path("again.png"))) == figure);
}

void FilesTest::settingsOfVersionOneStillOpen() {
    const std::string stored = readFile(sourcePath("tests/gui/window/settings-v1.ini"));
    const Scratch& scratch = m_window->scratch;
    const Preferences read = Preferences::read(
        QSettings(QString::fromStdString(scratch.write("old.ini", stored)), QSettings::IniFormat));
    QVERIFY(read.theme == ThemeChoice::Dark && read.palette == Palette::Grapher &&
            read.colourMode == ColourMode::ByName && read.wheelZooms);
    QCOMPARE(read.recentFiles, (QStringList{"/data/run.log", "/data/rank 0.json"}));
    {
        QSettings again(QString::fromStdString(scratch.path("new.ini")), QSettings::IniFormat);
        read.write(again);
    }
    QCOMPARE(readFile(scratch.path("new.ini")), stored);
    const MainWindow restored(read);
    QVERIFY(CurrentTheme::get().dark);
}

void FilesTest::realTracesLandOnTheirWorstStall() {
    REQUIRE_SHARED();
    TestWindow& window = *m_window;
    window.drop(sharedPath("samples/chrome-trace/kineto-2021-resnet50-loader-bound.json.gz"));
    QVERIFY(window.cell(0, 0).startsWith("enumerate(DataLoader)"));
    QCOMPARE(window.cell(0, 1) + " " + window.cell(0, 2), "5 297 ms");
    window.drop(sharedPath("samples/cmssw/simulated-stallmonitor.log"));
    QCOMPARE(window.state().data()->stalls->stalls.size(), 10U);
    for (int index = 0; index < 2; ++index) {
        window.workspace().tabs().setCurrentIndex(index);
        QTest::mouseDClick(window.table().viewport(), Qt::LeftButton, {}, window.rowCentre(0));
        window.settle();
        const StallSet& set = *window.state().data()->stalls;
        QCOMPARE(window.selected().length(), set.longest(set.groups.front()));
        QVERIFY(QRectF(window.lanes().rect())
                    .contains(*window.lanes().rectOf(std::get<Stall>(window.state().selection()))));
    }
}

QTEST_MAIN(FilesTest)
#include "window_files_test.moc"
