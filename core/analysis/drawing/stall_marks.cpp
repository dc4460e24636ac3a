#include "core/analysis/drawing/stall_marks.h"

#include "core/model/building/row_builder.h"

#include <utility>

namespace stallview {
namespace {

/// Builds the union of ranges that come in order of start. Ranges that only meet stay apart.
class UnionBuilder {
public:
    /// Goes on from what `earlier` has before `from`. Every range that reaches past that time must
    /// be added again.
    UnionBuilder(const Row& earlier, Nanos from) : m_earlier(&earlier), m_from(from) {}

    void add(TimeRange range) {
        resume();
        if (m_open && range.begin < m_open->end) {
            m_open->end = std::max(m_open->end, range.end);
            return;
        }
        close();
        m_open = range;
    }

    Row finish() {
        if (m_earlier != nullptr && m_earlier->touching({m_from, kEndless}).size() == 0)
            return *m_earlier;
        resume();
        close();
        return m_row.finish();
    }

    /// Over the earlier union's length. After finish().
    [[nodiscard]] Nanos growth() const { return m_growth; }

private:
    void resume() {
        if (m_earlier == nullptr)
            return;
        const Row& earlier = *std::exchange(m_earlier, nullptr);
        std::size_t kept = earlier.firstStartingFrom(m_from);
        if (kept > 0) {
            --kept;
            m_open = {earlier.start(kept), std::min(earlier.end(kept), m_from)};
        }
        earlier.forEach({kept, earlier.size()},
                        [&](const Slice& part, std::size_t) { m_growth -= part.duration; });
        m_row = RowBuilder(earlier, kept);
    }

    void close() {
        if (m_open) {
            m_row.append({m_open->begin, m_open->length()});
            m_growth += m_open->length();
        }
        m_open.reset();
    }

    const Row* m_earlier = nullptr; // until it has to be unpacked
    Nanos m_from = 0;
    RowBuilder m_row;
    std::optional<TimeRange> m_open;
    Nanos m_growth = 0;
};

/// Adds to `marks`, which are right before `from`, the stalls that `counts` accepts.
template <class Counts>
void markFrom(const Trace& trace, const StallSet& set, Nanos from, const Counts& counts,
              StallMarks& marks, const Job& job) {
    Nanos longest = 0;
    for (const StallGroup& group : set.groups)
        longest = std::max(longest, set.longest(group));
    const std::uint32_t firstNew = set.firstFrom(from);
    const std::uint32_t firstReaching = set.firstFrom(saturatingAdd(from, -longest));
    const auto reaches = [&](std::uint32_t index) {
        return index >= firstNew || set.stalls[index].end() > from;
    };

    for (StallMarks::OfLane& lane : marks.lanes)
        lane.stalls.erase(std::lower_bound(lane.stalls.begin(), lane.stalls.end(), firstNew),
                          lane.stalls.end());
    std::vector<UnionBuilder> groups;
    for (const Row& group : marks.groups)
        groups.emplace_back(group, from);
    UnionBuilder anywhere(marks.anywhere, from);
    for (std::uint32_t index = firstReaching; index < set.stalls.size(); ++index) {
        const Stall& stall = set.stalls[index];
        if (index % 16384 == 0)
            job.checkpoint();
        if (!reaches(index) || !counts(stall))
            continue;
        if (index >= firstNew)
            marks.lanes[stall.lane].stalls.push_back(index);
        groups[trace.lanes[stall.lane].group].add(stall.range());
        anywhere.add(stall.range());
    }
    for (StallMarks::OfLane& lane : marks.lanes) {
        if (lane.stalls.empty() && lane.covered.empty())
            continue;
        job.checkpoint();
        UnionBuilder covered(lane.covered, from);
        for (auto index = std::lower_bound(lane.stalls.begin(), lane.stalls.end(), firstReaching);
             index != lane.stalls.end(); ++index) {
            if (reaches(*index))
                covered.add(set.stalls[*index].range());
        }
        lane.covered = covered.finish();
        lane.time += covered.growth();
    }
    for (std::size_t group = 0; group < groups.size(); ++group)
        marks.groups[group] = groups[group].finish();
    marks.anywhere = anywhere.finish();
}

StallMarks noMarks(const Trace& trace) {
    StallMarks marks;
    marks.lanes.resize(trace.lanes.size());
    marks.groups.resize(trace.groups.size());
    return marks;
}

} // namespace

StallMarks markStalls(const Trace& trace, const StallSet& set, std::optional<StringId> name,
                      const Job& job) {
    StallMarks marks = noMarks(trace);
    const auto hasName = [&](const Stall& stall) {
        return !name || trace.labels[stall.label].name == *name;
    };
    markFrom(trace, set, -kTimeLimit, hasName, marks, job);
    return marks;
}

StallMarks updateMarks(const Trace& trace, const StallSet& set, const StallMarks& earlier,
                       const TraceChanges& changes, const Job& job) {
    StallMarks marks = noMarks(trace);
    for (LaneId lane = 0; lane < marks.lanes.size(); ++lane) {
        const std::optional<LaneId> old = changes.lanes[lane].earlier;
        if (!old)
            continue;
        const GroupId group = trace.lanes[lane].group;
        if (!changes.earlierGroups[group])
            return markStalls(trace, set, {}, job);
        marks.lanes[lane] = earlier.lanes[*old];
        if (marks.groups[group].empty())
            marks.groups[group] = earlier.groups[*changes.earlierGroups[group]];
    }
    marks.anywhere = earlier.anywhere;
    markFrom(
        trace, set, changes.waitsFrom(), [](const Stall&) { return true; }, marks, job);
    return marks;
}

std::optional<std::uint32_t> longestStallIn(const StallSet& set, const StallMarks::OfLane& lane,
                                            TimeRange range) {
    const IndexRange covering = lane.covered.touching(range);
    if (covering.size() == 0)
        return {};
    // No stall that starts before its stretch of the union can reach into the range.
    const Nanos from = lane.covered.start(covering.first);
    auto next = std::ranges::partition_point(
        lane.stalls, [&](std::uint32_t index) { return set.stalls[index].start < from; });
    std::optional<std::uint32_t> longest;
    for (int found = 0;
         next != lane.stalls.end() && set.stalls[*next].start <= range.end && found < 4096;
         ++next) {
        const Stall& stall = set.stalls[*next];
        if (!stall.range().touches(range))
            continue;
        ++found;
        if (!longest || stall.duration > set.stalls[*longest].duration)
            longest = *next;
    }
    return longest;
}

} // namespace stallview
