// Loads that the user ends while the workers are busy. `./dev tsan` runs these too.
#include "tests/gui/window/test_window.h"

#include <QTabWidget>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;

class InterruptedLoadTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase();
    void cleanup() { BackgroundTask::waitForAll(); }

    void workStopsAndOtherTabsStay_data();
    void workStopsAndOtherTabsStay();
    void closingRightAfterOpening();
};

namespace {

constexpr int kPatienceMs = 120'000;

/// Writes a simulated trace that never ends to a file or a named pipe.
class EndlessWriter {
public:
    explicit EndlessWriter(const std::string& path)
        : m_file(open(path.c_str(), O_RDWR | O_APPEND | O_NONBLOCK)),
          m_thread([this](const std::stop_token& stop) { writeUntil(stop); }) {}
    ~EndlessWriter() {
        m_thread = {};
        close(m_file);
    }

private:
    void writeUntil(const std::stop_token& stop) const {
        for (long time = 0; !stop.stop_requested(); time += 1000) {
            // A pipe takes up to 4,096 bytes whole or not at all.
            const std::string event = fmt::format(
                R"({{"ph":"X","name":"task","pid":1,"tid":{},"ts":{},"dur":500,"args":{{"n":1}}}})",
                time % 3, time);
            static_cast<void>(write(m_file, fmt::format("{:4095}\n", event).data(), 4096) > 0);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

    int m_file;
    std::jthread m_thread;
};

std::uint64_t slicesOnShow(const TestWindow& window) {
    const ViewState* state = window.workspace().currentState();
    return state != nullptr && window.workspace().tabs().count() == 2 ? state->trace().totals.slices
                                                                      : 0;
}

} // namespace

void InterruptedLoadTest::initTestCase() {
    setUpAppearance();
    BackgroundTask::setLimits(3, 0);
}

void InterruptedLoadTest::workStopsAndOtherTabsStay_data() {
    QTest::addColumn<bool>("follow");
    QTest::addColumn<QString>("ending");
    for (const char* ending : {"close the tab", "cancel", "close the window"}) {
        QTest::addRow("load, %s", ending) << false << ending;
        QTest::addRow("follow, %s", ending) << true << ending;
    }
}

void InterruptedLoadTest::workStopsAndOtherTabsStay() {
    QFETCH(const bool, follow);
    QFETCH(const QString, ending);
    const Scratch folder;
    const std::string path = follow ? folder.write("growing", "[") : folder.path("pipe");
    QVERIFY(follow || mkfifo(path.c_str(), 0600) == 0);
    const EndlessWriter writer(path);

    auto window = std::make_unique<TestWindow>();
    window->dropSmallTrace();
    window->workspace().open({.paths = {path}, .options = {.chunkBytes = 20'000}},
                             {.follow = follow});
    QTRY_VERIFY_WITH_TIMEOUT(slicesOnShow(*window) > 0, kPatienceMs);
    const std::uint64_t first = slicesOnShow(*window);
    window->state().setSearch(SearchQuery{"task"});
    QTRY_VERIFY_WITH_TIMEOUT(slicesOnShow(*window) > first, kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(window->tab().isLoading(), !follow, kPatienceMs);
    QCOMPARE(window->tab().isFollowing(), follow);

    // One more worker is under way as the load ends.
    window->state().setThreshold(kMicrosecond);
    if (ending == "close the tab")
        window->workspace().closeTab(1);
    else if (ending == "close the window")
        window.reset();
    else if (follow)
        window->tab().setFollowing(false);
    else
        window->tab().cancelLoad();

    // The writer goes on, so only a worker that was stopped can end.
    QTRY_VERIFY_WITH_TIMEOUT(BackgroundTask::allIdle(), kPatienceMs);
    if (!window)
        return;
    window->workspace().tabs().setCurrentIndex(0);
    window->settle();
    QCOMPARE(window->state().trace().totals.slices, 7U);
    // Only a trace whose following was stopped keeps its tab.
    QCOMPARE(window->workspace().tabs().count(), follow && ending == "cancel" ? 2 : 1);
}

void InterruptedLoadTest::closingRightAfterOpening() {
    TestWindow window;
    for (const char* format : {"chrome", "cmssw", "darshan", "spinnaker"}) {
        for (const int milliseconds : {0, 10, 100}) {
            window.workspace().openDemo(format);
            QTest::qWait(milliseconds);
            window.workspace().closeTab(0);
        }
    }
    window.settle();
    QCOMPARE(window.workspace().tabs().count(), 0);
    QCOMPARE(window.workspace().banner().text(), QString());
}

QTEST_MAIN(InterruptedLoadTest)
#include "interrupted_load_test.moc"
