#include "core/formats/spinnaker/record_schema.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/bench.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

namespace {

/// A simulated machine of `side` by `side` chips, with `counters` rows for each of its cores.
std::string simulatedMachine(int side, int coresPerChip, int counters, bool withRecording) {
    const std::string name =
        fmt::format("spinnaker-{}-{}-{}-{}.sqlite3", side, coresPerChip, counters, withRecording);
    return benchInput(name, [&](const std::string& path) {
        Database database = openToWrite(path);
        database.execute("begin;" + spinnaker::dataSchemaSql());
        database.execute(fmt::format(
            R"(create temp table n as
                   with recursive up(i) as (select 0 union all select i + 1 from up where i < 255)
                   select i from up;
               insert into core(x, y, processor, core_name)
                   select x.i, y.i, p.i, 'population_' || x.i || '(' || (y.i * 18 + p.i) || ')'
                   from n x cross join n y cross join (select i from n limit {1}) p
                   where x.i < {0} and y.i < {0};
               insert into core_provenance(core_id, description, the_value)
                   select core_id, iif(i = 0, 'Number_of_late_spikes', 'Times_it_happened_' || i),
                          max(0, (core_id * 7919 + i) % 1000 - 900)
                   from core cross join (select i from n limit {2});
               insert into router_provenance(x, y, description, the_value, expected)
                   select x, y, 'RunDropped_Multicast_Packets', x * y % 977, 1
                   from core where processor = 0;)",
            side, coresPerChip, counters));
        if (withRecording)
            database.execute("create table recording_data(content BLOB);"
                             "insert into recording_data select zeroblob(100000) from n");
        database.execute("commit");
    });
}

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
