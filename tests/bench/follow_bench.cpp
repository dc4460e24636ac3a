// Follows a file in the real window, and appends the rest of it piece by piece.
#include "app/window/appearance.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "tests/bench/bench_inputs.h"

#include <QAction>
#include <QApplication>
#include <QDeadlineTimer>
#include <QTimer>
#include <ctime>
#include <filesystem>

using namespace stallview;
using namespace stallview::test;

namespace {

constexpr std::size_t kAppends = 20;
constexpr std::size_t kAppendBytes = 32 << 10;

struct Following {
    std::uint64_t slices = 0;
    double worstDelay = 0;
    double cpuSeconds = 0; ///< for one append, of every thread
};

void waitUntil(const std::function<bool()>& isDone) {
    const QDeadlineTimer deadline(120'000);
    // Not QTest::qWait(), which polls and so would count as work.
    QTimer wakeUp;
    wakeUp.start(20);
    while (!isDone()) {
        if (deadline.hasExpired())
            throw std::runtime_error("the window did not show the data");
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

/// Cuts the end off the file and returns it.
std::string takeTail(const std::string& path, std::size_t bytes) {
    const std::uintmax_t kept = std::filesystem::file_size(path) - bytes;
    std::string tail(bytes, '\0');
    std::ifstream(path)
        .seekg(static_cast<std::streamoff>(kept))
        .read(tail.data(), std::ssize(tail));
    std::filesystem::resize_file(path, kept);
    return tail;
}

Following followInWindow(const std::string& input) {
    const Scratch scratch;
    const std::string path = scratch.path("growing");
    std::filesystem::copy_file(input, path);
    // The last records end the run, and are not like the rest.
    const std::string tail = takeTail(path, 4 * kAppends * kAppendBytes);

    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    window.workspace().openPaths({QString::fromStdString(path)});
    waitUntil([&] { return !window.workspace().isBusy(); });
    window.findChild<QAction*>("follow")->trigger();
    TraceTab& tab = *window.workspace().currentTrace();
    waitUntil([&] { return !tab.isLoading(); });
    const auto slices = [&] { return tab.state().trace().totals.slices; };

    Following result{slices()};
    std::vector<double> costs;
    for (std::size_t piece = 0; piece < kAppends; ++piece) {
        const std::uint64_t before = slices();
        const std::clock_t begun = std::clock();
        const QDeadlineTimer nextAppend(250);
        result.worstDelay = std::max(result.worstDelay, bestSeconds(1, [&] {
                                         std::ofstream(path, std::ios::app)
                                             << tail.substr(piece * kAppendBytes, kAppendBytes);
                                         waitUntil([&] { return slices() > before; });
                                         window.repaint();
                                     }));
        waitUntil([&] { return nextAppend.hasExpired(); });
        costs.push_back(static_cast<double>(std::clock() - begun) / CLOCKS_PER_SEC);
    }
    // The first shares its time with what was begun when the load ended.
    result.cpuSeconds = std::accumulate(costs.begin() + 1, costs.end(), 0.0) / (kAppends - 1);
    return result;
}

void benchFollowing(const std::string& what, const std::string& smallFile,
                    const std::string& largeFile) {
    const Following small = followInWindow(smallFile);
    const Following large = followInWindow(largeFile);
    printRow(fmt::format("Following {}: 32 KiB on screen after {}, worst of 20", what,
                         formatCount(large.slices, "slice")),
             fmt::format("{:.0f} ms", large.worstDelay * 1000), "under 500 ms",
             large.worstDelay < 0.5);
    const double growth = large.cpuSeconds / small.cpuSeconds;
    printRow("The same, CPU time for each against that after " + formatCount(small.slices, "slice"),
             fmt::format("{:.2f}× ({:.0f} ms against {:.0f} ms)", growth, large.cpuSeconds * 1000,
                         small.cpuSeconds * 1000),
             "no growth: at most 1.25×", growth <= 1.25);
}

} // namespace

int main(int argc, char** argv) {
    if (!hasRealTraces("Following a file"))
        return 0;
    tuneAllocator();
    const QApplication application(argc, argv);
    setUpAppearance();
    if (fullBench()) {
        benchFollowing("JSON", longJson(200), longJson(3000));
        benchFollowing("a StallMonitor log", longStallLog(100), longStallLog(1000));
    } else {
        benchFollowing("JSON", longJson(20), longJson(200));
        benchFollowing("a StallMonitor log", longStallLog(20), longStallLog(200));
    }
    BackgroundTask::waitForAll();
    return 0;
}
