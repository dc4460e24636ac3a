// How each reader's time and memory grow from about 100 MB of input to ten times that.
#include "tests/bench/bench_inputs.h"

#include <filesystem>

using namespace stallview;
using namespace stallview::test;

namespace {

/// The log with its records in random order. Few starts then meet their finishes, which is the
/// most work that a log can be.
std::string shuffledLog(const std::string& log) {
    const std::string name = std::filesystem::path(log).stem().string() + "-shuffled.log";
    return benchInput(name, [&](const std::string& path) {
        const std::string text = readFile(log);
        std::ofstream out(path);
        std::vector<std::string_view> records;
        for (std::size_t at = 0; at < text.size();) {
            const std::string_view line(text.data() + at, text.find('\n', at) + 1 - at);
            if (line.starts_with('#'))
                out << line;
            else
                records.push_back(line);
            at += line.size();
        }
        std::shuffle(records.begin(), records.end(), std::mt19937(1));
        for (const std::string_view record : records)
            out << record;
        if (!out.flush())
            throw std::runtime_error("cannot write " + path);
    });
}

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
    if (!hasShared()) {
        printSkipped("Ten times the JSON and CMSSW input", "needs ../shared/tools");
        return 0;
    }
    compareSizes("JSON", repeatedJson(100, 1), repeatedJson(100, 10));
    compareSizes("JSON, shuffled", repeatedJson(100, 1, true), repeatedJson(100, 10, true));
    const std::string small = cmsswLog("100MB", 52);
    const std::string large = cmsswLog("1GB", 502);
    compareSizes("StallMonitor log", small, large);
    compareSizes("StallMonitor log, shuffled", shuffledLog(small), shuffledLog(large));
    compareSizes("Tracer text", cmsswLog("tracer-100MB", 6, "tracer"),
                 cmsswLog("tracer-1GB", 56, "tracer"));
    return 0;
}
