#include "core/analysis/stall_set.h"

#include "core/base/units.h"

#include <tuple>

namespace stallview {

namespace {

/// Starting threads takes longer than sorting a few stalls.
Job jobFor(std::size_t stalls, Job job) {
    constexpr std::size_t kFewStalls = 20'000;
    if (stalls < kFewStalls)
        job.threads = 1;
    return job;
}

/// Appends the stalls that touch `range` and start at `from` or later.
void appendStalls(const Trace& trace, TimeRange range, Nanos from, StallSet& set, const Job& job) {
    std::vector<std::ptrdiff_t> runEnds = {std::ssize(set.stalls)};
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        trace.lanes[lane].waits.forEach(
            range, trace.rule.shortestStall(set.threshold),
            [&](const Wait& wait, std::size_t index) {
                if (set.stalls.size() % 16384 == 0)
                    job.checkpoint();
                if (wait.start >= from)
                    set.stalls.push_back({wait, lane, static_cast<std::uint32_t>(index)});
            });
        if (std::ssize(set.stalls) > runEnds.back())
            runEnds.push_back(std::ssize(set.stalls));
    }
    // Each lane's are in order already.
    const std::size_t runs = runEnds.size() - 1;
    for (std::size_t width = 1; width < runs; width *= 2) {
        const auto mergePair = [&](std::size_t pair) {
            const auto at = [&](std::size_t offset) {
                return set.stalls.begin() + runEnds[std::min(2 * pair * width + offset, runs)];
            };
            std::inplace_merge(at(0), at(width), at(2 * width),
                               [](const Stall& a, const Stall& b) { return a.start < b.start; });
        };
        parallelFor(jobFor(runEnds.back() - runEnds.front(), job), (runs + width - 1) / (2 * width),
                    mergePair);
    }
}

/// Longest first, and otherwise as they are, which is in order of index.
void sortMembers(std::span<std::uint32_t> members, const std::vector<Stall>& stalls) {
    if (members.size() < 2)
        return;
    // With the durations beside them, as each comparison would otherwise read two random stalls.
    std::vector<std::pair<Nanos, std::uint32_t>> keyed;
    keyed.reserve(members.size());
    for (const std::uint32_t index : members)
        keyed.emplace_back(-stalls[index].duration, index);
    std::sort(keyed.begin(), keyed.end());
    for (std::size_t i = 0; i < members.size(); ++i)
        members[i] = keyed[i].second;
}

/// Merges the sorted members from `firstNew` on into those before, with few comparisons: each reads
/// a stall at a random place.
template <class IsLonger>
void mergeMembers(std::vector<std::uint32_t>& members, std::size_t firstNew,
                  const IsLonger& isLonger) {
    if (firstNew == 0)
        return;
    auto oldEnd = members.begin() + static_cast<std::ptrdiff_t>(firstNew);
    const std::vector<std::uint32_t> added(oldEnd, members.end());
    auto out = members.end();
    for (auto member = added.rbegin(); member != added.rend(); ++member) {
        const auto place = std::upper_bound(members.begin(), oldEnd, *member, isLonger);
        out = std::move_backward(place, oldEnd, out);
        *--out = *member;
        oldEnd = place;
    }
}

/// Adds the stalls from `firstNew` on to the groups.
void groupStalls(const Trace& trace, std::uint32_t firstNew, StallSet& set, const Job& job) {
    constexpr std::uint32_t kNoGroup = UINT32_MAX;
    std::vector<std::uint32_t> placeOf(trace.strings.size(), kNoGroup);
    std::vector<std::size_t> oldSizes;
    for (const StallGroup& group : set.groups) {
        placeOf[group.name] = static_cast<std::uint32_t>(oldSizes.size());
        oldSizes.push_back(group.members.size());
    }
    for (std::uint32_t index = firstNew; index < set.stalls.size(); ++index) {
        const StringId name = trace.labels[set.stalls[index].label].name;
        if (placeOf[name] == kNoGroup) {
            placeOf[name] = static_cast<std::uint32_t>(set.groups.size());
            set.groups.push_back({.name = name});
        }
        StallGroup& group = set.groups[placeOf[name]];
        group.total = saturatingAdd(group.total, set.stalls[index].duration);
        group.members.push_back(index);
    }
    oldSizes.resize(set.groups.size());
    const auto isLonger = [&](std::uint32_t a, std::uint32_t b) {
        return set.stalls[a].duration > set.stalls[b].duration;
    };
    parallelFor(jobFor(set.stalls.size() - firstNew, job), set.groups.size(), [&](std::size_t i) {
        std::vector<std::uint32_t>& members = set.groups[i].members;
        sortMembers(std::span(members).subspan(oldSizes[i]), set.stalls);
        mergeMembers(members, oldSizes[i], isLonger);
    });
    for (const StallGroup& group : set.groups)
        set.total = saturatingAdd(set.total, group.total);
}

void rankGroups(StallSet& set) {
    // The id stands for the order in the file.
    const auto firstEnd = [&](const StallGroup& group) {
        std::tuple first(INT64_MAX, SliceId{}, std::uint32_t{});
        for (const std::uint32_t index : group.members)
            first = std::min(first, {set.stalls[index].end(), set.stalls[index].slice, index});
        return first;
    };
    std::sort(set.groups.begin(), set.groups.end(), [&](const StallGroup& a, const StallGroup& b) {
        return a.total != b.total ? a.total > b.total : firstEnd(a) < firstEnd(b);
    });
}

/// The first `count` of the earlier stalls, with the ids that they have now.
void keepStalls(const Trace& trace, const StallSet& earlier, std::uint32_t count,
                const TraceChanges& changes, StallSet& set) {
    // With room for those that follow.
    set.stalls.reserve(earlier.stalls.size() + earlier.stalls.size() / 8);
    set.stalls.assign(earlier.stalls.begin(), earlier.stalls.begin() + count);
    if (trace.sources.size() == 1)
        return;
    std::vector<LaneId> laneNow;
    for (LaneId lane = 0; lane < changes.lanes.size(); ++lane) {
        if (changes.lanes[lane].earlier)
            laneNow.push_back(lane);
    }
    for (Stall& stall : set.stalls) {
        const LaneId lane = laneNow[stall.lane];
        stall = {trace.lanes[lane].waits.at(stall.waitIndex), lane, stall.waitIndex};
    }
}

void keepGroups(const Trace& trace, const StallSet& earlier, StallSet& set) {
    const std::size_t kept = set.stalls.size();
    for (StallGroup group : earlier.groups) {
        std::erase_if(group.members, [&](std::uint32_t index) {
            if (index >= kept)
                group.total -= earlier.stalls[index].duration;
            return index >= kept;
        });
        if (group.members.empty())
            continue;
        group.name = trace.labels[set.stalls[group.members[0]].label].name;
        set.groups.push_back(std::move(group));
    }
}

} // namespace

