#include "core/formats/cmssw/limits/replay.h"

#include <cassert>
#include <deque>
#include <map>
#include <queue>

namespace stallview::cmssw {
namespace {

/// The wall time of a transition's calls on one lane, on average over the lanes that made any.
Nanos transitionTime(const std::vector<TransitionCall>& calls, const Scenario& scenario) {
    std::map<LaneId, std::vector<TimeRange>> byLane;
    for (const TransitionCall& call : calls) {
        std::vector<TimeRange>& ranges = byLane[call.lane];
        if (!scenario.lacks(Limit::Kind::Transition, call.module))
            ranges.push_back(call.range);
    }
    Nanos mean = 0;
    for (auto& entry : byLane)
        mean += IntervalSet(std::move(entry.second)).total() / static_cast<Nanos>(byLane.size());
    return mean;
}

class Replay {
public:
    Replay(const JobOutline& outline, const SerialResources& resources, const Workload& workload,
           const Scenario& scenario)
        : m_outline(&outline), m_workload(&workload), m_scenario(&scenario),
          m_freeThreads(scenario.threads), m_firstLumi(workload.events.front().lumi),
          m_lumis(workload.events.back().lumi - m_firstLumi + 1), m_queues(kFirstModuleQueue) {
        for (const WorkloadEvent& event : workload.events) {
            ++lumiState(event.lumi).eventsLeft;
            m_tasksLeft.push_back(event.lastTask - event.firstTask);
        }
        m_inputsLeft.reserve(workload.tasks.size());
        for (const Task& task : workload.tasks)
            m_inputsLeft.push_back(task.inputs);
        for (std::uint32_t i = 0; i < m_lumis.size(); ++i)
            m_lumis[i].entry = transitionTime(outline.lumis[m_firstLumi + i].streamCalls, scenario);
        m_lumis.front().entry = 0;
        m_begunLumis = m_requestedLumis = m_firstLumi + 1;
        m_drainedLumis = m_closedLumis = m_firstLumi;
        m_freeStreams.assign(
            std::min(static_cast<std::size_t>(scenario.streams), m_tasksLeft.size()), m_firstLumi);
        addModuleQueues(resources);
    }

    Nanos run(const Job& job) {
        constexpr std::size_t kWorkPerCheckpoint = 16384;
        startEvents();
        for (std::size_t done = 1;; ++done) {
            for (; m_freeThreads > 0 && !m_runnable.empty(); m_runnable.pop(), --m_freeThreads)
                schedule(m_runnable.top().work, m_runnable.top().work.cost);
            if (m_agenda.empty())
                return m_lastEventEnd;
            if (done % kWorkPerCheckpoint == 0)
                job.checkpoint();
            const Entry next = m_agenda.top();
            m_agenda.pop();
            m_now = next.key;
            finish(next.work);
        }
    }

private:
    static constexpr std::uint32_t kNoQueue = UINT32_MAX;
    static constexpr std::uint32_t kSourceQueue = 0;
    static constexpr std::uint32_t kLumiEndQueue = 1;
    static constexpr std::uint32_t kFirstModuleQueue = 2;

    enum class Stage : std::uint8_t {
        BeginLumi,
        ReadEvent,
        EnterLumi,
        Delay,
        Task,
        External,
        EndLumi
    };
    struct Work {
        Nanos cost = 0;
        std::uint32_t subject = 0; ///< a lumi, an event or a task
        std::uint32_t queue = kNoQueue;
        Stage stage = Stage::Task;
    };
    struct Entry {
        std::int64_t key = 0; ///< a time in the agenda, and a priority among the runnable
        std::uint64_t serial = 0;
        Work work;
        bool operator<(const Entry& other) const noexcept {
            return key != other.key ? key > other.key : serial > other.serial;
        }
    };
    struct Queue {
        std::int64_t free = 1;
        std::deque<Work> waiting;
    };
    struct LumiState {
        std::size_t eventsLeft = 0;
        Nanos entry = 0; ///< what a stream pays on its way into the lumi
        bool ended = false;
    };

    LumiState& lumiState(std::uint32_t lumi) { return m_lumis[lumi - m_firstLumi]; }

