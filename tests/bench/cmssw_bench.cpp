#include "core/diagnosis/causes.h"
#include "core/formats/answers.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "tests/bench/bench_inputs.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <filesystem>
#include <fmt/format.h>
#include <stdexcept>

using namespace stallview;
using namespace stallview::test;

namespace {

const std::string kBenchPython = "/usr/bin/python3";

void printSpeedUp(const std::string& what, const Usage& ours, const Usage& theirs, double target) {
    const double ratio = theirs.seconds / ours.seconds;
    printRow(
        what,
        fmt::format("{:.1f}× ({:.3f} s against {:.2f} s)", ratio, ours.seconds, theirs.seconds),
        fmt::format("at least {}×", target), ratio >= target);
}

void compareWithScript(const std::string& script) {
    const std::string log = longStallLog(20);
    const std::string program = buildPath("stallview");
    const Usage text = measure({kBenchPython, script, log}, 1);
    printSpeedUp("`stalls` against the CMSSW script, 20 MB", measure({program, "stalls", log}, 5),
                 text, 50);
    printSpeedUp("`grapher` against the CMSSW script, 20 MB", measure({program, "grapher", log}, 5),
                 text, 40);

    const std::string what = "`grapher -g -s` against the CMSSW script, 20 MB";
    if (!fullBench())
        return printSkipped(what, "the script is slow at this: use --full");
    // The script takes no folder in the figure's name.
    const Scratch scratch;
    const std::filesystem::path before = std::filesystem::current_path();
    const std::string input = std::filesystem::absolute(log);
    std::filesystem::current_path(scratch.path());
    const Usage ours = measure({program, "grapher", input, "-g", "-s"}, 5);
    const Usage theirs = measure({kBenchPython, script, input, "-g", "-s"}, 1);
    std::filesystem::current_path(before);
    printSpeedUp(what, ours, theirs, 200);
    const double share = static_cast<double>(ours.peakBytes) / theirs.peakBytes;
    printRow("the same, peak memory",
             fmt::format("{:.2f}× ({} MB against {} MB)", share, ours.peakBytes / 1'000'000,
                         theirs.peakBytes / 1'000'000),
             "under 0.25×", share < 0.25);
}

Usage loadUsage(const std::string& log, const char* threads) {
    return measure({buildPath("stallview"), "info", log, "--jobs", threads});
}

void measureLoading(const std::string& size, const std::string& log) {
    const Usage one = loadUsage(log, "1");
    const Usage two = loadUsage(log, "2");
    const double rate = static_cast<double>(std::filesystem::file_size(log)) / 1e6 / two.cpuSeconds;
    printRow("A recorded StallMonitor log repeated to " + size,
             fmt::format("{:.0f} MB for each second of CPU", rate), "at least 300 MB", rate >= 300);
    printSpeedUp("the same, two threads against one", two, one, 1.7);
}

void measureExplaining(const std::string& log) {
    TracePtr trace;
    const double load = bestSeconds(2, [&] { trace = loadTrace({.paths = {log}}); });
    const std::string size = fmt::format("{:.1f} million CMSSW slices", trace->totals.slices / 1e6);
    const StallSet stalls = findStalls(*trace, trace->rule.threshold);
    const auto explainer = formatOf(*trace).explainer(trace, {});
    double slowest = 0;
    for (std::size_t i = 0; i < stalls.stalls.size(); i += stalls.stalls.size() / 200 + 1) {
        slowest = std::max(slowest, bestSeconds(1, [&] {
                               static_cast<void>(
                                   explainer->explain(stalls.stalls[i], Explainer::Detail::Full));
                           }));
    }
    printRow("explain one stall once indexed, slowest of 200, " + size,
             fmt::format("{:.2f} ms", slowest * 1e3), "under 50 ms", slowest < 0.05);

    const double all = bestSeconds(2, [&] {
        const StallSet found = findStalls(*trace, trace->rule.threshold);
        const auto fresh = formatOf(*trace).explainer(trace, {});
        static_cast<void>(totalCauses(found, fresh.get(), TimeRange::all(), {}));
    });
    printRow("`why`: find, index and explain every stall, " + size,
             fmt::format("{:.2f} s, to load {:.2f} s", all, load), "at most the load time",
             all <= load);

    const double verdict = bestSeconds(2, [&] { static_cast<void>(diagnoseRuns(trace)); });
    printRow("verdict, budget and findings, " + size,
             fmt::format("{:.2f} s, to load {:.2f} s", verdict, load), "at most the load time",
             verdict <= load);
}

std::string headerWithModules(int count) {
    std::string log = "# Transition Symbol\n# eventSetupCall 5\n# Simulated. Time since beginJob\n";
    for (int id = 1; id <= count; ++id)
        log += fmt::format("#M {0} module{0}\n", id);
    return log;
}

/// Each of many streams waits for all the others at one serial module, for ten events.
std::string manyStreamsLog(int streams) {
    constexpr std::int64_t kCall = 200'000;
    std::string log = headerWithModules(1);
    const auto startEvent = [&](int event, std::int64_t time) {
        log += fmt::format("E {0} 1 1 {1} {2}\np {0} 1 {2}\n", event % streams, event + 1, time);
    };
    for (int event = 0; event < streams; ++event)
        startEvent(event, 0);
    for (int event = 0; event < 10 * streams; ++event) {
        const std::int64_t end = (event + 1) * kCall - 1000;
        log += fmt::format("M {0} 1 0 {2}\nm {0} 1 0 {3}\ne {0} 1 1 {1} {3}\n", event % streams,
                           event + 1, event * kCall, end);
        if (event < 9 * streams)
            startEvent(event + streams, end);
    }
    return log;
}

/// Many modules are ready at once on one stream, and start one after another.
std::string manyModulesLog(int modules, bool finish) {
    std::string log = headerWithModules(modules) + "E 0 1 1 1 0\n";
    for (int id = 1; id <= modules; ++id)
        log += fmt::format("p 0 {} 1\n", id);
    for (int id = 1; id <= modules; ++id) {
        log += fmt::format("M 0 {} 0 {}\n", id, 200'000 + id * 1000);
        if (finish)
            log += fmt::format("m 0 {} 0 {}\n", id, 200'900 + id * 1000);
    }
    return log + fmt::format("e 0 1 1 1 {}\n", 300'000 + modules * 1000);
}

void measureGrowth(const std::string& what, int count,
                   const std::function<std::string(int)>& logOf) {
    constexpr double kClockTick = 0.01;
    const Scratch scratch;
    const std::string small = scratch.write("small.log", logOf(count));
    const std::string large = scratch.write("large.log", logOf(10 * count));
    for (const char* command : {"info", "why"}) {
        const double before = measure({buildPath("stallview"), command, small}).cpuSeconds;
        const double after = measure({buildPath("stallview"), command, large}).cpuSeconds;
        const double ratio = after / std::max(before, kClockTick);
        printRow(fmt::format("`{}` on {} and {} {}", command, count, 10 * count, what),
                 fmt::format("{:.1f}× the CPU time ({:.2f} s)", ratio, after), "at most 15×",
                 ratio <= 15);
    }
}

} // namespace

int main() {
    measureGrowth("CMSSW streams in one queue", 300, manyStreamsLog);
    measureGrowth("ready CMSSW modules", 5000,
                  [](int count) { return manyModulesLog(count, true); });
    measureGrowth("open CMSSW calls", 5000, [](int count) { return manyModulesLog(count, false); });
    if (const auto script = realInput("reference/edmStreamStallGrapher.py", "The CMSSW script"))
        compareWithScript(std::filesystem::absolute(*script));
    const std::string log = longStallLog(fullBench() ? 1000 : 200);
    measureLoading(fullBench() ? "1 GB" : "200 MB", log);
    measureExplaining(log);
    return 0;
}
