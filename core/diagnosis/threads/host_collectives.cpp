#include "core/diagnosis/threads/host_collectives.h"

#include "core/base/interval_set.h"
#include "core/base/sorting.h"
#include "core/base/stable_sort.h"
#include "core/import/job_facts.h"
#include "core/import/states.h"

#include <numeric>
#include <set>

namespace stallview {
namespace {

using CallList = std::vector<CollectiveCall*>;
using RankList = std::vector<std::size_t>;

/// Returns the finished waits in `role`, lane by lane.
std::vector<CollectiveCall> blockingCallsIn(const Trace& trace, SliceRole role, const Job& job) {
    const auto blocks = [role](const Label& label) {
        return label.role == role && label.state == state::Waiting && !label.has(Label::Unfinished);
    };
    std::vector<CollectiveCall> calls;
    if (std::none_of(trace.labels.begin(), trace.labels.end(), blocks))
        return calls;
    Checkpoints checkpoints(job);
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        for (const Row& row : trace.lanes[id].rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                checkpoints.step();
                if (const Label& label = trace.labels[slice.label]; blocks(label))
                    calls.push_back({0, slice.range(), slice.id, id, label.name});
            });
        }
    }
    return calls;
}

/// Returns the groups of the ranks that the run has, largest first. Without a record of them, all
/// ranks are one group.
std::vector<RankList> groupsOfRanks(const Trace& trace, const std::vector<SourceId>& sourceOfRank) {
    std::map<std::int64_t, std::size_t> positions;
    std::set<std::vector<std::int64_t>> recorded;
    for (std::size_t rank = 0; rank < sourceOfRank.size(); ++rank) {
        const ProcessGroups facts = processGroupsOf(trace.sources[sourceOfRank[rank]]);
        if (facts.rank)
            positions[*facts.rank] = rank;
        recorded.insert(facts.groups.begin(), facts.groups.end());
    }
    std::vector<RankList> groups(1, RankList(sourceOfRank.size()));
    std::iota(groups[0].begin(), groups[0].end(), 0);
    for (const std::vector<std::int64_t>& members : recorded) {
        RankList present;
        for (const std::int64_t member : members) {
            if (const auto found = positions.find(member); found != positions.end())
                present.push_back(found->second);
        }
        if (!present.empty() && present.size() < sourceOfRank.size())
            groups.push_back(std::move(present));
    }
    stableSort(groups, [](const RankList& a, const RankList& b) { return a.size() > b.size(); });
    return groups;
}

/// Whether, as most of the calls end, every member of the group is in a collective too.
bool endsWithGroup(const CallList& calls, const RankList& group,
                   const std::vector<IntervalSet>& inCollective) {
    constexpr std::size_t kMostTried = 64;
    const std::size_t tried = std::min(calls.size(), kMostTried);
    std::size_t together = 0;
    for (std::size_t i = 0; i < tried; ++i) {
        const TimeRange range = calls[i * calls.size() / tried]->range;
        const TimeRange ending{range.end - 1 - range.length() / 4, range.end};
        together += std::all_of(group.begin(), group.end(), [&](std::size_t rank) {
            return inCollective[rank].within(ending) > 0;
        });
    }
    return together * 2 > tried;
}

/// Members make a group's calls in the same order, so the position of a call is its sequence
/// number if all have recorded as many.
void numberInOrder(const CallList& calls, std::size_t members) {
    std::map<StringId, std::map<std::size_t, CallList>> byName;
    for (CollectiveCall* call : calls)
        byName[call->name][call->rank].push_back(call);
    std::int64_t first = 0;
    for (auto& [name, ranks] : byName) {
        const std::size_t count = ranks.begin()->second.size();
        if (ranks.size() != members ||
            std::any_of(ranks.begin(), ranks.end(),
                        [count](const auto& rank) { return rank.second.size() != count; }))
            continue;
        for (auto& [rank, own] : ranks) {
            std::sort(own.begin(), own.end(), [](const CollectiveCall* a, const CollectiveCall* b) {
                return a->range.begin < b->range.begin;
            });
            for (std::size_t i = 0; i < count; ++i)
                own[i]->facts.sequence = first + static_cast<std::int64_t>(i);
        }
        first += static_cast<std::int64_t>(count);
    }
}

/// The slices name no process group, but each group has its own helper threads. A thread belongs
/// to the largest group with which its calls end.
void assignGroups(std::vector<CollectiveCall>& calls, const std::vector<RankList>& groups,
                  bool areRecorded) {
    std::vector<std::vector<TimeRange>> ranges(groups.front().size());
    std::map<LaneId, CallList> ofLane;
    for (CollectiveCall& call : calls) {
        ranges[call.rank].push_back(call.range);
        ofLane[call.lane].push_back(&call);
    }
    const std::vector<IntervalSet> inCollective(ranges.begin(), ranges.end());
    std::vector<CallList> ofGroup(groups.size());
    for (const auto& [lane, own] : ofLane) {
        std::size_t chosen = 0;
        bool fits = areRecorded && groups.size() == 1;
        for (std::size_t group = 0; group < groups.size() && !fits; ++group) {
            if (std::find(groups[group].begin(), groups[group].end(), own[0]->rank) ==
                groups[group].end())
                continue;
            chosen = group;
            fits = endsWithGroup(own, groups[group], inCollective);
        }
        for (CollectiveCall* call : own)
            call->facts.group = std::to_string(chosen);
        // Calls that may be of a group that the trace does not list are matched by time alone.
        if (fits || areRecorded)
            ofGroup[chosen].insert(ofGroup[chosen].end(), own.begin(), own.end());
    }
    for (std::size_t group = 0; group < groups.size(); ++group)
        numberInOrder(ofGroup[group], groups[group].size());
}

