#include "core/diagnosis/threads/replay.h"

#include "core/base/interval_set.h"
#include "core/base/sorting.h"
#include "core/diagnosis/cause_kinds.h"

#include <unordered_map>

namespace stallview {
namespace {

/// When each worker lives, by node.
using Lives = std::map<std::size_t, std::vector<TimeRange>>;

/// Ranks start their recordings at different times, and on different clocks. So a run is as long
/// as the time for which its longest node has workers.
Nanos lengthOf(const Lives& lives) {
    Nanos longest = 0;
    for (const auto& [node, ranges] : lives)
        longest = std::max(longest, IntervalSet(ranges).total());
    return longest;
}

/// Tracks each worker's lead: how much earlier than in the recording it reaches a point of its
/// work.
class Replay {
public:
    Replay(const ThreadRun& run, WhatIf&& change)
        : m_run(run), m_removesWaits(change.removesWaits), m_lanes(run.workers.size()) {
        for (auto& [lane, ranges] : change.removed) {
            if (ReplayedLane* own = laneOf(lane))
                own->removed = IntervalSet(std::move(ranges));
        }
        for (const Pause& pause : run.pauses) {
            if (pause.place != Pause::Place::AfterLastSlice)
                laneOf(pause.lane)->pauses.push_back(&pause);
            if (ReplayedLane* waker =
                    pause.reason.wakeUp ? laneOf(pause.reason.wakeUp->slice.lane) : nullptr)
                waker->wakesOthers = true;
        }
        m_byEnd.reserve(run.workers.size());
        for (const WorkerTime& worker : run.workers)
            m_byEnd.push_back(&worker);
        std::sort(m_byEnd.begin(), m_byEnd.end(), [](const WorkerTime* a, const WorkerTime* b) {
            return a->life.end < b->life.end;
        });
    }

    double speedup(const Job& job) {
        Checkpoints checkpoints(job);
        for (const Pause& pause : m_run.pauses) {
            checkpoints.step();
            // The clocks of ranks may differ, so the other members are brought to the call first.
            const Collective* collective = pause.reason.collective.collective;
            if (collective != nullptr && !m_collectiveLeads.contains(collective)) {
                for (const CollectiveCall& call : collective->calls)
                    playUntil(m_run.attribution.collectives().callerOf(call), call.range.begin);
            }
            playUntil(pause.lane, pause.range.end);
        }
        Lives before;
        Lives after;
        for (const WorkerTime& worker : m_run.workers) {
            const std::size_t node = m_run.attribution.wakeUps().nodeOf(worker.lane);
            before[node].push_back(worker.life);
            if (!isBystander(worker))
                after[node].push_back(
                    {worker.life.begin - leadAt(worker.lane, worker.life.begin), newEndOf(worker)});
        }
        const Nanos length = lengthOf(before);
        return after.empty() ? 1 : speedupFrom(length, length - lengthOf(after));
    }

private:
    struct ReplayedLane {
        IntervalSet removed;
        std::vector<const Pause*> pauses;
        std::vector<std::pair<Nanos, Nanos>>
            leads; ///< the end of each pause played, and the lead then
        bool wakesOthers = false;
    };

    ReplayedLane* laneOf(LaneId lane) {
        const WorkerTime* worker = m_run.worker(lane);
        return worker != nullptr ? &m_lanes[static_cast<std::size_t>(worker - m_run.workers.data())]
                                 : nullptr;
    }

    /// A thread that hardly works and that nobody waits for, such as a heartbeat, ends with the
    /// run.
    bool isBystander(const WorkerTime& worker) {
        constexpr Nanos kLeastWork = 50;
        const ReplayedLane& lane = *laneOf(worker.lane);
        const bool sleeps =
            std::any_of(lane.pauses.begin(), lane.pauses.end(),
                        [](const Pause* pause) { return pause->reason.kind == kind::kSleep; });
        return sleeps && worker.working < worker.life.length() / kLeastWork && !lane.wakesOthers &&
               lane.removed.total() == 0;
    }

