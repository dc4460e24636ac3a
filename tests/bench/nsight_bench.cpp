#include "tests/support/bench.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <filesystem>
#include <fmt/format.h>
#include <stdexcept>

using namespace stallview::test;

namespace {

const std::vector<std::string> kEventTables = {"CUPTI_ACTIVITY_KIND_KERNEL",
                                               "CUPTI_ACTIVITY_KIND_RUNTIME", "NVTX_EVENTS"};

/// Returns a real export whose kernels, calls and ranges follow themselves `copies` times.
std::string repeatedExport(int copies) {
    return benchInput(fmt::format("nsight-{}.sqlite", copies), [&](const std::string& path) {
        std::string sql = "drop table if exists ANALYSIS_DETAILS;";
        for (const std::string& table : kEventTables) {
            sql += fmt::format("create temp table one as select * from {};", table);
            for (int copy = 1; copy < copies; ++copy)
                sql += fmt::format(
                    "update one set start = start + 300000000, end = end + 300000000{};"
                    "insert into {} select * from one;",
                    table == "NVTX_EVENTS" ? "" : ", correlationId = correlationId + 10000000",
                    table);
            sql += "drop table one;";
        }
        const Outcome made =
            run("sh",
                {"-c", R"(gzip -dc "$0" > "$1" && sqlite3 -bail "$1")",
                 sharedPath("samples/nsight/2026.2-two-gpus-nccl.sqlite.gz"), path},
                {.input = sql});
        if (made.status != 0)
            throw std::runtime_error(made.err);
    });
}

double secondsToOpen(const std::string& path) {
    return measure({buildPath("stallview"), "info", path}).seconds;
}

} // namespace

int main() {
    if (!hasShared() || run("sqlite3", {"-version"}).status != 0) {
        printSkipped("Nsight Systems: opening an export", "needs the samples and sqlite3");
        return 0;
    }
    const int copies = fullBench() ? 250 : 30;
    const std::string large = repeatedExport(copies);
    std::string printAll;
    for (const std::string& table : kEventTables)
        printAll += fmt::format("select * from {};", table);
    const double shell = measure({"sqlite3", "-readonly", large, printAll}).seconds;
    const double open = secondsToOpen(large);
    printRow(fmt::format("Nsight Systems: opening an export of {} MB",
                         std::filesystem::file_size(large) / 1'000'000),
             fmt::format("{:.2f} s: {:.2f}× the shell's `select *`", open, open / shell),
             "at most 2×", open <= 2 * shell);
    const double growth = open / secondsToOpen(repeatedExport(copies / 10));
    printRow("Nsight Systems: ten times the events", fmt::format("{:.1f}× the time", growth),
             "at most 12×", growth <= 12);
    return 0;
}