    void addModuleQueues(const SerialResources& resources) {
        for (std::uint32_t place = 0; place < resources.all().size(); ++place) {
            if (m_scenario->lacks(Limit::Kind::Serial, place))
                continue;
            const SerialResource& resource = resources.all()[place];
            for (const StringId module : resource.modules) {
                if (module == resource.modules[0] || m_scenario->lacks(Limit::Kind::Sharing, place))
                    m_queues.push_back({resource.capacity});
                m_queueOfModule[module] = static_cast<std::uint32_t>(m_queues.size() - 1);
            }
        }
    }

    void schedule(const Work& work, Nanos after) {
        m_agenda.push({saturatingAdd(m_now, after), m_serial++, work});
    }

    void submit(const Work& work) {
        if (work.queue == kNoQueue) {
            // Like the framework's scheduler, it finishes old events before it works on new ones.
            const bool ofTask = work.stage == Stage::Task;
            m_runnable.push({ofTask ? std::int64_t{m_workload->tasks[work.subject].event} : -1,
                             m_serial++, work});
        } else if (Queue& queue = m_queues[work.queue]; queue.free > 0) {
            --queue.free;
            m_runnable.push({-1, m_serial++, work});
        } else {
            queue.waiting.push_back(work);
        }
    }

    void finish(const Work& work) {
        if (work.stage != Stage::Delay && work.stage != Stage::External)
            ++m_freeThreads;
        if (work.queue != kNoQueue) {
            Queue& queue = m_queues[work.queue];
            ++queue.free;
            if (!queue.waiting.empty()) {
                submit(queue.waiting.front());
                queue.waiting.pop_front();
            }
        }
        switch (work.stage) {
        case Stage::BeginLumi:
            ++m_begunLumis;
            return startEvents();
        case Stage::EnterLumi:
            return readEvent(work.subject);
        case Stage::ReadEvent:
            return openEvent(work.subject);
        case Stage::Delay:
            return startTask(work.subject);
        case Stage::Task:
        case Stage::External:
            return finishTask(work.subject);
        case Stage::EndLumi:
            lumiState(work.subject).ended = true;
            while (m_closedLumis < m_drainedLumis && lumiState(m_closedLumis).ended)
                ++m_closedLumis;
            return startEvents();
        }
    }

    void startEvents() {
        for (; !m_freeStreams.empty() && m_nextEvent < m_tasksLeft.size(); ++m_nextEvent) {
            const std::uint32_t lumi = m_workload->events[m_nextEvent].lumi;
            if (lumi >= m_begunLumis)
                return beginLumi(lumi);
            const bool enters = m_freeStreams.back() != lumi && lumiState(lumi).entry > 0;
            m_freeStreams.pop_back();
            if (enters)
                submit({lumiState(lumi).entry, m_nextEvent, kNoQueue, Stage::EnterLumi});
            else
                readEvent(m_nextEvent);
        }
    }

    void beginLumi(std::uint32_t lumi) {
        const Lumi& recorded = m_outline->lumis[lumi];
        std::int64_t slots =
            recorded.opensRun && !m_outline->runsOverlap ? 1 : m_outline->concurrentLumis;
        if (m_scenario->lacks(Limit::Kind::Draining))
            slots = moreConcurrentLumis(*m_outline);
        if (lumi < m_requestedLumis || lumi - m_closedLumis >= slots)
            return;
        ++m_requestedLumis;
        const Nanos change = m_scenario->lacks(Limit::Kind::LumiChange)
                                 ? 0
                                 : m_workload->events[m_nextEvent].lumiChange;
        submit({saturatingAdd(transitionTime(recorded.beginCalls, *m_scenario), change), lumi,
                kNoQueue, Stage::BeginLumi});
    }

    void readEvent(std::uint32_t event) {
        submit({m_scenario->lacks(Limit::Kind::Source) ? 0 : m_workload->events[event].source,
                event, kSourceQueue, Stage::ReadEvent});
    }

    void openEvent(std::uint32_t place) {
        const WorkloadEvent& event = m_workload->events[place];
        if (event.firstTask == event.lastTask)
            return closeEvent(place);
        for (std::uint32_t task = event.firstTask; task < event.lastTask; ++task) {
            if (m_workload->tasks[task].inputs == 0)
                releaseTask(task);
        }
    }

