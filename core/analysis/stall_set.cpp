#include "core/analysis/stall_set.h"

#include "core/base/units.h"

#include <tuple>
#include <unordered_map>

namespace stallview {

StallSet findStalls(const Trace& trace, Nanos threshold, TimeRange range, const Job& job) {
    StallSet set{.threshold = threshold};
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        trace.lanes[lane].waits.forEach(
            range, trace.rule.shortestStall(threshold), [&](const Wait& wait, std::size_t index) {
                if (set.stalls.size() % 16384 == 0)
                    job.checkpoint();
                set.stalls.push_back({wait, lane, static_cast<std::uint32_t>(index)});
            });
    }
    std::stable_sort(set.stalls.begin(), set.stalls.end(),
                     [](const Stall& a, const Stall& b) { return a.start < b.start; });
    job.checkpoint();

    struct Ranked {
        StallGroup group;
        std::pair<Nanos, SliceId> firstEnd; // the id stands for the order in the file
    };
    std::vector<Ranked> ranked;
    std::unordered_map<StringId, std::size_t> placeOf;
    for (std::uint32_t index = 0; index < set.stalls.size(); ++index) {
        const Stall& stall = set.stalls[index];
        const StringId name = trace.labels[stall.label].name;
        const std::pair end(stall.end(), stall.slice);
        const auto [place, isNew] = placeOf.try_emplace(name, ranked.size());
        if (isNew)
            ranked.push_back({{.name = name}, end});
        Ranked& entry = ranked[place->second];
        entry.firstEnd = std::min(entry.firstEnd, end);
        entry.group.total = saturatingAdd(entry.group.total, stall.duration);
        entry.group.members.push_back(index);
        set.total = saturatingAdd(set.total, stall.duration);
    }
    std::stable_sort(ranked.begin(), ranked.end(), [](const Ranked& a, const Ranked& b) {
        return std::tie(b.group.total, a.firstEnd) < std::tie(a.group.total, b.firstEnd);
    });
    for (Ranked& entry : ranked) {
        job.checkpoint();
        std::stable_sort(entry.group.members.begin(), entry.group.members.end(),
                         [&](std::uint32_t a, std::uint32_t b) {
                             return set.stalls[a].duration > set.stalls[b].duration;
                         });
        set.groups.push_back(std::move(entry.group));
    }
    return set;
}

std::string describeRule(const StallRule& rule, Nanos threshold) {
    return "A stall is " + (rule.description.empty() ? "a wait" : rule.description) +
           (rule.inclusive ? ", for at least " : ", for over ") + formatExactDuration(threshold) +
           (rule.automatic && threshold == rule.threshold ? " (chosen automatically)." : ".");
}

} // namespace stallview
