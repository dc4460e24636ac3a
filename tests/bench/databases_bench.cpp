// Opening the databases of GPU profilers. Each input is a sample whose events follow themselves
// many times. An argument keeps only the inputs whose file names contain it.
#include "core/analysis/drawing/analysed_trace.h"
#include "core/base/memory.h"
#include "core/load/loader.h"
#include "core/sqlite/database.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <sqlite3.h>

using namespace stallview;
using namespace stallview::test;

namespace {

struct RepeatedTable {
    std::string name;             ///< without the suffix of rocpd's tables
    std::vector<std::string> ids; ///< the columns that each copy needs anew
    bool hasTimes = true;
};

struct RepeatedSample {
    std::string title;
    std::string path;
    Nanos period = 0;
    std::int64_t idsInACopy = 0;
    std::vector<RepeatedTable> tables;
};

const RepeatedSample kSamples[] = {
    {"Nsight Systems",
     "samples/nsight/2026.2-two-gpus-nccl.sqlite.gz",
     301 * kMillisecond,
     10'000'000,
     {{"CUPTI_ACTIVITY_KIND_KERNEL", {"correlationId"}},
      {"CUPTI_ACTIVITY_KIND_MEMCPY", {"correlationId"}},
      {"CUPTI_ACTIVITY_KIND_RUNTIME", {"correlationId"}},
      {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", {"correlationId"}},
      {"NVTX_EVENTS", {}}}},
    {"rocpd",
     "samples/rocpd/made-calls-and-copies.db.gz",
     431 * kMillisecond,
     1000,
     {{"rocpd_event", {"id", "stack_id"}, false},
      {"rocpd_region", {"id", "event_id"}},
      {"rocpd_kernel_dispatch", {"id", "event_id"}},
      {"rocpd_memory_copy", {"id", "event_id"}}}},
    {"rpd",
     "samples/rocpd/rpd-vllm-graphs.rpd.gz",
     500 * kMillisecond,
     20'000,
     {{"rocpd_api", {"id"}},
      {"rocpd_op", {"id"}},
      {"rocpd_api_ops", {"id", "api_id", "op_id"}, false},
      {"rocpd_kernelapi", {"api_ptr_id"}, false},
      {"rocpd_copyapi", {"api_ptr_id"}, false}}},
};

std::string fullNameOf(const RepeatedTable& table, Database& database) {
    Statement first = database.prepare(
        fmt::format("select min(name) from sqlite_schema where type = 'table' and name glob '{}*'",
                    table.name));
    return quotedName(first.step() ? first.bytes(0) : "");
}

std::string repeatedTo(int megabytes, const RepeatedSample& sample) {
    const std::string name =
        fmt::format("{}MB-{}", megabytes, std::filesystem::path(sample.path).stem().native());
    return benchInput(name, [&](const std::string& path) {
        std::ofstream(path, std::ios::binary)
            << readGzipFile(realInput(sample.path, sample.title).value_or(sample.path));
        Database database(path, SQLITE_OPEN_READWRITE);
        // The first gives the session's end, and the second is large and never read.
        database.execute("pragma synchronous = off; drop table if exists ANALYSIS_DETAILS;"
                         "drop table if exists ext_callstack; vacuum; begin");
        std::string addCopy;
        for (const RepeatedTable& table : sample.tables) {
            std::string moves =
                table.hasTimes
                    ? fmt::format(", start = start + {0}, end = end + {0}", sample.period)
                    : "";
            for (const std::string& id : table.ids)
                moves += fmt::format(", {0} = {0} + {1}", id, sample.idsInACopy);
            const std::string whole = fullNameOf(table, database);
            database.execute(
                fmt::format("create temp table last_{} as select * from {}", table.name, whole));
            addCopy +=
                fmt::format("update last_{0} set {1}; insert into {2} select * from last_{0};",
                            table.name, moves.substr(1), whole);
        }
        while (database.sizeInBytes() < megabytes * std::int64_t{1'000'000})
            database.execute(addCopy);
        database.execute("commit");
    });
}

double secondsToPrint(const RepeatedSample& sample, const std::string& path, int runs) {
    Database database(path, SQLITE_OPEN_READONLY);
    std::string printAll;
    for (const RepeatedTable& table : sample.tables)
        printAll += fmt::format("select * from {};", fullNameOf(table, database));
    return measure({"sqlite3", "-readonly", path, printAll}, runs).seconds;
}

/// Returns what is freed when all of a trace goes but its arguments.
double bytesForASlice(const std::string& path) {
    TracePtr trace = loadTrace({.paths = {path}});
    AnalysedPtr analysed = analyse(trace, trace->rule.threshold);
    const std::shared_ptr<const ArgumentSource> arguments = trace->sources.front().arguments;
    const auto slices = static_cast<double>(trace->totals.slices);
    const auto withTrace = static_cast<double>(memoryInUse());
    analysed.reset();
    trace.reset();
    return (withTrace - static_cast<double>(memoryInUse())) / slices;
}

void measureSample(const RepeatedSample& sample) {
    const int megabytes = fullBench() ? 500 : 50;
    const int runs = fullBench() ? 2 : 3;
    const std::string large = repeatedTo(megabytes, sample);
    const std::string small = repeatedTo(megabytes / 10, sample);
    const double shell = secondsToPrint(sample, large, runs);
    const double open = measure({buildPath("stallview"), "info", large}, runs).seconds;
    printRow(fmt::format("{}: opening {} MB", sample.title, megabytes),
             fmt::format("{:.2f} s, {:.2f}× the shell's `select *`", open, open / shell),
             "at most 2×", open <= 2 * shell);
    const double growth = open / measure({buildPath("stallview"), "info", small}).seconds;
    printRow(sample.title + ": ten times the input", fmt::format("{:.1f}× the time", growth),
             "at most 12×", growth <= 12);
    const double bytes = bytesForASlice(large);
    printRow(sample.title + ": memory for a slice, beside its arguments",
             fmt::format("{:.1f} bytes", bytes), "at most 40", bytes <= 40);
}

} // namespace

int main(int count, char** arguments) {
    if (run("sqlite3", {"-version"}).status != 0) {
        printSkipped("Opening the databases of GPU profilers", "needs sqlite3");
        return 0;
    }
    for (const RepeatedSample& sample : kSamples) {
        if ((count < 2 || sample.path.find(arguments[1]) != std::string::npos) &&
            realInput(sample.path, sample.title))
            measureSample(sample);
    }
    return 0;
}
