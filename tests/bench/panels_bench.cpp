#include "tests/support/bench.h"
#include "tests/support/sample_sections.h"
#include "widgets/charts/chart_view.h"
#include "widgets/tables/table_view.h"

#include <QApplication>
#include <QScrollBar>
#include <fmt/format.h>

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
    BackgroundTask::waitForAll();
    return 0;
}
