#pragma once

#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/spinnaker/record/record_schema.h"
#include "core/io/output_file.h"
#include "core/load/loader.h"
#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <fmt/format.h>
#include <fstream>
#include <numeric>
#include <random>
#include <stdexcept>

// The benchmarks' simulated inputs. Each function makes its file once and returns the path.
namespace stallview::test {

/// Needs ../shared, as do the JSON and CMSSW inputs below.
inline void runGenerator(const std::string& script, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), sharedPath("tools/" + script));
    const Outcome outcome = run("python3", arguments);
    if (outcome.status != 0)
        throw std::runtime_error("the generator failed: " + outcome.err);
}

/// A PyTorch trace of about this size.
inline std::string generatedJson(int megabytes) {
    return benchInput(fmt::format("chrome-{}MB.json", megabytes), [&](const std::string& path) {
        runGenerator("make_chrome_trace.py", {path, "--megabytes", std::to_string(megabytes)});
    });
}

inline std::vector<std::string_view> eventLines(std::string_view json) {
    std::vector<std::string_view> lines;
    for (std::size_t at = json.find('\n') + 1; json[at] == '{'; at = json.find('\n', at) + 1) {
        const std::string_view line = json.substr(at, json.find('\n', at) - at);
        lines.push_back(line.substr(0, line.rfind('}') + 1));
    }
    return lines;
}

/// A generated trace, `copies` times one after the other: the generator is too slow for gigabytes.
inline std::string repeatedJson(int megabytes, int copies, bool shuffled = false) {
    const std::string name =
        fmt::format("chrome-{}x{}MB{}.json", copies, megabytes, shuffled ? "-shuffled" : "");
    return benchInput(name, [&](const std::string& path) {
        const std::string json = readFile(generatedJson(megabytes));
        const Nanos period = loadTrace({.paths = {generatedJson(megabytes)}})->extent().length();
        const std::vector<std::string_view> lines = eventLines(json);
        std::vector<std::uint32_t> order(lines.size() * static_cast<std::size_t>(copies));
        std::iota(order.begin(), order.end(), 0);
        if (shuffled)
            std::shuffle(order.begin(), order.end(), std::mt19937(1));
        std::ofstream out(path);
        out << json.substr(0, json.find('\n'));
        std::string line;
        for (const std::uint32_t& number : order) {
            const auto copy = static_cast<std::int64_t>(number / lines.size());
            line = lines[number % lines.size()];
            const auto raise = [&line](std::string_view key, std::int64_t by) {
                if (const std::size_t at = line.find(key); at != std::string::npos) {
                    std::size_t length = 0;
                    const long long value = std::stoll(line.c_str() + at + key.size(), &length);
                    line.replace(at + key.size(), length, std::to_string(value + by));
                }
            };
            raise("\"ts\": ", copy * (period / kMicrosecond + 1));
            raise("\"id\": ", copy * 1'000'000);
            raise("\"correlation\": ", copy * 1'000'000);
            out << (&number == order.data() ? "\n" : ",\n") << line;
        }
        if (!(out << "\n]}\n" << std::flush))
            throw std::runtime_error("cannot write " + path);
    });
}

/// `format` is the generator's: stall, tracer or compact.
inline std::string cmsswLog(const std::string& name, int repeat,
                            const std::string& format = "stall") {
    return benchInput("cmssw-" + name + ".log", [&](const std::string& path) {
        runGenerator("make_cmssw_log.py",
                     {"--format", format, "--repeat", std::to_string(repeat), "-o", path});
    });
}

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
