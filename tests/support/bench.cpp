#include "tests/support/bench.h"

#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <chrono>
#include <filesystem>
#include <fmt/format.h>
#include <sstream>

namespace stallview::test {

double bestSeconds(int runs, const std::function<void()>& action) {
    double best = 1e300;
    for (int i = 0; i < runs; ++i) {
        const auto start = std::chrono::steady_clock::now();
        action();
        best = std::min(
            best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

Usage measure(const std::vector<std::string>& command, int runs) {
    // Through GNU time, since a child of this process would inherit its peak memory.
    const Scratch scratch;
    std::vector<std::string> words = {
        "-c", R"(exec /usr/bin/time -o "$0" -f '%U %S %M' "$@" >/dev/null)", scratch.path("usage")};
    words.insert(words.end(), command.begin(), command.end());
    Usage best{.seconds = 1e300};
    for (int i = 0; i < runs; ++i) {
        Outcome outcome;
        const double seconds =
            bestSeconds(1, [&] { outcome = run("sh", words, {.folder = scratch.path()}); });
        if (outcome.status != 0)
            throw std::runtime_error(command.front() + " failed: " + outcome.err);
        double user = 0;
        double system = 0;
        std::uint64_t peakKibibytes = 0;
        std::istringstream(readFile(scratch.path("usage"))) >> user >> system >> peakKibibytes;
        if (seconds < best.seconds)
            best = {seconds, user + system, peakKibibytes * 1024};
    }
    return best;
}

std::string benchFolder() {
    const char* chosen = std::getenv("STALLVIEW_BENCH_DATA");
    return chosen != nullptr ? chosen : buildPath("bench-data");
}

std::optional<std::string> realInput(const std::string& sample, const std::string& what) {
    const std::string own = benchFolder() / std::filesystem::path(sample).filename();
    for (const std::string& path : {own, sharedPath(sample)}) {
        if (std::filesystem::exists(path))
            return path;
    }
    printSkipped(what, "needs " + own + ": see docs/performance.md");
    return {};
}

std::string benchInput(const std::string& name,
                       const std::function<void(const std::string&)>& make) {
    const std::filesystem::path folder = benchFolder();
    std::string path = folder / name;
    if (!std::filesystem::exists(path)) {
        std::filesystem::create_directories(folder);
        const std::string unfinished = path + ".part";
        std::filesystem::remove_all(unfinished);
        make(unfinished);
        std::filesystem::rename(unfinished, path);
    }
    return path;
}

bool fullBench() {
    return std::getenv("STALLVIEW_BENCH_FULL") != nullptr;
}

void printRow(const std::string& what, const std::string& measured, const std::string& target,
              bool met) {
    fmt::print("| {} | {} | {} | {} |\n", what, measured, target, met ? "met" : "**missed**");
    std::fflush(stdout);
}

void printSkipped(const std::string& what, const std::string& why) {
    fmt::print("| {} | {} | | skipped |\n", what, why);
}

} // namespace stallview::test
