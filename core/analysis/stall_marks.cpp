#include "core/analysis/stall_marks.h"

#include "core/model/row_builder.h"

namespace stallview {
namespace {

/// Builds the union of ranges that come in order of start. Ranges that only meet stay apart.
class UnionBuilder {
public:
    void add(TimeRange range) {
        if (m_open && range.begin < m_open->end) {
            m_open->end = std::max(m_open->end, range.end);
            return;
        }
        close();
        m_open = range;
    }

    Row finish() {
        close();
        return m_row.finish();
    }

    [[nodiscard]] Nanos length() const { return m_length; }

private:
    void close() {
        if (m_open) {
            m_row.append({m_open->begin, m_open->length()});
            m_length += m_open->length();
        }
        m_open.reset();
    }

    RowBuilder m_row;
    std::optional<TimeRange> m_open;
    Nanos m_length = 0;
};

} // namespace

StallMarks markStalls(const Trace& trace, const StallSet& set, std::optional<StringId> name,
                      const Job& job) {
    StallMarks marks;
    marks.lanes.resize(trace.lanes.size());
    std::vector<UnionBuilder> groups(trace.groups.size());
    UnionBuilder anywhere;
    for (std::uint32_t index = 0; index < set.stalls.size(); ++index) {
        const Stall& stall = set.stalls[index];
        if (index % 16384 == 0)
            job.checkpoint();
        if (name && trace.labels[stall.label].name != *name)
            continue;
        marks.lanes[stall.lane].stalls.push_back(index);
        groups[trace.lanes[stall.lane].group].add(stall.range());
        anywhere.add(stall.range());
    }
    for (StallMarks::OfLane& lane : marks.lanes) {
        if (lane.stalls.empty())
            continue;
        job.checkpoint();
        UnionBuilder covered;
        for (const std::uint32_t index : lane.stalls)
            covered.add(set.stalls[index].range());
        lane.covered = covered.finish();
        lane.time = covered.length();
    }
    for (UnionBuilder& group : groups)
        marks.groups.push_back(group.finish());
    marks.anywhere = anywhere.finish();
    return marks;
}

std::optional<std::uint32_t> longestStallIn(const StallSet& set, const StallMarks::OfLane& lane,
                                            TimeRange range) {
    const IndexRange covering = lane.covered.touching(range);
    if (covering.size() == 0)
        return {};
    // No stall that starts before its stretch of the union can reach into the range.
    const Nanos from = lane.covered.start(covering.first);
    auto next =
        std::partition_point(lane.stalls.begin(), lane.stalls.end(),
                             [&](std::uint32_t index) { return set.stalls[index].start < from; });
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
