#include "core/base/error.h"
#include "core/formats/answers.h"
#include "core/formats/darshan/darshan_format.h"
#include "core/load/loader.h"
#include "tests/bench/bench_inputs.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <fmt/format.h>
#include <zlib.h>

using namespace stallview;
using namespace stallview::test;

namespace {

/// The yardstick: zlib alone, on a log that is in memory, into one small buffer.
void inflateRegions(std::string_view log) {
    log.remove_prefix(darshan::kLogVersions.back().headerBytes());
    std::vector<Bytef> buffer(1 << 18);
    z_stream stream{};
    inflateInit(&stream);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(log.data()));
    stream.avail_in = static_cast<uInt>(log.size());
    while (stream.avail_in > 0) {
        stream.next_out = buffer.data();
        stream.avail_out = static_cast<uInt>(buffer.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        else if (status != Z_OK)
            throw Error("zlib cannot read the simulated log");
    }
    inflateEnd(&stream);
}

void measureCauses(const std::string& path, double loadSeconds) {
    const TracePtr trace = loadTrace({{path}});
    std::shared_ptr<const Explainer> explainer;
    std::vector<Stall> stalls;
    std::size_t causes = 0;
    const double all = bestSeconds(2, [&] {
        explainer = darshanFormat().explainer(trace, {});
        stalls = findStalls(*trace, trace->rule.threshold).stalls;
        for (const Stall& stall : stalls)
            causes += explainer->explain(stall, Explainer::Detail::CausesOnly).causes.size();
    });
    printRow(fmt::format("Darshan: find the causes of all {} stalls", stalls.size()),
             fmt::format("{:.2f} s, {:.2f}× the load", all, all / loadSeconds),
             "at most 1× the load", causes > 0 && all <= loadSeconds);

    double slowest = 0;
    for (std::size_t i = 0; i < stalls.size(); i += stalls.size() / 200 + 1) {
        Explanation explanation;
        const auto explain = [&] {
            explanation = explainer->explain(stalls[i], Explainer::Detail::Full);
        };
        slowest = std::max(slowest, bestSeconds(2, explain));
    }
    printRow("Darshan: explain one stall", fmt::format("{:.2f} ms at worst", slowest * 1e3),
             "under 50 ms", slowest < 0.05);
}

void measureDiagnosis(const std::string& path, double loadSeconds) {
    const TracePtr trace = loadTrace({{path}});
    std::vector<Diagnosis> diagnoses;
    const double seconds = bestSeconds(2, [&] { diagnoses = diagnoseRuns(trace); });
    printRow("Darshan: verdict, budget and findings",
             fmt::format("{:.2f} s, {:.2f}× the load", seconds, seconds / loadSeconds),
             "at most 0.5× the load",
             !diagnoses.front().findings.empty() && seconds <= loadSeconds / 2);
}

} // namespace

int main() {
    const darshan::Simulation simulation = darshanJob(100);
    const std::string path = darshanLog(simulation);
    const Usage load = measure({buildPath("stallview"), "info", path});
    const std::string log = readFile(path);
    const double zlib = bestSeconds(2, [&] { inflateRegions(log); });
    printRow("Darshan: load 10 million DXT segments",
             fmt::format("{:.2f} s ({:.2f} s of CPU), {:.2f}× zlib's {:.2f} s", load.seconds,
                         load.cpuSeconds, load.seconds / zlib, zlib),
             "at most 2× zlib", load.seconds <= 2 * zlib);
    const double perSegment =
        static_cast<double>(load.peakBytes) / static_cast<double>(simulation.segmentCount());
    printRow("Darshan: peak memory", fmt::format("{:.1f} bytes a segment", perSegment),
             "at most 64", perSegment <= 64);
    measureCauses(path, load.seconds);
    measureDiagnosis(path, load.seconds);
    return 0;
}
