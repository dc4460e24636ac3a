#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stallview::cmssw {

/// Times are typical ones in milliseconds; each call takes between half and twice as long.
struct SimulatedModule {
    std::string label;
    double run = 1;
    bool serialised = false; ///< runs on one stream at a time
    double read = 0;         ///< a delayed read before it is ready
    double external = 0;     ///< after an acquire
    double beginLumi = 0;    ///< on each stream
    double endLumi = 0;      ///< globally; a serialised module takes no event meanwhile
};

struct SimulatedJob {
    std::uint32_t seed = 1;
    unsigned streams = 4;
    unsigned threads = 4;
    unsigned events = 40;
    unsigned eventsPerLumi = 20;
    /// An event goes through the stages in order. The modules of one stage run side by side.
    std::vector<std::vector<SimulatedModule>> stages;
};

/// The StallMonitor log of the job, whose lumis overlap. The same job gives the same bytes.
[[nodiscard]] std::string simulateLog(const SimulatedJob& job);

/// A reconstruction job that stalls on its output module, on its input and at the end of a lumi.
[[nodiscard]] SimulatedJob demoJob();

} // namespace stallview::cmssw
