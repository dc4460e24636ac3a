#include "core/model/building/trace_builder.h"
#include "core/panels/flame_panel.h"
#include "tests/support/bench.h"
#include "tests/support/sample_sections.h"
#include "widgets/charts/chart_view.h"
#include "widgets/tables/table_view.h"

#include <QApplication>
#include <QScrollBar>
#include <fmt/format.h>
#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

/// To paint one screen of a table of `rows`, all selected.
double secondsToBrowse(std::size_t rows) {
    const auto table = std::make_shared<const Table>(std::get<Table>(sampleTable(rows).content));
    TableView view;
    view.resize(1400, 300);
    view.setTable(table, 0);
    view.selectAll();
    view.show();
    return bestSeconds(3,
                       [&] {
                           for (int screen = 0; screen < 10; ++screen) {
                               view.verticalScrollBar()->setValue(
                                   view.verticalScrollBar()->maximum() / 10 * screen);
                               (void)view.grab();
                           }
                       }) /
           10;
}

/// To draw a map of `side` by `side` cells afresh, as each step of a zoom does.
double secondsToDrawMap(std::size_t side) {
    ChartView view;
    view.setSection(sampleMap(side));
    int width = 1400;
    return bestSeconds(10, [&] {
        view.resize(++width, 900);
        (void)view.grab();
    });
}

/// Returns eight threads of calls that nest four deep, with a few thousand different stacks.
TracePtr nestedCalls(std::int64_t slices) {
    constexpr int kLanes = 8;
    constexpr int kDepth = 4;
    TraceBuilder builder("bench", {{"running"}});
    std::vector<LabelId> labels;
    for (char letter = 'a'; letter <= 'z'; ++letter)
        labels.push_back(builder.label(std::string(8, letter), "", 0));
    const GroupId group = builder.addGroup({"job"});
    std::minstd_rand random;
    for (int thread = 0; thread < kLanes; ++thread) {
        const LaneId lane = builder.addLane({group, "thread"});
        for (Nanos start = 0; start < slices / kLanes / kDepth * 100; start += 100) {
            for (Nanos depth = 0; depth < kDepth; ++depth) {
                const LabelId label = labels[random() % (depth < 2 ? 3 : labels.size())];
                builder.addSlice(lane,
                                 {start + depth, 90 - 10 * depth, label, builder.newSliceIds()});
            }
        }
    }
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

void printFlameRow() {
    const Panel panel = flamePanel(nestedCalls(10'000'000), {}, {});
    const double seconds = bestSeconds(3, [&] { (void)panel.compute({}, {}); });
    printRow("A flame graph of 10 million slices", fmt::format("{:.0f} ms", seconds * 1e3),
             "under 500 ms", seconds < 0.5);
}

void printFrameRatio(const std::string& what, double large, double small) {
    printRow(what,
             fmt::format("{:.1f} ms / {:.1f} ms = {:.2f}", large * 1e3, small * 1e3, large / small),
             "at most 2", large <= 2 * small);
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    printFrameRatio("A frame of a table: a million rows against a thousand",
                    secondsToBrowse(1'000'000), secondsToBrowse(1000));
    printFrameRatio("A frame of a heat map: 57,600 cells against 64", secondsToDrawMap(240),
                    secondsToDrawMap(8));
    printFlameRow();
    BackgroundTask::waitForAll();
    return 0;
}