std::uint32_t StallSet::firstFrom(Nanos time) const noexcept {
    return static_cast<std::uint32_t>(
        std::partition_point(stalls.begin(), stalls.end(),
                             [time](const Stall& stall) { return stall.start < time; }) -
        stalls.begin());
}

StallSet findStalls(const Trace& trace, Nanos threshold, TimeRange range, const Job& job) {
    StallSet set{.threshold = threshold};
    appendStalls(trace, range, INT64_MIN, set, job);
    groupStalls(trace, 0, set, job);
    rankGroups(set);
    return set;
}

StallSet updateStalls(const Trace& trace, const StallSet& earlier, const TraceChanges& changes,
                      const Job& job) {
    // Nothing can be taken from a total that has overflowed.
    const Nanos from = earlier.total < INT64_MAX ? changes.waitsFrom() : -kTimeLimit;
    const std::uint32_t kept = earlier.firstFrom(from);
    StallSet set{.threshold = earlier.threshold};
    keepStalls(trace, earlier, kept, changes, set);
    keepGroups(trace, earlier, set);
    appendStalls(trace, {from, kEndless}, from, set, job);
    groupStalls(trace, kept, set, job);
    rankGroups(set);
    return set;
}

std::string describeRule(const StallRule& rule, Nanos threshold) {
    return "A stall is " + (rule.description.empty() ? "a wait" : rule.description) +
           (rule.inclusive ? ", for at least " : ", for over ") + formatExactDuration(threshold) +
           (rule.automatic && threshold == rule.threshold ? " (chosen automatically)." : ".");
}

} // namespace stallview
