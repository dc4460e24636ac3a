#pragma once

#include "core/model/trace.h"

#include <deque>
#include <mutex>

// Indexes of what a job was doing when, for the explainer.
namespace stallview::cmssw {

/// A stretch of time and the slice that accounts for it.
struct Activity {
    TimeRange range;
    SliceRef slice;
    StringId name = 0;
};

/// Activities that may overlap, searchable by time.
class ActivityIndex {
public:
    ActivityIndex() = default;
    explicit ActivityIndex(std::vector<Activity> activities);

    static constexpr std::size_t kMostListed = 128;

    /// Those that overlap `range`, in order of start. If there are over `most`, it gives that many
    /// in their place, which cover as much time and are each named after the one at their middle.
    /// So a stall costs the same to explain, however many calls it waited for.
    [[nodiscard]] std::vector<Activity> during(TimeRange range,
                                               std::size_t most = kMostListed) const;
    [[nodiscard]] bool oneAtATime() const noexcept { return m_oneAtATime; }

private:
    [[nodiscard]] Nanos coveredUntil(Nanos time) const noexcept;
    [[nodiscard]] std::vector<Activity> summaryOf(TimeRange range, std::size_t count) const;

    std::vector<Activity> m_activities;
    std::vector<Nanos> m_covered;   // the time that the activities up to each cover together
    std::vector<Nanos> m_latestEnd; // of the activities up to each
    bool m_oneAtATime = true;
};

/// When all of one job's threads were taken. It works out only the parts of the run that it is
/// asked about, each once. Any thread may ask.
class FullThreads {
public:
    /// The trace must outlive this. `holdsThread` has a flag for each label.
    FullThreads(const Trace& trace, std::vector<LaneId> lanes, std::int64_t threads,
                const std::vector<char>& holdsThread);

    /// Disjoint and in order, each with the longest of the calls that were running.
    [[nodiscard]] std::vector<Activity> during(TimeRange range) const;

private:
    struct Tile {
        std::once_flag computed;
        ActivityIndex index;
    };

    [[nodiscard]] std::vector<Activity> callsIn(TimeRange range) const;
    [[nodiscard]] std::vector<Activity> sweep(TimeRange range) const;

    const Trace* m_trace;
    std::vector<LaneId> m_lanes;
    std::size_t m_threads;
    const std::vector<char>* m_holdsThread;
    TimeRange m_extent;
    Nanos m_tileLength = 1;
    mutable std::deque<Tile> m_tiles;
};

} // namespace stallview::cmssw
