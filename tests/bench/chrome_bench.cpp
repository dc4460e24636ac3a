#include "core/analysis/activity.h"
#include "core/base/units.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "tests/bench/json_inputs.h"
#include "tests/support/files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <simdjson.h>

using namespace stallview;
using namespace stallview::test;

namespace {

std::vector<std::string_view> eventLines(std::string_view json) {
    std::vector<std::string_view> lines;
    for (std::size_t at = json.find('\n') + 1; json[at] == '{'; at = json.find('\n', at) + 1) {
        const std::string_view line = json.substr(at, json.find('\n', at) - at);
        lines.push_back(line.substr(0, line.rfind('}') + 1));
    }
    return lines;
}

/// A generated trace, `copies` times one after the other: the generator is too slow for gigabytes.
std::string repeatedJson(int megabytes, int copies, bool shuffled = false) {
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

/// Runs in a process of its own, so that memory is as fresh as it is for a user.
[[noreturn]] void makeReadyToDraw(const std::string& path, unsigned threads) {
    const Job job{.threads = threads};
    const TracePtr trace = loadTrace({.paths = {path}}, job);
    const StallSet stalls = findStalls(*trace, trace->rule.threshold, TimeRange::all(), job);
    const Activity activity = deriveActivity(*trace, activityOptions(*trace, stalls), job);
    std::_Exit(activity.lanes.size() == trace->lanes.size() ? 0 : 1);
}

/// What that takes, above what an empty trace does.
Usage readyToDraw(const std::string& path, int threads, int runs) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    static const Usage empty = [&] {
        const Scratch scratch;
        return measure({self, scratch.write("empty.json", "{\"traceEvents\":[]}"), "2"}, 5);
    }();
    const Usage usage = measure({self, path, std::to_string(threads)}, runs);
    return {usage.seconds - empty.seconds, usage.cpuSeconds - empty.cpuSeconds,
            usage.peakBytes - empty.peakBytes};
}

double sizeOf(const std::string& path) {
    return static_cast<double>(std::filesystem::file_size(path));
}

/// simdjson's DOM parse of a whole file that is in memory, with the parser reused.
double yardstickSecondsPerByte(const std::string& path) {
    const simdjson::padded_string json = simdjson::padded_string::load(path);
    simdjson::dom::parser parser;
    return bestSeconds(4, [&] { static_cast<void>(simdjson::dom::element(parser.parse(json))); }) /
           sizeOf(path);
}

Usage benchLoad(const std::string& title, const std::string& path, double yardstick, int runs) {
    const Usage usage = readyToDraw(path, 2, runs);
    const double ratio = usage.seconds / (yardstick * sizeOf(path));
    printRow(title + " of JSON ready to draw",
             fmt::format("{:.3f} s, {:.2f}× the yardstick's {:.3f} s", usage.seconds, ratio,
                         yardstick * sizeOf(path)),
             "at most 0.75×", ratio <= 0.75);
    const double share = static_cast<double>(usage.peakBytes) / sizeOf(path);
    printRow("The same, peak memory",
             fmt::format("{}, {:.2f}× the file", formatBytes(usage.peakBytes), share),
             "at most 0.4×", share <= 0.4);
    return usage;
}

void benchWhy(const std::string& path) {
    TracePtr trace;
    const double load = bestSeconds(1, [&] { trace = loadTrace({.paths = {path}}); });
    const StallSet stalls = findStalls(*trace, trace->rule.threshold);
    std::shared_ptr<const Explainer> explainer;
    const double indexing =
        bestSeconds(1, [&] { explainer = formatOf(*trace).explainer(trace, {}); });
    double slowest = 0;
    for (std::size_t i = 0; i < stalls.stalls.size(); i += stalls.stalls.size() / 200 + 1) {
        slowest = std::max(slowest, bestSeconds(1, [&] {
                               static_cast<void>(
                                   explainer->explain(stalls.stalls[i], Explainer::Detail::Full));
                           }));
    }
    const double all =
        indexing + bestSeconds(1, [&] {
            for (const Stall& stall : stalls.stalls)
                static_cast<void>(explainer->explain(stall, Explainer::Detail::CausesOnly));
        });
    const std::string slices = formatCount(trace->totals.slices, "slice");
    printRow("Explain one GPU stall among " + slices + ", slowest of 200",
             fmt::format("{:.2f} ms, after {:.2f} s of indexing", slowest * 1000, indexing),
             "under 50 ms", slowest < 0.05);
    printRow("Index and explain all " + formatCount(stalls.stalls.size(), "stall"),
             fmt::format("{:.2f} s, {:.2f}× the load", all, all / load), "at most 1×", all <= load);
}

void benchGrowth(bool shuffled) {
    const Usage small = readyToDraw(repeatedJson(100, 1, shuffled), 2, 3);
    const Usage large = readyToDraw(repeatedJson(100, 10, shuffled), 2, 2);
    const double time = large.seconds / small.seconds;
    const double memory =
        static_cast<double>(large.peakBytes) / static_cast<double>(small.peakBytes);
    printRow(
        fmt::format("100 MB to 1 GB of JSON, {}", shuffled ? "shuffled" : "as written"),
        fmt::format("{:.1f}× the time ({:.2f} s), {:.1f}× the memory", time, large.seconds, memory),
        "at most 12× and 11×", time <= 12 && memory <= 11);
}

void benchHuge() {
    constexpr int kCopies = 30;
    const Totals one = loadTrace({.paths = {generatedJson(200)}})->totals;
    const std::string path = repeatedJson(200, kCopies);
    const std::unique_ptr<FILE, decltype(&pclose)> pipe(
        setenv("STALLVIEW_HUGE", path.c_str(), 1) == 0 ? popen("cat \"$STALLVIEW_HUGE\"", "r")
                                                       : nullptr,
        pclose);
    if (!pipe)
        throw std::runtime_error("cannot start cat");
    for (const std::string& input : {path, fmt::format("/dev/fd/{}", fileno(pipe.get()))}) {
        Totals all;
        const double seconds = bestSeconds(1, [&] { all = loadTrace({.paths = {input}})->totals; });
        const bool right = all.slices == kCopies * one.slices &&
                           all.duration == kCopies * one.duration &&
                           all.instants == kCopies * one.instants &&
                           all.counterPoints == kCopies * one.counterPoints;
        printRow(input == path ? "6 GB of JSON from a file" : "6 GB of JSON from a pipe",
                 fmt::format("{:.1f} s, {}", seconds, formatCount(all.slices, "slice")),
                 "correct totals", right);
    }
}

} // namespace

int main(int count, char** arguments) {
    if (count == 3)
        makeReadyToDraw(arguments[1], static_cast<unsigned>(std::stoul(arguments[2])));
    if (!hasShared()) {
        printSkipped("Loading and explaining Chrome traces", "needs ../shared/tools");
        return 0;
    }
    const std::string path = generatedJson(200);
    const double yardstick = yardstickSecondsPerByte(path);
    const double two = benchLoad("200 MB", path, yardstick, 5).seconds;
    const double one = readyToDraw(path, 1, 5).seconds;
    printRow("The same, one thread to two",
             fmt::format("{:.2f}× ({:.3f} s to {:.3f} s)", one / two, one, two), "at least 1.7×",
             one / two >= 1.7);
    benchWhy(fullBench() ? repeatedJson(200, 15) : path);
    if (fullBench()) {
        benchLoad("2 GB", repeatedJson(200, 10), yardstick, 2);
        benchGrowth(false);
        benchGrowth(true);
        benchHuge();
    }
    return 0;
}
