#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/suspects.h"

#include <fmt/format.h>

// The findings in which threads wait for each other.
namespace stallview {
namespace {

/// Tells which functions take the same lock: one that hands it over to another does.
class LockSites {
public:
    void join(StringId a, StringId b) {
        if (const StringId first = lockOf(a), second = lockOf(b); first != second)
            m_merged[std::max(first, second)] = std::min(first, second);
    }
    [[nodiscard]] StringId lockOf(StringId site) const {
        for (auto next = m_merged.find(site); next != m_merged.end(); next = m_merged.find(site))
            site = next->second;
        return site;
    }

private:
    std::map<StringId, StringId> m_merged;
};

/// Returns the name of the program's function that takes or releases a lock in `slice`.
StringId lockSiteOf(const Trace& trace, SliceRef slice) {
    return labelAt(trace, nearestInRole(trace, slice, SliceRole::OwnCode).value_or(slice)).name;
}

struct LockQueue : PauseGroup {
    CodeTimes sites;
    CodeTimes holders;
};

struct HoldUp : PauseGroup {
    TotalsBy<LaneId> blame;
    CodeTimes code;
    TotalsBy<std::string_view> kinds;

    void addBlaming(const Trace& trace, const Pause& pause) {
        const SliceRef blamed = *pause.reason.blamed;
        add(pause, pause.explained());
        blame.add(blamed.lane, pause.explained().length());
        code.add(labelAt(trace, blamed).name, pause.explained().length(), blamed);
        kinds.add(pause.reason.kind, pause.explained().length());
    }

    /// The lanes that have more than a trifling part of the blame.
    [[nodiscard]] std::vector<LaneId> blamedLanes() const {
        constexpr Nanos kLeastPart = 10;
        const auto ranked = blame.ranked();
        std::vector<LaneId> blamed;
        for (const auto& lane : ranked) {
            if (lane.total >= ranked.front().total / kLeastPart)
                blamed.push_back(lane.key);
        }
        return blamed;
    }

