#include "core/model/building/finishing.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"

namespace stallview {

void listLanes(Trace& trace) {
    for (Group& group : trace.groups)
        group.lanes.clear();
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane)
        trace.groups[trace.lanes[lane].group].lanes.push_back(lane);
    for (Group& group : trace.groups) {
        stableSort(group.lanes, [&](LaneId first, LaneId second) {
            const Lane& a = trace.lanes[first];
            const Lane& b = trace.lanes[second];
            if (a.sortIndex != b.sortIndex)
                return a.sortIndex < b.sortIndex;
            return a.name != b.name ? naturalLess(a.name, b.name) : naturalLess(a.tid, b.tid);
        });
    }
}

void shiftLane(Lane& lane, Shift shift) {
    for (Row& row : lane.rows)
        row.shiftBy(shift);
    lane.instants.shiftBy(shift);
    lane.waits.shiftBy(shift);
    lane.counter.shiftBy(shift.time);
}

void includeLane(Totals& totals, const Trace& trace, const Lane& lane) {
    for (const Row& row : lane.rows) {
        if (!row.empty())
            totals.include({row.start(0), row.end(row.size() - 1)});
    }
    lane.instants.forEach([&](const Slice& instant, std::size_t) {
        if (!trace.labels[instant.label].has(Label::Sample))
            totals.include(instant.range());
    });
    if (!lane.counter.empty())
        totals.include({lane.counter.at(0).time, lane.counter.at(lane.counter.size() - 1).time});
}

Nanos automaticThreshold(const Trace& trace) {
    struct Step {
        Nanos threshold = 0;
        double count = 0; // of the waits at least this long
        double time = 0;
    };
    std::vector<Step> ladder;
    for (Nanos decade = 1; decade < 1'000'000 * kSecond; decade *= 10)
        ladder.insert(ladder.end(), {{decade}, {2 * decade}, {5 * decade}});

    std::size_t waitCount = 0;
    for (const Lane& lane : trace.lanes)
        waitCount += lane.waits.size();
    // Of millions of waits an even sample gives the same round number.
    const std::size_t stride = waitCount / 500'000 * 2 + 1;
    std::size_t index = 0;
    for (const Lane& lane : trace.lanes) {
        for (; index < lane.waits.size(); index += stride) {
            const Nanos duration = lane.waits.at(index).duration;
            const auto above =
                std::partition_point(ladder.begin(), ladder.end(),
                                     [&](const Step& step) { return step.threshold <= duration; });
            if (above != ladder.begin()) {
                above[-1].count += static_cast<double>(stride);
                above[-1].time += static_cast<double>(duration);
            }
        }
        index -= lane.waits.size();
    }
    while (!ladder.empty() && ladder.back().count == 0)
        ladder.pop_back();
    if (ladder.empty())
        return kMillisecond;
    for (std::size_t i = ladder.size() - 1; i-- > 0;) {
        ladder[i].count += ladder[i + 1].count;
        ladder[i].time += ladder[i + 1].time;
    }

    constexpr double kEnoughStalls = 20;
    constexpr double kEnoughTime = 0.8;
    const Step all = ladder.front();
    const double tooMany = std::clamp(all.count / 5, 10 * kEnoughStalls, 20'000.0);
    const Nanos noise = ladder.back().threshold / 1000;
    std::size_t chosen = ladder.size() - 1;
    while (chosen > 0 && ladder[chosen - 1].count <= tooMany &&
           ladder[chosen - 1].threshold >= noise &&
           (ladder[chosen].count < std::min(kEnoughStalls, all.count) ||
            ladder[chosen].time < kEnoughTime * all.time))
        --chosen;
    // A threshold amid the waits of one large cause would hide much of it.
    constexpr double kLargeStep = 0.1;
    constexpr double kFewEnough = 1000;
    while (chosen > 0 && ladder[chosen - 1].count <= kFewEnough &&
           ladder[chosen - 1].time - ladder[chosen].time > kLargeStep * all.time)
        --chosen;
    return ladder[chosen].threshold;
}

} // namespace stallview
