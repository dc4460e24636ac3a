#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// Each benchmark program prints rows of one Markdown table: what, measured, target, verdict.
namespace stallview::test {

/// The least wall time of `runs` calls, in seconds.
[[nodiscard]] double bestSeconds(int runs, const std::function<void()>& action);

struct Usage {
    double seconds = 0;
    double cpuSeconds = 0;
    std::uint64_t peakBytes = 0;
};

/// The quickest of `runs` runs of a program, its output thrown away. Throws if it fails.
[[nodiscard]] Usage measure(const std::vector<std::string>& command, int runs = 3);

/// Where inputs are kept between runs: $STALLVIEW_BENCH_DATA, or one in the build folder.
[[nodiscard]] std::string benchFolder();
/// The path of an input in benchFolder().
/// If it is not there yet, `make` writes it to the path that it is given.
[[nodiscard]] std::string benchInput(const std::string& name,
                                     const std::function<void(const std::string&)>& make);
/// Finds a real input, given as its path among the optional samples. A file of that name in
/// benchFolder() comes first. If there is neither, it says so in place of the rows about `what`.
[[nodiscard]] std::optional<std::string> realInput(const std::string& sample,
                                                   const std::string& what);

/// Whether to run the rows that take minutes or gigabytes: `./dev bench --full`.
[[nodiscard]] bool fullBench();

void printRow(const std::string& what, const std::string& measured, const std::string& target,
              bool met);
void printSkipped(const std::string& what, const std::string& why);

} // namespace stallview::test
