#include "core/formats/cmssw/limits/serial_resources.h"

namespace stallview::cmssw {
namespace {

/// A module that needs no resource starts within this time of being ready.
constexpr Nanos kPromptStart = 200 * kMicrosecond;
constexpr std::size_t kLeastQueuedCalls = 2;
/// Only the busiest modules are tested for sharing, since that costs a pass over a resource's
/// calls.
constexpr std::size_t kMostTestedForSharing = 128;

struct ModuleUse {
    StringId module = 0;
    Nanos busy = 0;
    std::vector<TimeRange> calls;
    std::vector<TimeRange> waits; ///< those that were not prompt
};

/// Whether the module's waits began while the resource was taken, and mostly passed that way.
bool queuesFor(const ModuleUse& use, const IntervalSet& taken) {
    std::size_t queued = 0;
    Nanos longest = 0;
    for (const TimeRange wait : use.waits) {
        const Nanos behind = taken.within(wait);
        if (behind > kPromptStart && behind >= wait.length() / 2 &&
            taken.within({wait.begin, wait.begin + kPromptStart}) > 0) {
            ++queued;
            longest = std::max(longest, behind);
        }
    }
    // A wait for a thread can lie behind the module's own call by chance, but most such do not.
    return (queued >= kLeastQueuedCalls || longest > kStallThreshold) &&
           4 * queued >= std::min<std::size_t>(use.waits.size(), use.calls.size() / 2);
}

std::int64_t mostCallsAtOnce(const std::vector<TimeRange>& calls) {
    std::vector<Nanos> ends; // a heap, earliest first
    std::size_t most = 1;
    for (const TimeRange call : calls) {
        for (; !ends.empty() && ends.front() <= call.begin; ends.pop_back())
            std::pop_heap(ends.begin(), ends.end(), std::greater<>());
        if (call.length() == 0)
            continue;
        ends.push_back(call.end);
        std::push_heap(ends.begin(), ends.end(), std::greater<>());
        most = std::max(most, ends.size());
    }
    return static_cast<std::int64_t>(most);
}

/// The modules that ever waited, the busiest first.
std::vector<ModuleUse> waitingModules(const std::vector<Excerpt>& excerpts) {
    std::unordered_map<StringId, ModuleUse> uses;
    Nanos seenUntil = -kEndless; // excerpts may share the calls at their edges
    for (const Excerpt& excerpt : excerpts) {
        for (const Call& call : excerpt.calls) {
            if (!call.runsModule() || call.range.begin <= seenUntil)
                continue;
            ModuleUse& use = uses[call.module];
            use.module = call.module;
            use.busy = saturatingAdd(use.busy, call.range.length());
            use.calls.push_back(call.range);
            if (call.range.begin - call.ready > kPromptStart)
                use.waits.push_back({call.ready, call.range.begin});
        }
        if (!excerpt.calls.empty())
            seenUntil = std::max(seenUntil, excerpt.calls.back().range.begin);
    }
    std::vector<ModuleUse> waiting;
    for (auto& entry : uses) {
        if (!entry.second.waits.empty())
            waiting.push_back(std::move(entry.second));
    }
    std::sort(waiting.begin(), waiting.end(), [](const ModuleUse& a, const ModuleUse& b) {
        return std::tie(b.busy, a.module) < std::tie(a.busy, b.module);
    });
    return waiting;
}

/// Modules whose calls never overlap, which may turn out to share a resource.
struct ExclusiveModules {
    std::vector<const ModuleUse*> members;
    IntervalSet taken;

    [[nodiscard]] bool sharesWith(const ModuleUse& use, const IntervalSet& own) const {
        return std::none_of(use.calls.begin(), use.calls.end(),
                            [&](TimeRange call) { return taken.within(call) > 0; }) &&
               queuesFor(use, taken.united(own)) && waitsBehind(use) > 0;
    }
    [[nodiscard]] Nanos waitsBehind(const ModuleUse& use) const {
        Nanos behind = 0;
        for (const TimeRange wait : use.waits)
            behind = saturatingAdd(behind, taken.within(wait));
        return behind;
    }
};

} // namespace

SerialResources::SerialResources(const std::vector<Excerpt>& excerpts, std::int64_t mostAtOnce,
                                 const Job& job) {
    const std::vector<ModuleUse> uses = waitingModules(excerpts);
    std::vector<ExclusiveModules> groups;
    std::size_t tested = 0;
    for (const ModuleUse& use : uses) {
        job.checkpoint();
        const std::int64_t capacity = mostCallsAtOnce(use.calls);
        if (capacity > 1) {
            if (capacity < mostAtOnce && queuesFor(use, timesCovered(use.calls, capacity)))
                m_resources.push_back({{use.module}, capacity});
            continue;
        }
        IntervalSet own(use.calls);
        const auto group = ++tested > kMostTestedForSharing
                               ? groups.end()
                               : std::find_if(groups.begin(), groups.end(), [&](const auto& each) {
                                     return each.sharesWith(use, own);
                                 });
        if (group == groups.end()) {
            groups.push_back({{&use}, std::move(own)});
        } else {
            group->members.push_back(&use);
            group->taken = group->taken.united(own);
        }
    }
    for (const ExclusiveModules& group : groups) {
        if (group.members.size() == 1 && !queuesFor(*group.members.front(), group.taken))
            continue;
        SerialResource& resource = m_resources.emplace_back();
        for (const ModuleUse* member : group.members)
            resource.modules.push_back(member->module);
    }
    for (std::uint32_t place = 0; place < m_resources.size(); ++place) {
        for (const StringId module : m_resources[place].modules)
            m_places[module] = place;
    }
}

} // namespace stallview::cmssw
