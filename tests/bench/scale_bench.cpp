// How each reader's time and memory grow from about 100 MB of input to ten times that.
#include "tests/bench/bench_inputs.h"

#include <filesystem>

using namespace stallview;
using namespace stallview::test;

namespace {

void compareSizes(const std::string& what, const std::string& smallFile,
                  const std::string& largeFile) {
    const auto load = [](const std::string& path, int runs) {
        return measure({buildPath("stallview"), "info", path}, runs);
    };
    const auto megabytes = [](const std::string& path) {
        return static_cast<double>(std::filesystem::file_size(path)) / 1e6;
    };
    const Usage small = load(smallFile, 2);
    const Usage large = load(largeFile, small.seconds < 1 ? 2 : 1);
    const double toTenTimes = 10 * megabytes(smallFile) / megabytes(largeFile);
    const double time = large.seconds / small.seconds * toTenTimes;
    const double memory =
        static_cast<double>(large.peakBytes) / static_cast<double>(small.peakBytes) * toTenTimes;
    printRow(
        fmt::format("{}, {:.0f} MB to {:.0f} MB", what, megabytes(smallFile), megabytes(largeFile)),
        fmt::format("{:.1f}× the time ({:.2f} s), {:.1f}× the memory", time, large.seconds, memory),
        "at most 12× and 11×", time <= 12 && memory <= 11);
}

} // namespace

int main() {
    if (!fullBench()) {
        printSkipped("Ten times the input, for each reader", "takes gigabytes: use --full");
        return 0;
    }
    compareSizes("Darshan log", darshanLog(darshanJob(62)), darshanLog(darshanJob(620)));
    compareSizes("SpiNNaker database", simulatedMachine(80, 16, 28, false),
                 simulatedMachine(253, 16, 28, false));
    compareSizes("StallMonitor log", longStallLog(100), longStallLog(1000));
    // Few starts then meet their finishes, which is the most work that a log can be.
    compareSizes("StallMonitor log, shuffled", longStallLog(100, Order::Shuffled),
                 longStallLog(1000, Order::Shuffled));
    if (const auto log = realInput("samples/recorded/cmssw/tracer-text.log.gz", "Tracer text"))
        compareSizes("Tracer text", longTracerText(*log, 100), longTracerText(*log, 1000));
    if (!hasRealTraces("Ten times the JSON"))
        return 0;
    compareSizes("JSON", longJson(100), longJson(1000));
    compareSizes("JSON, shuffled", longJson(100, kUsualTrace, Order::Shuffled),
                 longJson(1000, kUsualTrace, Order::Shuffled));
    return 0;
}