    void releaseTask(std::uint32_t place) {
        const Task& task = m_workload->tasks[place];
        if (task.delay == 0 ||
            (task.delayedBy != 0 ? m_scenario->lacks(Limit::Kind::Transition, task.delayedBy)
                                 : m_scenario->lacks(Limit::Kind::Delay, task.module)))
            startTask(place);
        else
            schedule({0, place, kNoQueue, Stage::Delay}, task.delay);
    }

    void startTask(std::uint32_t place) {
        const Task& task = m_workload->tasks[place];
        if (task.kind == CallKind::External)
            return schedule({0, place, kNoQueue, Stage::External},
                            m_scenario->lacks(Limit::Kind::External, task.module) ? 0 : task.cost);
        if (task.kind == CallKind::Read)
            return submit({m_scenario->lacks(Limit::Kind::DelayedReads) ? 0 : task.cost, place,
                           kSourceQueue});
        const auto queue = task.resource == SerialResources::kNone
                               ? m_queueOfModule.end()
                               : m_queueOfModule.find(task.module);
        submit({task.cost, place, queue == m_queueOfModule.end() ? kNoQueue : queue->second});
    }

    void finishTask(std::uint32_t place) {
        const Task& task = m_workload->tasks[place];
        for (std::uint32_t i = task.firstSuccessor; i < task.lastSuccessor; ++i) {
            if (--m_inputsLeft[m_workload->successors[i]] == 0)
                releaseTask(m_workload->successors[i]);
        }
        if (--m_tasksLeft[task.event] == 0)
            closeEvent(task.event);
    }

    void closeEvent(std::uint32_t event) {
        const std::uint32_t lumi = m_workload->events[event].lumi;
        m_lastEventEnd = m_now;
        m_freeStreams.push_back(lumi);
        --lumiState(lumi).eventsLeft;
        // Every stream passes through every lumi, so lumis end in order. The last one's end is
        // outside the event loop.
        for (; m_drainedLumis - m_firstLumi + 1 < m_lumis.size() &&
               lumiState(m_drainedLumis).eventsLeft == 0;
             ++m_drainedLumis)
            submit({transitionTime(m_outline->lumis[m_drainedLumis].endCalls, *m_scenario),
                    m_drainedLumis, m_outline->lumiEndsOverlap ? kNoQueue : kLumiEndQueue,
                    Stage::EndLumi});
        startEvents();
    }

    const JobOutline* m_outline;
    const Workload* m_workload;
    const Scenario* m_scenario;
    std::int64_t m_freeThreads;
    std::uint32_t m_firstLumi;
    std::vector<LumiState> m_lumis;
    std::vector<Queue> m_queues;
    std::unordered_map<StringId, std::uint32_t> m_queueOfModule;
    std::vector<std::uint32_t> m_freeStreams; // the lumi that each was last in
    std::vector<std::uint32_t> m_inputsLeft;  // by task
    std::vector<std::uint32_t> m_tasksLeft;   // by event
    std::priority_queue<Entry> m_agenda;
    std::priority_queue<Entry> m_runnable;
    // Each of these is the first lumi that has not reached that state.
    std::uint32_t m_requestedLumis = 0;
    std::uint32_t m_begunLumis = 0;
    std::uint32_t m_drainedLumis = 0;
    std::uint32_t m_closedLumis = 0;
    std::uint32_t m_nextEvent = 0;
    std::uint64_t m_serial = 0;
    Nanos m_now = 0;
    Nanos m_lastEventEnd = 0;
};

} // namespace

std::int64_t moreConcurrentLumis(const JobOutline& outline) noexcept {
    constexpr std::int64_t kEnoughForMostJobs = 4;
    return std::max(kEnoughForMostJobs, 2 * outline.concurrentLumis);
}

Nanos replay(const JobOutline& outline, const SerialResources& resources, const Workload& workload,
             const Scenario& scenario, const Job& job) {
    assert(scenario.threads > 0 && scenario.streams > 0);
    return workload.events.empty() ? 0 : Replay(outline, resources, workload, scenario).run(job);
}

} // namespace stallview::cmssw