/// A wait for messages that every rank makes equally often, and leaves together with the others, is
/// an exchange. It holds the ranks up as a collective does.
void addExchanges(std::vector<CollectiveCall>& calls, std::vector<CollectiveCall>& messages,
                  std::size_t rankCount) {
    std::map<StringId, CallList> byName;
    for (CollectiveCall& message : messages)
        byName[message.name].push_back(&message);
    RankList everyRank(rankCount);
    std::iota(everyRank.begin(), everyRank.end(), 0);
    for (const auto& [name, named] : byName) {
        if (rankCount < 2 || named.size() % rankCount != 0)
            continue;
        std::vector<std::vector<TimeRange>> ranges(rankCount);
        for (const CollectiveCall* call : named)
            ranges[call->rank].push_back(call->range);
        const auto isAsOften = [&ranges](const auto& own) {
            return own.size() == ranges[0].size();
        };
        if (!std::all_of(ranges.begin(), ranges.end(), isAsOften) ||
            !endsWithGroup(named, everyRank,
                           std::vector<IntervalSet>(ranges.begin(), ranges.end())))
            continue;
        for (const CollectiveCall* call : named)
            calls.push_back(*call);
    }
}

LaneId busiestWorkerOf(const Trace& trace, LaneId helper) {
    LaneId busiest = helper;
    std::size_t most = 0;
    for (const LaneId lane : trace.groups[trace.lanes[helper].group].lanes) {
        if (const Lane& each = trace.lanes[lane];
            each.role == LaneRole::Worker && each.sliceCount() > most) {
            most = each.sliceCount();
            busiest = lane;
        }
    }
    return busiest;
}

} // namespace

HostCollectives::HostCollectives(const Trace& trace, const Job& job) : m_trace(&trace) {
    std::map<std::pair<std::string_view, LaneId>, std::size_t> ranks;
    std::vector<SourceId> sourceOfRank;
    const auto findCalls = [&](SliceRole role) {
        std::vector<CollectiveCall> found = blockingCallsIn(trace, role, job);
        if (!found.empty())
            m_callers.resize(trace.lanes.size());
        for (std::size_t i = 0; i < found.size(); ++i) {
            const LaneId id = found[i].lane;
            if (i > 0 && found[i - 1].lane == id) {
                found[i].rank = found[i - 1].rank;
                continue;
            }
            const Lane& lane = trace.lanes[id];
            m_callers[id] = lane.role == LaneRole::Worker ? id : busiestWorkerOf(trace, id);
            // In a file that names no rank, each thread that makes such calls is one.
            const std::string_view node = rankOf(trace, id);
            const auto [rank, isNew] =
                ranks.try_emplace({node, node.empty() ? m_callers[id] : 0}, ranks.size());
            if (isNew) {
                m_rankNames.push_back(node.empty() ? trace.lanePath(m_callers[id])
                                                   : std::string(node));
                sourceOfRank.push_back(lane.source);
            }
            found[i].rank = rank->second;
        }
        return found;
    };
    std::vector<CollectiveCall> calls = findCalls(SliceRole::Collective);
    if (!calls.empty())
        assignGroups(calls, groupsOfRanks(trace, sourceOfRank),
                     !processGroupsOf(trace.sources[sourceOfRank.front()]).groups.empty());
    std::vector<CollectiveCall> messages = findCalls(SliceRole::MessageWait);
    addExchanges(calls, messages, ranks.size());
    m_matched = Collectives(std::move(calls), job);
}

void HostCollectives::sampleApproach(const Collective& collective, const CollectiveCall& late,
                                     CodeTimes& lateCode, CodeTimes& promptCode) const {
    constexpr Nanos kSamples = 96;
    constexpr std::size_t kMostWaitsPassed = 1024;
    const CollectiveCall& prompt = collective.calls.back();
    const Lane& lane = m_trace->lanes[callerOf(prompt)];
    // Both ranks set out when the prompt one left its previous collective.
    Nanos setOut = std::min(lifetimeOf(lane).begin, prompt.range.begin);
    const std::size_t next = lane.waits.firstStartingFrom(prompt.range.begin);
    for (std::size_t i = next; i-- > next - std::min(next, kMostWaitsPassed);) {
        const Wait wait = lane.waits.at(i);
        if (m_matched.of(wait.cause != 0 ? wait.cause : wait.slice).call != nullptr) {
            setOut = std::min(wait.end(), prompt.range.begin);
            break;
        }
    }
    const Nanos approach = saturatingAdd(prompt.range.begin - setOut, prompt.waited - late.waited);
    const Nanos lateSetOut = std::max(-kTimeLimit, saturatingAdd(late.range.begin, -approach));
    sampleCode(promptCode, *m_trace, callerOf(prompt), {setOut, prompt.range.begin}, kSamples);
    sampleCode(lateCode, *m_trace, callerOf(late), {lateSetOut, late.range.begin}, kSamples);
}

} // namespace stallview
