// How the cost of `why` grows with a GPU run's ranks, and with the depth of its host's stacks.
#include "core/formats/answers.h"
#include "tests/bench/bench_inputs.h"

#include <filesystem>

using namespace stallview;
using namespace stallview::test;

namespace {

std::string sliceEvent(std::string_view category, std::string_view name, int pid, int tid,
                       long time, long duration, long correlation) {
    return fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"correlation":{}}}}},)"
        "\n",
        category, name, pid, tid, time, duration, correlation);
}

std::string launchedKernel(std::string_view name, int host, int stream, long launch, long start,
                           long duration, long id) {
    return sliceEvent("cuda_runtime", "cudaLaunchKernel", host, 1, launch, 3, id) +
           sliceEvent("kernel", name, 0, stream, start, duration, id);
}

/// Each rank computes and then joins an all-reduce, 200 times. They are late in turn.
std::string manyRanks(int ranks) {
    return benchInput(fmt::format("gpu-{}-ranks", ranks), [ranks](const std::string& folder) {
        std::filesystem::create_directory(folder);
        for (int rank = 0; rank < ranks; ++rank) {
            std::ofstream out(fmt::format("{}/rank-{}.json", folder, rank));
            out << fmt::format(
                R"({{"distributedInfo":{{"rank":{},"world_size":{}}},"traceEvents":[)", rank,
                ranks);
            for (long step = 0; step < 200; ++step) {
                const long at = 1000 * step;
                const long late = step % ranks == rank ? 300 : 0;
                out << launchedKernel("gemm", 100 + rank, 7, at, at + 10, 200 + late, 2 * step + 1)
                    << launchedKernel("ncclKernel_AllReduce", 100 + rank, 20, at + 6,
                                      at + 210 + late, 700 - late, 2 * step + 2);
            }
            out << "]}";
        }
    });
}

/// A host whose stack is as deep as it has launches. With `open`, those frames never end.
std::string deepHost(long depth, bool open) {
    return benchInput(
        fmt::format("gpu-{}-host-{}.json", open ? "open" : "deep", depth),
        [=](const std::string& path) {
            std::ofstream out(path);
            out << "[\n";
            for (long i = 0; i < depth; ++i) {
                const long at = depth + 100 * i;
                out << (open ? fmt::format(
                                   R"({{"ph":"B","name":"step","pid":100,"tid":1,"ts":{}}},)",
                                   at - 1)
                             : fmt::format(
                                   R"({{"ph":"X","name":"f","pid":100,"tid":1,"ts":{},"dur":{}}},)",
                                   i, 300 * depth - 2 * i))
                    << launchedKernel("k", 100, 7, at, at + 10, 40, i + 1);
            }
            out << "]";
        });
}

void compareWhy(const std::string& what, const std::string& small, const std::string& large) {
    const auto cpuSeconds = [](const std::string& path) {
        return measure({buildPath("stallview"), "why", path}, 2).cpuSeconds;
    };
    const double first = cpuSeconds(small);
    const double second = cpuSeconds(large);
    printRow("`why` on " + what,
             fmt::format("{:.1f}× the CPU time ({:.2f} s)", second / first, second), "at most 15×",
             second <= 15 * first);
}

void benchOneRank(const std::string& path) {
    TracePtr trace;
    const double load = bestSeconds(2, [&] { trace = loadTrace({.paths = {path}}); });
    const double verdict = bestSeconds(2, [&] { static_cast<void>(diagnoseRuns(trace)); });
    printRow(fmt::format("GPU verdict and findings, {} slices", trace->totals.slices),
             fmt::format("{:.2f} s, {:.2f}× the load", verdict, verdict / load), "at most 1×",
             verdict <= load);
    trace.reset();
    const double info = measure({buildPath("stallview"), "info", path}, 2).seconds;
    const double why = measure({buildPath("stallview"), "why", path}, 2).seconds;
    printRow("All of `why` on that rank, after the load",
             fmt::format("{:.2f}× the load", (why - info) / info), "at most 2×",
             why - info <= 2 * info);
}

} // namespace

int main() {
    compareWhy("1,000 ranks against 100", manyRanks(100), manyRanks(1000));
    compareWhy("a stack 20,000 deep against 2,000", deepHost(2000, false), deepHost(20'000, false));
    compareWhy("30,000 open frames against 3,000", deepHost(3000, true), deepHost(30'000, true));
    if (hasRealTraces("The GPU verdict against the load"))
        benchOneRank(longJson(fullBench() ? 3000 : 200));
    return 0;
}
