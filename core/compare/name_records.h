#pragma once

#include "core/base/job.h"
#include "core/compare/samples.h"
#include "core/diagnosis/diagnosis.h"
#include "core/model/trace.h"

#include <map>
#include <set>

// What a comparison gathers about each name in a run.
namespace stallview {

inline constexpr std::string_view kOnDevice = "GPU";

/// What is matched between two runs.
struct NameKey {
    /// A slice's canonical name, the operator that launched a kernel, or a file's pattern.
    std::string name;
    /// kOnDevice, or an I/O layer that lies under another. Empty for the rest.
    std::string place;
    /// An operator's shapes or a file's path. It tells rows apart only if both runs have it.
    std::string detail;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer
    friend auto operator<=>(const NameKey&, const NameKey&) = default;
};

/// The time of a name in one part of a run.
struct PhaseTime {
    std::uint64_t count = 0; ///< of the slices that start in it
    Nanos total = 0;
    Nanos own = 0; ///< the time at work that no slice inside it covers
    Samples calls;

    void add(const PhaseTime& other);
};

struct NameRecord {
    PhaseTime steady; ///< in the steps, the event loop or the job
    PhaseTime warmUp; ///< in the first steps, if those were far slower
    PhaseTime once;   ///< in start-up and shut-down
    /// Over the whole trace, the profiler's margins included.
    std::uint64_t count = 0;
    Nanos total = 0;
    std::vector<Nanos> durations;
    /// Parts of `steady.total`, each with the number of its step. A step may have several.
    std::vector<std::pair<std::uint64_t, Nanos>> inSteps;
    std::set<std::string> spellings; ///< the names that its slices have in the trace
    /// False if it only repeats other rows, or is the idling of a background thread.
    bool isGated = false;
    bool works = false;     ///< false if it only waits
    std::string layer;      ///< of a file
    std::int64_t bytes = 0; ///< read from and written to a file

    void add(const NameRecord& other);
};

using NameRecords = std::map<NameKey, NameRecord>;

/// Adds the finished slices of one run, or the files of a Darshan job. Its steady steps are
/// numbered from `firstStep`; a run without steps is that one step. Without `byOperator`,
/// kernels keep their own names.
void recordNames(NameRecords& records, const TracePtr& run, const Pace& pace,
                 std::uint64_t firstStep, bool byOperator, const Job& job);

} // namespace stallview
