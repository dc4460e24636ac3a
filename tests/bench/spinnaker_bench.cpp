#include "tests/bench/bench_inputs.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/bench.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

namespace {

void benchOpening(const std::string& what, const std::string& path) {
    const auto shell = [&](const char* sql) {
        return measure({"sqlite3", "-readonly", path, sql});
    };
    const double scan = shell("select * from core_provenance").seconds;
    const double sum =
        shell("select sum(core_id), max(description), sum(the_value) from core_provenance").seconds;
    const double open = measure({buildPath("stallview"), "info", path}).seconds;
    printRow(what,
             fmt::format("{:.2f} s: {:.2f}× the shell's `select *` ({:.2f}× its silent aggregate)",
                         open, open / scan, open / sum),
             "at most 2×", open <= 2 * scan);
}

void benchLargestMachine() {
    const TracePtr trace = openProvenance(simulatedMachine(240, 17, 1, false));
    const auto seconds = [&](const char* panel, const PanelSettings& settings) {
        return bestSeconds(3, [&] { (void)panelOf(trace, panel, settings); });
    };
    const double routers = seconds("map", {});
    const double cores = seconds("map", {{"counter", "Number_of_late_spikes"}});
    const double chip = seconds("chip", {{"x", "100"}, {"y", "200"}});
    printRow("SpiNNaker, 57,600 chips: computing a router map, a core map, one chip's cores",
             fmt::format("{:.0f} ms, {:.0f} ms, {:.0f} ms", routers * 1e3, cores * 1e3, chip * 1e3),
             "under 100 ms each", std::max({routers, cores, chip}) < 0.1);
}

} // namespace

int main() {
    const std::string what = "SpiNNaker: opening 1 million core rows";
    if (run("sqlite3", {"-version"}).status == 0) {
        benchOpening(what, simulatedMachine(50, 16, 25, false));
        benchOpening(what + ", beside recorded spikes", simulatedMachine(50, 16, 25, true));
    } else {
        printSkipped(what, "needs the sqlite3 shell");
    }
    benchLargestMachine();
    return 0;
}
