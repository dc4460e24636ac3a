// Frame times, GUI pauses and the speed of what the window asks of the core, on simulated traces
// that are built in memory.
#include "app/window/appearance.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/analysis/range_statistics.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/model/building/trace_builder.h"
#include "tests/bench/bench_inputs.h"
#include "tests/support/bench.h"
#include "tests/support/paths.h"
#include "widgets/state/navigation.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/timeline_view.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>
#include <QTest>
#include <QTimer>
#include <filesystem>
#include <fmt/format.h>
#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

struct TraceShape {
    std::string title;
    std::size_t slices = 0;
    std::size_t lanes = 64;
    std::size_t depth = 1;
    std::size_t names = 200;
    std::size_t slicesForAStall = 2000;
    Arrangement arrangement{.foldFrames = false}; ///< folding would spare the deep rows
};

/// Each lane is a run of stacks `depth` deep, in three states, with short gaps and a few stalls.
TracePtr shapedTrace(const TraceShape& shape) {
    TraceBuilder builder("chrome",
                         {{"compute"}, {"host", Hue::SkyBlue}, {"transfer", Hue::Orange}});
    builder.rule() = {"a gap", 100 * kMicrosecond, true, false};
    for (std::size_t name = 0; name < shape.names; ++name)
        builder.label(fmt::format("operator_{:x}::forward", name * 2654435761U), "",
                      static_cast<StateId>(name % 7 % 3));
    const GroupId group = builder.addGroup({"simulated"});
    for (std::size_t lane = 0; lane < shape.lanes; ++lane)
        builder.addLane({.group = group, .name = fmt::format("thread {}", lane)});
    const std::size_t stacks = shape.slices / shape.lanes / shape.depth;
    builder.newSliceIds(shape.slices);
    parallelFor({}, shape.lanes, [&](std::size_t lane) {
        std::mt19937_64 random(lane);
        auto id = static_cast<SliceId>(lane * stacks * shape.depth);
        Nanos now = 0;
        for (std::size_t stack = 0; stack < stacks; ++stack) {
            const auto label = [&] { return static_cast<LabelId>(random() % shape.names); };
            if (random() % shape.slicesForAStall < shape.depth) {
                const auto wait = static_cast<Nanos>(100'000 + random() % 900'000);
                builder.addWait(static_cast<LaneId>(lane), {now, wait, label(), id + 1});
                now += wait;
            }
            const auto length = static_cast<Nanos>(2'000 + random() % 60'000 + 20 * shape.depth);
            for (Nanos level = 0; level < static_cast<Nanos>(shape.depth); ++level)
                builder.addSlice(static_cast<LaneId>(lane),
                                 {now + 10 * level, length - 20 * level, label(), ++id});
            now += length + static_cast<Nanos>(random() % 8'000);
        }
    });
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

void waitForWorkers() {
    for (int quietTurns = 0; quietTurns < 3;) {
        QTest::qWait(2);
        quietTurns = BackgroundTask::allIdle() ? quietTurns + 1 : 0;
    }
}

std::string inMilliseconds(double seconds) {
    return fmt::format("{:.1f} ms", seconds * 1000);
}

/// From the whole run down to microseconds and out again, panning and scrolling all the way.
void measureFrames(const TraceShape& shape, const TracePtr& trace) {
    ViewState state;
    TimelineView view(state);
    view.resize(1920, 1080);
    view.show();
    state.setTrace(trace);
    state.setArrangement(shape.arrangement);
    waitForWorkers();
    constexpr int kFrames = 600;
    const TimeRange whole = state.wholeRange();
    std::vector<double> times;
    for (int frame = 0; frame < kFrames; ++frame) {
        const double inward = std::max(0.0, 1 - std::abs(frame - kFrames / 2) / (kFrames * 0.45));
        const double length = static_cast<double>(whole.length()) *
                              std::pow(20'000.0 / static_cast<double>(whole.length()), inward) *
                              (1 - frame % 2 * 0.01);
        const auto begin = static_cast<Nanos>((static_cast<double>(whole.length()) - length) *
                                              (0.5 + 0.4 * std::sin(frame / 40.0)));
        times.push_back(bestSeconds(1, [&] {
            state.setRange({begin, begin + static_cast<Nanos>(length)});
            if (frame % 10 == 0)
                view.lanes().scrollBar().setValue(static_cast<int>(
                    static_cast<double>(view.lanes().scrollBar().maximum()) * frame / kFrames));
            view.repaint();
        }));
    }
    std::sort(times.begin(), times.end());
    const double slow = times[times.size() * 99 / 100];
    printRow("Frames at 1920×1080, " + shape.title,
             fmt::format("99% under {}, median {}", inMilliseconds(slow),
                         inMilliseconds(times[times.size() / 2])),
             "99% under 16 ms", slow < 0.016);
    if (!shape.arrangement.fitAll)
        return;
    state.setRange(whole);
    const double exact = bestSeconds(1, [&] {
        view.repaint();
        waitForWorkers();
    });
    printRow("From the last of those frames, a draft, to every line drawn", inMilliseconds(exact),
             "under 250 ms", exact < 0.25);
}

void measureQuestions(const TracePtr& trace) {
    const double search = bestSeconds(3, [&] { SearchHits(trace, {"a::for"}, {}); });
    printRow("Name search, 10 million slices", inMilliseconds(search), "under 100 ms",
             search < 0.1);
    const double statistics =
        bestSeconds(3, [&] { static_cast<void>(rangeStatistics(*trace, trace->extent())); });
    printRow("Range statistics over 10 million slices", inMilliseconds(statistics), "under 500 ms",
             statistics < 0.5);
}

void measurePdf(const TraceShape& shape, const TracePtr& trace) {
    const AnalysedPtr analysed = analyse(trace, trace->rule.threshold);
    const Page page = figurePage(*trace, {});
    qsizetype bytes = 0;
    const double seconds = bestSeconds(1, [&] {
        bytes = renderPage(page, PageFormat::Pdf, timelineFigure(analysed, {}, page)).size();
    });
    printRow("Whole-run PDF, " + shape.title,
             fmt::format("{:.2f} s, {:.2f} MB", seconds, static_cast<double>(bytes) / 1e6),
             "under 2 s and 2 MB", seconds < 2 && bytes < 2'000'000);
}

void measureShape(const TraceShape& shape, bool isMain) {
    const std::uint64_t before = memoryInUse();
    const TracePtr trace = shapedTrace(shape);
    if (isMain) {
        const AnalysedPtr analysed = analyse(trace, trace->rule.threshold);
        const double each =
            static_cast<double>(memoryInUse() - before) / static_cast<double>(shape.slices);
        printRow("Memory for a slice without arguments, ready to draw, " + shape.title,
                 fmt::format("{:.1f} bytes", each), "at most 24", each <= 24);
    }
    measureFrames(shape, trace);
    if (isMain)
        measurePdf(shape, trace);
    if (isMain && shape.slices == 10'000'000)
        measureQuestions(trace);
}

/// The whole life of a program that shows `files`, saves its window as a PNG and exits.
double secondsToScreenshot(std::vector<std::string> files) {
    const Scratch scratch;
    files.insert(files.begin(), buildPath("stallview"));
    files.insert(files.end(), {"--screenshot", scratch.path("window.png")});
    return measure(files, 5).seconds;
}

void measureStart() {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    const double start = measure({self, "--show-and-exit", "-platform", "offscreen"}, 5).seconds;
    printRow("From starting the process to the empty window painted", inMilliseconds(start),
             "under 300 ms", start < 0.3);
    const double empty = secondsToScreenshot({});
    for (const char* sample :
         {"chrome-trace/kineto-2021-resnet50-loader-bound.json.gz", "cmssw/simulated-tracer.log",
          "darshan/partial_data_dxt.darshan", "spinnaker/real-hardware-120-runs"}) {
        const std::string what = fmt::format("Showing `{}`, over an empty window",
                                             std::filesystem::path(sample).filename().string());
        const std::optional<std::string> path = realInput(std::string("samples/") + sample, what);
        if (!path)
            continue;
        const double more = secondsToScreenshot({*path}) - empty;
        printRow(what, inMilliseconds(more), "under 500 ms", more < 0.5);
    }
}

/// Loads a real file in the real window, and times the gaps between ticks of a 1 ms timer.
void measurePauses() {
    const char* what =
        "Longest pause of the GUI thread: load 200 MB, threshold, search, copy figure, close";
    if (!hasRealTraces(what))
        return;
    const QString path = QString::fromStdString(longJson(200));
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    waitForWorkers();
    QElapsedTimer clock;
    const char* activity = "load";
    std::pair longest(qint64{0}, activity);
    QTimer ticker;
    QObject::connect(&ticker, &QTimer::timeout, [&] {
        if (const qint64 pause = clock.restart(); pause > longest.first)
            longest = {pause, activity};
    });
    clock.start();
    ticker.start(1);
    QElapsedTimer sinceOpen;
    sinceOpen.start();
    window.workspace().openPaths({path});
    while (window.workspace().currentState() == nullptr && window.workspace().isBusy())
        QTest::qWait(1);
    const qint64 firstLanes = sinceOpen.elapsed();
    waitForWorkers();
    ViewState& state = *window.workspace().currentState();
    const auto step = [&](const char* name, const std::function<void()>& action) {
        activity = name;
        action();
        waitForWorkers();
    };
    step("threshold", [&] { state.setThreshold(kMicrosecond); });
    step("going to a stall", [&] { goToWorstStall(state); });
    step("search", [&] { state.setSearch(SearchQuery{"aten"}); });
    step("copy figure", [&] { window.findChild<QAction*>("copyFigure")->trigger(); });
    step("close", [&] { window.workspace().closeTab(0); });
    printRow("First lanes on screen while 200 MB of JSON load", fmt::format("{} ms", firstLanes),
             "under 500 ms", firstLanes < 500);
    printRow(what, fmt::format("{} ms, in {}", longest.first, longest.second), "under 50 ms",
             longest.first < 50);
}

} // namespace

int main(int argc, char** argv) {
    tuneAllocator();
    const QApplication application(argc, argv);
    setUpAppearance();
    if (argc > 1) {
        MainWindow window;
        window.show();
        window.repaint();
        QApplication::processEvents();
        std::_Exit(0);
    }
    measureStart();
    measurePauses();
    measureShape({"10 million slices", 10'000'000}, true);
    measureShape({.title = "100,000 lanes", .slices = 10'000'000, .lanes = 100'000}, false);
    measureShape(
        {.title = "slices nested 1,000 deep", .slices = 10'000'000, .lanes = 2, .depth = 1000},
        false);
    measureShape({.title = "slices nested 1,000 deep, folded",
                  .slices = 10'000'000,
                  .lanes = 2,
                  .depth = 1000,
                  .arrangement = {}},
                 false);
    measureShape({.title = "2,048 lanes fitted on screen",
                  .slices = 10'000'000,
                  .lanes = 2048,
                  .slicesForAStall = 10,
                  .arrangement = {.fitAll = true}},
                 false);
    measureShape({.title = "1 million names and 1 million stalls",
                  .slices = 10'000'000,
                  .names = 1'000'000,
                  .slicesForAStall = 10},
                 false);
    if (fullBench())
        measureShape({"100 million slices", 100'000'000}, true);
    BackgroundTask::waitForAll();
    return 0;
}
