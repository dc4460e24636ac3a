#pragma once

#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/spinnaker/record/record_schema.h"
#include "core/io/output_file.h"
#include "core/load/loader.h"
#include "tests/bench/long_inputs.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <fmt/format.h>

// The benchmarks' simulated inputs. Each function makes its file once and returns the path.
namespace stallview::test {

/// A step is 100,000 segments, or 1.6 MB.
inline darshan::Simulation darshanJob(int steps) {
    return {.ranks = 250,
            .ranksPerHost = 25,
            .steps = steps,
            .readsPerStep = 397,
            .sharedInput = true,
            .contention = 0.1,
            .stragglers = 0.1,
            .slowReads = 0.1};
}

inline std::string darshanLog(const darshan::Simulation& job) {
    return benchInput(fmt::format("darshan-{}-steps.darshan", job.steps),
                      [&](const std::string& path) {
                          OutputFile file(path);
                          file.write(darshan::simulateLog(job));
                          file.commit();
                      });
}

/// A simulated machine of `side` by `side` chips, with `counters` rows for each of its cores.
inline std::string simulatedMachine(int side, int coresPerChip, int counters, bool withRecording) {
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

} // namespace stallview::test
