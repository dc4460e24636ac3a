#pragma once

#include "core/formats/cmssw/limits/job_structure.h"
#include "core/formats/cmssw/limits/limit.h"
#include "core/model/table.h"

#include <map>

namespace stallview::cmssw {

/// The thread time that went unused while one limit held streams up.
struct UnusedTime {
    double total = 0; ///< in nanoseconds, summed over threads
    Nanos longest = 0;
    std::optional<Link> example; ///< the longest time that it held one stream up
};

struct UnusedThreads {
    std::map<Limit, UnusedTime> byLimit;
    double unloggedSource = 0; ///< thread time that the source took outside its logged calls

    /// At each instant of the excerpt, the threads without a call are shared among the streams that
    /// are held up. Those that the streams could not have used anyway go to Limit::Kind::Streams.
    /// `full` is when every thread was taken.
    void add(const JobOutline& outline, const JobStructure& structure, const Excerpt& excerpt,
             const IntervalSet& full, const Job& job);
};

/// Whether the limit acts at the few places where one lumi follows another, or the events end.
[[nodiscard]] bool actsAtBoundaries(Limit limit) noexcept;

/// The same for the limits that act at boundaries, from the events alone. It is for a log so long
/// that its excerpts may miss the boundaries, and takes a waiting stream's threads to be unused.
[[nodiscard]] std::map<Limit, UnusedTime>
unusedAtBoundaries(const JobOutline& outline, const JobStructure& structure, TimeRange range);

} // namespace stallview::cmssw
