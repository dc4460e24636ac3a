#include "core/formats/cmssw/stalls/activity.h"

#include <queue>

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
    m_covered.reserve(m_activities.size());
    Nanos covered = 0;
    Nanos latest = INT64_MIN;
    for (const Activity& activity : m_activities) {
        m_oneAtATime &= activity.range.begin >= latest;
        covered += std::max<Nanos>(0, activity.range.end - std::max(latest, activity.range.begin));
        m_covered.push_back(covered);
        latest = std::max(latest, activity.range.end);
        m_latestEnd.push_back(latest);
    }
}

Nanos ActivityIndex::coveredUntil(Nanos time) const noexcept {
    const auto begun = static_cast<std::size_t>(
        std::partition_point(m_activities.begin(), m_activities.end(),
                             [&](const Activity& each) { return each.range.begin < time; }) -
        m_activities.begin());
    return begun == 0 ? 0
                      : m_covered[begun - 1] - std::max<Nanos>(0, m_latestEnd[begun - 1] - time);
}

std::vector<Activity> ActivityIndex::summaryOf(TimeRange range, std::size_t count) const {
    // This is the activity that takes the covered time past `covered`.
    const auto placeOf = [&](Nanos covered) {
        return static_cast<std::size_t>(
            std::upper_bound(m_covered.begin(), m_covered.end(), covered) - m_covered.begin());
    };
    std::vector<Activity> summary;
    const Nanos last = coveredUntil(range.end);
    Nanos covered = coveredUntil(range.begin);
    const Nanos step = (last - covered) / static_cast<Nanos>(count) + 1;
    for (; covered < last; covered += std::min(step, last - covered)) {
        const Nanos length = std::min(step, last - covered);
        const std::size_t first = placeOf(covered);
        const Nanos begin = m_latestEnd[first] - (m_covered[first] - covered);
        summary.push_back(m_activities[placeOf(covered + length / 2)]);
        summary.back().range = {begin, begin + length};
    }
    return summary;
}

std::vector<Activity> ActivityIndex::during(TimeRange range, std::size_t most) const {
    std::vector<Activity> found;
    const auto first = std::upper_bound(m_latestEnd.begin(), m_latestEnd.end(), range.begin);
    const std::size_t beyond = static_cast<std::size_t>(first - m_latestEnd.begin()) + most;
    if (beyond < m_activities.size() && m_activities[beyond].range.begin < range.end)
        return summaryOf(range, most);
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
    std::size_t rows = 0;
    for (const LaneId lane : m_lanes) {
        slices += trace.lanes[lane].sliceCount();
        rows += trace.lanes[lane].rows.size();
    }
    m_tiles.resize(slices / (kSlicesPerTile + 64 * rows) + 1);
    m_tileLength = m_extent.length() / static_cast<Nanos>(m_tiles.size()) + 1;
}

std::vector<Activity> FullThreads::during(TimeRange range) const {
    std::vector<Activity> found;
    if (m_threads == 0 || range.overlap(m_extent) == 0)
        return found;
    const auto tileAt = [&](Nanos time) {
        return (std::clamp(time, m_extent.begin, m_extent.end) - m_extent.begin) / m_tileLength;
    };
    const auto tiles = static_cast<std::size_t>(tileAt(range.end) - tileAt(range.begin) + 1);
    for (Nanos i = tileAt(range.begin); i <= tileAt(range.end); ++i) {
        Tile& tile = m_tiles[static_cast<std::size_t>(i)];
        const Nanos begin = m_extent.begin + i * m_tileLength;
        std::call_once(tile.computed, [&] {
            tile.index = ActivityIndex(sweep({begin, begin + m_tileLength}));
        });
        const std::vector<Activity> part =
            tile.index.during(range, ActivityIndex::kMostListed / tiles + 1);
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
        return std::pair(a->range.length(), a->range.end) <
               std::pair(b->range.length(), b->range.end);
    };
    std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> ends; // of the running calls
    std::priority_queue<const Activity*, std::vector<const Activity*>, decltype(isShorter)> begun(
        isShorter);
    std::vector<Activity> full;
    Nanos now = range.begin;
    const auto advanceTo = [&](Nanos time) {
        if (time > now && ends.size() >= m_threads) {
            while (begun.top()->range.end <= now)
                begun.pop();
            const Activity& longest = *begun.top();
            if (!full.empty() && full.back().slice == longest.slice && full.back().range.end == now)
                full.back().range.end = time;
            else
                full.push_back({{now, time}, longest.slice, longest.name});
        }
        now = std::max(now, time);
    };
    const auto finishUpTo = [&](Nanos time) {
        for (; !ends.empty() && ends.top() <= time; ends.pop())
            advanceTo(ends.top());
        advanceTo(time);
    };
    for (const Activity& call : calls) {
        finishUpTo(call.range.begin);
        ends.push(call.range.end);
        begun.push(&call);
    }
    finishUpTo(range.end);
    return full;
}

} // namespace stallview::cmssw
