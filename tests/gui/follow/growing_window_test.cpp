#include "tests/gui/window/test_window.h"
#include "widgets/common/refresh_throttle.h"
#include "widgets/state/navigation.h"

#include <QTextBrowser>
#include <fstream>
#include <future>

using namespace stallview;
using namespace stallview::test;

class GrowingWindowTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setUpAppearance(); }
    void cleanupTestCase() { BackgroundTask::waitForAll(); }
    void theSelectionAndPinsStayWhenAFileComesBeforeTheirs();
    void theVerdictFollowsTheFile();
    void throttledWorkRunsToItsEndAndThenOnceMore();
};

void GrowingWindowTest::theSelectionAndPinsStayWhenAFileComesBeforeTheirs() {
    TestWindow window;
    window.scratch.write("job/m.json", smallTrace());
    window.scratch.write("job/z.json", R"([{"ph":"X","name":"last","ts":0,"dur":5}])");
    window.drop(window.scratch.path("job"));
    ViewState& state = window.state();
    state.setThreshold(10 * kMs);
    window.findChild<QAction*>("follow")->trigger();
    QTRY_VERIFY(window.tab().isFollowing() && !window.tab().isLoading());
    QTRY_COMPARE(state.data()->stalls->threshold, 10 * kMs);
    goToWorstStall(state);
    QTRY_VERIFY(!state.relations().blamed.empty());
    const Stall stall = std::get<Stall>(state.selection());
    const std::string lane = state.trace().lanePath(stall.lane);
    const auto blamedName = [&] {
        return state.trace().name(state.trace().slice(state.relations().blamed.at(0)).label);
    };
    const std::string blamed(blamedName());
    state.rearrange([&](Arrangement& arrangement) { arrangement.pinned = {stall.lane}; });

    // Checked as the data changes, before any worker could describe the selection again.
    std::string blamedAtOnce;
    connect(&state, &ViewState::dataChanged, &state,
            [&] { blamedAtOnce = state.relations().blamed.empty() ? "" : blamedName(); });
    window.scratch.write("job/a.json", R"([{"ph":"X","name":"first","ts":0,"dur":5}])");
    QTRY_COMPARE(state.trace().sources.size(), 3U);
    QVERIFY(state.hasGrown());
    QVERIFY(std::holds_alternative<Stall>(state.selection()));
    const Stall moved = std::get<Stall>(state.selection());
    QVERIFY(moved.lane != stall.lane && moved.range() == stall.range());
    QCOMPARE(state.trace().lanePath(moved.lane), lane);
    QCOMPARE(state.arrangement().pinned, std::vector{moved.lane});
    QCOMPARE(blamedAtOnce, blamed);
    QTRY_VERIFY(!state.relations().blamed.empty() && blamedName() == blamed);
}

void GrowingWindowTest::theVerdictFollowsTheFile() {
    TestWindow window;
    const std::string path = window.scratch.write(
        "growing.json", "[{\"ph\":\"X\",\"name\":\"parse\",\"ts\":0,\"dur\":1000}\n");
    window.workspace().open({{path}}, {.follow = true});
    const auto verdict = [&window] {
        const auto* view = window.findChild<QTextBrowser*>("verdict");
        return view != nullptr ? view->toPlainText() : QString();
    };
    QTRY_VERIFY(verdict().contains("parse"));
    std::ofstream(path, std::ios::app)
        << ",{\"ph\":\"X\",\"name\":\"solve\",\"ts\":1000,\"dur\":9000}\n";
    QTRY_VERIFY(verdict().contains("solve"));
    QCOMPARE(window.state().diagnosis()->budget.span, 10 * kMs);
}

void GrowingWindowTest::throttledWorkRunsToItsEndAndThenOnceMore() {
    BackgroundTask task;
    std::promise<void> release;
    const std::shared_future<void> released = release.get_future().share();
    int started = 0;
    int finished = 0;
    RefreshThrottle throttle(task, [&] {
        ++started;
        task.start(
            [released](const Job&) {
                released.wait();
                return 1;
            },
            [&](int count) { finished += count; });
    });
    for (int update = 0; update < 5; ++update)
        throttle.request();
    const int startedMeanwhile = started;
    release.set_value();
    QCOMPARE(startedMeanwhile, 1);
    QTRY_COMPARE(finished, 2);
    QCOMPARE(started, 2);
}

QTEST_MAIN(GrowingWindowTest)
#include "growing_window_test.moc"
