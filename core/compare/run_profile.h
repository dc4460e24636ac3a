#pragma once

#include "core/compare/name_records.h"
#include "core/model/run.h"

namespace stallview {

/// A trace's runs with their diagnoses. Several runs in one folder count as repeats of one job.
using DiagnosedRuns = std::vector<std::pair<Run, Diagnosis>>;

[[nodiscard]] DiagnosedRuns diagnoseEachRun(const TracePtr& trace, const Job& job);
/// Returns "step" or "event" if every run counts those, and else "job".
[[nodiscard]] std::string commonUnitOf(const DiagnosedRuns& runs);

/// The wall time of a run that lies outside its steps or its event loop.
struct TimeApart {
    Nanos startUp = 0;
    Nanos warmUp = 0;
    Nanos betweenSteps = 0; ///< the median gap, taken once for each step
    Nanos shutDown = 0;
    Nanos margins = 0; ///< recorded before the work began and after it ended
};

/// The waiting that is put down to one name.
struct Blame {
    Nanos stalled = 0;         ///< in the stalls that are named after it, summed over the lanes
    Nanos stalledSteadily = 0; ///< the part of `stalled` in the steps or the event loop
    Nanos lost = 0;  ///< its wall time in the budget's lost parts, less what others explain
    Nanos found = 0; ///< the wall time that a finding expects from fixing it
};

/// What a comparison needs of one side. Each time is a sum over its runs.
struct RunProfile {
    std::uint64_t runs = 1;
    std::string unit = "job";
    std::uint64_t units = 0;
    Nanos steady = 0;
    Samples unitTimes; ///< of each step or job
    TimeApart apart;
    std::optional<double> bytesPerSecond;
    /// It has one part of each kind, in wall time, and they add up to `steady`.
    Budget budget;
    std::vector<Finding> findings; ///< about the steady part
    NameRecords names;
    std::map<std::string, Blame> blame; ///< by canonical name

    /// The wall time without the margins.
    [[nodiscard]] Nanos length() const noexcept;
};

/// What both sides must agree on.
struct ProfileSettings {
    Nanos threshold = 0;
    bool asJobs = false;    ///< each run is one unit of work, whatever steps or events it has
    bool byOperator = true; ///< work on a GPU goes to the operator that launched it
    bool withEnds = false;  ///< a job's time includes its host's start-up and shut-down
};

[[nodiscard]] RunProfile profileRuns(const DiagnosedRuns& runs, const ProfileSettings& settings,
                                     const Job& job);
/// Returns the canonical name of a finding's culprit, or its kind in words if it names none.
[[nodiscard]] std::string culpritOf(const Finding& finding);
/// Returns the names in a culprit that lists several.
[[nodiscard]] std::set<std::string> membersOf(std::string_view culprit);

} // namespace stallview
