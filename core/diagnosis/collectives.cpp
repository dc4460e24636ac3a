#include "core/diagnosis/collectives.h"

#include "core/base/quantile.h"
#include "core/base/stable_sort.h"

#include <map>
#include <set>
#include <tuple>

namespace stallview {
namespace {

using Calls = std::vector<const CollectiveCall*>;
/// One rank's calls in a process group, by name and then in order of their ends.
using CallsByName = std::map<StringId, Calls>;

/// A call on the clock of its group's first rank.
struct AlignedCall {
    const CollectiveCall* call = nullptr;
    TimeRange range;
};

TimeRange shifted(TimeRange range, Nanos lead) {
    return {saturatingAdd(range.begin, -lead), saturatingAdd(range.end, -lead)};
}

Nanos apart(Nanos a, Nanos b) {
    return saturatingAdd(std::max(a, b), -std::min(a, b));
}

bool endTogether(TimeRange a, TimeRange b) {
    constexpr Nanos kClockJitter = 20 * kMicrosecond;
    const Nanos tolerance = std::max(kClockJitter, std::max(a.length(), b.length()) / 10);
    return a.touches(b) && apart(a.end, b.end) <= tolerance;
}

/// Counts the calls that end together with one of the reference, if their clock leads by `lead`.
std::size_t countMatches(const CallsByName& own, const CallsByName& reference, Nanos lead) {
    std::size_t matches = 0;
    for (const auto& [name, calls] : own) {
        const auto others = reference.find(name);
        if (others == reference.end())
            continue;
        auto next = others->second.begin();
        for (const CollectiveCall* call : calls) {
            const TimeRange range = shifted(call->range, lead);
            while (next + 1 != others->second.end() &&
                   apart(next[1]->range.end, range.end) <= apart((*next)->range.end, range.end))
                ++next;
            matches += endTogether(range, (*next)->range) ? 1 : 0;
        }
    }
    return matches;
}

/// Without sequence numbers, the n-th call of a name is taken to be the reference's n-th, give or
/// take the few that one rank's profile has and the other's lacks.
Nanos leadByOrder(const CallsByName& own, const CallsByName& reference) {
    // Fewer pairs would agree with any offset that they themselves gave.
    constexpr std::size_t kFewestMatches = 3;
    std::pair<std::size_t, Nanos> best{countMatches(own, reference, 0), 0};
    for (const std::ptrdiff_t slip : {0, 1, -1, 2, -2}) {
        std::vector<Nanos> leads;
        for (const auto& [name, calls] : own) {
            const auto others = reference.find(name);
            for (std::size_t i = 0; others != reference.end() && i < calls.size(); ++i) {
                if (const std::size_t other = i + slip; other < others->second.size())
                    leads.push_back(calls[i]->range.end - others->second[other]->range.end);
            }
        }
        if (leads.size() < kFewestMatches)
            continue;
        const Nanos lead = medianOf(std::move(leads));
        const std::size_t matches = countMatches(own, reference, lead);
        // In order, the measured offset is the better one even where zero matches as many.
        if (matches >= kFewestMatches &&
            (matches > best.first || (slip == 0 && matches == best.first)))
            best = {matches, lead};
    }
    return best.second;
}

Collective collectiveOf(std::vector<AlignedCall> members, bool bySequence) {
    std::stable_sort(
        members.begin(), members.end(),
        [](const AlignedCall& a, const AlignedCall& b) { return a.range.begin > b.range.begin; });
    Collective collective{{}, bySequence && members.size() >= members.front().call->facts.members};
    collective.calls.reserve(members.size());
    for (const AlignedCall& member : members) {
        collective.calls.emplace_back(*member.call).waited =
            std::min(apart(members.front().range.begin, member.range.begin), member.range.length());
    }
    return collective;
}

/// Matches the calls of one process group that have sequence numbers.
void matchBySequence(const Calls& calls, std::vector<Collective>& found) {
    // Sends and receives count apart from collectives, so the operation is part of the key.
    std::map<std::pair<std::int64_t, std::string_view>, std::map<std::size_t, Calls>> sequences;
    for (const CollectiveCall* call : calls)
        sequences[{*call->facts.sequence, call->facts.operation}][call->rank].push_back(call);
    // Each rank is aligned with the first that shares a collective with it.
    std::map<std::size_t, std::pair<std::size_t, std::vector<Nanos>>> differences;
    for (const auto& [sequence, ranks] : sequences) {
        const auto& [first, firstCalls] = *ranks.begin();
        for (const auto& [rank, own] : ranks) {
            auto& [anchor, values] =
                differences.try_emplace(rank, first, std::vector<Nanos>()).first->second;
            if (first < anchor) {
                anchor = first;
                values.clear();
            }
            if (anchor == first)
                values.push_back(own.front()->range.end - firstCalls.front()->range.end);
        }
    }
    std::map<std::size_t, Nanos> leads;
    for (auto& [rank, entry] : differences)
        leads[rank] = saturatingAdd(leads[entry.first], medianOf(std::move(entry.second)));

    for (const auto& [sequence, ranks] : sequences) {
        // One collective can be several kernels on each rank, which then match in order.
        for (std::size_t part = 0;; ++part) {
            std::vector<AlignedCall> members;
            for (const auto& [rank, own] : ranks) {
                if (part < own.size())
                    members.push_back({own[part], shifted(own[part]->range, leads[rank])});
            }
            if (members.empty())
                break;
            found.push_back(collectiveOf(std::move(members), true));
        }
    }
}

/// Matches the calls of one process group, or of none, that have no sequence numbers.
void matchByTime(const Calls& calls, std::vector<Collective>& found, const Job& job) {
    std::map<std::size_t, CallsByName> ranks;
    for (const CollectiveCall* call : calls)
        ranks[call->rank][call->name].push_back(call);
    std::vector<AlignedCall> aligned;
    for (const auto& [rank, own] : ranks) {
        job.checkpoint();
        const Nanos lead =
            rank == ranks.begin()->first ? 0 : leadByOrder(own, ranks.begin()->second);
        for (const auto& [name, named] : own) {
            for (const CollectiveCall* call : named)
                aligned.push_back({call, shifted(call->range, lead)});
        }
    }
    std::stable_sort(
        aligned.begin(), aligned.end(), [](const AlignedCall& a, const AlignedCall& b) {
            return std::tie(a.call->name, a.range.end) < std::tie(b.call->name, b.range.end);
        });
    for (auto first = aligned.begin(); first != aligned.end();) {
        std::set<std::size_t> present{first->call->rank};
        auto longest = first;
        auto next = first + 1;
        for (; next != aligned.end() && next->call->name == first->call->name &&
               endTogether(longest->range, next->range) && present.insert(next->call->rank).second;
             ++next) {
            if (next->range.length() > longest->range.length())
                longest = next;
        }
        found.push_back(collectiveOf({first, next}, false));
        first = next;
    }
}

} // namespace

Collectives::Collectives(std::vector<CollectiveCall> calls, const Job& job) {
    std::stable_sort(
        calls.begin(), calls.end(),
        [](const CollectiveCall& a, const CollectiveCall& b) { return a.range.end < b.range.end; });
    std::map<std::pair<std::string_view, bool>, Calls> groups;
    for (const CollectiveCall& call : calls)
        groups[{call.facts.group, !call.facts.group.empty() && call.facts.sequence}].push_back(
            &call);
    for (const auto& [group, members] : groups) {
        job.checkpoint();
        if (group.second)
            matchBySequence(members, m_all);
        else
            matchByTime(members, m_all, job);
    }
    stableSort(m_all, [](const Collective& a, const Collective& b) {
        return a.calls.back().range.begin < b.calls.back().range.begin;
    });
    m_places.reserve(calls.size());
    for (std::uint32_t collective = 0; collective < m_all.size(); ++collective) {
        for (std::uint32_t call = 0; call < m_all[collective].calls.size(); ++call)
            m_places[m_all[collective].calls[call].slice] = {collective, call};
    }
}

Collectives::Membership Collectives::of(SliceId slice) const {
    const auto place = m_places.find(slice);
    if (place == m_places.end())
        return {};
    const Collective& collective = m_all[place->second.first];
    return {&collective, &collective.calls[place->second.second]};
}

} // namespace stallview
