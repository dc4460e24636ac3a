#include "core/analysis/drawing/analysed_trace.h"
#include "core/base/memory.h"
#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "tests/bench/bench_inputs.h"
#include "tests/support/files.h"

#include <algorithm>
#include <filesystem>
#include <simdjson.h>

using namespace stallview;
using namespace stallview::test;

namespace {

/// Runs in a process of its own, so that memory is as fresh as it is for a user.
[[noreturn]] void openAsTheWindowDoes(const std::string& path, unsigned threads, bool toVerdict) {
    tuneAllocator();
    const Job job{.threads = threads};
    const TracePtr trace = loadTrace({.paths = {path}}, job);
    const AnalysedPtr data = analyse(trace, trace->rule.threshold, true, job);
    if (toVerdict && diagnoseRuns(trace, TimeRange::all(), job).empty())
        std::_Exit(1);
    std::_Exit(data->activity->lanes.size() == trace->lanes.size() ? 0 : 1);
}

/// What that takes, above what an empty trace does. `goal` is "frame" or "verdict".
Usage opening(const std::string& path, int threads, const std::string& goal, int runs) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    static const Usage empty = [&] {
        const Scratch scratch;
        return measure({self, scratch.write("empty.json", "{\"traceEvents\":[]}"), "2", "frame"},
                       9);
    }();
    const Usage usage = measure({self, path, std::to_string(threads), goal}, runs);
    return {usage.seconds - empty.seconds, usage.cpuSeconds - empty.cpuSeconds,
            usage.peakBytes - empty.peakBytes};
}

double sizeOf(const std::string& path) {
    return static_cast<double>(std::filesystem::file_size(path));
}

/// simdjson's DOM parse of a whole file that is in memory, with the parser reused.
double yardstickSeconds(const std::string& path) {
    const simdjson::padded_string json = simdjson::padded_string::load(path);
    simdjson::dom::parser parser;
    return bestSeconds(4, [&] { static_cast<void>(simdjson::dom::element(parser.parse(json))); });
}

/// Returns the ratio to the yardstick.
double printFrame(const std::string& title, const std::string& path, const Usage& usage,
                  double yardstick) {
    const double ratio = usage.seconds / yardstick;
    printRow(
        fmt::format("{}, {:.0f} MB, ready to draw", title, sizeOf(path) / 1e6),
        fmt::format("{:.3f} s, {:.2f}× the yardstick's {:.3f} s", usage.seconds, ratio, yardstick),
        "at most 1.3×", ratio <= 1.3);
    const double share = static_cast<double>(usage.peakBytes) / sizeOf(path);
    printRow("The same, peak memory",
             fmt::format("{}, {:.2f}× the file", formatBytes(usage.peakBytes), share),
             "at most 0.25×", share <= 0.25);
    return ratio;
}

void benchRealTraces() {
    constexpr int kRuns = 5;
    double toFrame = 0;
    double toVerdict = 0;
    std::string verdicts;
    for (const char* name : kRealTraces) {
        const std::string path = longJson(250, name);
        const double yardstick = yardstickSeconds(path);
        const Usage two = opening(path, 2, "frame", kRuns);
        toFrame += printFrame(fmt::format("`{}`", name), path, two, yardstick) / kRealTraces.size();
        const double one = opening(path, 1, "frame", kRuns).seconds;
        printRow("The same, one thread to two",
                 fmt::format("{:.2f}× ({:.3f} s to {:.3f} s)", one / two.seconds, one, two.seconds),
                 "at least 1.7×", one / two.seconds >= 1.7);
        const double verdict = opening(path, 2, "verdict", kRuns).seconds / yardstick;
        toVerdict += verdict / kRealTraces.size();
        verdicts += fmt::format("{}{:.2f}", verdicts.empty() ? "" : ", ", verdict);
    }
    printRow("Those four ready to draw, on average", fmt::format("{:.2f}× the yardstick", toFrame),
             "at most 1×", toFrame <= 1);
    printRow("Those four to the verdict, on average",
             fmt::format("{:.2f}× the yardstick ({})", toVerdict, verdicts), "at most 1.5×",
             toVerdict <= 1.5);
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

void benchHuge() {
    constexpr int kCopies = 170;
    const Totals one = loadTrace({.paths = {repeatedJson(kUsualTrace, 1)}})->totals;
    const std::string path = repeatedJson(kUsualTrace, kCopies);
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
    if (count == 4)
        openAsTheWindowDoes(arguments[1], static_cast<unsigned>(std::stoul(arguments[2])),
                            std::string_view(arguments[3]) == "verdict");
    if (!hasRealTraces("Loading and explaining Chrome traces"))
        return 0;
    benchRealTraces();
    benchWhy(longJson(fullBench() ? 3000 : 250));
    if (fullBench()) {
        const std::string path = longJson(2000);
        printFrame(fmt::format("`{}`", kUsualTrace), path, opening(path, 2, "frame", 2),
                   yardstickSeconds(longJson(250)) * sizeOf(path) / sizeOf(longJson(250)));
        benchHuge();
    }
    return 0;
}