    /// A lane that is no worker is taken to keep up with the furthest.
    Nanos leadAt(LaneId id, Nanos time) {
        const ReplayedLane* lane = laneOf(id);
        if (lane == nullptr)
            return m_largestLead;
        const auto next =
            std::partition_point(lane->leads.begin(), lane->leads.end(),
                                 [time](const auto& lead) { return lead.first <= time; });
        const auto [since, lead] =
            next == lane->leads.begin() ? std::pair(m_run.span.begin, Nanos{0}) : next[-1];
        return lead + (time > since ? lane->removed.within({since, time}) : 0);
    }

    Nanos newEndOf(const WorkerTime& worker) {
        return worker.life.end - leadAt(worker.lane, worker.life.end);
    }

    void playUntil(LaneId id, Nanos time) {
        ReplayedLane* lane = laneOf(id);
        while (lane != nullptr && lane->leads.size() < lane->pauses.size() &&
               lane->pauses[lane->leads.size()]->range.end <= time) {
            const Pause& pause = *lane->pauses[lane->leads.size()];
            const Nanos lead = leadAfter(pause, lane->removed.within(pause.range));
            lane->leads.emplace_back(pause.range.end, lead);
            m_largestLead = std::max(m_largestLead, lead);
        }
    }

    Nanos leadAfter(const Pause& pause, Nanos removed) {
        const WaitReason& reason = pause.reason;
        const Nanos own = leadAt(pause.lane, pause.range.begin);
        const Nanos withoutWaiting = own + pause.range.length();
        const Nanos shortened = m_removesWaits ? removed : 0;
        if (shortened == pause.range.length())
            return withoutWaiting;
        if (reason.collective.collective != nullptr)
            return std::min(withoutWaiting,
                            saturatingAdd(leadOf(*reason.collective.collective), shortened));
        if (reason.wakeUp) {
            const Nanos lead =
                std::min(withoutWaiting, leadAt(reason.wakeUp->slice.lane, reason.wakeUp->time));
            return reason.kind == kind::kJoin ? std::min(lead, leadOfEndedThreads(pause)) : lead;
        }
        const bool isSignalWait =
            reason.own && labelAt(m_run.trace, *reason.own).role == SliceRole::SignalWait;
        const bool lastsAsLong = reason.kind == kind::kSleep || reason.kind == kind::kFileAccess ||
                                 reason.kind == kind::kInput ||
                                 (reason.kind == kind::kWait && !isSignalWait);
        // A wait for something that the trace does not show is taken to give way as others gain.
        return lastsAsLong ? own + removed
                           : std::clamp(m_largestLead, own + removed, withoutWaiting);
    }

    Nanos leadOf(const Collective& collective) {
        const auto [entry, isNew] = m_collectiveLeads.try_emplace(&collective, INT64_MAX);
        for (std::size_t i = 0; isNew && i < collective.calls.size(); ++i) {
            const CollectiveCall& call = collective.calls[i];
            const Nanos lead =
                leadAt(m_run.attribution.collectives().callerOf(call), call.range.begin);
            entry->second = std::min(entry->second, saturatingAdd(lead, call.waited));
        }
        return entry->second;
    }

    /// Joins of threads that had already ended took no time, but may now.
    Nanos leadOfEndedThreads(const Pause& join) {
        for (; m_ended < m_byEnd.size() && m_byEnd[m_ended]->life.end < join.range.end; ++m_ended) {
            if (!isBystander(*m_byEnd[m_ended]))
                m_latestNewEnd = std::max(m_latestNewEnd, newEndOf(*m_byEnd[m_ended]));
        }
        return std::max<Nanos>(0, join.range.end - std::max(m_latestNewEnd, m_run.span.begin));
    }

    const ThreadRun& m_run;
    bool m_removesWaits;
    std::vector<ReplayedLane> m_lanes; // one for each worker
    std::unordered_map<const Collective*, Nanos> m_collectiveLeads;
    Nanos m_largestLead = 0;
    std::vector<const WorkerTime*> m_byEnd;
    std::size_t m_ended = 0;
    Nanos m_latestNewEnd = -kTimeLimit;
};

} // namespace

double replayedSpeedup(const ThreadRun& run, WhatIf change, const Job& job) {
    return Replay(run, std::move(change)).speedup(job);
}

} // namespace stallview
