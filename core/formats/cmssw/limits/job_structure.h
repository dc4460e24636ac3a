#pragma once

#include "core/formats/cmssw/limits/dependencies.h"
#include "core/formats/cmssw/limits/serial_resources.h"

namespace stallview::cmssw {

/// A gap up to this long between two calls is the framework handing over. A longer one is a delay.
inline constexpr Nanos kLongestHandover = kMillisecond;

/// What a log does not state about its job, learnt from all of its event loop.
struct JobStructure {
    std::int64_t threads = 1;
    bool threadsEstimated = true;
    SerialResources resources;
    Dependencies dependencies;
};

[[nodiscard]] JobStructure structureOf(const Trace& run, const JobOutline& outline,
                                       const std::vector<Excerpt>& excerpts, const Job& job);

/// The time before an event's read in which its stream, its lumi, the source and a thread were all
/// free as far as the log shows. The source was then at work outside its logged calls. `full` is
/// when every thread was taken.
[[nodiscard]] TimeRange unloggedSourceTime(const JobOutline& outline, const Excerpt& excerpt,
                                           const IntervalSet& full, std::size_t event);

} // namespace stallview::cmssw
