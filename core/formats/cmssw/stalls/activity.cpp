#include "core/formats/cmssw/stalls/activity.h"

namespace stallview::cmssw {
namespace {

constexpr std::size_t kSlicesPerTile = 4096;

void sortByStart(std::vector<Activity>& activities) {
    // They come as sorted runs, one from each row, which suits a merge sort.
    std::stable_sort(
        activities.begin(), activities.end(),
        [](const Activity& a, const Activity& b) { return a.range.begin < b.range.begin; });
}

} // namespace

ActivityIndex::ActivityIndex(std::vector<Activity> activities)
    : m_activities(std::move(activities)) {
    sortByStart(m_activities);
    m_latestEnd.reserve(m_activities.size());
    Nanos latest = INT64_MIN;
    for (const Activity& activity : m_activities) {
        m_oneAtATime &= activity.range.begin >= latest;
        latest = std::max(latest, activity.range.end);
        m_latestEnd.push_back(latest);
    }
}

std::vector<Activity> ActivityIndex::during(TimeRange range) const {
    std::vector<Activity> found;
    const auto first = std::upper_bound(m_latestEnd.begin(), m_latestEnd.end(), range.begin);
    for (auto activity = m_activities.begin() + (first - m_latestEnd.begin());
         activity != m_activities.end() && activity->range.begin < range.end; ++activity) {
        if (activity->range.end > range.begin)
            found.push_back(*activity);
    }
    return found;
}

FullThreads::FullThreads(const Trace& trace, std::vector<LaneId> lanes, std::int64_t threads,
                         const std::vector<char>& holdsThread)
    : m_trace(&trace), m_lanes(std::move(lanes)),
      m_threads(static_cast<std::size_t>(std::max<std::int64_t>(threads, 0))),
      m_holdsThread(&holdsThread), m_extent(trace.extent()) {
    std::size_t slices = 0;
    for (const LaneId lane : m_lanes)
        slices += trace.lanes[lane].sliceCount();
    m_tiles.resize(slices / (kSlicesPerTile + 64 * m_lanes.size()) + 1);
    m_tileLength = m_extent.length() / static_cast<Nanos>(m_tiles.size()) + 1;
}

std::vector<Activity> FullThreads::during(TimeRange range) const {
    std::vector<Activity> found;
    if (m_threads == 0 || range.overlap(m_extent) == 0)
        return found;
    const auto tileAt = [&](Nanos time) {
        return (std::clamp(time, m_extent.begin, m_extent.end) - m_extent.begin) / m_tileLength;
    };
    for (Nanos i = tileAt(range.begin); i <= tileAt(range.end); ++i) {
        Tile& tile = m_tiles[static_cast<std::size_t>(i)];
        const Nanos begin = m_extent.begin + i * m_tileLength;
        std::call_once(tile.computed, [&] {
            tile.index = ActivityIndex(sweep({begin, begin + m_tileLength}));
        });
        const std::vector<Activity> part = tile.index.during(range);
        found.insert(found.end(), part.begin(), part.end());
    }
    return found;
}

std::vector<Activity> FullThreads::callsIn(TimeRange range) const {
    std::vector<Activity> calls;
    for (const LaneId lane : m_lanes) {
        const std::vector<Row>& rows = m_trace->lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            rows[row].forEach(
                rows[row].touching(range), [&](const Slice& slice, std::size_t index) {
                    if ((*m_holdsThread)[slice.label] != 0 && slice.range().overlap(range) > 0)
                        calls.push_back({slice.range(),
                                         {lane, row, static_cast<std::uint32_t>(index)},
                                         m_trace->labels[slice.label].name});
                });
        }
    }
    sortByStart(calls);
    return calls;
}

std::vector<Activity> FullThreads::sweep(TimeRange range) const {
    const std::vector<Activity> calls = callsIn(range);
    const auto isShorter = [](const Activity* a, const Activity* b) {
        return a->range.length() < b->range.length();
    };
    std::vector<const Activity*> running; // latest end first
    std::vector<Activity> full;
    Nanos now = range.begin;
    const auto advanceTo = [&](Nanos time) {
        if (time > now && running.size() >= m_threads) {
            const Activity& longest = **std::max_element(running.begin(), running.end(), isShorter);
            if (!full.empty() && full.back().slice == longest.slice && full.back().range.end == now)
                full.back().range.end = time;
            else
                full.push_back({{now, time}, longest.slice, longest.name});
        }
        now = std::max(now, time);
    };
    const auto finishUpTo = [&](Nanos time) {
        for (; !running.empty() && running.back()->range.end <= time; running.pop_back())
            advanceTo(running.back()->range.end);
        advanceTo(time);
    };
    for (const Activity& call : calls) {
        finishUpTo(call.range.begin);
        running.insert(std::partition_point(running.begin(), running.end(),
                                            [&](const Activity* other) {
                                                return other->range.end > call.range.end;
                                            }),
                       &call);
    }
    finishUpTo(range.end);
    return full;
}

} // namespace stallview::cmssw
