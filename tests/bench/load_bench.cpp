#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/load/loader.h"
#include "tests/bench/bench_inputs.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <array>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <isa-l/igzip_lib.h>
#include <thread>
#include <unistd.h>

using namespace stallview;
using namespace stallview::test;

namespace {

namespace fs = std::filesystem;

void runOrThrow(const std::string& program, const std::vector<std::string>& arguments) {
    const Outcome outcome = run(program, arguments);
    if (outcome.status != 0)
        throw std::runtime_error(program + " failed: " + outcome.err);
}

std::string gzipOf(const std::string& json) {
    return benchInput(fs::path(json).filename().string() + ".gz", [&](const std::string& path) {
        runOrThrow("sh", {"-c", R"(gzip -c "$0" >"$1")", json, path});
    });
}

/// Freeing the trace is not part of the time.
double loadSeconds(const std::string& path, unsigned threads) {
    TracePtr trace;
    return bestSeconds(1, [&] { trace = loadTrace({.paths = {path}}, {.threads = threads}); });
}

/// The least of each measure. They take turns, so that a slow spell of the machine hits both.
std::pair<double, double> bestInTurns(int turns, const std::function<double()>& first,
                                      const std::function<double()>& second) {
    std::pair best(1e300, 1e300);
    for (int turn = 0; turn < turns; ++turn)
        best = {std::min(best.first, first()), std::min(best.second, second())};
    return best;
}

void benchManyFiles() {
    constexpr int kFiles = 32;
    const std::string folder = benchInput("chrome-32-ranks", [](const std::string& path) {
        fs::create_directory(path);
        // Each file names its rank in a first gzip member, or they would be copies of one run.
        const std::string json = realTrace(kUsualTrace);
        const std::string rest = gzipped(json.substr(json.find("\"traceEvents\"")));
        for (int rank = 0; rank < kFiles; ++rank)
            std::ofstream(fmt::format("{}/rank{}.json.gz", path, rank))
                << gzipped(fmt::format(R"({{"distributedInfo": {{"rank": {}}}, )", rank)) << rest;
    });
    const int runs = fullBench() ? 3 : 1;
    const double unpack = measure({"gzip", "-dcr", folder}, runs).seconds;
    const auto [serial, parallel] = bestInTurns(
        runs + 1, [&] { return loadSeconds(folder, 1); }, [&] { return loadSeconds(folder, 2); });
    printRow(
        "32 ranks in gzip files, each with 35 MB of JSON",
        fmt::format("{:.2f} s, {:.2f}× `gzip -dc`'s {:.2f} s", parallel, parallel / unpack, unpack),
        "under 1×", parallel < unpack);
    printRow("The same, one thread to two",
             fmt::format("{:.2f}× ({:.2f} s to {:.2f} s)", serial / parallel, serial, parallel),
             "at least 1.6×", serial / parallel >= 1.6);
}

double isalSeconds(std::string packed) {
    std::vector<std::uint8_t> buffer(1 << 20);
    const auto state = std::make_unique<inflate_state>();
    return bestSeconds(4, [&] {
        isal_inflate_init(state.get());
        state->crc_flag = ISAL_GZIP;
        state->next_in = reinterpret_cast<std::uint8_t*>(packed.data());
        state->avail_in = packed.size();
        while (state->block_state != ISAL_BLOCK_FINISH) {
            state->next_out = buffer.data();
            state->avail_out = buffer.size();
            if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->avail_out == buffer.size())
                throw std::runtime_error("the gzip input is damaged");
        }
    });
}

void benchGzip(const std::string& size, const std::string& json) {
    const std::string packed = gzipOf(json);
    const double inflate = isalSeconds(readFile(packed));
    const auto [plain, gzip] = bestInTurns(
        5, [&] { return loadSeconds(json, 2); }, [&] { return loadSeconds(packed, 2); });
    const double ratio = gzip / (plain + inflate / 2);
    printRow(fmt::format("Load {} of JSON from gzip", size),
             fmt::format("{:.2f}× ({:.3f} s; plain {:.3f} s, ISA-L {:.3f} s)", ratio, gzip, plain,
                         inflate),
             "at most 1.2 × (plain + half of ISA-L)", ratio <= 1.2);
}

/// From the stop request until loadTrace() has returned and freed what it had read.
double cancelSeconds(const std::string& path, double afterSeconds) {
    std::jthread loader([&](const std::stop_token& stop) {
        try {
            static_cast<void>(loadTrace({.paths = {path}}, {.stop = stop}));
        } catch (const Cancelled&) {
            // The expected end.
        }
    });
    std::this_thread::sleep_for(std::chrono::duration<double>(afterSeconds));
    return bestSeconds(1, [&] {
        loader.request_stop();
        loader.join();
    });
}

void benchCancel() {
    constexpr int kMoments = 8;
    double worst = 0;
    for (const std::string& path : {longJson(200), gzipOf(longJson(200))}) {
        const double whole = loadSeconds(path, 0);
        for (int moment = 0; moment < kMoments; ++moment)
            worst = std::max(worst, cancelSeconds(path, whole * (moment + 0.5) / kMoments));
    }
    std::array<int, 2> silent{};
    if (pipe(silent.data()) != 0)
        throw std::runtime_error("cannot make a pipe");
    worst = std::max(worst, cancelSeconds(fmt::format("/dev/fd/{}", silent[0]), 0.05));
    printRow("Cancel a load: worst of 16 moments in 200 MB, plain and gzip, and a silent pipe",
             fmt::format("{:.0f} ms", worst * 1000), "under 100 ms", worst < 0.1);
}

} // namespace

int main() {
    tuneAllocator();
    if (!hasRealTraces("Loading gzip and many files, and cancelling"))
        return 0;
    benchManyFiles();
    benchGzip("200 MB", longJson(200));
    if (fullBench())
        benchGzip("2 GB", longJson(2000));
    benchCancel();
    return 0;
}
