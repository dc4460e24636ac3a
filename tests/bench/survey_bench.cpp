#include "core/base/error.h"
#include "core/formats/darshan/darshan_format.h"
#include "core/load/loader.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;
namespace fs = std::filesystem;

namespace {

/// The real logs that load, and whose copies each count as a run: those of MPI jobs.
std::vector<std::string> sampleLogs(const std::string& folder) {
    std::vector<std::string> logs;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        try {
            if (entry.path().extension() == ".darshan" &&
                darshanJobKey(readFile(entry.path())).empty() && loadTrace({{entry.path()}}))
                logs.push_back(entry.path());
        } catch (const Error&) {
            continue;
        }
    }
    std::sort(logs.begin(), logs.end());
    return logs;
}

std::string logFolder(const std::vector<std::string>& samples, std::size_t count) {
    return benchInput(fmt::format("survey-{}-logs", count), [&](const std::string& folder) {
        fs::create_directories(folder);
        for (std::size_t i = 0; i < count; ++i)
            fs::copy_file(samples[i % samples.size()], fmt::format("{}/{}.darshan", folder, i));
    });
}

} // namespace

int main() {
    const std::optional<std::string> folder = realInput("samples/darshan", "Survey");
    if (!folder)
        return 0;
    constexpr std::size_t kLogs = 10'000;
    const std::vector<std::string> samples = sampleLogs(*folder);
    std::vector<double> loadSeconds;
    loadSeconds.reserve(samples.size());
    for (const std::string& path : samples)
        loadSeconds.push_back(
            bestSeconds(3, [&] { static_cast<void>(loadTrace({{path}}, {.threads = 1})); }));
    double loads = 0;
    for (std::size_t i = 0; i < kLogs; ++i)
        loads += loadSeconds[i % samples.size()];
    const double ideal = loads / Job().threadCount();

    const auto survey = [&](std::size_t count) {
        return measure({buildPath("stallview"), "survey", logFolder(samples, count), "--csv"}, 1);
    };
    const Usage few = survey(kLogs / 10);
    const Usage many = survey(kLogs);
    printRow("Survey: 10,000 Darshan logs",
             fmt::format("{:.1f} s, {:.2f}× their loads over the cores", many.seconds,
                         many.seconds / ideal),
             "at most 1.5×", many.seconds <= 1.5 * ideal);
    const double growth = static_cast<double>(many.peakBytes) / static_cast<double>(few.peakBytes);
    printRow("Survey: peak memory of 10,000 logs",
             fmt::format("{} MiB, {:.2f}× that of 1,000", many.peakBytes >> 20, growth),
             "at most 2×", growth <= 2);
    return 0;
}
