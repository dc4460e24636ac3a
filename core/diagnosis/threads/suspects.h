#pragma once

#include "core/base/interval_set.h"
#include "core/base/stable_sort.h"
#include "core/diagnosis/threads/replay.h"

#include <set>

// The findings of a run without devices. Each function looks for one kind of limit.
namespace stallview {

/// A finding, and the code that it blames. Findings that blame the same code are one root cause.
struct Suspect {
    Finding finding;
    StringId code = 0;
};
using Suspects = std::vector<Suspect>;

/// Each kind of limit replays the run for no more than this many of its largest cases.
inline constexpr std::size_t kMostSuspectsOfAKind = 4;

/// Locks that threads queue for.
void suspectLocks(const ThreadRun& run, Suspects& suspects, const Job& job);
/// Work that other threads wait for: a slow producer or consumer, or a serial phase.
void suspectHoldUps(const ThreadRun& run, Suspects& suspects, const Job& job);
/// Ranks that come late to collectives.
void suspectLateRanks(const ThreadRun& run, Suspects& suspects, const Job& job);
/// Waits for which no other worker is to blame: loaders, files, sleeps and communication.
void suspectOwnWaits(const ThreadRun& run, Suspects& suspects, const Job& job);
/// Steps that take far longer than the others.
void suspectSlowSteps(const ThreadRun& run, Suspects& suspects, const Job& job);
/// Steps of a build that leave its other slots idle.
void suspectBuildSteps(const ThreadRun& run, Suspects& suspects, const Job& job);
/// The costliest headers, templates and configuration commands.
void suspectCompileCosts(const ThreadRun& run, Suspects& suspects, const Job& job);

/// Some pauses that have one cause.
struct PauseGroup {
    std::set<LaneId> lanes;
    std::vector<TimeRange> ranges;
    WhatIf withoutThem{.removesWaits = true};
    Nanos total = 0; ///< summed over the lanes
    const Pause* longest = nullptr;

    /// `range` is the part of the pause that counts.
    void add(const Pause& pause, TimeRange range);
    /// The time in which at least one of them lasts.
    [[nodiscard]] Nanos wallTime() const { return IntervalSet(ranges).total(); }
    /// "main" for one lane, and otherwise "4 threads".
    [[nodiscard]] std::string who(const ThreadRun& run) const;
    /// Their share of their lanes' time, as "44%".
    [[nodiscard]] std::string share(const ThreadRun& run) const;
};

/// Returns the groups with the largest totals, as many as are worth replaying.
template <class Key, class Group>
[[nodiscard]] std::vector<std::pair<Key, const Group*>>
largestGroups(const std::map<Key, Group>& groups) {
    std::vector<std::pair<Key, const Group*>> largest;
    largest.reserve(groups.size());
    for (const auto& [key, group] : groups)
        largest.emplace_back(key, &group);
    stableSort(largest,
               [](const auto& a, const auto& b) { return a.second->total > b.second->total; });
    largest.resize(std::min(largest.size(), kMostSuspectsOfAKind));
    return largest;
}

/// A name from the trace as a finding's culprit.
[[nodiscard]] std::string culpritName(const Trace& trace, StringId name);
/// A lane's name, with its process or rank if the run has several.
[[nodiscard]] std::string workerName(const ThreadRun& run, LaneId lane);

} // namespace stallview
