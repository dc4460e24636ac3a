#pragma once

#include "core/model/finding.h"

// The answer for one run, in the same three parts for every format.
namespace stallview {

struct BudgetPart {
    std::string kind;         ///< the class of time, for scripts: "compute", "host"
    std::string name;         ///< what it is spent on within that kind; may be empty
    Nanos total = 0;          ///< summed over the resources
    bool lost = false;        ///< the resources waited or idled, and did no useful work
    std::optional<Link> link; ///< its best example
};

/// Where all of a run's time went. No threshold changes it.
struct Budget {
    std::string resource; ///< in the singular: "GPU", "thread", "rank"
    std::uint64_t resources = 0;
    Nanos span = 0;                ///< wall time
    std::vector<BudgetPart> parts; ///< they cover the time of every resource once

    [[nodiscard]] Nanos total() const noexcept;
    [[nodiscard]] Nanos lost() const noexcept;
    /// The share of total(), from 0 to 1, of the parts of one kind.
    [[nodiscard]] double shareOf(std::string_view kind) const noexcept;
};

/// How quickly a run did its repeated work, which is what a comparison leads with.
struct Pace {
    std::string unit = "job";     ///< "step", "event", or "job" where nothing repeats
    std::uint64_t units = 1;      ///< how many `steady` holds
    Nanos steady = 0;             ///< their wall time: the steps, the event loop or the whole job
    TimeRange range;              ///< from the first of them to the last
    Nanos startUp = 0;            ///< the wall time before `range`, warm-up included
    Nanos shutDown = 0;           ///< the wall time after `range`
    std::vector<Nanos> durations; ///< of each step, where steps follow one another; else empty
    std::optional<double> bytesPerSecond; ///< the I/O rate, where the format records one
};

struct Diagnosis {
    std::string source; ///< the run's file, or the folder of its files; the caller fills it in
    std::string job;    ///< the job's id or program, where the trace has one
    /// One to three sentences on what limits the run and what to do first.
    std::string verdict;
    Budget budget;
    std::vector<Finding> findings; ///< in the order of rankFindings()
    Pace pace;
    bool unfinished = false; ///< the job hung or was killed, or its trace is cut short
};

/// Sets each severity from its gain, and orders the findings: those that put the results in doubt,
/// then the largest gain, then the largest cost. A gain of 20% is a problem and 10% a warning.
void rankFindings(std::vector<Finding>& findings);

/// The speed-up from taking `saved` out of `length`. It is finite even if nothing is left.
[[nodiscard]] double speedupFrom(Nanos length, Nanos saved) noexcept;
/// "1.9× faster" or "at most 7% faster". Empty for a finding without an estimate.
[[nodiscard]] std::string describeGain(const Finding& finding);
/// "information", "warning" or "problem".
[[nodiscard]] std::string_view severityName(Finding::Severity severity) noexcept;
/// "proven", "coincident" or "none".
[[nodiscard]] std::string_view evidenceName(Evidence evidence) noexcept;

} // namespace stallview