    /// Whether the blamed lanes wait for each other for much of the time.
    [[nodiscard]] bool takeTurns() const {
        const std::vector<LaneId> blamed = blamedLanes();
        const Nanos least = wallTime() / 4;
        return blamed.size() > 1 && std::all_of(blamed.begin(), blamed.end(), [&](LaneId lane) {
                   const auto own = withoutThem.removed.find(lane);
                   return own != withoutThem.removed.end() &&
                          IntervalSet(own->second).total() >= least;
               });
    }
};

bool isHeldUp(const Pause& pause) {
    const std::string_view cause = pause.reason.kind;
    return pause.reason.wakeUp && cause != kind::kLock && cause != kind::kJoin;
}

/// Some thread always waits in a pipeline, and a spare one always does. Waiting is a fault only
/// where those who wait are many beside those who work, and have real work of their own.
bool wastesWorkers(const ThreadRun& run, const HoldUp& holdUp) {
    // A bounded queue is there to hold its producers back.
    const Nanos mostWorkPerWait = holdUp.kinds.ranked().front().key == kind::kQueueFull ? 2 : 3;
    // Several threads that are fed time after time are a stage of the work, however light.
    const bool areFed = holdUp.lanes.size() > 1 && holdUp.ranges.size() >= 4 * holdUp.lanes.size();
    const Nanos mostWorkPerWaitersWork = areFed ? 100 : 10;
    const IntervalSet waiting(holdUp.ranges);
    Nanos blamedWork = 0;
    for (const LaneId lane : holdUp.blamedLanes()) {
        const WorkerTime* worker = run.worker(lane);
        blamedWork =
            saturatingAdd(blamedWork, worker != nullptr ? waiting.within(worker->life) : 0);
    }
    Nanos waitersWork = 0;
    for (const LaneId lane : holdUp.lanes)
        waitersWork = saturatingAdd(waitersWork, run.worker(lane)->working);
    for (const Pause& pause : run.pauses) {
        const bool isOwnTime = pause.reason.kind == kind::kSleep ||
                               pause.reason.kind == kind::kFileAccess ||
                               pause.reason.kind == kind::kWait;
        if (isOwnTime && !pause.reason.wakeUp && holdUp.lanes.contains(pause.lane))
            waitersWork = saturatingAdd(waitersWork, pause.range.length());
    }
    return holdUp.total >= blamedWork / mostWorkPerWait &&
           waitersWork >= blamedWork / mostWorkPerWaitersWork;
}

Finding describeHoldUp(const ThreadRun& run, const HoldUp& holdUp, StringId code) {
    const std::string_view how = holdUp.kinds.ranked().front().key;
    const std::vector<LaneId> blamed = holdUp.blamedLanes();
    const std::string where = blamed.size() == 1 ? workerName(run, blamed.front())
                                                 : formatCount(blamed.size(), run.budget.resource);
    const std::string name = mention(run.trace.strings[code]);
    const std::string who = holdUp.who(run);
    Finding finding{.link = holdUp.longest->link(),
                    .name = culpritName(run.trace, code),
                    .cost = holdUp.wallTime(),
                    .bound = true,
                    .evidence = holdUp.longest->reason.evidence};
    finding.detail = fmt::format(
        "That takes {} of the time of {}. For {} of it, the work waited for is {}.",
        holdUp.share(run), who, percentOf(holdUp.code.totalOf(code), holdUp.code.total()), name);
    if (holdUp.takeTurns()) {
        finding.key = "serial_work";
        finding.title =
            fmt::format("{} runs on {} that mostly take turns, while the others wait", name, where);
        finding.advice = fmt::format(
            "Hand out several calls of {} at once instead of waiting for each, or make it quicker.",
            name);
    } else if (how == kind::kStarved || how == kind::kQueueFull) {
        const bool starves = how == kind::kStarved;
        finding.key = starves ? "slow_producer" : "slow_consumer";
        finding.title = fmt::format("{} on {} {} {}", name, where,
                                    starves ? "starves" : "fills the queue of", who);
        finding.advice = fmt::format("Make {} quicker, or spread it over more {}.", name,
                                     starves ? "producers" : "consumers");
    } else {
        finding.key = "serial_work";
        finding.title = fmt::format("{} on {} leaves {} with nothing to do", name, where, who);
        finding.advice = fmt::format(
            "Make {} quicker, start it earlier, or split it among the idle threads.", name);
    }
    return finding;
}

} // namespace

void suspectLocks(const ThreadRun& run, Suspects& suspects, const Job& job) {
    const Trace& trace = run.trace;
    LockSites sites;
    std::vector<std::pair<const Pause*, StringId>> waits;
    for (const Pause& pause : run.pauses) {
        if (pause.reason.kind != kind::kLock || !pause.reason.wakeUp || !pause.reason.own)
            continue;
        waits.emplace_back(&pause, lockSiteOf(trace, *pause.reason.own));
        sites.join(waits.back().second, lockSiteOf(trace, pause.reason.wakeUp->slice));
    }
    std::map<StringId, LockQueue> locks;
    for (const auto& [pause, site] : waits) {
        LockQueue& lock = locks[sites.lockOf(site)];
        lock.add(*pause, pause->range);
        lock.sites.add(site, pause->range.length());
        lock.holders.add(labelAt(trace, *pause->reason.blamed).name, pause->range.length());
    }
    for (const auto& [key, lock] : largestGroups(locks)) {
        const StringId site = lock->sites.ranked().front().key;
        const StringId holder = lock->holders.ranked().front().key;
        const std::string held = mention(trace.strings[holder]);
        suspects.push_back(
            {{.key = "lock_contention",
              .title = fmt::format("{} queue{} for a lock that is held in {}", lock->who(run),
                                   lock->lanes.size() == 1 ? "s" : "", held),
              .detail = fmt::format("The lock is taken in {}. {} take {} of those threads' time, "
                                    "and each ends as another thread releases it.",
                                    mention(trace.strings[site]),
                                    formatCount(lock->ranges.size(), "wait"), lock->share(run)),
              .link = lock->longest->link(),
              .name = culpritName(trace, holder),
              .advice = fmt::format("Move the slow part of {} out of the lock, or give each thread "
                                    "its own data and lock.",
                                    held),
              .cost = lock->wallTime(),
              .speedup = replayedSpeedup(run, lock->withoutThem, job)},
             holder});
    }
}

void suspectHoldUps(const ThreadRun& run, Suspects& suspects, const Job& job) {
    // Threads that keep others waiting mostly in the same code are one stage of the work.
    std::map<LaneId, CodeTimes> codeOfLane;
    for (const Pause& pause : run.pauses) {
        if (isHeldUp(pause))
            codeOfLane[pause.reason.blamed->lane].add(labelAt(run.trace, *pause.reason.blamed).name,
                                                      pause.explained().length());
    }
    std::map<LaneId, StringId> stageOfLane;
    for (const auto& [lane, code] : codeOfLane)
        stageOfLane[lane] = code.ranked().front().key;
    // Threads that have ended are apart from those that wait, since a fix helps them differently.
    std::map<std::pair<StringId, bool>, HoldUp> stages;
    for (const Pause& pause : run.pauses) {
        if (isHeldUp(pause))
            stages[{stageOfLane[pause.reason.blamed->lane],
                    pause.place == Pause::Place::AfterLastSlice}]
                .addBlaming(run.trace, pause);
    }
    for (const auto& [stage, holdUp] : largestGroups(stages)) {
        const StringId code = stage.first;
        if (!wastesWorkers(run, *holdUp))
            continue;
        // The stage is made just so much quicker that nobody waits for it.
        const IntervalSet waiting(holdUp->ranges);
        WhatIf change;
        for (const LaneId lane : holdUp->blamedLanes())
            change.removed[lane].assign(waiting.ranges().begin(), waiting.ranges().end());
        Finding finding = describeHoldUp(run, *holdUp, code);
        finding.speedup = replayedSpeedup(run, std::move(change), job);
        suspects.push_back({std::move(finding), code});
    }
}

} // namespace stallview
