#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/io/output_file.h"
#include "core/load/loader.h"
#include "tests/support/bench.h"

#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;

namespace {

constexpr long kThreads = 8;
constexpr long kSlicesInATurn = 5;

/// Simulated threads that take turns under one lock, as VizTracer would write them.
void writeLockQueue(const std::string& path, long slices) {
    constexpr long kTurn = 100;
    OutputFile file(path);
    file.write("[\n");
    for (long turn = 0; turn < slices / kSlicesInATurn; ++turn) {
        const auto add = [&](std::string_view name, long start, long duration) {
            file.write(fmt::format(
                R"({{"ph":"X","cat":"fee","name":"{}","pid":1,"tid":{},"ts":{},"dur":{}}},)"
                "\n",
                name, turn % kThreads, (turn + kThreads) * kTurn + start, duration));
        };
        add("math.sqrt", -6 * kTurn, 10);
        add("render (service.py:8)", -7 * kTurn + 5, 4 * kTurn);
        add("store (service.py:9)", 2, kTurn - 4);
        add("_thread.lock.__exit__", kTurn - 2, 1);
        add("publish (service.py:24)", -3 * kTurn + 10, 4 * kTurn - 10);
    }
    file.write("{}]\n");
    file.commit();
}

} // namespace

int main() {
    const long slices = fullBench() ? 10'000'000 : 1'000'000;
    const std::string path =
        benchInput(fmt::format("lock-queue-{}.json", slices),
                   [slices](const std::string& to) { writeLockQueue(to, slices); });
    TracePtr trace;
    const double load = bestSeconds(2, [&] { trace = loadTrace({.paths = {path}}); });
    std::vector<Finding> findings;
    const double verdict = bestSeconds(2, [&] { findings = diagnoseRuns(trace).front().findings; });
    const bool isRight = !findings.empty() && findings.front().key == "lock_contention";
    printRow("Verdict on threads, " + formatCount(trace->totals.slices, "slice"),
             fmt::format("{:.2f} s, {:.2f}× the load", verdict, verdict / load),
             "at most 1×, and finds the lock", verdict <= load && isRight);
    return 0;
}
