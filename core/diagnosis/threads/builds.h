#pragma once

#include "core/base/job.h"
#include "core/diagnosis/threads/thread_code.h"

// The steps of a build and the costs of a compilation, for findings and panels alike.
namespace stallview {

struct BuildStep {
    Slice slice;
    LaneId lane = 0;
    TimeRange range; ///< inside the range that was asked for
};

/// The steps of one build, and how many ran at each moment.
class BuildSchedule {
public:
    BuildSchedule(const Trace& trace, TimeRange range, const Job& job);

    /// In order of end.
    [[nodiscard]] const std::vector<BuildStep>& steps() const noexcept { return m_steps; }
    /// The most steps that ran at once.
    [[nodiscard]] Nanos slots() const noexcept { return m_slots; }
    /// The mean number of steps that ran during `range`. O(log n).
    [[nodiscard]] double runningIn(TimeRange range) const;

    /// The chain that leads to the last step, in order of time. Each step's predecessor is the one
    /// that ended last before it started, and so freed its input or its slot.
    [[nodiscard]] std::vector<BuildStep> inferredPath() const;
    /// The critical path that the build tool recorded, in order of time. Empty if it did not.
    [[nodiscard]] const std::vector<BuildStep>& recordedPath() const noexcept { return m_recorded; }

private:
    struct Change {
        Nanos time = 0;
        Nanos running = 0;
        double workBefore = 0;
    };
    [[nodiscard]] double workUntil(Nanos time) const;

    std::vector<BuildStep> m_steps;
    std::vector<BuildStep> m_recorded;
    std::vector<Change> m_changes;
    Nanos m_slots = 0;
};

/// Returns the time of the slices in a role, which is Header, Template or BuildCommand, by what
/// they are about. A slice's time includes those inside it, but no subject counts twice at once.
/// Templates go by their names without arguments.
[[nodiscard]] TotalsBy<std::string, SliceRef> compileCosts(const Trace& trace, SliceRole role,
                                                           TimeRange range, const Job& job);

} // namespace stallview
