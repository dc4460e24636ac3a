#pragma once

#include "core/model/table.h"

namespace stallview {

/// How well the trace supports a cause, strongest first.
enum class Evidence : std::uint8_t {
    Proven,     ///< the trace records the dependency, and passed the health checks around it
    Coincident, ///< it only happened at the same time
    None,       ///< nothing in the trace explains it
};

/// Something to know about a run, and usually something to fix.
struct Finding {
    enum class Severity : std::uint8_t { Information, Warning, Problem };

    std::string key; ///< its kind, for scripts: "small_accesses"
    /// In a Diagnosis, rankFindings() raises this to what the gain deserves.
    Severity severity = Severity::Information;
    std::string title;        ///< a short statement with no full stop
    std::string detail;       ///< sentences with the numbers
    std::optional<Link> link; ///< its best example

    std::string name;   ///< the culprit: a module, rank, function or file, or several with commas
    std::string advice; ///< sentences on what to change
    Nanos cost = 0;     ///< wall time, never a sum over resources
    /// The run's time now over its time with this one thing fixed. Empty without an estimate.
    std::optional<double> speedup;
    bool bound = false; ///< `speedup` is only an upper limit
    Evidence evidence = Evidence::Coincident;
    bool resultsInDoubt = false; ///< the job's own results may be wrong, which outranks any gain
};

} // namespace stallview
